//===- Lowering.cpp - Builds linalg operations ----------------------------===//

#include "Lowering.h"

using namespace mlir;
using namespace mlir::q;

Type q::getSignlessType(Type type) {
  // LLVM lacks most narrow floats, and calls a library for the others.
  if (!type.isInteger() && !isNarrowFloat(type))
    return type;
  // Vectors of i1 are packed in memory and scalars are not, so use neither.
  return IntegerType::get(type.getContext(),
                          std::max(type.getIntOrFloatBitWidth(), 8U));
}

Lowering::Lowering(OpBuilder &rewriter, Operation *op, ValueRange operands)
    : ImplicitLocOpBuilder(op->getLoc(), rewriter), op(op), operands(operands) {
  if (auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType()))
    resultType = type.clone(getSignlessType(type.getElementType()));
  if (!isa<ShapedOpInterface>(op))
    return;

  ShapeRules rules(op);
  SmallVector<Size> symbols = rules.bind([&](const ShapeRules::Unknown &size) {
    Value value = convert(size.value);
    return Size(*this, size.axis ? getSize(value, *size.axis) : value);
  });
  // A size that is dynamic in the type stays so, even if it is a constant.
  for (AffineExpr formula : rules.getResultShape()) {
    Size size = evaluate(formula, symbols);
    resultSizes.push_back(isa<AffineConstantExpr>(formula)
                              ? size.getFoldResult(*this)
                              : size.materialize(*this));
  }
}

Value Lowering::convert(Value operand) const {
  return operands[llvm::find(op->getOperands(), operand).getIndex()];
}

SmallVector<OpFoldResult>
Lowering::convert(SmallVector<OpFoldResult> list) const {
  for (OpFoldResult &entry : list)
    if (auto value = dyn_cast<Value>(entry))
      entry = convert(value);
  return list;
}

OpFoldResult Lowering::getSize(Value tensor, int64_t axis) {
  if (int64_t size = shapeOf(tensor)[axis]; !ShapedType::isDynamic(size))
    return getIndexAttr(size);
  return create<tensor::DimOp>(tensor, axis).getResult();
}

SmallVector<AffineExpr> Lowering::getLoops(int64_t count, int64_t first) {
  return llvm::map_to_vector(llvm::seq(first, first + count),
                             [&](int64_t i) { return getAffineDimExpr(i); });
}

IndexedInput Lowering::inPlace(Value tensor) {
  return {tensor, getLoops(rankOf(tensor))};
}

Value Lowering::makeZero(Type type) {
  return create<arith::ConstantOp>(getZeroAttr(type));
}

Value Lowering::makeInt(Type type, int64_t value) {
  return create<arith::ConstantOp>(getIntegerAttr(type, value));
}

Value Lowering::makeFloat(Type type, double value) {
  return create<arith::ConstantOp>(getFloatAttr(type, value));
}

Value Lowering::resize(Value integer, Type type, bool isUnsigned) {
  if (integer.getType() == type)
    return integer;
  if (integer.getType().getIntOrFloatBitWidth() > type.getIntOrFloatBitWidth())
    return create<arith::TruncIOp>(type, integer);
  if (isUnsigned)
    return create<arith::ExtUIOp>(type, integer);
  return create<arith::ExtSIOp>(type, integer);
}

Value Lowering::fill(Value scalar, ArrayRef<OpFoldResult> sizes) {
  Value empty = create<tensor::EmptyOp>(sizes, scalar.getType());
  return create<linalg::FillOp>(scalar, empty).getResult(0);
}

Value Lowering::pad(Value tensor, Value scalar, ArrayRef<int64_t> low,
                    ArrayRef<int64_t> high) {
  if (!hasPadding(low, high))
    return tensor;
  return pad(tensor, scalar, getAsIndexOpFoldResult(getContext(), low),
             getAsIndexOpFoldResult(getContext(), high));
}

Value Lowering::pad(Value tensor, Value scalar, ArrayRef<OpFoldResult> low,
                    ArrayRef<OpFoldResult> high) {
  if (!llvm::is_contained(shapeOf(tensor), 0))
    return create<tensor::PadOp>(Type(), tensor, low, high, scalar);
  SmallVector<OpFoldResult> sizes;
  for (int64_t axis : llvm::seq(rankOf(tensor)))
    sizes.push_back((Size(*this, getSize(tensor, axis)) +
                     Size(*this, low[axis]) + Size(*this, high[axis]))
                        .getFoldResult(*this));
  return fill(scalar, sizes);
}

Value Lowering::map(ArrayRef<IndexedInput> inputs, Body body) {
  Value empty = create<tensor::EmptyOp>(resultSizes, getElementType());
  return reduce(inputs, empty, 0,
                [&](ValueRange elements) { return body(elements.drop_back()); })
      .getResult(0);
}

SmallVector<Value> Lowering::getResultIndex() {
  return llvm::map_to_vector(
      llvm::seq(resultType.getRank()),
      [&](int64_t loop) -> Value { return create<linalg::IndexOp>(loop); });
}

linalg::GenericOp Lowering::reduce(ArrayRef<IndexedInput> inputs, Value initial,
                                   int64_t count, Body body) {
  SmallVector iterators(rankOf(initial), utils::IteratorType::parallel);
  iterators.append(count, utils::IteratorType::reduction);
  SmallVector<Value> tensors;
  SmallVector<AffineMap> maps;
  for (const IndexedInput &input : inputs) {
    tensors.push_back(input.tensor);
    maps.push_back(
        AffineMap::get(iterators.size(), 0, input.index, getContext()));
  }
  maps.push_back(AffineMap::get(iterators.size(), 0, getLoops(rankOf(initial)),
                                getContext()));
  return create<linalg::GenericOp>(
      initial.getType(), tensors, initial, maps, iterators,
      [&](OpBuilder &nested, Location, ValueRange elements) {
        InsertionGuard guard(*this);
        restoreInsertionPoint(nested.saveInsertionPoint());
        create<linalg::YieldOp>(body(elements));
      });
}
