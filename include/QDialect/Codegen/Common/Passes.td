//===- Passes.td - Code generation for any target ----------*- tablegen -*-===//

include "mlir/Pass/PassBase.td"

def GatherWeightsPass : Pass<"q-gather-weights", "::mlir::ModuleOp"> {
  let summary = "Moves all constants into one aligned blob";
  let description = [{
    The blob becomes the module's `q.weights` attribute, which LLVM never sees.
    Each function that is not a kernel takes it as a new first argument.
  }];
  let dependentDialects = [
    "::mlir::bufferization::BufferizationDialect", "::mlir::memref::MemRefDialect"
  ];
}

def BufferizeCallsPass : Pass<"q-bufferize-calls", "::mlir::ModuleOp"> {
  let summary = "Makes callers allocate the results of kernels";
  let description = [{
    Callers then work on buffers alone. A kernel takes its result as a last
    argument and keeps its tensor operations, for a schedule to lower.
    `--q-gather-weights` must have run.

    An update's result is its input's buffer, and loops and branches own the
    buffers that pass through them. Such a buffer is copied first if it has a
    later reader, or belongs to someone else. An argument marked `q.cache` may be
    updated.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::memref::MemRefDialect",
    "::mlir::bufferization::BufferizationDialect", "::mlir::tensor::TensorDialect"
  ];
}

def PlanArenaPass : Pass<"q-plan-arena", "::mlir::func::FuncOp"> {
  let summary = "Places a caller's buffers in one allocation";
  let description = [{
    Buffers whose lifetimes do not overlap share memory. Their order in the arena
    is fixed at compile time, and their offsets are computed on entry, after all
    checks of sizes. Results stay in the arena.

    A buffer in a loop or branch, or one whose size the run computes, keeps its
    own allocation, which gets an alignment, and is freed after its last use.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def ScheduleLoopsPass : Pass<"q-schedule-loops", "::mlir::ModuleOp"> {
  let summary = "Lowers the kernels that no other schedule took to scalar loops";
  let description = [{
    Upstream's one-shot bufferization and linalg-to-loops. It takes any kernel,
    and shares no code with the tuned schedules, so it is also their oracle.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect"
  ];
}
