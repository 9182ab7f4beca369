//===- Contraction.cpp - Lowers sums of products --------------------------===//

#include "Lowering.h"

#include "QDialect/Support/Marks.h"

using namespace mlir;
using namespace mlir::q;

template <typename OpTy>
static linalg::GenericOp contract(Lowering &b, OpTy op,
                                  const IndexedInput &input,
                                  const IndexedInput &weights, int64_t loops) {
  Type type = b.getElementType();
  Value zeros = b.fill(b.makeZero(type), b.getResultSizes());
  SmallVector<IndexedInput> inputs = {input, weights};
  if (op.getInputZeroPoint())
    inputs.push_back({b.convert(op.getInputZeroPoint()), {}});
  return b.reduce(inputs, zeros, loops, [&](ValueRange x) {
    Value lhs = castScalar(b, x[0], elementTypeOf(op.getInput()), type);
    if (op.getInputZeroPoint())
      lhs = b.create<arith::SubIOp>(
          lhs, castScalar(b, x[2], elementTypeOf(op.getInput()), type));
    Value rhs = castScalar(b, x[1], elementTypeOf(op.getWeights()), type);
    Value product = applyToScalars(b, ElementwiseKind::Mul, type, {lhs, rhs});
    return applyToScalars(b, ElementwiseKind::Add, type, {x.back(), product});
  });
}

static void mark(linalg::GenericOp sums, Type factorType, NamedAttrList attrs) {
  if (isNarrowFloat(factorType))
    attrs.set("type", TypeAttr::get(factorType));
  sums->setAttr(kContractionAttr, attrs.getDictionary(sums.getContext()));
}

Value q::lower(Lowering &b, MatMulOp op) {
  int64_t rank = rankOf(op);
  AffineExpr column = b.getAffineDimExpr(rank - 1);
  AffineExpr depth = b.getAffineDimExpr(rank);
  IndexedInput input{b.convert(op.getInput()), b.getLoops(rank - 1)};
  input.index.push_back(depth);
  IndexedInput weights{b.convert(op.getWeights()),
                       b.getLoops(rankOf(op.getWeights()) - 2)};
  weights.index.append({depth, column});

  linalg::GenericOp sums = contract(b, op, input, weights, 1);
  mark(sums, elementTypeOf(op.getInput()), {});
  return sums.getResult(0);
}

Value q::lower(Lowering &b, BlockMatMulOp op) {
  int64_t rank = rankOf(op);
  AffineExpr column = b.getAffineDimExpr(rank - 1);
  AffineExpr depth = b.getAffineDimExpr(rank);
  AffineExpr block = depth.floorDiv(op.getBlockSize());
  auto inRow = [&](Value tensor, AffineExpr last) {
    IndexedInput input{b.convert(tensor), b.getLoops(rank - 1)};
    input.index.push_back(last);
    return input;
  };
  SmallVector<IndexedInput> inputs = {
      inRow(op.getInput(), depth),
      {b.convert(op.getWeights()), {depth, column}},
      {b.convert(op.getScale()), {block, column}},
      {b.convert(op.getZeroPoint()), {block, column}}};
  if (op.getInputScale())
    inputs.push_back(inRow(op.getInputScale(), block));

  Type f32 = b.getF32Type();
  Type stored = elementTypeOf(op.getWeights());
  Value zeros = b.fill(b.makeZero(f32), b.getResultSizes());
  linalg::GenericOp sums = b.reduce(inputs, zeros, 1, [&](ValueRange x) {
    Value code = castScalar(b, x[1], stored, f32);
    Value weight = b.create<arith::MulFOp>(
        b.create<arith::SubFOp>(code, castScalar(b, x[3], stored, f32)), x[2]);
    Value input = castScalar(b, x[0], elementTypeOf(op.getInput()), f32);
    if (op.getInputScale())
      input = b.create<arith::MulFOp>(input, x[4]);
    return b.create<arith::AddFOp>(x.back(),
                                   b.create<arith::MulFOp>(input, weight));
  });
  sums->setAttr(kBlockProductAttr,
                b.getDictionaryAttr({{"block_size", op.getBlockSizeAttr()},
                                     {"type", TypeAttr::get(stored)}}));
  return sums.getResult(0);
}

SmallVector<AffineExpr> q::slideWindow(const Window &window,
                                       ArrayRef<AffineExpr> results,
                                       ArrayRef<AffineExpr> taps) {
  SmallVector<AffineExpr> index(results);
  for (int64_t i : llvm::seq(window.getSpatialRank())) {
    AffineExpr &position = index[window.getAxis(i)];
    position = position * window.strides[i] + taps[i] * window.dilations[i];
  }
  return index;
}

Value q::lower(Lowering &b, ConvOp op) {
  Window window = op.getWindow();
  int64_t rank = rankOf(op);
  int64_t channelAxis = window.getChannelAxis();
  auto groups = static_cast<int64_t>(op.getGroups());

  // The reduction loops run over the weights' axes after the first, in order.
  IndexedInput weights{b.convert(op.getWeights()), b.getLoops(rank, rank - 1)};
  AffineExpr filter = weights.index.front() = b.getAffineDimExpr(channelAxis);

  Value unpadded = b.convert(op.getInput());
  auto [low, high] = window.getTensorPads();
  Value padding = b.makeZero(elementTypeOf(unpadded));
  if (Value zeroPoint = op.getInputZeroPoint(); zeroPoint && window.isPadded())
    padding = b.create<tensor::ExtractOp>(b.convert(zeroPoint), ValueRange());
  IndexedInput input{
      b.pad(unpadded, padding, low, high),
      slideWindow(window, b.getLoops(rank),
                  ArrayRef(weights.index).drop_front(window.getAxis(0)))};
  AffineExpr &channel = input.index[channelAxis] = weights.index[channelAxis];
  if (ArrayRef<int64_t> shape = shapeOf(op.getWeights()); groups > 1)
    channel =
        channel + filter.floorDiv(std::max<int64_t>(shape[0] / groups, 1)) *
                      shape[channelAxis];

  linalg::GenericOp sums = contract(b, op, input, weights, rank - 1);
  if (window.channelsLast)
    mark(sums, elementTypeOf(op.getInput()),
         b.getDictionaryAttr({{"groups", b.getI64IntegerAttr(groups)},
                              {"strides", op.getStridesAttr()},
                              {"dilations", op.getDilationsAttr()}}));
  return sums.getResult(0);
}
