//===- Passes.td - Code generation for any GPU -------------*- tablegen -*-===//

#ifndef QDIALECT_CODEGEN_GPU_PASSES_TD
#define QDIALECT_CODEGEN_GPU_PASSES_TD

include "mlir/Pass/PassBase.td"

class GpuPass<string name, string operation> : Pass<name, operation> {
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::gpu::GPUDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect"
  ];
}

class ChipPass<string name, string operation> : GpuPass<name, operation> {
  let options = [Option<"chip", "chip", "std::string", [{"gfx942"}], "The GPU">];
}

def PackGpuWeightsPass : ChipPass<"q-gpu-pack-weights", "::mlir::ModuleOp"> {
  let summary = "Lays weights out in the order of the lanes that load them";
  let description = [{
    As `q-cpu-pack-weights`, for the chip's matrix instructions and for depthwise
    convolutions. 4-bit weights that a kernel dequantizes go eight to a word.
  }];
}

def StageInputsPass : GpuPass<"q-gpu-stage-inputs", "::mlir::func::FuncOp"> {
  let summary = "Gives each input a buffer on the device";
  let description = [{
    Allocates a copy of each input, which `q-plan-arena` then places. Kernels
    index with 32 bits, so this also checks that no buffer has 2^31 elements.
  }];
}

def ScheduleTilesPass : ChipPass<"q-gpu-schedule-tiles", "::mlir::ModuleOp"> {
  let summary = "Lowers contractions with packed weights to workgroup tiles";
  let description = [{
    A workgroup stages its pixels' inputs in two alternating buffers of shared
    memory, while each wave loads its own filters straight into registers. A step
    of the chip's matrix instruction is left as a call of `@q.multiply.TYPE`, on the
    words that one lane holds.
  }];
}

def ScheduleDepthwisePass
    : GpuPass<"q-gpu-schedule-depthwise", "::mlir::func::FuncOp"> {
  let summary = "Lowers depthwise convolutions to strips of pixels";
  let description = [{
    A thread computes a few channels of a few neighbouring pixels, whose windows
    share their loads.
  }];
}

def ScheduleReductionsPass
    : ChipPass<"q-gpu-schedule-reductions", "::mlir::func::FuncOp"> {
  let summary = "Spreads long reductions across the lanes of a wave";
  let description = [{
    Applies where a reduction runs along memory, or has too few results to fill
    the chip. Each lane reduces a share, and shuffles combine them. Products of
    few rows with 4-bit weights are such reductions.
  }];
}

def ScheduleGpuAttentionPass
    : ChipPass<"q-gpu-schedule-attention", "::mlir::func::FuncOp"> {
  let summary = "Lowers attention to a running softmax in registers";
  let description = [{
    Each query has a team of lanes, which share its depth. No logit is stored.
  }];
}

def ScheduleThreadsPass : GpuPass<"q-gpu-schedule-threads", "::mlir::func::FuncOp"> {
  let summary = "Lowers the other kernels to a thread for each few elements";
  let description = [{
    A kernel that `q-schedule-loops` has made a loop over independent rows gets a
    thread for each row.
  }];
}

def OutlineLaunchesPass : GpuPass<"q-gpu-outline-launches", "::mlir::ModuleOp"> {
  let summary = "Moves the body of each `gpu.launch` into one `gpu.module`";
  let description = [{
    All that the body needs is computed on the device, from the kernel's
    arguments. Every buffer gets a static type, so that it passes as a bare
    pointer, and dynamic sizes follow as arguments of their own.
  }];
}

#endif // QDIALECT_CODEGEN_GPU_PASSES_TD
