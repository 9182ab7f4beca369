//===- OperatorFormRules.cpp - Contractions on integers -------------------===//

#include "Contractions.h"
#include "Formula.h"
#include "Parameters.h"

using namespace mlir;
using namespace mlir::q;

static Factor readFactor(Node &node, size_t values, size_t zeroPoint) {
  return {node.input(values), simplify(node, node.input(zeroPoint))};
}

/// Combines two scales in `f32`.
static FailureOr<Value> combine(Node &node, ElementwiseKind kind, Value a,
                                Value b) {
  Type f32 = node.builder().getF32Type();
  FailureOr<SmallVector<Value>> operands = node.broadcastTogether(
      {node.builder().cast(a, f32), node.builder().cast(b, f32)});
  if (failed(operands))
    return failure();
  return node.builder().elementwise(kind, *operands);
}

/// Applies a scale that is a scalar or lies along `axis` to integer sums.
template <typename OpTy>
static Value scaleSums(Node &node, Value sums, Value scale, Value zeroPoint,
                       int64_t axis, Type resultType) {
  GraphBuilder &b = node.builder();
  return b.build<OpTy>(resultType, sums, scale,
                       b.broadcastAlong(zeroPoint, 0, scale),
                       rankOf(scale) ? b.getI64IntegerAttr(axis) : nullptr);
}

/// Rounds `sums * scale / outputScale`. The output's scale is input `output`,
/// and its zero point the next. `scale` is as in `scaleSums`, or else
/// broadcasts.
static Value requantize(Node &node, Value sums, Value scale, size_t output,
                        int64_t axis) {
  GraphBuilder &b = node.builder();
  Value zeroPoint = simplify(node, node.input(output + 1));
  Type type = elementTypeOf(zeroPoint);
  Value ratio = *combine(node, ElementwiseKind::Div, scale,
                         simplify(node, node.input(output)));
  if (rankOf(ratio) <= 1)
    return scaleSums<RequantizeOp>(node, sums, ratio, zeroPoint, axis, type);
  Value scaled = b.elementwise(ElementwiseKind::Mul,
                               {b.cast(sums, b.getF32Type()), ratio});
  return b.build<QuantizeOp>(type, scaled, b.splat(b.getF32Type(), 1),
                             zeroPoint, nullptr);
}

static LogicalResult importConvInteger(Node &node) {
  if (failed(requireRank(node, 2, 0)) || failed(requireRank(node, 3, 1)))
    return failure();
  return node.defineOrFail(
      buildConv(node, readFactor(node, 0, 2), readFactor(node, 1, 3), nullptr));
}

static LogicalResult importQLinearConv(Node &node) {
  if (failed(node.checkInputs("bfbbfbfbI")) ||
      failed(requireRank(node, {1, 2, 6, 7}, 0)) ||
      failed(requireRank(node, {4, 5}, 1)))
    return failure();
  Factor input = readFactor(node, 0, 2);
  input.values = changeLayout(node, input.values, /*toFirst=*/true);
  FailureOr<Value> sums =
      buildConv(node, input, readFactor(node, 3, 5), node.input(8));
  if (failed(sums))
    return failure();
  Value scale =
      *combine(node, ElementwiseKind::Mul, simplify(node, node.input(1)),
               simplify(node, node.input(4)));
  return node.define(changeLayout(node, requantize(node, *sums, scale, 6, 1),
                                  /*toFirst=*/false));
}

/// A parameter of the left factor. A vector has one entry for each row.
static Value readRowParameter(Node &node, size_t input) {
  Value parameter = simplify(node, node.input(input));
  if (!parameter || rankOf(parameter) != 1)
    return parameter;
  return node.builder().reshape(parameter,
                                {node.sizesOf(parameter).front(), 1});
}

/// `q.matmul` takes a zero point for the left factor or for each column. Any
/// other is spread over its factor, and its product subtracted.
static FailureOr<Value> multiplyIntegers(Node &node, Factor lhs, Factor rhs) {
  bool spreadsLeft = lhs.zeroPoint && rankOf(lhs.zeroPoint) > 0;
  if (!spreadsLeft && !(rhs.zeroPoint && rankOf(rhs.zeroPoint) > 1))
    return buildMatMul(node, lhs, rhs);

  Factor &factor = spreadsLeft ? lhs : rhs;
  FailureOr<Value> zeros = node.broadcastTo(
      std::exchange(factor.zeroPoint, nullptr), node.sizesOf(factor.values));
  if (failed(zeros))
    return failure();
  Value values = std::exchange(factor.values, *zeros);
  FailureOr<Value> excess = multiplyIntegers(node, lhs, rhs);
  factor.values = values;
  FailureOr<Value> sums =
      failed(excess) ? excess : multiplyIntegers(node, lhs, rhs);
  if (failed(sums))
    return failure();
  return node.builder().elementwise(ElementwiseKind::Sub, {*sums, *excess});
}

