//===- ContractionRules.cpp - Convolutions and matrix products ------------===//

#include "Node.h"

#include "WindowAttributes.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::q;

static LogicalResult importConv(Node &node) {
  Value input = node.input(0);
  Value weights = node.input(1);
  if (rankOf(weights) != rankOf(input) || rankOf(input) < 3 ||
      !countElements(shapeOf(weights)))
    return node.error() << "expected weights of a static shape and of the "
                           "input's rank, 3 or more, got "
                        << weights.getType() << " for " << input.getType();
  ArrayRef<int64_t> shape = shapeOf(weights).drop_front(2);
  if (SmallVector<int64_t> stated = node.intsAttr("kernel_shape", shape);
      !shape.equals(stated))
    return node.error() << "kernel_shape is [" << ArrayRef(stated)
                        << "], but the weights are " << weights.getType();
  FailureOr<WindowAttributes> window = WindowAttributes::read(node, shape);
  if (failed(window))
    return failure();

  GraphBuilder &b = node.builder();
  Value result = b.build<ConvOp>(elementTypeOf(input), input, weights, Value(),
                                 Value(), window->strides, window->dilations,
                                 window->pads, node.intAttr("group", 1));
  if (Value bias = node.input(2)) {
    if (failed(verifyCompatibleShape(shapeOf(bias), shapeOf(weights).front())))
      return node.error()
             << "expected a bias of rank 1, with one value for each of "
             << shapeOf(weights).front() << " filters, got " << bias.getType();
    result = b.elementwise(ElementwiseKind::Add,
                           {result, b.broadcastAlong(bias, 1, result)});
  }
  return node.define(result);
}

static Value multiply(GraphBuilder &b, Value lhs, Value rhs) {
  return b.build<MatMulOp>(elementTypeOf(lhs), lhs, rhs, Value(), Value());
}

static LogicalResult importGemm(Node &node) {
  GraphBuilder &b = node.builder();
  static constexpr StringRef kTransposeAttrs[] = {"transA", "transB"};
  SmallVector<Value> factors;
  for (auto [factor, name] : llvm::zip(node.inputs(), kTransposeAttrs)) {
    if (rankOf(factor) != 2)
      return node.error() << "expected a matrix, got " << factor.getType();
    factors.push_back(node.intAttr(name, 0) ? b.transpose(factor, {1, 0})
                                            : factor);
  }
  auto scaleBy = [&](Value value, double factor) {
    return factor == 1 ? value
                       : b.elementwise(ElementwiseKind::Mul, value, factor);
  };
  Value result =
      scaleBy(multiply(b, factors[0], factors[1]), node.floatAttr("alpha", 1));
  double beta = node.floatAttr("beta", 1);
  if (!node.input(2) || beta == 0)
    return node.define(result);
  FailureOr<Value> addend =
      node.broadcastTo(scaleBy(node.input(2), beta), node.sizesOf(result));
  if (failed(addend))
    return failure();
  return node.define(b.elementwise(ElementwiseKind::Add, {result, *addend}));
}

static LogicalResult importMatMul(Node &node) {
  GraphBuilder &b = node.builder();
  Value lhs = node.input(0);
  Value rhs = node.input(1);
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

  Value result = multiply(b, lhs, rhs);
  if (hasRows && hasColumns)
    return node.define(result);
  if (hasRows)
    batch->push_back(lhsShape.end()[-2]);
  if (hasColumns)
    batch->push_back(rhsShape.back());
  return node.define(b.reshape(result, *batch));
}

void q::addContractionRules(RuleTable &rules) {
  rules["Conv"] = importConv;
  rules["Gemm"] = importGemm;
  rules["MatMul"] = importMatMul;
}
