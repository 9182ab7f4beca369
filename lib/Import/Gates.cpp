//===- Gates.cpp - The activations of recurrent layers --------------------===//

#include "Gates.h"

#include "Activations.h"

using namespace mlir;
using namespace mlir::q;

namespace {
struct GateKind {
  StringRef name;
  Term (*apply)(Term x, double alpha, double beta);
  /// The defaults of the parameters that it takes.
  std::optional<double> alpha = std::nullopt;
  std::optional<double> beta = std::nullopt;
};
} // namespace

static constexpr GateKind kGateKinds[] = {
    {"Relu", [](Term x, double, double) { return max(x, 0); }},
    {"Tanh", [](Term x, double, double) { return tanh(x); }},
    {"Sigmoid", [](Term x, double, double) { return sigmoid(x); }},
    {"Affine", [](Term x, double a, double b) { return a * x + b; }, 1, 0},
    {"LeakyRelu",
     [](Term x, double a, double) { return select(x < 0, a * x, x); }, 0.01},
    {"ThresholdedRelu",
     [](Term x, double a, double) { return select(x < a, 0, x); }, 1},
    {"ScaledTanh", [](Term x, double a, double b) { return a * tanh(b * x); },
     1, 1},
    {"HardSigmoid",
     [](Term x, double a, double b) { return clamp(a * x + b, 0, 1); }, 0.2,
     0.5},
    {"Elu", [](Term x, double a, double) { return elu(x, a); }, 1},
    {"Softsign", [](Term x, double, double) { return softsign(x); }},
    {"Softplus", [](Term x, double, double) { return softplus(x); }},
};

FailureOr<Gate> q::findGate(Node &node, StringRef name,
                            ArrayRef<double> &alphas, ArrayRef<double> &betas) {
  auto take = [](ArrayRef<double> &list, std::optional<double> fallback) {
    return fallback && !list.empty() ? list.consume_front()
                                     : fallback.value_or(0);
  };
  const GateKind *kind = llvm::find_if(kGateKinds, [&](const GateKind &row) {
    return row.name.equals_insensitive(name);
  });
  if (kind == std::end(kGateKinds))
    return node.error() << "unknown activation '" << name << "'";
  return Gate([kind, alpha = take(alphas, kind->alpha),
               beta = take(betas, kind->beta)](Term x) {
    return kind->apply(x, alpha, beta);
  });
}

FailureOr<SmallVector<Gate>>
q::readGates(Node &node, ArrayRef<StringRef> defaults, int64_t directions) {
  size_t count = defaults.size() * directions;
  SmallVector<StringRef> names = node.stringsAttr("activations");
  if (names.empty())
    while (names.size() < count)
      llvm::append_range(names, defaults);
  // RNN's default has two, whatever the direction.
  if (names.size() != count && (count != 1 || names.size() != 2))
    return node.error() << "expected " << count << " activations, got "
                        << names.size();

  SmallVector<double> allAlphas = node.floatsAttr("activation_alpha");
  SmallVector<double> allBetas = node.floatsAttr("activation_beta");
  ArrayRef<double> alphas = allAlphas;
  ArrayRef<double> betas = allBetas;
  SmallVector<Gate> gates;
  for (StringRef name : ArrayRef(names).take_front(count)) {
    FailureOr<Gate> gate = findGate(node, name, alphas, betas);
    if (failed(gate))
      return failure();
    gates.push_back(*gate);
  }
  return gates;
}
