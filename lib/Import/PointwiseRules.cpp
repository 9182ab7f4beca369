//===- PointwiseRules.cpp - Arithmetic and activations --------------------===//

#include "Formula.h"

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

/// An operator of several steps, between which 16-bit floats must not round.
template <ImportFunction Import>
static LogicalResult inFloat32(Node &node) {
  return node.importInFloat32(Import);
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

static LogicalResult importPow(Node &node) {
  Value base = node.input(0);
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
  Term rest = x - x / y * y;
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

static LogicalResult importBatchNormalization(Node &node) {
  node.ignoreAttrs({"momentum"});
  if (failed(node.requireIntAttr("training_mode", 0)) ||
      failed(node.requireIntAttr("spatial", 1)))
    return failure();
  GraphBuilder &b = node.builder();
  Value x = node.input(0);
  if (rankOf(x) < 2)
    return node.error() << "expected an input of rank 2 or more, got "
                        << x.getType();
  SmallVector<Value> parameters;
  for (Value parameter : node.inputs().drop_front()) {
    if (rankOf(parameter) != 1)
      return node.error() << "expected parameters of rank 1, got "
                          << parameter.getType();
    parameters.push_back(b.cast(parameter, elementTypeOf(x)));
  }

  // (x - mean) * (scale / sqrt(variance + epsilon)) + bias
  Value deviation =
      b.elementwise(Sqrt, b.elementwise(Add, parameters[3],
                                        node.floatAttr("epsilon", 1e-5F)));
  Value factor = b.elementwise(Div, {parameters[0], deviation});
  for (auto [kind, vector] :
       {std::pair(Sub, parameters[2]), std::pair(Mul, factor),
        std::pair(Add, parameters[1])})
    x = b.elementwise(kind, {x, b.broadcastAlong(vector, 1, x)});
  return node.define(x);
}

static LogicalResult importIdentity(Node &node) {
  return node.define(node.input(0));
}

static LogicalResult importDropout(Node &node) {
  node.ignoreAttrs({"ratio", "seed"});
  if (node.input(2)) {
    FailureOr<Tensor> training = node.constantInput(2);
    if (failed(training))
      return failure();
    if (llvm::is_contained(training->getInts(), 1))
      return node.error() << "training mode is not supported";
  }
  return importIdentity(node);
}

void q::addPointwiseRules(RuleTable &rules) {
  rules["Abs"] = importDirect<Abs>;
  rules["Add"] = importDirect<Add>;
  rules["And"] = importLogical<true>;
  rules["BatchNormalization"] = {inFloat32<importBatchNormalization>, isAnyType,
                                 "training"};
  rules["BitwiseXor"] = importDirect<Xor>;
  rules["Cast"] = importCast;
  rules["CastLike"] = importCastLike;
  rules["Ceil"] = importDirect<Ceil>;
  rules["Clip"] = importClip;
  rules["Div"] = importDirect<Div>;
  rules["Dropout"] = {importDropout, isAnyType, "training; the mask"};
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
  rules["Min"] = importVariadic<Min>;
  rules["Mod"] = {importMod, [](Type type) { return type.isInteger(); }};
  rules["Mul"] = importDirect<Mul>;
  rules["Neg"] = importDirect<Neg>;
  rules["Not"] = importNot;
  rules["Or"] = importLogical<false>;
  rules["PRelu"] = importPRelu;
  rules["Pow"] = {importPow, isFloat};
  rules["Reciprocal"] = importReciprocal;
  rules["Relu"] = importRelu;
  rules["Round"] = importDirect<Round>;
  rules["Sigmoid"] = importDirect<Sigmoid>;
  rules["Sqrt"] = importDirect<Sqrt>;
  rules["Sub"] = importDirect<Sub>;
  rules["Sum"] = importVariadic<Add>;
  rules["Tanh"] = importDirect<Tanh>;
  rules["Where"] = Rule(importDirect<Select>).withDataAt(1);
}
