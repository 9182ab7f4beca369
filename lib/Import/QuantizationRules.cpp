//===- QuantizationRules.cpp - QuantizeLinear and DequantizeLinear --------===//

#include "Formula.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::q;

static FailureOr<int64_t> getQuantizationAxis(Node &node) {
  int64_t rank = rankOf(node.input(0));
  // Both of these break the specification, but producers write them.
  if (rank == 1 && !node.hasAttr("axis") && node.intAttr("axis", 1) == 1) {
    node.builder().emitWarning("taking axis 0, since the input has no axis 1");
    return 0;
  }
  if (node.opset() < 13)
    node.builder().emitWarning("taking axis 1 for scales that opset 10 lacks");
  return node.axisAttr("axis", 1, rank);
}

/// Builds an `OpTy` whose parameters serve the tensor, an axis, or blocks.
template <typename OpTy>
static FailureOr<OpTy> buildConversion(Node &node, Value input, Value scale,
                                       Type storedType, Type resultType) {
  int64_t blockSize = node.intAttr("block_size", 0);
  if (blockSize < 0)
    return node.error() << "expected a block size of 0 or more, got "
                        << blockSize;
  GraphBuilder &b = node.builder();
  Value zeroPoint = node.input(2);
  std::optional<Tensor> known = zeroPoint && isa<FloatType>(storedType)
                                    ? node.lookUpConstant(zeroPoint)
                                    : std::nullopt;
  if (known &&
      llvm::any_of(known->getFloats(), [](double x) { return x != 0; }))
    return node.error() << "expected a zero point of 0 for " << storedType;

  IntegerAttr axis;
  if (blockSize == 0 && Node::isPerTensor(scale) &&
      (!zeroPoint || Node::isPerTensor(zeroPoint))) {
    node.ignoreAttrs({"axis"});
    scale = b.reshape(scale, {});
    zeroPoint = zeroPoint ? b.reshape(zeroPoint, {}) : b.splat(storedType, 0);
  } else {
    if (blockSize > 0 && rankOf(scale) != rankOf(node.input(0)))
      return node.error()
             << "expected a scale of the input's rank for blocks, got "
             << scale.getType();
    if (blockSize == 0 && rankOf(scale) > 1)
      return node.error() << "expected a scale of rank 0 or 1, got "
                          << scale.getType();
    if (zeroPoint &&
        failed(verifyCompatibleShape(shapeOf(scale), shapeOf(zeroPoint))))
      return node.error() << "expected the scale and the zero point to have "
                             "one shape, got "
                          << scale.getType() << " and " << zeroPoint.getType();
    FailureOr<int64_t> position = getQuantizationAxis(node);
    if (failed(position))
      return failure();
    axis = b.getI64IntegerAttr(*position);
    if (!zeroPoint && countElements(shapeOf(scale)))
      zeroPoint = b.splat(storedType, 0, shapeOf(scale));
    else if (!zeroPoint)
      zeroPoint = b.broadcast(b.splat(storedType, 0), {}, node.sizesOf(scale));
  }
  Value result =
      b.build<OpTy>(resultType, input, scale, zeroPoint, axis,
                    blockSize ? b.getI64IntegerAttr(blockSize) : nullptr);
  return result.getDefiningOp<OpTy>();
}

static FailureOr<Type> getDivisionType(Node &node) {
  if (node.intAttr("precision", 0) != 0) {
    FailureOr<Type> type = node.typeAttr("precision");
    if (succeeded(type) && !isFloat(*type))
      return node.error() << "expected a precision of 16 bits or more, got "
                          << *type;
    return type;
  }
  Type scale = elementTypeOf(node.input(1));
  if (elementTypeOf(node.input(0)).isInteger() || scale.isInteger())
    return Type(node.builder().getF64Type());
  return isStorageOnly(scale) ? node.builder().getF32Type() : scale;
}

static LogicalResult importQuantizeLinear(Node &node) {
  GraphBuilder &b = node.builder();
  Value zeroPoint = node.input(2);
  Type type = zeroPoint ? elementTypeOf(zeroPoint)
                        : b.getIntegerType(8, /*isSigned=*/false);
  if (node.intAttr("output_dtype", 0) != 0) {
    FailureOr<Type> stated = node.resultTypeAttr("output_dtype");
    if (failed(stated))
      return failure();
    if (zeroPoint && *stated != type)
      return node.error() << "output_dtype is " << *stated
                          << ", but the zero point is " << type;
    type = *stated;
  }
  FailureOr<Type> precision = getDivisionType(node);
  if (failed(precision))
    return failure();

  Value input = b.cast(node.input(0), *precision);
  FailureOr<QuantizeOp> op = buildConversion<QuantizeOp>(
      node, input, b.cast(node.input(1), *precision), type, type);
  if (failed(op))
    return failure();
  op->setSaturate(node.intAttr("saturate", 1) && canSaturate(type));
  return node.define(op->getResult());
}

static LogicalResult importDequantizeLinear(Node &node) {
  FailureOr<Type> type = node.intAttr("output_dtype", 0) != 0
                             ? node.resultTypeAttr("output_dtype")
                             : elementTypeOf(node.input(1));
  if (failed(type))
    return failure();
  if (isStorageOnly(*type))
    return node.error() << "expected an output_dtype for a scale of " << *type;
  FailureOr<DequantizeOp> op = buildConversion<DequantizeOp>(
      node, node.input(0), node.input(1), elementTypeOf(node.input(0)), *type);
  return failed(op) ? failure() : node.define(op->getResult());
}

static LogicalResult importDynamicQuantizeLinear(Node &node) {
  GraphBuilder &b = node.builder();
  Value input = node.input(0);
  SmallVector<int64_t> axes = getOtherAxes({}, rankOf(input));
  Term lowest = min(Term(node, b.reduce(ReductionKind::Min, input, axes)), 0);
  Term highest = max(Term(node, b.reduce(ReductionKind::Max, input, axes)), 0);
  // The formula divides 0 by 0 for an input of zeros.
  Term scale = (highest - lowest) / 255;
  scale = select(0 < scale, scale, 1);

  Type type = b.getIntegerType(8, /*isSigned=*/false);
  Value zeroPoint =
      b.build<QuantizeOp>(type, -lowest, scale, b.splat(type, 0), nullptr);
  return node.define(
      {b.build<QuantizeOp>(type, input, scale, zeroPoint, nullptr), scale,
       zeroPoint});
}

void q::addQuantizationRules(RuleTable &rules) {
  rules["DequantizeLinear"] = importDequantizeLinear;
  rules["DynamicQuantizeLinear"] = importDynamicQuantizeLinear;
  rules["QuantizeLinear"] = importQuantizeLinear;
}
