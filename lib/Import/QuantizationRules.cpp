//===- QuantizationRules.cpp - QuantizeLinear and DequantizeLinear --------===//

#include "Node.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::q;

static FailureOr<int64_t> getQuantizationAxis(Node &node) {
  int64_t rank = rankOf(node.input(0));
  // Both of these break the specification, but producers write them.
  if (rank == 1 && !node.hasAttr("axis")) {
    node.builder().emitWarning("taking axis 0, since the input has no axis 1");
    return 0;
  }
  if (node.opset() < 13)
    node.builder().emitWarning("taking axis 1 for scales that opset 10 lacks");
  return node.axisAttr("axis", 1, rank);
}

/// Builds an `OpTy` whose parameters serve the tensor, an axis, or blocks.
template <typename OpTy>
static LogicalResult defineConversion(Node &node, Type storedType,
                                      Type resultType) {
  int64_t blockSize = node.intAttr("block_size", 0);
  if (blockSize < 0)
    return node.error() << "expected a block size of 0 or more, got "
                        << blockSize;
  GraphBuilder &b = node.builder();
  Value scale = node.input(1);
  Value zeroPoint = node.input(2);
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
  return node.define(
      b.build<OpTy>(resultType, node.input(0), scale, zeroPoint, axis,
                    blockSize ? b.getI64IntegerAttr(blockSize) : nullptr));
}

/// Fails unless the attribute is absent or names float32.
static LogicalResult requireFloat32(Node &node, StringRef name) {
  if (node.intAttr(name, 0) == 0)
    return success();
  return node.requireIntAttr(name, getInfo(ElementType::F32).onnxCode);
}

static LogicalResult importQuantizeLinear(Node &node) {
  // Only float8 results can do other than saturate.
  node.ignoreAttrs({"saturate"});
  if (failed(requireFloat32(node, "precision")))
    return failure();
  Value zeroPoint = node.input(2);
  Type type = zeroPoint ? elementTypeOf(zeroPoint)
                        : node.builder().getIntegerType(8, /*isSigned=*/false);
  if (node.intAttr("output_dtype", 0) != 0) {
    FailureOr<Type> stated = node.typeAttr("output_dtype");
    if (failed(stated))
      return failure();
    if (zeroPoint && *stated != type)
      return node.error() << "output_dtype is " << *stated
                          << ", but the zero point is " << type;
    type = *stated;
  }
  if (Type from = elementTypeOf(node.input(0)); !from.isF32())
    return node.error() << "quantizing from " << from << " is not supported";
  if (!type.isInteger(8) && !type.isInteger(16))
    return node.error() << "quantizing to " << type << " is not supported";
  return defineConversion<QuantizeOp>(node, type, type);
}

static LogicalResult importDequantizeLinear(Node &node) {
  if (failed(requireFloat32(node, "output_dtype")))
    return failure();
  return defineConversion<DequantizeOp>(node, elementTypeOf(node.input(0)),
                                        node.builder().getF32Type());
}

void q::addQuantizationRules(RuleTable &rules) {
  rules["DequantizeLinear"] = importDequantizeLinear;
  rules["QuantizeLinear"] = importQuantizeLinear;
}
