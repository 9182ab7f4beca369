//===- FuseQuantized.cpp - From Q/DQ pairs to integer operations ----------===//

#include "QDialect/Dialect/Transforms/Passes.h"

#include "QDialect/Dialect/IR/Nodes.h"
#include "QDialect/Dialect/Transforms/Obstacles.h"
#include "Rewriting.h"

namespace mlir::q {
#define GEN_PASS_DEF_FUSEQUANTIZEDPASS
#include "QDialect/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

static constexpr int64_t kMaxSum = std::numeric_limits<int32_t>::max();

//===----------------------------------------------------------------------===//
// Bounds on integer sums
//===----------------------------------------------------------------------===//

/// The largest distance from a zero point, or from 0, to a stored value.
static int64_t getReach(Value stored, Value zeroPoint) {
  auto [lowest, highest] = getRange(elementTypeOf(stored));
  if (!zeroPoint)
    return std::max(-lowest, highest);
  std::optional<Tensor> zeros = getConstant(zeroPoint);
  if (!zeros)
    return highest - lowest;
  int64_t reach = 0;
  for (int64_t zero : zeros->getInts())
    reach = std::max({reach, zero - lowest, highest - zero});
  return reach;
}

/// How many products each sum has, if that is known.
static std::optional<int64_t> getDepth(MatMulOp op) {
  return countElements(std::max(shapeOf(op.getInput()).back(),
                                shapeOf(op.getWeights()).take_back(2).front()));
}
static std::optional<int64_t> getDepth(ConvOp op) {
  return countElements(shapeOf(op.getWeights()).drop_front());
}

/// Whether adding `bias` to an integer contraction cannot overflow.
template <typename OpTy>
static bool hasRoomFor(OpTy op, const Tensor &bias) {
  std::optional<int64_t> depth = getDepth(op);
  if (!depth || *depth > kMaxSum)
    return false;
  int64_t inputReach = getReach(op.getInput(), op.getInputZeroPoint());
  int64_t worstSum =
      *depth * inputReach * getReach(op.getWeights(), op.getWeightZeroPoint());
  if (llvm::all_of(bias.getInts(), [&](int64_t value) {
        return std::abs(value) + worstSum <= kMaxSum;
      }))
    return true;

  // Quantizers give dead channels tiny weights and a bias that nearly fills an
  // i32, so look at the actual weights before giving up.
  std::optional<Tensor> weights = getConstant(op.getWeights());
  Value zero = op.getWeightZeroPoint();
  if (!weights || (zero && !isConstantZero(zero)))
    return false;
  int64_t stride =
      getRowMajorStrides(weights->getShape())[op.getWeightChannelAxis()];
  SmallVector<int64_t> bounds(bias.size(), 0);
  for (int64_t i = 0; i < weights->size(); ++i)
    bounds[i / stride % bias.size()] +=
        std::abs(weights->getInt(i)) * inputReach;
  return llvm::all_of(llvm::seq(bias.size()), [&](int64_t channel) {
    return std::abs(bias.getInt(channel)) + bounds[channel] <= kMaxSum;
  });
}

//===----------------------------------------------------------------------===//
// Scales
//===----------------------------------------------------------------------===//

/// Combines constant scales, each a scalar or one per channel. Fails where a
/// result leaves the normal floats, since it would then be more than rounded.
template <typename Combine>
static std::optional<Tensor> combineScales(Value a, Value b, Combine combine) {
  std::optional<Tensor> x = getConstant(a);
  std::optional<Tensor> y = getConstant(b);
  if (!x || !y)
    return std::nullopt;
  const Tensor &longer = x->getRank() > 0 ? *x : *y;
  SmallVector<double> values;
  for (int64_t i = 0; i < longer.size(); ++i) {
    values.push_back(combine(x->getFloat(x->getRank() ? i : 0),
                             y->getFloat(y->getRank() ? i : 0)));
    if (!std::isnormal(static_cast<float>(values.back())))
      return std::nullopt;
  }
  return Tensor::fromFloats(ElementType::F32, longer.getShape(), values);
}

static bool isPositiveAndFinite(Value scale) {
  return isConstantWhere(scale,
                         [](double s) { return s > 0 && std::isfinite(s); });
}

/// Matches the dequantization of i32 sums.
static DequantizeOp matchScaledSums(Value value) {
  auto op = value.getDefiningOp<DequantizeOp>();
  bool matches = op && !op.getBlockSize() &&
                 elementTypeOf(op.getInput()).isSignlessInteger(32) &&
                 elementTypeOf(op).isF32() && isConstantZero(op.getZeroPoint());
  return matches ? op : nullptr;
}

//===----------------------------------------------------------------------===//
// Patterns
//===----------------------------------------------------------------------===//

/// Why `factor` is not dequantized from integers of 8 bits or fewer.
static std::string findFactorObstacle(Value factor, const std::string &role) {
  Operation *source = factor.getDefiningOp();
  if (!source)
    return role + " is not quantized";
  if (!isa<DequantizeOp>(source)) {
    StringRef cause =
        onlySelects(source) ? findSinkObstacle(source) : StringRef();
    return role + " comes as floats from " + describeOrigin(source) +
           (cause.empty() ? "" : ", where " + cause.str());
  }
  Type stored = elementTypeOf(source->getOperand(0));
  if (stored.isInteger() && stored.getIntOrFloatBitWidth() <= 8)
    return "";
  return role + " is " + getInfo(*toElementType(stored)).name.str() +
         ", which has no integer kernel";
}

template <typename OpTy>
static std::string findContractionObstacle(OpTy op) {
  for (const std::string &obstacle :
       {findFactorObstacle(op.getInput(), "its input"),
        findFactorObstacle(op.getWeights(), "its weight tensor")})
    if (!obstacle.empty())
      return obstacle;
  auto input = cast<DequantizeOp>(op.getInput().getDefiningOp());
  auto weights = cast<DequantizeOp>(op.getWeights().getDefiningOp());
  if (weights.getBlockSize())
    return "its weights have scales in blocks";
  if (weights.getAxis() &&
      std::cmp_not_equal(*weights.getAxis(), op.getWeightChannelAxis()))
    return "its weights have scales along axis " +
           std::to_string(*weights.getAxis()) +
           ", which is not that of the output channels";
  if (input.getAxis())
    return "its input has scales along axis " +
           std::to_string(*input.getAxis()) + ", and not a single one";
  if (!getConstant(input.getScale()) || !getConstant(weights.getScale()))
    return "a scale is not known until run time";
  if (!combineScales(input.getScale(), weights.getScale(), std::multiplies()))
    return "the product of its scales is zero, subnormal or not finite";
  std::optional<int64_t> depth = getDepth(op);
  if (!depth)
    return "the length of its sums is not known, so they might overflow int32";
  int64_t worstProduct = getReach(input.getInput(), input.getZeroPoint()) *
                         getReach(weights.getInput(), weights.getZeroPoint());
  if (*depth > kMaxSum / std::max<int64_t>(worstProduct, 1))
    return "a sum of " + std::to_string(*depth) +
           " products might overflow int32";
  return "";
}

std::string q::findFusionObstacle(Operation *op) {
  if (auto conv = dyn_cast<ConvOp>(op))
    return findContractionObstacle(conv);
  return findContractionObstacle(cast<MatMulOp>(op));
}

static Value widenToBytes(GraphBuilder &b, Value stored) {
  auto type = cast<IntegerType>(elementTypeOf(stored));
  return b.cast(stored,
                IntegerType::get(b.getContext(), 8, type.getSignedness()));
}

/// contract(dequantize(x), dequantize(w)) -> dequantize(contract(x, w)), at the
/// product of the scales. Rounding.
template <typename OpTy>
static LogicalResult contractIntegers(OpTy op, PatternRewriter &rewriter) {
  if (std::string obstacle = findContractionObstacle(op); !obstacle.empty())
    return rewriter.notifyMatchFailure(op, obstacle);
  auto input = cast<DequantizeOp>(op.getInput().getDefiningOp());
  auto weights = cast<DequantizeOp>(op.getWeights().getDefiningOp());
  std::optional<Tensor> scale =
      combineScales(input.getScale(), weights.getScale(), std::multiplies());

  GraphBuilder b(rewriter, op);
  auto bytes = llvm::map_to_vector(
      ArrayRef<Value>{input.getInput(), weights.getInput(),
                      input.getZeroPoint(), weights.getZeroPoint()},
      [&](Value stored) { return widenToBytes(b, stored); });
  Value sums =
      b.rebuild(op, {bytes[0], bytes[1]}, b.getI32Type(), [&](Operation *copy) {
        auto typed = cast<OpTy>(copy);
        typed.getInputZeroPointMutable().assign(bytes[2]);
        typed.getWeightZeroPointMutable().assign(bytes[3]);
      });
  IntegerAttr axis;
  if (weights.getAxis())
    axis = b.getI64IntegerAttr(op.getResultChannelAxis());
  Value scales = b.constant(*scale);
  rewriter.replaceOp(
      op, b.build<DequantizeOp>(b.getF32Type(), sums, scales,
                                b.splat(b.getI32Type(), 0, scale->getShape()),
                                axis));
  return success();
}

/// dequantize(sums) + broadcast(dequantize(bias))
///   -> dequantize(sums + broadcast(bias)), at equal scales. Rounding.
template <typename OpTy>
static LogicalResult addBiasAsIntegers(ElementwiseOp op,
                                       PatternRewriter &rewriter) {
  if (op.getKind() != ElementwiseKind::Add)
    return rewriter.notifyMatchFailure(op, "not a sum");
  bool biasIsFirst = op.getOperand(0).getDefiningOp<BroadcastOp>();
  DequantizeOp sums = matchScaledSums(op.getOperand(biasIsFirst ? 1 : 0));
  auto repeat = op.getOperand(biasIsFirst ? 0 : 1).getDefiningOp<BroadcastOp>();
  OpTy contraction = sums ? sums.getInput().getDefiningOp<OpTy>() : nullptr;
  DequantizeOp bias = repeat ? matchScaledSums(repeat.getInput()) : nullptr;
  if (!contraction || !bias)
    return rewriter.notifyMatchFailure(op, "not a contraction plus i32 bias");

  int64_t channelAxis = contraction.getResultChannelAxis();
  auto isOnChannels = [&](int64_t axis) { return axis == channelAxis; };
  if (!llvm::all_of(repeat.getAxes(), isOnChannels) ||
      !isOnChannels(static_cast<int64_t>(sums.getAxis().value_or(channelAxis))))
    return rewriter.notifyMatchFailure(op, "not one bias per channel");
  // Quantizers round the product of the two scales in their own ways.
  std::optional<Tensor> ratios =
      combineScales(sums.getScale(), bias.getScale(), std::divides());
  if (!ratios || llvm::any_of(ratios->getFloats(), [](double ratio) {
        return std::fabs(ratio - 1) > 0x1p-22;
      }))
    return rewriter.notifyMatchFailure(op, "the bias has a scale of its own");
  std::optional<Tensor> values = getConstant(bias.getInput());
  if (!values || !hasRoomFor(contraction, *values))
    return rewriter.notifyMatchFailure(op, "the sum might overflow");

  GraphBuilder b(rewriter, op);
  Value total = b.elementwise(
      ElementwiseKind::Add,
      {contraction, b.rebuild(repeat, bias.getInput(), b.getI32Type())});
  rewriter.replaceOp(op, b.rebuild(sums, total, b.getF32Type()));
  return success();
}

/// Matches max(x, c) or min(x, c), for a scalar constant c that is not NaN.
static ElementwiseOp matchClamp(Value value) {
  auto op = value.getDefiningOp<ElementwiseOp>();
  if (!op || !op->hasOneUse() ||
      (op.getKind() != ElementwiseKind::Max &&
       op.getKind() != ElementwiseKind::Min))
    return nullptr;
  auto limit = op.getOperand(1).getDefiningOp<BroadcastOp>();
  bool matches = limit && rankOf(limit.getInput()) == 0 &&
                 isConstantWhere(limit.getInput(),
                                 [](double c) { return !std::isnan(c); });
  return matches ? op : nullptr;
}

/// quantize(max(x, c)) -> max(quantize(x), quantize(c)), likewise for min,
/// where x is dequantized and so never NaN. Exact.
static LogicalResult clampAsIntegers(QuantizeOp op, PatternRewriter &rewriter) {
  ElementwiseOp clamp = matchClamp(op.getInput());
  if (!clamp || op.getAxis() || isStorageOnly(elementTypeOf(op)) ||
      !isPositiveAndFinite(op.getScale()))
    return rewriter.notifyMatchFailure(op, "not a clamp whose order is kept");
  Value unclamped = clamp;
  while (ElementwiseOp inner = matchClamp(unclamped))
    unclamped = inner.getOperand(0);
  auto source = unclamped.getDefiningOp<DequantizeOp>();
  if (!source || !elementTypeOf(source.getInput()).isInteger() ||
      !isPositiveAndFinite(source.getScale()))
    return rewriter.notifyMatchFailure(op, "the input may be NaN");

  GraphBuilder b(rewriter, clamp);
  b.setInsertionPoint(op);
  Type type = elementTypeOf(op);
  auto repeat = clamp.getOperand(1).getDefiningOp<BroadcastOp>();
  Value limit = b.rebuild(repeat, b.rebuild(op, repeat.getInput(), type), type);
  rewriter.replaceOp(
      op, b.elementwise(clamp.getKind(),
                        {b.rebuild(op, clamp.getOperand(0), type), limit}));
  return success();
}

/// quantize(dequantize(sums)) -> requantize(sums), by the scales' ratio, where
/// the sums are those of a contraction. Rounding.
static LogicalResult requantizeSums(QuantizeOp op, PatternRewriter &rewriter) {
  if (Type type = elementTypeOf(op); !type.isInteger() || type.isInteger(32))
    return rewriter.notifyMatchFailure(op, "not to integers of up to 16 bits");
  DequantizeOp source = matchScaledSums(op.getInput());
  Value sums = source ? source.getInput() : nullptr;
  if (auto biased = sums ? sums.getDefiningOp<ElementwiseOp>() : nullptr)
    sums = biased.getOperand(0);
  // A dequantize that the model itself states is followed by a true division.
  if (!sums || !isa_and_present<ConvOp, MatMulOp>(sums.getDefiningOp()))
    return rewriter.notifyMatchFailure(op, "input is not a contraction's sums");
  if (op.getBlockSize() ||
      (op.getAxis() && source.getAxis() && op.getAxis() != source.getAxis()))
    return rewriter.notifyMatchFailure(op, "scales vary along different axes");
  std::optional<Tensor> ratio =
      combineScales(source.getScale(), op.getScale(), std::divides());
  if (!ratio)
    return rewriter.notifyMatchFailure(op, "scales are unknown or extreme");

  GraphBuilder b(rewriter, op);
  Value zeroPoint = op.getZeroPoint();
  IntegerAttr axis = op.getAxisAttr();
  if (!axis && source.getAxis()) {
    axis = source.getAxisAttr();
    zeroPoint = b.broadcast(zeroPoint, {}, Size(ratio->size()));
  }
  rewriter.replaceOp(
      op, b.build<RequantizeOp>(elementTypeOf(op), source.getInput(),
                                b.constant(*ratio), zeroPoint, axis));
  return success();
}

namespace {
struct FuseQuantized : q::impl::FuseQuantizedPassBase<FuseQuantized> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(contractIntegers<ConvOp>).add(contractIntegers<MatMulOp>);
    patterns.add(addBiasAsIntegers<ConvOp>).add(addBiasAsIntegers<MatMulOp>);
    patterns.add(clampAsIntegers).add(requantizeSums);
    if (failed(rewriteTopDown(getOperation(), std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace
