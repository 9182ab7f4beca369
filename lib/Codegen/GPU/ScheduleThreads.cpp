//===- ScheduleThreads.cpp - A thread for each few elements ---------------===//

#include "QDialect/Codegen/GPU/Passes.h"

#include "Dialects.h"
#include "Launch.h"
#include "QDialect/Support/Marks.h"
#include "QDialect/Support/Values.h"

namespace mlir::q {
#define GEN_PASS_DEF_SCHEDULETHREADSPASS
#include "QDialect/Codegen/GPU/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

/// Writes `tensor` to the box of the destination that starts at `corner`, or to
/// all of it if that is empty.
static void emitElements(Kernel &kernel, Value tensor, ArrayRef<Size> corner,
                         Size offset, int64_t lanes) {
  Point point = getPointAt(offset, kernel.getShape(tensor), lanes);
  Point target = point;
  for (auto [index, shift] : llvm::zip(target.index, corner)) {
    index.first = index.first + shift;
    target.offset.reset();
  }
  ElementReader(kernel, target)
      .write(kernel.getDestination(),
             ElementReader(kernel, point).read(tensor));
}

/// The parts of a concatenation share one launch, each with a run of threads.
static void scheduleElements(Kernel &kernel) {
  ImplicitLocOpBuilder &b = kernel.builder();
  auto concat = kernel.getResult().getDefiningOp<tensor::ConcatOp>();
  SmallVector<Value> parts = concat ? SmallVector<Value>(concat.getInputs())
                                    : SmallVector<Value>{kernel.getResult()};
  int64_t lanes = 4;
  for (Value part : parts)
    lanes = rankOf(part) == 0
                ? 1
                : chooseLanes(kernel.getShape(part).back(), lanes);
  Size count = product(kernel.getShape(kernel.getDestination())) / lanes;
  if (count == 0)
    return;

  emitThreads(b, count, [&](Size thread) {
    if (!concat)
      return emitElements(kernel, parts.front(), {}, thread * lanes, lanes);
    SmallVector<Size> corner(rankOf(concat), 0);
    Size offset = thread * lanes;
    for (Value part : parts) {
      // An offset before the part wraps around, and so compares as too large.
      SmallVector<Size> shape = kernel.getShape(part);
      emitIfBelow(b, offset, product(shape), 0,
                  [&] { emitElements(kernel, part, corner, offset, lanes); });
      offset = offset - product(shape);
      corner[concat.getDim()] =
          corner[concat.getDim()] + shape[concat.getDim()];
    }
  });
}

static void scheduleRows(scf::ForOp loop) {
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  emitThreads(b, {b, loop.getUpperBound()}, [&](Size row) {
    IRMapping values;
    values.map(loop.getInductionVar(), row.materialize(b));
    values.map(loop.getRegionIterArgs(), loop.getInitArgs());
    for (Operation &op : loop.getBody()->without_terminator())
      b.clone(op, values);
  });
  loop.replaceAllUsesWith(loop.getInitArgs());
  loop.erase();
}

namespace {
struct ScheduleThreads : q::impl::ScheduleThreadsPassBase<ScheduleThreads> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (std::unique_ptr<Kernel> kernel = Kernel::get(function)) {
      scheduleElements(*kernel);
      if (failed(kernel->finish()))
        signalPassFailure();
      return;
    }
    for (auto loop : llvm::to_vector(function.getOps<scf::ForOp>()))
      if (loop->hasAttr(kRowsAttr) &&
          llvm::none_of(loop.getResultTypes(), llvm::IsaPred<TensorType>))
        scheduleRows(loop);
  }
};
} // namespace
