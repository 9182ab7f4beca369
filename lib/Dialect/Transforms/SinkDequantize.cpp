//===- SinkDequantize.cpp - Moves data as integers ------------------------===//

#include "QDialect/Dialect/Transforms/Passes.h"

#include "QDialect/Dialect/Transforms/Obstacles.h"
#include "Rewriting.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::q {
#define GEN_PASS_DEF_SINKDEQUANTIZEPASS
#include "QDialect/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

/// Whether every scale is one that no stored value can overflow or underflow.
static bool isOrdinaryScale(Value scale) {
  return isConstantWhere(scale, [](double s) {
    return std::fabs(s) > 0x1p-100 && std::fabs(s) < 0x1p100;
  });
}

static bool haveSameParameters(AxisParametersOpInterface a,
                               AxisParametersOpInterface b) {
  return a.getAxis() == b.getAxis() && a.getBlockSize() == b.getBlockSize() &&
         isSameValue(a.getScale(), b.getScale()) &&
         isSameValue(a.getZeroPoint(), b.getZeroPoint());
}

/// Finds the axis of `op`'s result on which each index stands for the same
/// index on `axis` of its input.
static std::optional<uint64_t> followAxis(Operation *op, uint64_t axis) {
  if (auto transpose = dyn_cast<TransposeOp>(op))
    return invertPermutationVector(transpose.getPermutation())[axis];
  if (auto broadcast = dyn_cast<BroadcastOp>(op))
    return broadcast.getAxes()[axis];
  auto reshape = dyn_cast<ReshapeOp>(op);
  if (!reshape)
    return std::nullopt;

  // An axis survives a reshape if it keeps both its size and its stride.
  ArrayRef<int64_t> from = shapeOf(reshape.getInput()).drop_front(axis);
  ArrayRef<int64_t> to = shapeOf(reshape);
  for (size_t candidate = 0; candidate < to.size(); ++candidate) {
    ArrayRef<int64_t> tail = to.drop_front(candidate);
    if (countElements(from) && tail.front() == from.front() &&
        countElements(tail) == countElements(from))
      return candidate;
  }
  return std::nullopt;
}

static bool isMaxPool(Operation *op) {
  auto pool = dyn_cast<PoolOp>(op);
  return pool && pool.getKind() == ReductionKind::Max;
}

/// Whether no window lies wholly in the padding, where floats give -infinity.
static bool alwaysSeesInput(PoolOp op) {
  Window window = op.getWindow();
  return llvm::all_of(llvm::seq(window.getSpatialRank()), [&](int64_t i) {
    int64_t pad = std::max(window.getPadBefore(i), window.getPadAfter(i));
    return pad == 0 ||
           (window.dilations[i] == 1 && pad < op.getWindowShape()[i]);
  });
}

/// Whether rounding the product and then the quotient cannot move a stored
/// value by half a step, and neither leaves the normal floats.
static bool survivesRoundTrip(QuantizeOp op) {
  Type stored = elementTypeOf(op);
  const llvm::fltSemantics &real =
      cast<FloatType>(elementTypeOf(op.getInput())).getFloatSemantics();
  auto bits = static_cast<int>(stored.getIntOrFloatBitWidth());
  return stored.isInteger() &&
         std::cmp_less(bits + 2, APFloat::semanticsPrecision(real)) &&
         isOrdinaryScale(op.getScale()) &&
         isConstantWhere(op.getScale(), [&](double s) {
           return std::ilogb(s) >= APFloat::semanticsMinExponent(real) &&
                  std::ilogb(s) + bits < APFloat::semanticsMaxExponent(real);
         });
}

/// quantize(dequantize(x)) -> x, with equal parameters. Exact.
static LogicalResult cancelPair(QuantizeOp op, PatternRewriter &rewriter) {
  auto source = op.getInput().getDefiningOp<DequantizeOp>();
  if (!source || !haveSameParameters(op, source))
    return rewriter.notifyMatchFailure(op, "not the inverse of its producer");
  if (!survivesRoundTrip(op))
    return rewriter.notifyMatchFailure(op, "the floats may lose values");
  rewriter.replaceOp(op, source.getInput());
  return success();
}

