//===- Passes.td - Passes from one dialect to another ------*- tablegen -*-===//

include "mlir/Pass/PassBase.td"

def ConvertQToLinalgPass : Pass<"convert-q-to-linalg", "::mlir::ModuleOp"> {
  let summary = "Lowers the q dialect to linalg, tensor and arith";
  let description = [{
    Target-free. Integers lose their signs, which move to the operations, and
    anything narrower than a byte becomes one. Floats narrower than `f32` become
    their bits. `--q-widen-sums`, `--q-decompose` and `--q-fold-zero-points` must
    have run.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::math::MathDialect", "::mlir::scf::SCFDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

def InstrumentCallsPass : Pass<"q-instrument-calls", "::mlir::ModuleOp"> {
  let summary = "Has the runtime time each call of a kernel";
  let description = [{
    Runs after `--q-outline-kernels`, for `--profile`. It brackets each call with
    `qrtBeginKernel` and `qrtEndKernel`, which `--q-lower-tasks` later gives their
    context.

    The site is a JSON object with the `kernel`, its `kind`, `types`, `steps` and
    `shape`, and the call's `nodes`, the main one first. The numbers are the
    operations, the bytes read, the bytes written, and a size for each `?` in the
    shape. A multiply-add is two operations, and the tail of a contraction or a
    reduction is none. Each element of an argument that is needed counts once.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect"
  ];
}

def LowerTasksPass : Pass<"q-lower-tasks", "::mlir::ModuleOp"> {
  let summary = "Turns each `scf.forall` into a launch on the thread pool";
  let description = [{
    The loop's body becomes a function, and the buffers that it allocates become
    parts of its thread's scratch memory. Every function gains the runtime's
    context as its first argument.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::scf::SCFDialect"
  ];
}

def GuardCallsPass : Pass<"q-guard-calls", "::mlir::ModuleOp"> {
  let summary = "Has kernels fault if they reach outside their buffers";
  let description = [{
    For tests, after `--q-lower-tasks`. Before each call, the kernel runs twice on
    copies of its buffers, which first end at an inaccessible page and then start at
    one. Only the result's copy can be written. Scratch memory ends at such a page too.
    The functions that this calls are the compiler's, so no library can have them.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::scf::SCFDialect"
  ];
}

def LowerEntryPass : Pass<"q-lower-entry", "::mlir::ModuleOp"> {
  let summary = "Gives each public function the signature of `QrtEntry`";
  let description = [{
    `@main` becomes `@q_main`. Its arena comes from the context, and a failed
    check returns its message. `--q-lower-tasks` must have run. After
    `--q-lower-launches`, the arena, the weights and the caches are the device's,
    the results are downloaded, and the runtime reads sizes from the inputs.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::LLVM::LLVMDialect"
  ];
}

def ConvertKernelsToLLVMPass
    : Pass<"convert-q-kernels-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Lowers loops, vectors and arithmetic to the LLVM dialect";
  let description = [{
    Upstream's conversions, after `exp`, `erf` and `tanh` on `f32` have become
    polynomials that vectorize. Functions are marked with the target's CPU.
  }];
  let options = [
    Option<"target", "target", "std::string", "\"host\"",
           "`host` or an LLVM CPU name">
  ];
  let dependentDialects = [
    "::mlir::cf::ControlFlowDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::ub::UBDialect", "::mlir::vector::VectorDialect"
  ];
}

def ConvertKernelsToROCDLPass : Pass<"convert-q-kernels-to-rocdl"> {
  let summary = "Lowers a `gpu.module` to the LLVM and ROCDL dialects";
  let description = [{
    Upstream's conversions, with 32-bit indices and bare pointers. Functions that
    would call the device libraries become series first.
  }];
  let options = [Option<"chip", "chip", "std::string", [{"gfx942"}], "The GPU">];
  let dependentDialects = [
    "::mlir::ROCDL::ROCDLDialect", "::mlir::ub::UBDialect",
    "::mlir::vector::VectorDialect"
  ];
}

def EmitCodeObjectPass : Pass<"q-emit-code-object", "::mlir::ModuleOp"> {
  let summary = "Compiles each `gpu.module` to a `gpu.binary`";
  let description = [{
    Runs LLVM's back end and lld as libraries, so it needs no ROCm.
  }];
}

def LowerLaunchesPass : Pass<"q-lower-launches", "::mlir::ModuleOp"> {
  let summary = "Turns launches and uploads into calls of the runtime";
  let description = [{
    The code object becomes part of a `QrtProgram`. `--q-lower-tasks` must have
    given each function its context.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect"
  ];
}
