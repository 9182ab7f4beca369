//===- FunctionRules.cpp - Functions of one number, as formulas -----------===//

#include "Activations.h"

#include <numbers>

using namespace mlir;
using namespace mlir::q;

//===----------------------------------------------------------------------===//
// Trigonometric and hyperbolic functions
//===----------------------------------------------------------------------===//

// The formulas neither cancel near a zero nor overflow before the result does.

/// From here on, adding 1 to a square changes nothing.
static constexpr double kHugeArgument = 0x1p28;

/// An odd function of `x`, from its value at `abs(x)`.
static Term withSignOf(Term x, Term y) { return select(x < 0, -y, y); }

static Term tangent(Term x) { return sin(x) / cos(x); }
static Term arcSine(Term x) { return atan(x / sqrt((1 - x) * (1 + x))); }
static Term arcCosine(Term x) { return 2 * atan(sqrt((1 - x) / (1 + x))); }

static Term hyperbolicSine(Term x) {
  // (h - 1 / h) (h + 1 / h) / 2, where h = exp(x / 2).
  Term growth = expm1(abs(x) * 0.5);
  Term root = growth + 1;
  Term inverse = 1 / root;
  return withSignOf(x, growth * (inverse + 1) * ((root + inverse) * 0.5));
}

static Term hyperbolicCosine(Term x) {
  Term root = exp(abs(x) * 0.5);
  return root * 0.5 * root + 0.5 / root / root;
}

static Term areaSine(Term x) {
  Term a = abs(x);
  Term square = a * a;
  Term ordinary = log1p(a + square / (sqrt(square + 1) + 1));
  return withSignOf(
      x, select(kHugeArgument < a, log(a) + std::numbers::ln2, ordinary));
}

static Term areaCosine(Term x) {
  Term excess = x - 1;
  Term ordinary = log1p(excess + sqrt(excess) * sqrt(x + 1));
  return select(kHugeArgument < x, log(x) + std::numbers::ln2, ordinary);
}

static Term areaTangent(Term x) {
  Term a = abs(x);
  return withSignOf(x, log1p((a + a) / (1 - a)) * 0.5);
}

//===----------------------------------------------------------------------===//
// Kinds of number
//===----------------------------------------------------------------------===//

/// The float8 types have no comparisons.
static Term readComparable(Node &node) {
  Term x(node, node.input(0));
  return isStorageOnly(elementTypeOf(x)) ? x.cast(node.builder().getF32Type())
                                         : x;
}

static LogicalResult importIsNaN(Node &node) {
  return node.define(Value(isNaN(readComparable(node))));
}

static LogicalResult importIsInf(Node &node) {
  bool findsNegative = node.intAttr("detect_negative", 1);
  bool findsPositive = node.intAttr("detect_positive", 1);
  Term x = readComparable(node);
  if (findsNegative != findsPositive)
    return node.define(Value(equal(x, findsNegative ? -HUGE_VAL : HUGE_VAL)));
  return node.define(Value(findsNegative ? equal(abs(x), HUGE_VAL) : x < x));
}

static LogicalResult importSign(Node &node) {
  Term x(node, node.input(0));
  if (elementTypeOf(x).isUnsignedInteger())
    return node.define(Value(min(x, 1)));
  return node.define(Value(select(0 < x, 1, select(x < 0, -1, x))));
}

//===----------------------------------------------------------------------===//
// Activations
//===----------------------------------------------------------------------===//

static Term mish(Term x) { return x * tanh(softplus(x)); }

static LogicalResult importElu(Node &node) {
  return node.define(
      Value(elu({node, node.input(0)}, node.floatAttr("alpha", 1))));
}

static LogicalResult importSelu(Node &node) {
  Term y = elu({node, node.input(0)}, node.floatAttr("alpha", 1.6732632F));
  return node.define(Value(y * node.floatAttr("gamma", 1.050701F)));
}

static LogicalResult importCelu(Node &node) {
  double alpha = node.floatAttr("alpha", 1);
  Term x(node, node.input(0));
  return node.define(Value(select(x < 0, expm1(x / alpha) * alpha, x)));
}

static LogicalResult importSwish(Node &node) {
  double alpha = node.floatAttr("alpha", 1);
  Term x(node, node.input(0));
  return node.define(Value(swish(x, alpha)));
}

static LogicalResult importThresholdedRelu(Node &node) {
  Term x(node, node.input(0));
  return node.define(Value(select(node.floatAttr("alpha", 1) < x, x, 0)));
}

static LogicalResult importShrink(Node &node) {
  double bias = node.floatAttr("bias", 0);
  double limit = node.floatAttr("lambd", 0.5);
  Type type = elementTypeOf(node.input(0));
  Term x = Term(node, node.input(0))
               .cast(type.isInteger() ? node.builder().getF64Type() : type);
  Term y = select(x < -limit, x + bias, select(limit < x, x - bias, 0));
  return node.define(Value(y.cast(type)));
}

static LogicalResult importGelu(Node &node) {
  StringRef form = node.stringAttr("approximate", "none");
  if (form == "tanh")
    return importFormula<approximateGelu>(node);
  if (form != "none")
    return node.error() << "expected approximate to be 'none' or 'tanh', got '"
                        << form << "'";
  return node.define(
      node.builder().elementwise(ElementwiseKind::Gelu, node.input(0)));
}

void q::addFunctionRules(RuleTable &rules) {
  rules["Acos"] = importFormula<arcCosine>;
  rules["Acosh"] = importFormula<areaCosine>;
  rules["Asin"] = importFormula<arcSine>;
  rules["Asinh"] = importFormula<areaSine>;
  rules["Atanh"] = importFormula<areaTangent>;
  rules["Celu"] = inFloat32<importCelu>;
  rules["Cosh"] = importFormula<hyperbolicCosine>;
  rules["Elu"] = inFloat32<importElu>;
  rules["Gelu"] = importGelu;
  rules["IsInf"] = importIsInf;
  rules["IsNaN"] = importIsNaN;
  rules["Mish"] = importFormula<mish>;
  rules["Selu"] = inFloat32<importSelu>;
  rules["Shrink"] = inFloat32<importShrink>;
  rules["Sign"] = importSign;
  rules["Sinh"] = importFormula<hyperbolicSine>;
  rules["Softplus"] = importFormula<softplus>;
  rules["Softsign"] = importFormula<softsign>;
  rules["Swish"] = inFloat32<importSwish>;
  rules["Tan"] = importFormula<tangent>;
  rules["ThresholdedRelu"] = inFloat32<importThresholdedRelu>;
}
