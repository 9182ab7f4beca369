//===- ScheduleLoops.cpp - Plain loops for any kernel ---------------------===//

#include "QDialect/Codegen/Common/Passes.h"

#include "QDialect/Support/Marks.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::q {
#define GEN_PASS_DEF_SCHEDULELOOPSPASS
#include "QDialect/Codegen/Common/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

/// Makes a loop over rows fill the kernel's destination, and no buffer of its
/// own.
static void fillInPlace(bufferization::MaterializeInDestinationOp store) {
  auto loop = store.getSource().getDefiningOp<scf::ForOp>();
  if (!loop || !loop->hasAttr(kRowsAttr))
    return;
  OpOperand &initial = loop.getInitArgsMutable()[0];
  Operation *empty = initial.get().getDefiningOp();
  initial.set(OpBuilder(loop).create<bufferization::ToTensorOp>(
      loop.getLoc(), initial.get().getType(), store.getDest(),
      /*restrict=*/true,
      /*writable=*/true));
  store.erase();
  if (empty && isOpTriviallyDead(empty))
    empty->erase();
}

static LogicalResult lowerToLoops(func::FuncOp kernel,
                                  bufferization::BufferizationState &state) {
  fillInPlace(
      *kernel.getOps<bufferization::MaterializeInDestinationOp>().begin());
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
