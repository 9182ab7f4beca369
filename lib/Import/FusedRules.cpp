//===- FusedRules.cpp - What ONNX Runtime's optimizers fuse ---------------===//

#include "Transformers.h"

using namespace mlir;
using namespace mlir::q;

static Term applyExactGelu(Term x) {
  return Term::apply(ElementwiseKind::Gelu, x);
}

static Term applyFastGelu(Term x) {
  Term inner = x * (0.7978845608028654 + 0.035677408136300125 * x * x);
  return x * (0.5 + 0.5 * Term::apply(ElementwiseKind::Tanh, inner));
}

/// Applies `function` to input 0, plus input 1 if there is one.
static LogicalResult defineActivation(Node &node, StringRef inputs,
                                      function_ref<Term(Term)> function) {
  if (failed(node.checkInputs(inputs)))
    return failure();
  FailureOr<Value> x =
      applyInput(node, ElementwiseKind::Add, getWideInput(node, 0), 1);
  if (failed(x))
    return failure();
  return defineRoundedTo(node, elementTypeOf(node.input(0)),
                         Value(function(Term(node, *x))));
}

static LogicalResult importMicrosoftGelu(Node &node) {
  return defineActivation(node, "a", applyExactGelu);
}

static LogicalResult importBiasGelu(Node &node) {
  return defineActivation(node, "rr", applyExactGelu);
}

static LogicalResult importFastGelu(Node &node) {
  return defineActivation(node, "rR", applyFastGelu);
}

static LogicalResult importQuickGelu(Node &node) {
  double alpha = node.floatAttr("alpha", 1.702F);
  return defineActivation(node, "a", [&](Term x) {
    return x *
           Term::apply(ElementwiseKind::Sigmoid, alpha == 1 ? x : x * alpha);
  });
}

void q::addFusedRules(RuleTable &rules) {
  rules["com.microsoft.BiasGelu"] = {importBiasGelu, isReal};
  rules["com.microsoft.FastGelu"] = {importFastGelu, isReal};
  rules["com.microsoft.Gelu"] = {importMicrosoftGelu, isFloat};
  rules["com.microsoft.QuickGelu"] = {importQuickGelu, isFloat};
}
