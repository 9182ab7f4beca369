//===- FoldPads.cpp - Moves pads into windows -----------------------------===//

#include "QDialect/Dialect/Transforms/Passes.h"

#include "Rewriting.h"

namespace mlir::q {
#define GEN_PASS_DEF_FOLDPADSPASS
#include "QDialect/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

static bool isPositiveZero(double x) { return x == 0 && !std::signbit(x); }

static bool canAbsorb(ConvOp op, PadOp pad, ArrayRef<int64_t>) {
  Value zeroPoint = op.getInputZeroPoint();
  return zeroPoint ? isSameValue(pad.getValue(), zeroPoint)
                   : isConstantWhere(pad.getValue(), isPositiveZero);
}

static bool canAbsorb(PoolOp op, PadOp pad, ArrayRef<int64_t> pads) {
  // A pool's own padding is narrower than its window in other runtimes, and
  // needs an input that is not empty.
  Window window = op.getWindow();
  for (auto [i, size] : llvm::enumerate(op.getWindowShape())) {
    auto [low, high] = std::pair(pads[i], pads[i + window.getSpatialRank()]);
    bool mayBeEmpty =
        shapeOf(pad.getInput())[window.getAxis(static_cast<int64_t>(i))] < 1;
    if ((mayBeEmpty ? low + high : std::max(low, high)) >= size)
      return false;
  }

  if (op.getKind() == ReductionKind::Mean)
    return false;
  if (op.getKind() == ReductionKind::Sum)
    return isConstantWhere(pad.getValue(), isPositiveZero);
  if (op.getKind() == ReductionKind::Product)
    return isConstantWhere(pad.getValue(), [](double x) { return x == 1; });
  Type type = elementTypeOf(op);
  bool isMax = op.getKind() == ReductionKind::Max;
  double identity = isMax ? -HUGE_VAL : HUGE_VAL;
  if (type.isInteger() && !type.isInteger(64))
    identity =
        static_cast<double>(isMax ? getRange(type).min : getRange(type).max);
  return isConstantWhere(pad.getValue(),
                         [&](double x) { return x == identity; });
}

/// window(pad(x)) -> window(x), with more padding of its own. Exact.
template <typename OpTy>
static LogicalResult absorbPad(OpTy op, PatternRewriter &rewriter) {
  auto pad = op.getInput().template getDefiningOp<PadOp>();
  if (!pad || !pad.getValue() || !pad.hasStaticAmounts())
    return rewriter.notifyMatchFailure(op, "not a fixed amount of one value");
  Window window = op.getWindow();
  for (int64_t axis : {int64_t{0}, window.getChannelAxis()})
    if (pad.getLow()[axis] != 0 || pad.getHigh()[axis] != 0)
      return rewriter.notifyMatchFailure(op, "pads more than spatial axes");

  SmallVector<int64_t> pads(op.getPads());
  for (int64_t i : llvm::seq(window.getSpatialRank())) {
    pads[i] += pad.getLow()[window.getAxis(i)];
    pads[i + window.getSpatialRank()] += pad.getHigh()[window.getAxis(i)];
  }
  if (!llvm::all_of(pads, llvm::isInt<32>) || !canAbsorb(op, pad, pads))
    return rewriter.notifyMatchFailure(op, "its padding means something else");
  rewriter.modifyOpInPlace(op, [&] {
    op.getInputMutable().assign(pad.getInput());
    op.setPads(pads);
  });
  return success();
}

namespace {
struct FoldPads : q::impl::FoldPadsPassBase<FoldPads> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(absorbPad<ConvOp>).add(absorbPad<PoolOp>);
    if (failed(rewriteTopDown(getOperation(), std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace
