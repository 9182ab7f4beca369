//===- OperatorFormRules.cpp - Operators that take stored integers --------===//

#include "Contractions.h"

using namespace mlir;
using namespace mlir::q;

/// Where another domain's operator borrows a rule, it means the newest form.
static constexpr int kBorrowedOpset = 21;

//===----------------------------------------------------------------------===//
// Parameters and layouts
//===----------------------------------------------------------------------===//

/// Makes a one-element parameter a scalar, and leaves any other, or none,
/// alone.
static Value simplify(Node &node, Value parameter) {
  return parameter && Node::isPerTensor(parameter)
             ? node.builder().reshape(parameter, {})
             : parameter;
}

static Factor readFactor(Node &node, size_t values, size_t zeroPoint) {
  return {node.input(values), simplify(node, node.input(zeroPoint))};
}

/// Fails unless each of these inputs that is there has at most `rank` axes.
static LogicalResult requireRank(Node &node, ArrayRef<size_t> inputs,
                                 int64_t rank) {
  for (size_t i : inputs)
    if (Value value = node.input(i);
        value && !Node::isPerTensor(value) && rankOf(value) > rank)
      return node.error() << "expected input " << i << " to be a scalar"
                          << (rank ? " or a vector" : "") << ", got "
                          << value.getType();
  return success();
}

static FailureOr<Value> combine(Node &node, ElementwiseKind kind, Value a,
                                Value b) {
  FailureOr<SmallVector<Value>> operands = node.broadcastTogether({a, b});
  if (failed(operands))
    return failure();
  return node.builder().elementwise(kind, *operands);
}

/// Moves axis 1 last or, if `toFirst`, back, for a node that has
/// `channels_last`.
static Value changeLayout(Node &node, Value tensor, bool toFirst) {
  if (!node.intAttr("channels_last", 0) || rankOf(tensor) < 3)
    return tensor;
  SmallVector<int64_t> order = getOtherAxes({}, rankOf(tensor));
  std::rotate(order.begin() + 1, toFirst ? order.end() - 1 : order.begin() + 2,
              order.end());
  return node.builder().transpose(tensor, order);
}

//===----------------------------------------------------------------------===//
// Contractions
//===----------------------------------------------------------------------===//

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

static LogicalResult importQLinearMatMul(Node &node) {
  if (failed(requireRank(node, {6, 7}, 0)))
    return failure();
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

//===----------------------------------------------------------------------===//
// Float operators between a dequantize and a quantize
//===----------------------------------------------------------------------===//

/// Converts `tensor`, whose scale is input `scale`, with the zero point next.
template <typename OpTy>
static Value convertWith(Node &node, Value tensor, size_t scale,
                         Type storedType) {
  GraphBuilder &b = node.builder();
  Value zeroPoint = simplify(node, node.input(scale + 1));
  if (!zeroPoint)
    zeroPoint = b.splat(storedType, 0);
  Type type = std::is_same_v<OpTy, QuantizeOp> ? elementTypeOf(zeroPoint)
                                               : b.getF32Type();
  return b.build<OpTy>(type, tensor, simplify(node, node.input(scale)),
                       zeroPoint, nullptr);
}

/// quantize(`name`(dequantize(...))). In `letters`, as for `Node::checkInputs`,
/// a stored input is followed by its scale; the scale after none is the
/// output's.
static LogicalResult importBetweenConversions(Node &node, StringRef name,
                                              StringRef letters,
                                              int opset = kBorrowedOpset) {
  if (failed(node.checkInputs(letters)))
    return failure();
  SmallVector<Value> inputs;
  Type storedType;
  size_t outputScale = 0;
  for (size_t i = 0; i < letters.size();) {
    if (letters[i] == 'c') {
      inputs.push_back(node.input(i++));
      continue;
    }
    size_t scale = letters[i] == 'b' ? i + 1 : i;
    if (failed(requireRank(node, {scale, scale + 1}, 0)))
      return failure();
    if (scale == i) {
      outputScale = scale;
    } else {
      storedType = elementTypeOf(node.input(i));
      Value stored = changeLayout(node, node.input(i), /*toFirst=*/true);
      inputs.push_back(
          convertWith<DequantizeOp>(node, stored, scale, storedType));
    }
    i = scale + 2;
  }
  FailureOr<Value> real = node.importAs(name, inputs, opset);
  if (failed(real))
    return failure();
  return node.define(changeLayout(
      node, convertWith<QuantizeOp>(node, *real, outputScale, storedType),
      /*toFirst=*/false));
}

static LogicalResult importQLinearConcat(Node &node) {
  if (!node.hasAttr("axis"))
    return node.error() << "expected an axis";
  std::string letters = "fbbfb";
  while (letters.size() < node.inputs().size())
    letters += "bfb";
  return importBetweenConversions(node, "Concat", letters);
}

static LogicalResult importQLinearSoftmax(Node &node) {
  if (!node.hasAttr("opset"))
    return node.error() << "expected an opset";
  // Unlike Softmax's own, the default axis is the last in every opset, where
  // the two forms agree.
  bool isOld = node.intAttr("opset", 0) < 13 && node.hasAttr("axis");
  return importBetweenConversions(node, "Softmax", "bfBfb",
                                  isOld ? 11 : kBorrowedOpset);
}

static LogicalResult importAsStandard(Node &node, StringRef name) {
  if (failed(node.checkInputs("afA")))
    return failure();
  return node.defineOrFail(node.importAs(name, node.inputs(), kBorrowedOpset));
}

void q::addOperatorFormRules(RuleTable &rules) {
  rules["ConvInteger"] = importConvInteger;
  rules["MatMulInteger"] = importMatMulInteger;
  rules["QLinearConv"] = importQLinearConv;
  rules["QLinearMatMul"] = importQLinearMatMul;

  auto add = [&](StringRef name, Rule rule) {
    rules[("com.microsoft." + name).str()] = rule;
  };
  add("DequantizeLinear",
      [](Node &node) { return importAsStandard(node, "DequantizeLinear"); });
  add("QuantizeLinear",
      [](Node &node) { return importAsStandard(node, "QuantizeLinear"); });
  add("QGemm", importQGemm);
  add("QLinearAdd", [](Node &node) {
    return importBetweenConversions(node, "Add", "bfBbfBfB");
  });
  add("QLinearAveragePool", [](Node &node) {
    return importBetweenConversions(node, "AveragePool", "bfBfB");
  });
  add("QLinearConcat", importQLinearConcat);
  add("QLinearConv", importQLinearConv);
  add("QLinearGlobalAveragePool", [](Node &node) {
    return importBetweenConversions(node, "GlobalAveragePool", "bfbfb");
  });
  add("QLinearLeakyRelu", [](Node &node) {
    return importBetweenConversions(node, "LeakyRelu", "bfBfB");
  });
  add("QLinearMul", [](Node &node) {
    return importBetweenConversions(node, "Mul", "bfBbfBfB");
  });
  add("QLinearSigmoid", [](Node &node) {
    return importBetweenConversions(node, "Sigmoid", "bfBfB");
  });
  add("QLinearSoftmax", importQLinearSoftmax);
  add("QLinearWhere", [](Node &node) {
    return importBetweenConversions(node, "Where", "cbfbbfbfb");
  });
}