StringRef q::findSinkObstacle(Operation *op) {
  if (!op->hasTrait<MovesData>() && !isMaxPool(op))
    return "it does more than select elements";
  // A broadcast would multiply the work, unless its user can take integers.
  if (isa<BroadcastOp>(op) &&
      llvm::none_of(op->getUsers(), llvm::IsaPred<MatMulOp>))
    return "dequantizing after it would multiply the work";
  auto source = op->getOperand(0).getDefiningOp<DequantizeOp>();
  if (!source)
    return "the input is floats already";
  Type storedType = elementTypeOf(source.getInput());
  if (storedType.isInteger(32) && !isKnownAtCompileTime(source.getInput()))
    return "the input's int32 sums are no smaller than floats";
  if (source.getBlockSize() ||
      (source.getAxis() && !followAxis(op, *source.getAxis())))
    return "the input's scales vary, and would have to move too";

  bool isPositive =
      isOrdinaryScale(source.getScale()) &&
      isConstantWhere(source.getScale(), [](double s) { return s > 0; });
  if (isMaxPool(op) && !(isPositive && !isStorageOnly(storedType) &&
                         alwaysSeesInput(cast<PoolOp>(op))))
    return "the stored values' maximum may be another element";
  for (Value operand : getDataOperands(op)) {
    auto other = operand.getDefiningOp<DequantizeOp>();
    bool isZeroPoint = isa<PadOp>(op) && isPositive && storedType.isInteger() &&
                       isConstantWhere(operand, [](double x) {
                         return x == 0 && !std::signbit(x);
                       });
    if (!isZeroPoint && !(other && haveSameParameters(other, source)))
      return "the inputs are not all quantized alike";
  }
  return "";
}

/// move(dequantize(x)) -> dequantize(move(x)), likewise for a max pool. Exact.
static LogicalResult sinkBelow(ShapedOpInterface op,
                               PatternRewriter &rewriter) {
  if (StringRef obstacle = findSinkObstacle(op); !obstacle.empty())
    return rewriter.notifyMatchFailure(op, obstacle);
  auto source = op->getOperand(0).getDefiningOp<DequantizeOp>();
  Type storedType = elementTypeOf(source.getInput());
  std::optional<uint64_t> axis =
      source.getAxis() ? followAxis(op, *source.getAxis()) : std::nullopt;
  auto stored =
      llvm::map_to_vector(getDataOperands(op), [&](Value operand) -> Value {
        auto other = operand.getDefiningOp<DequantizeOp>();
        return other ? other.getInput() : source.getZeroPoint();
      });

  GraphBuilder b(rewriter, op);
  Value moved = b.rebuild(op, stored, storedType);
  rewriter.replaceOp(
      op, b.rebuild(source, moved, elementTypeOf(source), [&](Operation *copy) {
        cast<DequantizeOp>(copy).setAxis(axis);
      }));
  return success();
}

/// gather(dequantize(x, s, z)) -> dequantize(gather(x), gather(s), gather(z)),
/// where the parameters have an entry for each one that is picked. Exact.
static LogicalResult gatherBlocks(GatherOp op, PatternRewriter &rewriter) {
  auto source = op.getInput().getDefiningOp<DequantizeOp>();
  if (!source || !source.getBlockSize() || op.getBatched() ||
      source.getAxis() == op.getAxis())
    return rewriter.notifyMatchFailure(op, "does not pick whole blocks");
  GraphBuilder b(rewriter, op);
  auto picked = llvm::map_to_vector(source->getOperands(), [&](Value table) {
    return b.rebuild(op, table, elementTypeOf(table));
  });
  uint64_t axis = *source.getAxis();
  if (axis > op.getAxis())
    axis = axis + rankOf(op.getIndices()) - 1;
  rewriter.replaceOp(op, b.rebuild(source, picked, elementTypeOf(source),
                                   [&](Operation *copy) {
                                     cast<DequantizeOp>(copy).setAxis(axis);
                                   }));
  return success();
}

/// quantize(move(x)) -> move(quantize(x)). Exact.
static LogicalResult hoistAbove(QuantizeOp op, PatternRewriter &rewriter) {
  Operation *source = op.getInput().getDefiningOp();
  // Above a slice or a gather there may be far more elements to quantize.
  if (!isa_and_present<ReshapeOp, TransposeOp, ConcatOp, PadOp>(source))
    return rewriter.notifyMatchFailure(op, "input is not rearranged");
  if (op.getAxis() || !source->hasOneUse())
    return rewriter.notifyMatchFailure(op,
                                       "per-axis, or the floats are needed");

  GraphBuilder b(rewriter, op);
  Type type = elementTypeOf(op);
  auto stored = llvm::map_to_vector(getDataOperands(source), [&](Value real) {
    return b.rebuild(op, real, type);
  });
  rewriter.replaceOp(op, b.rebuild(source, stored, type));
  return success();
}

namespace {
struct SinkBelow : OpInterfaceRewritePattern<ShapedOpInterface> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;
  LogicalResult matchAndRewrite(ShapedOpInterface op,
                                PatternRewriter &rewriter) const override {
    return sinkBelow(op, rewriter);
  }
};

struct SinkDequantize : q::impl::SinkDequantizePassBase<SinkDequantize> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(cancelPair).add(gatherBlocks).add(hoistAbove);
    patterns.add<SinkBelow>(&getContext());
    if (failed(rewriteTopDown(getOperation(), std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace
