//===- PointwiseRules.cpp - Arithmetic and activations --------------------===//

#include "Formula.h"

#include "QDialect/Dialect/IR/Nodes.h"

using namespace mlir;
using namespace mlir::q;

using enum ElementwiseKind;

/// An operator that is one `q.elementwise` of its broadcast inputs.
template <ElementwiseKind Kind>
static LogicalResult importDirect(Node &node) {
  FailureOr<SmallVector<Value>> inputs = node.broadcastTogether(node.inputs());
  if (failed(inputs))
    return failure();
  return node.define(node.builder().elementwise(Kind, *inputs));
}

/// An operator that combines any number of inputs, from left to right.
template <ElementwiseKind Kind>
static LogicalResult importVariadic(Node &node) {
  FailureOr<SmallVector<Value>> inputs = node.broadcastTogether(node.inputs());
  if (failed(inputs))
    return failure();
  Value result = inputs->front();
  for (Value input : llvm::drop_begin(*inputs))
    result = node.builder().elementwise(Kind, {result, input});
  return node.define(result);
}

template <ElementwiseKind Kind>
static LogicalResult importSwapped(Node &node) {
  FailureOr<SmallVector<Value>> inputs =
      node.broadcastTogether({node.input(1), node.input(0)});
  if (failed(inputs))
    return failure();
  return node.define(node.builder().elementwise(Kind, *inputs));
}

/// And, or else Or.
template <bool NeedsBoth>
static LogicalResult importLogical(Node &node) {
  FailureOr<SmallVector<Value>> inputs = node.broadcastTogether(node.inputs());
  if (failed(inputs))
    return failure();
  auto [x, y] = std::pair(inputs->front(), inputs->back());
  return node.define(node.builder().elementwise(
      Select, {x, NeedsBoth ? y : x, NeedsBoth ? x : y}));
}

static LogicalResult importNot(Node &node) {
  return node.define(node.builder().elementwise(Equal, node.input(0), 0));
}

static LogicalResult importBitwiseNot(Node &node) {
  // In two's complement, and so with or without a sign.
  return node.define(Value(-Term(node, node.input(0)) - 1));
}

static LogicalResult importBitShift(Node &node) {
  StringRef direction = node.stringAttr("direction", "");
  if (direction != "LEFT" && direction != "RIGHT")
    return node.error() << "expected the direction 'LEFT' or 'RIGHT', got '"
                        << direction << "'";
  return direction == "LEFT" ? importDirect<ShiftLeft>(node)
                             : importDirect<ShiftRight>(node);
}

static LogicalResult importMean(Node &node) {
  if (failed(importVariadic<Add>(node)))
    return failure();
  return node.define(
      node.builder().elementwise(Div, node.getOutputs().front(),
                                 static_cast<double>(node.inputs().size())));
}

/// By repeated squaring, since a float would lose the low digits.
static Term raiseToInteger(Term base, Term exponent) {
  // Only -1, 0 and 1 have powers beyond the 63rd, and parity decides those.
  Term parity = exponent & 1;
  Term bits = select(63 < exponent, parity + 62, exponent);
  Term square = base;
  Term result = select(equal(parity, 0), 1, base);
  for (int bit = 2; bit < 64; bit *= 2) {
    square = square * square;
    result = select(equal(bits & bit, 0), result, result * square);
  }
  return select(exponent < 0, select(equal(abs(base), 1), result, 0), result);
}

static LogicalResult importIntegerPow(Node &node) {
  FailureOr<SmallVector<Value>> inputs = node.broadcastTogether(node.inputs());
  if (failed(inputs))
    return failure();
  Term base(node, inputs->front());
  Term exponent(node, inputs->back());
  if (elementTypeOf(exponent).isInteger())
    return node.define(Value(raiseToInteger(base, exponent)));
  // A library's power may fall just short of a whole number.
  Type f64 = node.builder().getF64Type();
  Term real = pow(base.cast(f64), exponent.cast(f64));
  Term whole = Term::apply(Round, real);
  real = select(abs(real - whole) <= abs(whole) * 0x1p-49, whole, real);
  return node.define(Value(real.cast(elementTypeOf(base))));
}

static LogicalResult importPow(Node &node) {
  Value base = node.input(0);
  if (elementTypeOf(base).isInteger())
    return importIntegerPow(node);
  if (isNarrowFloat(elementTypeOf(base)) &&
      elementTypeOf(base) != elementTypeOf(node.input(1)))
    return node.importInFloat32(importPow);
  FailureOr<SmallVector<Value>> inputs = node.broadcastTogether(
      {base, node.builder().cast(node.input(1), elementTypeOf(base))});
  if (failed(inputs))
    return failure();
  return node.define(node.builder().elementwise(Pow, *inputs));
}

static LogicalResult importMod(Node &node) {
  FailureOr<SmallVector<Value>> inputs = node.broadcastTogether(node.inputs());
  if (failed(inputs))
    return failure();
  Term x(node, inputs->front());
  Term y(node, inputs->back());
  // The importer follows a quotient of sizes.
  Term rest =
      elementTypeOf(x).isInteger() ? x - x / y * y : Term::apply(Rem, {x, y});
  if (node.intAttr("fmod", 0) || elementTypeOf(x).isUnsignedInteger())
    return node.define(Value(rest));
  // The remainder takes the divisor's sign.
  Term moved = rest + y;
  Term forNegative = select(0 < rest, moved, rest);
  Term forPositive = select(rest < 0, moved, rest);
  return node.define(Value(select(y < 0, forNegative, forPositive)));
}

static LogicalResult importReciprocal(Node &node) {
  GraphBuilder &b = node.builder();
  Value x = node.input(0);
  return node.define(b.elementwise(Div, {b.fillLike(x, 1), x}));
}

static LogicalResult importRelu(Node &node) {
  return node.define(node.builder().elementwise(Max, node.input(0), 0));
}

static Value scaleNegatives(GraphBuilder &b, Value x, Value slope) {
  return b.elementwise(
      Select, {b.elementwise(Less, x, 0), b.elementwise(Mul, {x, slope}), x});
}

static LogicalResult importLeakyRelu(Node &node) {
  GraphBuilder &b = node.builder();
  Value x = node.input(0);
  return node.define(
      scaleNegatives(b, x, b.fillLike(x, node.floatAttr("alpha", 0.01F))));
}

static LogicalResult importPRelu(Node &node) {
  Value x = node.input(0);
  FailureOr<Value> slope = node.broadcastTo(node.input(1), node.sizesOf(x));
  if (failed(slope))
    return failure();
  return node.define(scaleNegatives(node.builder(), x, *slope));
}

static Value hardSigmoid(GraphBuilder &b, Value x, double alpha, double beta) {
  Value line = b.elementwise(Add, b.elementwise(Mul, x, alpha), beta);
  return b.elementwise(Min, b.elementwise(Max, line, 0), 1);
}

static LogicalResult importHardSigmoid(Node &node) {
  double alpha = node.floatAttr("alpha", 0.2F);
  double beta = node.floatAttr("beta", 0.5);
  return node.define(hardSigmoid(node.builder(), node.input(0), alpha, beta));
}

static LogicalResult importHardSwish(Node &node) {
  GraphBuilder &b = node.builder();
  Value x = node.input(0);
  return node.define(b.elementwise(Mul, {x, hardSigmoid(b, x, 1.0 / 6, 0.5)}));
}

static LogicalResult importClip(Node &node) {
  GraphBuilder &b = node.builder();
  Value result = node.input(0);
  // Before opset 11 the limits are attributes.
  for (auto [kind, input, name] :
       {std::tuple(Max, 1, "min"), std::tuple(Min, 2, "max")}) {
    if (node.hasAttr(name)) {
      result = b.elementwise(kind, result, node.floatAttr(name, 0));
    } else if (node.input(input)) {
      FailureOr<Value> limit = node.scalarInput(input);
      if (failed(limit))
        return failure();
      result =
          b.elementwise(kind, {result, b.broadcastAlong(*limit, 0, result)});
    }
  }
  return node.define(result);
}

static LogicalResult defineCast(Node &node, Type type) {
  GraphBuilder &b = node.builder();
  bool saturate = node.intAttr("saturate", 1) && canSaturate(type);
  StringRef modeName = node.stringAttr("round_mode", "up");
  std::optional<ExponentRounding> mode = symbolizeExponentRounding(modeName);
  if (!mode)
    return node.error() << "unknown round_mode '" << modeName << "'";
  if (!canSaturate(type))
    return node.define(b.cast(node.input(0), type));
  return node.define(
      b.build<CastOp>(type, node.input(0),
                      isa<Float8E8M0FNUType>(type)
                          ? ExponentRoundingAttr::get(b.getContext(), *mode)
                          : nullptr,
                      saturate));
}

static LogicalResult importCast(Node &node) {
  // Converters write casts to bfloat16 into opsets that lack the type.
  bool isBFloat16 =
      node.intAttr("to", 0) == getInfo(ElementType::BF16).onnxCode;
  FailureOr<Type> type =
      isBFloat16 ? node.typeAttr("to") : node.resultTypeAttr("to");
  return failed(type) ? failure() : defineCast(node, *type);
}

static LogicalResult importCastLike(Node &node) {
  return defineCast(node, elementTypeOf(node.input(1)));
}

static LogicalResult importBitCast(Node &node) {
  FailureOr<Type> type = node.resultTypeAttr("to");
  if (failed(type))
    return failure();
  return node.define(node.builder().build<BitcastOp>(*type, node.input(0)));
}

static LogicalResult importIdentity(Node &node) {
  return node.define(node.input(0));
}

/// Training draws random numbers, unless it drops nothing.
static LogicalResult checkDropsNothing(Node &node) {
  GraphBuilder &b = node.builder();
  FailureOr<Value> training = node.scalarInput(2);
  FailureOr<Value> ratio =
      node.input(1) ? node.scalarInput(1) : b.splat(b.getF32Type(), 0.5);
  if (failed(training) || failed(ratio))
    return failure();
  auto isKnownAs = [&](size_t i, bool isSet) {
    std::optional<Tensor> known =
        node.input(i) ? node.lookUpConstant(node.input(i)) : std::nullopt;
    return known && (known->getFloat(0) != 0) == isSet;
  };
  if (isKnownAs(1, false) || isKnownAs(2, false))
    return success();
  if (isKnownAs(2, true) && (!node.input(1) || isKnownAs(1, true)))
    return node.error() << "training mode is not supported";
  Term keepsAll = equal(Term(node, *ratio).cast(b.getF64Type()), 0);
  Term drops = select(keepsAll, 0, Term(node, *training)).cast(b.getI64Type());
  b.checkSizes({b, b.create<ToSizeOp>(drops, 0).getResult()},
               ShapeRules::Requirement::Equal, 0,
               describeLocation(b.getLoc()) +
                   ": training mode is not supported");
  return success();
}

static LogicalResult importDropout(Node &node) {
  node.ignoreAttrs({"ratio", "seed"});
  if (node.input(2) && failed(checkDropsNothing(node)))
    return failure();
  GraphBuilder &b = node.builder();
  Value x = node.input(0);
  Type maskType = node.opset() < 10 ? elementTypeOf(x) : b.getI1Type();
  return node.define(
      {x, b.broadcast(b.splat(maskType, 1), {}, node.sizesOf(x))});
}

void q::addPointwiseRules(RuleTable &rules) {
  rules["Abs"] = importDirect<Abs>;
  rules["Add"] = importDirect<Add>;
  rules["And"] = importLogical<true>;
  rules["Atan"] = importDirect<Atan>;
  rules["BitCast"] = importBitCast;
  rules["BitShift"] = importBitShift;
  rules["BitwiseAnd"] = importDirect<And>;
  rules["BitwiseNot"] = importBitwiseNot;
  rules["BitwiseOr"] = importDirect<Or>;
  rules["BitwiseXor"] = importDirect<Xor>;
  rules["Cast"] = importCast;
  rules["CastLike"] = importCastLike;
  rules["Ceil"] = importDirect<Ceil>;
  rules["Clip"] = importClip;
  rules["Cos"] = importDirect<Cos>;
  rules["Div"] = importDirect<Div>;
  rules["Dropout"] = {importDropout, isAnyType,
                      "training with a ratio above 0"};
  rules["Equal"] = importDirect<Equal>;
  rules["Erf"] = {importDirect<Erf>, isFloat};
  rules["Exp"] = importDirect<Exp>;
  rules["Floor"] = importDirect<Floor>;
  rules["Greater"] = importSwapped<Less>;
  rules["GreaterOrEqual"] = importSwapped<LessEqual>;
  rules["HardSigmoid"] = inFloat32<importHardSigmoid>;
  rules["HardSwish"] = inFloat32<importHardSwish>;
  rules["Identity"] = importIdentity;
  rules["LeakyRelu"] = inFloat32<importLeakyRelu>;
  rules["Less"] = importDirect<Less>;
  rules["LessOrEqual"] = importDirect<LessEqual>;
  rules["Log"] = importDirect<Log>;
  rules["Max"] = importVariadic<Max>;
  rules["Mean"] = inFloat32<importMean>;
  rules["Min"] = importVariadic<Min>;
  rules["Mod"] = importMod;
  rules["Mul"] = importDirect<Mul>;
  rules["Neg"] = importDirect<Neg>;
  rules["Not"] = importNot;
  rules["Or"] = importLogical<false>;
  rules["PRelu"] = importPRelu;
  rules["Pow"] = importPow;
  rules["Reciprocal"] = importReciprocal;
  rules["Relu"] = importRelu;
  rules["Round"] = importDirect<Round>;
  rules["Sigmoid"] = importDirect<Sigmoid>;
  rules["Sin"] = importDirect<Sin>;
  rules["Sqrt"] = importDirect<Sqrt>;
  rules["Sub"] = importDirect<Sub>;
  rules["Sum"] = importVariadic<Add>;
  rules["Tanh"] = importDirect<Tanh>;
  rules["Where"] = Rule(importDirect<Select>).withDataAt(1);
  rules["Xor"] = importDirect<Xor>;
}
