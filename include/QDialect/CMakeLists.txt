qdialect_tablegen(Dialect/IR/Ops.td Dialect/IR/Dialect.h.inc -gen-dialect-decls -dialect=q)
qdialect_tablegen(Dialect/IR/Ops.td Dialect/IR/Dialect.cpp.inc -gen-dialect-defs -dialect=q)
qdialect_tablegen(Dialect/IR/Ops.td Dialect/IR/Ops.h.inc -gen-op-decls)
qdialect_tablegen(Dialect/IR/Ops.td Dialect/IR/Ops.cpp.inc -gen-op-defs)
qdialect_tablegen(Dialect/IR/Ops.td Dialect/IR/Enums.h.inc -gen-enum-decls)
qdialect_tablegen(Dialect/IR/Ops.td Dialect/IR/Enums.cpp.inc -gen-enum-defs)
qdialect_tablegen(Dialect/IR/Base.td Dialect/IR/Interfaces.h.inc -gen-op-interface-decls)
qdialect_tablegen(Dialect/IR/Base.td Dialect/IR/Interfaces.cpp.inc -gen-op-interface-defs)
qdialect_tablegen(Dialect/Transforms/Passes.td Dialect/Transforms/Passes.h.inc
  -gen-pass-decls -name QTransforms)
qdialect_tablegen(Conversion/Passes.td Conversion/Passes.h.inc -gen-pass-decls -name QConversion)
qdialect_tablegen(Codegen/Common/Passes.td Codegen/Common/Passes.h.inc
  -gen-pass-decls -name QCodegenCommon)
qdialect_tablegen(Codegen/CPU/Passes.td Codegen/CPU/Passes.h.inc -gen-pass-decls -name QCodegenCPU)
qdialect_tablegen(Codegen/GPU/Passes.td Codegen/GPU/Passes.h.inc -gen-pass-decls -name QCodegenGPU)
qdialect_tablegen(Codegen/AMDGPU/Passes.td Codegen/AMDGPU/Passes.h.inc
  -gen-pass-decls -name QCodegenAMDGPU)
