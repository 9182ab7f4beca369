//===- PointwiseRules.cpp - Arithmetic and activations --------------------===//

#include "Node.h"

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

static LogicalResult importGreater(Node &node) {
  FailureOr<SmallVector<Value>> inputs =
      node.broadcastTogether({node.input(1), node.input(0)});
  if (failed(inputs))
    return failure();
  return node.define(node.builder().elementwise(Less, *inputs));
}

static LogicalResult importPow(Node &node) {
  Value base = node.input(0);
  FailureOr<SmallVector<Value>> inputs = node.broadcastTogether(
      {base, node.builder().cast(node.input(1), elementTypeOf(base))});
  if (failed(inputs))
    return failure();
  return node.define(node.builder().elementwise(Pow, *inputs));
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

static LogicalResult importCast(Node &node) {
  // These concern only float8 results.
  node.ignoreAttrs({"saturate", "round_mode"});
  FailureOr<Type> type = node.typeAttr("to");
  if (failed(type))
    return failure();
  return node.define(node.builder().cast(node.input(0), *type));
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
  rules["BatchNormalization"] = importBatchNormalization;
  rules["Cast"] = importCast;
  rules["Ceil"] = importDirect<Ceil>;
  rules["Clip"] = importClip;
  rules["Div"] = importDirect<Div>;
  rules["Dropout"] = importDropout;
  rules["Equal"] = importDirect<Equal>;
  rules["Erf"] = importDirect<Erf>;
  rules["Exp"] = importDirect<Exp>;
  rules["Floor"] = importDirect<Floor>;
  rules["Greater"] = importGreater;
  rules["HardSigmoid"] = importHardSigmoid;
  rules["HardSwish"] = importHardSwish;
  rules["Identity"] = importIdentity;
  rules["LeakyRelu"] = importLeakyRelu;
  rules["Less"] = importDirect<Less>;
  rules["Log"] = importDirect<Log>;
  rules["Max"] = importVariadic<Max>;
  rules["Min"] = importVariadic<Min>;
  rules["Mul"] = importDirect<Mul>;
  rules["Neg"] = importDirect<Neg>;
  rules["PRelu"] = importPRelu;
  rules["Pow"] = importPow;
  rules["Reciprocal"] = importReciprocal;
  rules["Relu"] = importRelu;
  rules["Round"] = importDirect<Round>;
  rules["Sigmoid"] = importDirect<Sigmoid>;
  rules["Sqrt"] = importDirect<Sqrt>;
  rules["Sub"] = importDirect<Sub>;
  rules["Sum"] = importVariadic<Add>;
  rules["Tanh"] = importDirect<Tanh>;
  rules["Where"] = importDirect<Select>;
}
