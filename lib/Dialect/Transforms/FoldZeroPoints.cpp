//===- FoldZeroPoints.cpp - Takes zero points out of contractions ---------===//

#include "QDialect/Dialect/Transforms/Passes.h"

#include "Rewriting.h"

namespace mlir::q {
#define GEN_PASS_DEF_FOLDZEROPOINTSPASS
#include "QDialect/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

/// Up to this zero point, the stored values are small if the real ones are.
static constexpr int64_t kLowZeroPoint = 20;
/// With fewer channels in a group, no target gains from small numbers.
static constexpr int64_t kMinCenteredChannels = 12;

/// Contracts the stored values, with padding that stands for the zero point.
/// `center` is that zero point if it stays, and else null.
static Value contractStored(GraphBuilder &b, ConvOp op, Value weights,
                            Value center) {
  Value input = op.getInput();
  SmallVector<int64_t> pads(op.getPads());
  if (Value zero = op.getInputZeroPoint(); zero && !center) {
    auto [low, high] = op.getWindow().getTensorPads();
    input = b.pad(input, zero, low, high);
    llvm::fill(pads, 0);
  }
  return b.build<ConvOp>(b.getI32Type(), input, weights, center, Value(),
                         op.getStrides(), op.getDilations(), pads,
                         op.getGroups(), op.getChannelsLast());
}

static Value contractStored(GraphBuilder &b, MatMulOp op, Value weights,
                            Value center) {
  return b.build<MatMulOp>(b.getI32Type(), op.getInput(), weights, center,
                           Value());
}

/// For each result element, the sum of the inputs that it contracts.
static Value sumInputs(GraphBuilder &b, ConvOp op, Value center) {
  // One filter of ones for each group, whose sum all its filters then share.
  SmallVector<Size> shape = b.getShape(op.getWeights());
  auto groups = static_cast<int64_t>(op.getGroups());
  Size filters = shape.front();
  Size filtersPerGroup = filters / groups;
  shape.front() = groups;
  Value ones = b.splat(b.getI8Type(), 1);
  if (op.getWeights().getType().hasStaticShape())
    ones = b.splat(b.getI8Type(), 1, llvm::map_to_vector(shape, [](Size size) {
                     return *size.getConstant();
                   }));
  else
    ones = b.broadcast(ones, {}, shape);
  Value sums = contractStored(b, op, ones, center);

  int64_t axis = op.getResultChannelAxis();
  SmallVector<Size> full = b.getShape(sums);
  full[axis] = filters;
  if (groups == 1) {
    SmallVector<Size> pixels = full;
    pixels.erase(pixels.begin() + axis);
    return b.broadcast(b.reshape(sums, pixels),
                       getOtherAxes(axis, rankOf(sums)), full);
  }
  if (filtersPerGroup == 1)
    return sums;
  SmallVector<Size> split = b.getShape(sums);
  split.insert(split.begin() + axis + 1, filtersPerGroup);
  return b.reshape(
      b.broadcast(sums, getOtherAxes(axis + 1, rankOf(sums) + 1), split), full);
}

static Value sumInputs(GraphBuilder &b, MatMulOp op, Value center) {
  int64_t last = op.getResultChannelAxis();
  Value terms = b.cast(op.getInput(), b.getI32Type());
  if (center)
    terms = b.elementwise(
        ElementwiseKind::Sub,
        {terms, b.broadcastAlong(b.cast(center, b.getI32Type()), 0, terms)});
  Value sums = b.reduce(ReductionKind::Sum, terms, last);
  SmallVector<Size> full = b.getShape(sums);
  full.push_back(b.getDim(op.getWeights(), op.getWeightChannelAxis()));
  return b.broadcast(sums, getOtherAxes(last, last + 1), full);
}

namespace {
/// The axes of the weights that a sum runs over, and the result's axes that
/// the others become.
struct WeightAxes {
  SmallVector<int64_t> summed;
  SmallVector<int64_t> inResult;
};
} // namespace

static WeightAxes getWeightAxes(ConvOp op) {
  return {getOtherAxes(0L, rankOf(op)), {op.getResultChannelAxis()}};
}

static WeightAxes getWeightAxes(MatMulOp op) {
  int64_t batchRank = rankOf(op.getWeights()) - 2;
  auto inResult = llvm::to_vector(llvm::seq(batchRank));
  inResult.push_back(op.getResultChannelAxis());
  return {{batchRank}, inResult};
}

/// Negative if it is not known.
static int64_t getChannels(ConvOp op) {
  return shapeOf(op.getWeights())[op.getWindow().getChannelAxis()];
}
static int64_t getChannels(MatMulOp op) {
  return shapeOf(op.getWeights()).take_back(2).front();
}

template <typename OpTy>
static Value findCenter(OpTy op) {
  Value zero = op.getInputZeroPoint();
  bool isFar =
      zero && getChannels(op) >= kMinCenteredChannels &&
      !isConstantWhere(zero, [](double z) { return z <= kLowZeroPoint; });
  return isFar ? zero : nullptr;
}

template <typename OpTy>
static Value expandProducts(GraphBuilder &b, OpTy op, bool keepCenters) {
  Value center = keepCenters ? findCenter(op) : nullptr;
  if (op.getInputZeroPoint() == center && !op.getWeightZeroPoint())
    return nullptr;
  using enum ElementwiseKind;
  auto widen = [&](Value bytes) { return b.cast(bytes, b.getI32Type()); };

  // A kernel takes the tail of its latest reduction, so the real one goes last.
  Value weightZero = op.getWeightZeroPoint();
  Value inputSums = weightZero ? sumInputs(b, op, center) : nullptr;
  Value result = contractStored(b, op, op.getWeights(), center);
  if (weightZero) {
    weightZero = widen(weightZero);
    Value excess = b.elementwise(
        Mul, {inputSums,
              b.broadcastAlong(weightZero, op.getResultChannelAxis(), result)});
    result = b.elementwise(Sub, {result, excess});
  }

  if (Value inputZero = op.getInputZeroPoint(); inputZero && !center) {
    auto [summed, inResult] = getWeightAxes(op);
    Value sums = b.reduce(ReductionKind::Sum, widen(op.getWeights()), summed);
    if (weightZero) {
      Size terms = 1;
      for (int64_t axis : summed)
        terms = terms * b.getDim(op.getWeights(), axis);
      Value excess = b.elementwise(
          Mul, {b.broadcastAlong(weightZero, rankOf(sums) - 1, sums),
                b.broadcastAlong(widen(b.fromSize(terms)), 0, sums)});
      sums = b.elementwise(Sub, {sums, excess});
    }
    Value factor = b.elementwise(Neg, widen(inputZero));
    Value offset =
        b.elementwise(Mul, {sums, b.broadcastAlong(factor, 0, sums)});
    result = b.elementwise(
        Add, {result, b.broadcast(offset, inResult, b.getShape(result))});
  }
  return result;
}

namespace {
struct FoldZeroPoints : q::impl::FoldZeroPointsPassBase<FoldZeroPoints> {
  using Base::Base;

  void runOnOperation() override {
    replaceEach(getOperation(), [&](GraphBuilder &b, Operation *op) -> Value {
      if (auto conv = dyn_cast<ConvOp>(op))
        return expandProducts(b, conv, keepCenters);
      if (auto matmul = dyn_cast<MatMulOp>(op))
        return expandProducts(b, matmul, keepCenters);
      return nullptr;
    });
  }
};
} // namespace
