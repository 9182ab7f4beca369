//===- Reduction.cpp - Lowers reductions and pools ------------------------===//

#include "Lowering.h"

#include "QDialect/Dialect/IR/Builder.h"

using namespace mlir;
using namespace mlir::q;

ElementwiseKind q::getStep(ReductionKind kind) {
  if (kind == ReductionKind::Max)
    return ElementwiseKind::Max;
  if (kind == ReductionKind::Product)
    return ElementwiseKind::Mul;
  return kind == ReductionKind::Min ? ElementwiseKind::Min
                                    : ElementwiseKind::Add;
}

/// The value that `step` leaves any other unchanged with.
static Value makeIdentity(Lowering &b, ElementwiseKind step, Type type) {
  Type signless = getSignlessType(type);
  if (step == ElementwiseKind::Add)
    return b.makeZero(signless);
  if (step == ElementwiseKind::Mul)
    return b.create<arith::ConstantOp>(b.getOneAttr(signless));
  bool isMax = step == ElementwiseKind::Max;
  if (isa<FloatType>(type))
    return b.makeFloat(type, isMax ? -HUGE_VAL : HUGE_VAL);
  auto getEnd = isMax ? APSInt::getMinValue : APSInt::getMaxValue;
  return b.create<arith::ConstantOp>(b.getIntegerAttr(
      signless, getEnd(type.getIntOrFloatBitWidth(), isUnsigned(type))));
}

/// Reduces the first input into a tensor of `sizes`.
static Value fold(Lowering &b, ElementwiseKind step, Type type,
                  ArrayRef<IndexedInput> inputs, ArrayRef<OpFoldResult> sizes,
                  int64_t loops) {
  Value initial = b.fill(makeIdentity(b, step, type), sizes);
  auto combine = [&](ValueRange x) {
    return applyToScalars(b, step, type, {x.back(), x.front()});
  };
  return b.reduce(inputs, initial, loops, combine).getResult(0);
}

static Value divideByCount(Lowering &b, Value sums, ArrayRef<Size> sizes) {
  Value count = b.create<arith::SIToFPOp>(
      b.getElementType(), b.create<arith::IndexCastOp>(
                              b.getI64Type(), product(sizes).materialize(b)));
  return b.map(b.inPlace(sums), [&](ValueRange x) -> Value {
    return b.create<arith::DivFOp>(x[0], count);
  });
}

Value q::lower(Lowering &b, ReduceOp op) {
  Value tensor = b.convert(op.getInput());
  SmallVector<int64_t> order = getOtherAxes(op.getAxes(), rankOf(tensor));
  llvm::append_range(order, op.getAxes());
  IndexedInput input = b.inPlace(tensor);
  for (auto [loop, axis] : llvm::enumerate(order))
    input.index[axis] = b.getAffineDimExpr(loop);

  Value result = fold(b, getStep(op.getKind()), elementTypeOf(op), input,
                      b.getResultSizes(), std::ssize(op.getAxes()));
  if (op.getKind() != ReductionKind::Mean)
    return result;
  return divideByCount(b, result,
                       llvm::map_to_vector(op.getAxes(), [&](int64_t axis) {
                         return Size(b, b.getSize(tensor, axis));
                       }));
}

static Value pool(Lowering &b, PoolOp op, Value tensor,
                  ArrayRef<OpFoldResult> resultSizes) {
  Window window = op.getWindow();
  ElementwiseKind step = getStep(op.getKind());
  int64_t rank = rankOf(op);
  auto [low, high] = window.getTensorPads();
  // As in linalg's own pools, an unread tensor gives the window its sizes.
  IndexedInput taps{
      b.create<tensor::EmptyOp>(op.getWindowShape(), b.getElementType()),
      b.getLoops(rank - 2, rank)};
  IndexedInput input{
      b.pad(tensor, makeIdentity(b, step, elementTypeOf(op)), low, high),
      slideWindow(window, b.getLoops(rank), taps.index)};
  return fold(b, step, elementTypeOf(op), {input, taps}, resultSizes, rank - 2);
}

Value q::lower(Lowering &b, PoolOp op) {
  Value input = b.convert(op.getInput());
  Value result = pool(b, op, input, b.getResultSizes());
  if (op.getKind() != ReductionKind::Mean)
    return result;
  Window window = op.getWindow();
  if (!window.isPadded())
    return divideByCount(b, result,
                         llvm::to_vector_of<Size>(op.getWindowShape()));

  // Padding does not count, so the divisors are the pool of a plane of ones.
  SmallVector<OpFoldResult> planeSizes =
      tensor::getMixedSizes(b, b.getLoc(), input);
  SmallVector<OpFoldResult> countSizes(b.getResultSizes());
  SmallVector<AffineExpr> index = b.getLoops(rankOf(op));
  for (int64_t axis : {int64_t{0}, window.getChannelAxis()}) {
    planeSizes[axis] = countSizes[axis] = b.getIndexAttr(1);
    index[axis] = b.getAffineConstantExpr(0);
  }
  Value ones = b.fill(b.makeFloat(b.getElementType(), 1), planeSizes);
  return b.map({b.inPlace(result), {pool(b, op, ones, countSizes), index}},
               [&](ValueRange x) -> Value {
                 return b.create<arith::DivFOp>(x[0], x[1]);
               });
}