static LogicalResult importMatMulInteger(Node &node) {
  return node.defineOrFail(
      multiplyIntegers(node, {node.input(0), readRowParameter(node, 2)},
                       readFactor(node, 1, 3)));
}

/// QLinearMatMul where a factor or the result is a float8, by its definition.
static LogicalResult importFloatQLinearMatMul(Node &node) {
  GraphBuilder &b = node.builder();
  SmallVector<Factor> factors;
  for (size_t first : {0, 3}) {
    auto read = [&](size_t i) {
      return Term(node, b.cast(first == 0 ? readRowParameter(node, i)
                                          : simplify(node, node.input(i)),
                               b.getF32Type()));
    };
    Term stored(node, b.cast(node.input(first), b.getF32Type()));
    Term scale = read(first + 1);
    Term zeroPoint = read(first + 2);
    if (failed(checkBroadcastsTo(stored, {scale, zeroPoint})))
      return failure();
    factors.push_back({(stored - zeroPoint) * scale});
  }
  FailureOr<Value> product = buildMatMul(node, factors[0], factors[1]);
  if (failed(product))
    return failure();
  return node.defineOrFail(node.importAs(
      "QuantizeLinear",
      {*product, b.cast(node.input(6), b.getF32Type()), node.input(7)},
      kBorrowedOpset));
}

static LogicalResult importQLinearMatMul(Node &node) {
  if (failed(requireRank(node, {6, 7}, 0)))
    return failure();
  if (llvm::any_of(ArrayRef{0, 3, 7}, [&](size_t i) {
        return isa<FloatType>(elementTypeOf(node.input(i)));
      }))
    return importFloatQLinearMatMul(node);
  FailureOr<Value> sums = multiplyIntegers(
      node, {node.input(0), readRowParameter(node, 2)}, readFactor(node, 3, 5));
  if (failed(sums))
    return failure();
  FailureOr<Value> scale =
      combine(node, ElementwiseKind::Mul, readRowParameter(node, 1),
              simplify(node, node.input(4)));
  if (succeeded(scale) && rankOf(*scale) > 0 &&
      (rankOf(node.input(0)) < 2 || rankOf(node.input(3)) < 2))
    return node.error() << "expected scalar scales for a product with a vector";
  if (succeeded(scale) && rankOf(*scale) > 1)
    scale = node.broadcastTo(*scale, node.sizesOf(*sums));
  if (failed(scale))
    return failure();
  return node.define(requantize(node, *sums, *scale, 6, rankOf(*sums) - 1));
}

static LogicalResult importQGemm(Node &node) {
  if (failed(node.checkInputs(node.input(7) ? "bfbbfbIfb" : "bfbbfbIFB")) ||
      failed(requireRank(node, {1, 2, 7, 8}, 0)) ||
      failed(requireRank(node, {4, 5}, 1)))
    return failure();
  GraphBuilder &b = node.builder();
  FailureOr<Value> sums =
      buildGemmProduct(node, readFactor(node, 0, 2), readFactor(node, 3, 5));
  if (failed(sums))
    return failure();
  if (node.input(6)) {
    FailureOr<Value> addend =
        node.broadcastTo(node.input(6), node.sizesOf(*sums));
    if (failed(addend))
      return failure();
    sums = b.elementwise(ElementwiseKind::Add, {*sums, *addend});
  }
  Value scale =
      b.elementwise(ElementwiseKind::Mul, simplify(node, node.input(1)),
                    node.floatAttr("alpha", 1));
  scale = *combine(node, ElementwiseKind::Mul, scale,
                   simplify(node, node.input(4)));
  if (node.input(7))
    return node.define(requantize(node, *sums, scale, 7, 1));
  return node.define(scaleSums<DequantizeOp>(
      node, *sums, scale, b.splat(b.getI32Type(), 0), 1, b.getF32Type()));
}

void q::addOperatorFormRules(RuleTable &rules) {
  rules["ConvInteger"] = importConvInteger;
  rules["MatMulInteger"] = importMatMulInteger;
  rules["QLinearConv"] = importQLinearConv;
  rules["QLinearMatMul"] = importQLinearMatMul;
  rules["com.microsoft.QGemm"] = {importQGemm, isByte};
  rules["com.microsoft.QLinearConv"] = {importQLinearConv, isByte};
}
