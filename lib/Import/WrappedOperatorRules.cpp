//===- WrappedOperatorRules.cpp - Float operators between Q and DQ --------===//

#include "Parameters.h"

using namespace mlir;
using namespace mlir::q;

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
  if (failed(node.checkInputs("arA")))
    return failure();
  return node.defineOrFail(node.importAs(name, node.inputs(), kBorrowedOpset));
}

static bool isStoredInteger(Type type) {
  return type.isInteger(4) || type.isInteger(8) || type.isInteger(16) ||
         type.isSignlessInteger(32);
}

void q::addWrappedOperatorRules(RuleTable &rules) {
  auto add = [&](StringRef name, ImportFunction import,
                 TypeFilter takes = isByte, size_t data = 0) {
    rules[getRuleName("com.microsoft", name)] =
        Rule(import, takes).withDataAt(data);
  };
  add(
      "DequantizeLinear",
      [](Node &node) { return importAsStandard(node, "DequantizeLinear"); },
      isStoredInteger);
  add(
      "QuantizeLinear",
      [](Node &node) { return importAsStandard(node, "QuantizeLinear"); },
      isReal);
  add("QLinearAdd", [](Node &node) {
    return importBetweenConversions(node, "Add", "bfBbfBfB");
  });
  add("QLinearAveragePool", [](Node &node) {
    return importBetweenConversions(node, "AveragePool", "bfBfB");
  });
  add("QLinearConcat", importQLinearConcat, isByte, /*data=*/2);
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
  add(
      "QLinearWhere",
      [](Node &node) {
        return importBetweenConversions(node, "Where", "cbfbbfbfb");
      },
      isByte, /*data=*/1);
}
