//===- QuarkRules.cpp - AMD Quark's extended Q/DQ -------------------------===//

#include "Formula.h"

using namespace mlir;
using namespace mlir::q;

static bool isExtendedStorage(Type type) {
  return isNumber(type) && type.getIntOrFloatBitWidth() <= 32 && !type.isF32();
}

/// Parameter `i` as an `f32` that broadcasts to the input.
static FailureOr<Term> readAlongAxis(Node &node, size_t i) {
  GraphBuilder &b = node.builder();
  Value parameter = b.cast(node.input(i), b.getF32Type());
  if (Node::isPerTensor(parameter))
    return Term(node, b.reshape(parameter, {}));
  FailureOr<int64_t> axis = node.axisAttr("axis", 0, rankOf(node.input(0)));
  if (failed(axis))
    return failure();
  if (rankOf(parameter) != 1)
    return node.error() << "expected parameters of rank 0 or 1, got "
                        << parameter.getType();
  return Term(node, b.broadcastAlong(parameter, *axis, node.input(0)));
}

/// With a zero point of 16-bit floats, these are casts with a scale.
template <bool Quantizes>
static LogicalResult importExtended(Node &node) {
  if (failed(node.checkInputs(Quantizes ? "ffa" : "afa")))
    return failure();
  Type stored = elementTypeOf(node.input(2));
  if (!isExtendedStorage(stored))
    return node.error() << "the zero point cannot be " << stored;
  if (stored.isInteger()) {
    node.setDefault("axis", 0);
    return node.defineOrFail(
        node.importAs(Quantizes ? "QuantizeLinear" : "DequantizeLinear",
                      node.inputs(), kBorrowedOpset));
  }
  if (!Quantizes && elementTypeOf(node.input(0)) != stored)
    return node.error() << "expected an input of the zero point's type, "
                        << stored << ", got " << elementTypeOf(node.input(0));

  node.ignoreAttrs({"axis"});
  FailureOr<Term> scale = readAlongAxis(node, 1);
  FailureOr<Term> zeroPoint = readAlongAxis(node, 2);
  if (failed(scale) || failed(zeroPoint))
    return failure();
  bool isPlain =
      isEverywhere(node.input(1), 1) && isEverywhere(node.input(2), 0);
  // Quark's kernel for float16 does not read them, so others have no meaning.
  if (stored.isF16() && !isPlain)
    return node.error()
           << "expected a scale of 1 and a zero point of 0 for f16";

  GraphBuilder &b = node.builder();
  Term x(node, b.cast(node.input(0), b.getF32Type()));
  if (!Quantizes)
    return node.define(Value(isPlain ? x : (x - *zeroPoint) * *scale));
  if (stored.isF16())
    x = clamp(x, -65504, 65504);
  return node.define(b.cast(isPlain ? x : x / *scale + *zeroPoint, stored));
}

void q::addQuarkRules(RuleTable &rules) {
  rules["com.amd.quark.ExtendedDequantizeLinear"] =
      rules["com.vai.quantize.VitisDequantizeLinear"] =
          Rule::forQuantizer(importExtended<false>, isExtendedStorage);
  rules["com.amd.quark.ExtendedQuantizeLinear"] =
      rules["com.vai.quantize.VitisQuantizeLinear"] =
          Rule::forQuantizer(importExtended<true>);
}
