//===- Builder.cpp - Builds q operations ----------------------------------===//

#include "QDialect/Dialect/IR/Builder.h"

#include "QDialect/Support/SizeAlgebra.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace mlir;
using namespace mlir::q;

GraphBuilder::GraphBuilder(OpBuilder &parent, Operation *op)
    : ImplicitLocOpBuilder(op->getLoc(), op, parent.getListener()) {}

Value GraphBuilder::rebuild(Operation *op, ValueRange operands,
                            Type elementType,
                            function_ref<void(Operation *)> adjust) {
  Operation *copy = op->clone();
  copy->setOperands(0, operands.size(), operands);
  copy->getResult(0).setType(RankedTensorType::get({}, elementType));
  if (adjust)
    adjust(copy);
  inferResultShape(copy);
  return insert(copy)->getResult(0);
}

Size GraphBuilder::getDim(Value tensor, int64_t axis) {
  if (int64_t size = shapeOf(tensor)[axis]; !ShapedType::isDynamic(size))
    return size;
  return {*this, create<DimOp>(tensor, axis).getResult()};
}

SmallVector<Size> GraphBuilder::getShape(Value tensor) {
  return llvm::map_to_vector(llvm::seq(rankOf(tensor)), [&](int64_t axis) {
    return getDim(tensor, axis);
  });
}

void GraphBuilder::checkSizes(Size actual,
                              ShapeRules::Requirement::Relation relation,
                              Size bound, const Twine &message) {
  static constexpr arith::CmpIPredicate kPredicates[] = {
      arith::CmpIPredicate::eq, arith::CmpIPredicate::sge,
      arith::CmpIPredicate::sle};
  using enum ShapeRules::Requirement::Relation;
  if ((relation == AtLeast || isKnownAtMost(*this, actual, bound)) &&
      (relation == AtMost || isKnownAtMost(*this, bound, actual)))
    return;
  Value lhs = actual.materialize(*this);
  Value rhs = bound.materialize(*this);
  create<cf::AssertOp>(create<arith::CmpIOp>(kPredicates[relation], lhs, rhs),
                       message.str());
}

Value GraphBuilder::constant(const Tensor &tensor) {
  ElementsAttr value = tensor.toAttr(getContext());
  return create<ConstantOp>(value.getType(), value);
}

Value GraphBuilder::splat(Type elementType, double value,
                          ArrayRef<int64_t> shape) {
  auto scalar = llvm::cast<DenseElementsAttr>(
      Tensor::fromFloats(*toElementType(elementType), {}, value)
          .toAttr(getContext()));
  auto type = RankedTensorType::get(shape, elementType);
  return create<ConstantOp>(type, scalar.resizeSplat(type));
}

Value GraphBuilder::fillLike(Value like, double value) {
  return broadcastAlong(splat(elementTypeOf(like), value), 0, like);
}

Value GraphBuilder::elementwise(ElementwiseKind kind, ValueRange operands) {
  bool compares = kind == ElementwiseKind::Equal ||
                  kind == ElementwiseKind::Less ||
                  kind == ElementwiseKind::LessEqual;
  return build<ElementwiseOp>(
      compares ? getI1Type() : elementTypeOf(operands.back()), kind, operands);
}

Value GraphBuilder::elementwise(ElementwiseKind kind, Value tensor,
                                double scalar) {
  return elementwise(kind, {tensor, fillLike(tensor, scalar)});
}

Value GraphBuilder::cast(Value input, Type elementType) {
  if (elementTypeOf(input) == elementType)
    return input;
  return build<CastOp>(elementType, input);
}

Value GraphBuilder::reduce(ReductionKind kind, Value input,
                           ArrayRef<int64_t> axes) {
  if (axes.empty())
    return input;
  return build<ReduceOp>(elementTypeOf(input), kind, input, axes);
}

std::pair<SmallVector<Value>, SmallVector<int64_t>>
GraphBuilder::splitSizes(ArrayRef<Size> sizes) {
  auto [constants, values] = decomposeMixedValues(toFoldResults(*this, sizes));
  return {values, constants};
}

Value GraphBuilder::iota(Size count) {
  auto [values, constants] = splitSizes(count);
  return build<IotaOp>(getI64Type(), values, constants);
}

Value GraphBuilder::fromSize(Size size) {
  return reshape(build<FromSizesOp>(getI64Type(), size.materialize(*this)), {});
}

Value GraphBuilder::sort(Value input, Size count, bool descending) {
  auto [values, constants] = splitSizes(count);
  return build<SortOp>(getI64Type(), input, values, constants, descending);
}

Value GraphBuilder::reshape(Value input, ArrayRef<Size> shape) {
  auto [values, constants] = splitSizes(shape);
  if (values.empty() && shapeOf(input).equals(constants))
    return input;
  return build<ReshapeOp>(elementTypeOf(input), input, values, constants);
}

Value GraphBuilder::transpose(Value input, ArrayRef<int64_t> permutation) {
  if (llvm::is_sorted(permutation))
    return input;
  return build<TransposeOp>(elementTypeOf(input), input, permutation);
}

Value GraphBuilder::broadcast(Value input, ArrayRef<int64_t> axes,
                              ArrayRef<Size> shape) {
  auto [values, constants] = splitSizes(shape);
  if (values.empty() && shapeOf(input).equals(constants))
    return input;
  return build<BroadcastOp>(elementTypeOf(input), input, axes, values,
                            constants);
}

Value GraphBuilder::broadcastAlong(Value input, int64_t axis, Value like) {
  return broadcast(input, ArrayRef(axis).take_front(rankOf(input)),
                   getShape(like));
}

Value GraphBuilder::slice(Value input, ArrayRef<Size> offsets,
                          ArrayRef<Size> shape, ArrayRef<int64_t> strides) {
  auto [offsetValues, staticOffsets] = splitSizes(offsets);
  auto [sizeValues, staticSizes] = splitSizes(shape);
  return build<SliceOp>(elementTypeOf(input), input, offsetValues, sizeValues,
                        staticOffsets, staticSizes, strides);
}

Value GraphBuilder::pad(Value input, Value value, ArrayRef<int64_t> low,
                        ArrayRef<int64_t> high, std::optional<PadMode> mode) {
  return pad(input, value, llvm::to_vector_of<Size>(low),
             llvm::to_vector_of<Size>(high), mode);
}

Value GraphBuilder::pad(Value input, Value value, ArrayRef<Size> low,
                        ArrayRef<Size> high, std::optional<PadMode> mode) {
  auto [lowValues, staticLow] = splitSizes(low);
  auto [highValues, staticHigh] = splitSizes(high);
  if (!hasPadding(staticLow, staticHigh))
    return input;
  return build<PadOp>(elementTypeOf(input), input, value, lowValues, highValues,
                      staticLow, staticHigh,
                      mode ? PadModeAttr::get(getContext(), *mode) : nullptr);
}

SmallVector<int64_t> q::getOtherAxes(ArrayRef<int64_t> axes, int64_t rank) {
  return llvm::filter_to_vector(llvm::seq(rank), [&](int64_t axis) {
    return !llvm::is_contained(axes, axis);
  });
}
