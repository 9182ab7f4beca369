//===- AllPasses.td - Every pass, for the reference page ---*- tablegen -*-===//

include "QDialect/Codegen/AMDGPU/Passes.td"
include "QDialect/Codegen/CPU/Passes.td"
include "QDialect/Codegen/Common/Passes.td"
include "QDialect/Codegen/GPU/Passes.td"
include "QDialect/Conversion/Passes.td"
include "QDialect/Dialect/Transforms/Passes.td"
