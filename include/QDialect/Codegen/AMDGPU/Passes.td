//===- Passes.td - Code generation for AMD GPUs ------------*- tablegen -*-===//

include "mlir/Pass/PassBase.td"

def SelectInstructionsPass
    : Pass<"q-amdgpu-select-instructions", "::mlir::ModuleOp"> {
  let summary = "Turns each `@q.multiply.TYPE` into the chip's matrix instruction";
  let description = [{
    That is `amdgpu.mfma` or `amdgpu.wmma`, or else a dot product or a
    multiply-add for each of the lane's results. A scheduling barrier keeps each
    step's global loads ahead of its arithmetic, and barriers wait only for LDS.
  }];
  let options = [Option<"chip", "chip", "std::string", [{"gfx942"}], "The GPU">];
  let dependentDialects = [
    "::mlir::amdgpu::AMDGPUDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::vector::VectorDialect"
  ];
}
