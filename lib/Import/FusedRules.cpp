//===- FusedRules.cpp - What ONNX Runtime's optimizers fuse ---------------===//

#include "Activations.h"
#include "Contractions.h"
#include "Gates.h"
#include "Inputs.h"
#include "Parameters.h"

using namespace mlir;
using namespace mlir::q;

static Term applyExactGelu(Term x) {
  return Term::apply(ElementwiseKind::Gelu, x);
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
  return defineActivation(node, "rR", approximateGelu);
}

static LogicalResult importQuickGelu(Node &node) {
  double alpha = node.floatAttr("alpha", 1.702F);
  return defineActivation(node, "a", [&](Term x) { return swish(x, alpha); });
}

/// Input `i` of FusedMatMul, whose attributes end with `letter`.
static Value transposeFactor(Node &node, size_t i, StringRef letter) {
  bool movesBatch = node.intAttr(("transBatch" + letter).str(), 0);
  bool swaps = node.intAttr(("trans" + letter).str(), 0);
  SmallVector<int64_t> order = getOtherAxes({}, rankOf(node.input(i)));
  if (order.size() < 2)
    return node.input(i);
  // With `transBatch`, the rows come before the batch.
  if (movesBatch)
    std::rotate(order.begin(), order.begin() + 1, order.end() - 1);
  if (swaps)
    std::swap(order.end()[-2], order.back());
  return node.builder().transpose(node.input(i), order);
}

static LogicalResult importFusedMatMul(Node &node) {
  if (failed(node.checkInputs("aa")))
    return failure();
  Value left = transposeFactor(node, 0, "A");
  Value right = transposeFactor(node, 1, "B");
  FailureOr<Value> sums = failed(node.track())
                              ? FailureOr<Value>()
                              : buildMatMul(node, {left}, {right});
  if (failed(sums))
    return failure();
  if (double alpha = node.floatAttr("alpha", 1); alpha != 1)
    sums = node.builder().elementwise(ElementwiseKind::Mul, *sums, alpha);
  return defineRoundedTo(node, elementTypeOf(left), *sums);
}

/// Applies the function that `activation` names, if any, and rounds.
static LogicalResult defineActivated(Node &node, FailureOr<Value> sums,
                                     ArrayRef<double> alphas,
                                     ArrayRef<double> betas) {
  if (failed(sums))
    return failure();
  Term x(node, *sums);
  StringRef name = node.stringAttr("activation", "");
  if (name == "Clip") {
    if (alphas.empty() || betas.empty())
      return node.error() << "expected two bounds for the activation 'Clip'";
    x = clamp(x, alphas.front(), betas.front());
  } else if (name == "HardSwish") {
    x = x * clamp(x / 6 + 0.5, 0, 1);
  } else if (!name.empty()) {
    FailureOr<Gate> gate = findGate(node, name, alphas, betas);
    if (failed(gate))
      return failure();
    x = (*gate)(x);
  }
  return defineRoundedTo(node, elementTypeOf(node.input(0)), Value(x));
}

/// Input 3 is a residual, which is added before the activation.
static LogicalResult importFusedConv(Node &node) {
  if (failed(node.checkInputs("rrRR")))
    return failure();
  FailureOr<Value> sums =
      buildConv(node, {node.input(0)}, {node.input(1)}, node.input(2));
  SmallVector<double> parameters = node.floatsAttr("activation_params");
  return defineActivated(node, applyInput(node, ElementwiseKind::Add, sums, 3),
                         parameters,
                         ArrayRef(parameters).drop_front(!parameters.empty()));
}

static LogicalResult importFusedGemm(Node &node) {
  if (failed(node.checkInputs("rrR")))
    return failure();
  auto readIfPresent = [&](StringRef name) {
    return SmallVector<double>(node.hasAttr(name), node.floatAttr(name, 0));
  };
  return defineActivated(
      node, node.importAs("Gemm", node.inputs(), kBorrowedOpset),
      readIfPresent("activation_alpha"), readIfPresent("activation_beta"));
}

FailureOr<Value> q::buildScaledProduct(Node &node, Factor left, Value leftScale,
                                       Factor right, Value rightScale) {
  GraphBuilder &b = node.builder();
  FailureOr<Value> sums = node.importAs(
      "MatMulInteger",
      {left.values, right.values, left.zeroPoint, right.zeroPoint},
      kBorrowedOpset);
  if (failed(sums))
    return failure();
  auto widen = [&](Value x) { return Term(node, b.cast(x, b.getF32Type())); };
  Term reals = widen(*sums);
  std::array scales = {widen(simplify(node, leftScale)),
                       widen(simplify(node, rightScale))};
  if (failed(node.track()) || failed(checkBroadcastsTo(reals, scales)))
    return failure();
  return Value(reals * (scales[0] * scales[1]));
}

/// Adds input `bias`, and rounds to the type of input 2, which is a scale.
static LogicalResult defineWithBias(Node &node, FailureOr<Value> product,
                                    size_t bias) {
  product = applyInput(node, ElementwiseKind::Add, product, bias);
  if (failed(product))
    return failure();
  return defineRoundedTo(node, elementTypeOf(node.input(2)), *product);
}

static LogicalResult importMatMulIntegerToFloat(Node &node) {
  if (failed(node.checkInputs("bbrrBBR")))
    return failure();
  return defineWithBias(
      node,
      buildScaledProduct(node, {node.input(0), node.input(4)}, node.input(2),
                         {node.input(1), node.input(5)}, node.input(3)),
      6);
}

static LogicalResult importDynamicQuantizeMatMul(Node &node) {
  if (failed(node.checkInputs("fbfBF")) ||
      failed(node.importAs("DynamicQuantizeLinear", node.input(0),
                           kBorrowedOpset)) ||
      failed(node.track()))
    return failure();
  SmallVector<Value> quantized(node.getOutputs());
  return defineWithBias(
      node,
      buildScaledProduct(node, {quantized[0], quantized[2]}, quantized[1],
                         {node.input(1), node.input(3)}, node.input(2)),
      4);
}

void q::addFusedRules(RuleTable &rules) {
  rules["com.microsoft.DynamicQuantizeMatMul"] = {importDynamicQuantizeMatMul,
                                                  isFloat32};
  rules["com.microsoft.FusedConv"] = {importFusedConv, isReal};
  rules["com.microsoft.FusedGemm"] = {importFusedGemm, isReal};
  rules["com.microsoft.FusedMatMul"] = {importFusedMatMul, isFloat};
  rules["com.microsoft.MatMulIntegerToFloat"] = {importMatMulIntegerToFloat,
                                                 isByte};
  rules["com.microsoft.BiasGelu"] = {importBiasGelu, isReal};
  rules["com.microsoft.FastGelu"] = {importFastGelu, isReal};
  rules["com.microsoft.Gelu"] = {importMicrosoftGelu, isFloat};
  rules["com.microsoft.QuickGelu"] = {importQuickGelu, isFloat};
}
