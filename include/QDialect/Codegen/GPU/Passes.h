//===- Passes.h - Code generation for any GPU -------------------*- C++ -*-===//

#ifndef QDIALECT_CODEGEN_GPU_PASSES_H
#define QDIALECT_CODEGEN_GPU_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::q {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "QDialect/Codegen/GPU/Passes.h.inc"

} // namespace mlir::q

#endif // QDIALECT_CODEGEN_GPU_PASSES_H
