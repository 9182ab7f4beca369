//===- ScheduleLoops.cpp - Plain loops for any kernel ---------------------===//

#include "QDialect/Codegen/Common/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

namespace mlir::q {
#define GEN_PASS_DEF_SCHEDULELOOPSPASS
#include "QDialect/Codegen/Common/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

static LogicalResult lowerToLoops(func::FuncOp kernel,
                                  bufferization::BufferizationState &state) {
  bufferization::OneShotBufferizationOptions options;
  // `memref.copy` would call a library, unless both sides are contiguous.
  options.memCpyFn = [](OpBuilder &b, Location location, Value from, Value to) {
    b.create<linalg::CopyOp>(location, from, to);
    return success();
  };
  if (failed(bufferization::runOneShotBufferize(kernel, options, state)))
    return failure();

  IRRewriter rewriter(kernel.getContext());
  WalkResult result = kernel.walk([&](linalg::LinalgOp op) -> WalkResult {
    rewriter.setInsertionPoint(op);
    if (failed(linalg::linalgOpToLoops(rewriter, op)))
      return op.emitOpError("cannot be lowered to loops");
    rewriter.eraseOp(op);
    return success();
  });
  return failure(result.wasInterrupted());
}

namespace {
struct ScheduleLoops : q::impl::ScheduleLoopsPassBase<ScheduleLoops> {
  void runOnOperation() override {
    bufferization::BufferizationState state;
    for (auto kernel : llvm::to_vector(getOperation().getOps<func::FuncOp>()))
      if (!kernel.getOps<bufferization::MaterializeInDestinationOp>().empty() &&
          failed(lowerToLoops(kernel, state)))
        return signalPassFailure();
  }
};
} // namespace
