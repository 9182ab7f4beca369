//===- ContractionRules.cpp - Convolutions and matrix products ------------===//

#include "Contractions.h"

#include "WindowAttributes.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::q;

FailureOr<Value> q::buildConv(Node &node, Factor x, Factor w, Value bias) {
  Value input = x.values;
  Value weights = w.values;
  FailureOr<ArrayRef<int64_t>> shape = readKernelShape(node, input, weights);
  if (failed(shape))
    return failure();
  FailureOr<WindowAttributes> window =
      WindowAttributes::read(node, input, *shape);
  if (failed(window))
    return failure();

  GraphBuilder &b = node.builder();
  if (window->hasDynamicPads())
    input = window->padDynamically(
        b, input, x.zeroPoint ? x.zeroPoint : b.splat(elementTypeOf(input), 0));
  Value result = b.build<ConvOp>(getSumType(elementTypeOf(input)), input,
                                 weights, x.zeroPoint, w.zeroPoint,
                                 window->strides, window->dilations,
                                 window->pads, node.intAttr("group", 1));
  if (bias) {
    if (failed(verifyCompatibleShape(shapeOf(bias), shapeOf(weights).front())))
      return node.error()
             << "expected a bias of rank 1, with one value for each of "
             << shapeOf(weights).front() << " filters, got " << bias.getType();
    bias = b.cast(bias, elementTypeOf(result));
    result = b.elementwise(ElementwiseKind::Add,
                           {result, b.broadcastAlong(bias, 1, result)});
  }
  return result;
}

/// Rounds the sums of 16-bit floats to their own type.
static LogicalResult defineRounded(Node &node, FailureOr<Value> sums) {
  if (failed(sums))
    return failure();
  return node.define(node.builder().cast(*sums, elementTypeOf(node.input(0))));
}

static LogicalResult importConv(Node &node) {
  return defineRounded(
      node, buildConv(node, {node.input(0)}, {node.input(1)}, node.input(2)));
}

static Value multiply(GraphBuilder &b, Factor lhs, Factor rhs) {
  return b.build<MatMulOp>(getSumType(elementTypeOf(lhs.values)), lhs.values,
                           rhs.values, lhs.zeroPoint, rhs.zeroPoint);
}

FailureOr<Value> q::buildGemmProduct(Node &node, Factor lhs, Factor rhs) {
  for (auto [factor, name] :
       {std::pair(&lhs, "transA"), std::pair(&rhs, "transB")}) {
    if (rankOf(factor->values) != 2)
      return node.error() << "expected a matrix, got "
                          << factor->values.getType();
    if (node.intAttr(name, 0))
      factor->values = node.builder().transpose(factor->values, {1, 0});
  }
  return multiply(node.builder(), lhs, rhs);
}

static LogicalResult importGemm(Node &node) {
  GraphBuilder &b = node.builder();
  FailureOr<Value> product =
      buildGemmProduct(node, {node.input(0)}, {node.input(1)});
  if (failed(product))
    return failure();
  auto scaleBy = [&](Value value, double factor) {
    return factor == 1 ? value
                       : b.elementwise(ElementwiseKind::Mul, value, factor);
  };
  Value result = scaleBy(*product, node.floatAttr("alpha", 1));
  double beta = node.floatAttr("beta", 1);
  if (!node.input(2) || beta == 0)
    return defineRounded(node, result);
  FailureOr<Value> addend = node.broadcastTo(
      scaleBy(b.cast(node.input(2), elementTypeOf(result)), beta),
      node.sizesOf(result));
  if (failed(addend))
    return failure();
  return defineRounded(node,
                       b.elementwise(ElementwiseKind::Add, {result, *addend}));
}

FailureOr<Value> q::buildMatMul(Node &node, Factor left, Factor right) {
  GraphBuilder &b = node.builder();
  Value lhs = left.values;
  Value rhs = right.values;
  if (rankOf(lhs) == 0 || rankOf(rhs) == 0)
    return node.error() << "expected inputs of rank 1 or more, got "
                        << lhs.getType() << " and " << rhs.getType();

  // A vector acts as one row on the left and as one column on the right.
  SmallVector<Size> lhsShape = node.sizesOf(lhs);
  SmallVector<Size> rhsShape = node.sizesOf(rhs);
  bool hasRows = lhsShape.size() > 1;
  bool hasColumns = rhsShape.size() > 1;
  if (!hasRows)
    lhs = b.reshape(lhs, lhsShape = {1, lhsShape[0]});
  if (!hasColumns)
    rhs = b.reshape(rhs, rhsShape = {rhsShape[0], 1});

  FailureOr<SmallVector<Size>> batch =
      node.broadcastShapes({llvm::to_vector(ArrayRef(lhsShape).drop_back(2)),
                            llvm::to_vector(ArrayRef(rhsShape).drop_back(2))});
  if (failed(batch))
    return failure();
  auto repeatOverBatch = [&](Value matrices, ArrayRef<Size> shape) {
    SmallVector<Size> full = *batch;
    llvm::append_range(full, shape.take_back(2));
    return *node.broadcastTo(matrices, full);
  };
  lhs = repeatOverBatch(lhs, lhsShape);
  bool isShared = countElements(shapeOf(rhs).drop_back(2)) == 1;
  if (!isShared)
    rhs = repeatOverBatch(rhs, rhsShape);
  else if (rankOf(rhs) > 2)
    rhs = b.reshape(rhs, ArrayRef(rhsShape).take_back(2));

  Value result = multiply(b, {lhs, left.zeroPoint}, {rhs, right.zeroPoint});
  if (hasRows && hasColumns)
    return result;
  if (hasRows)
    batch->push_back(lhsShape.end()[-2]);
  if (hasColumns)
    batch->push_back(rhsShape.back());
  return b.reshape(result, *batch);
}

static LogicalResult importMatMul(Node &node) {
  return defineRounded(node,
                       buildMatMul(node, {node.input(0)}, {node.input(1)}));
}

void q::addContractionRules(RuleTable &rules) {
  rules["Conv"] = {importConv, isFloat, "weights of unknown shape"};
  rules["Gemm"] = {importGemm, isFloat};
  rules["MatMul"] = {importMatMul, isFloat};
}
