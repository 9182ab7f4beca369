//===- Activations.cpp - Formulas that several rules share ----------------===//

#include "Activations.h"

using namespace mlir;
using namespace mlir::q;

Term q::softsign(Term x) { return x / (abs(x) + 1); }

Term q::softplus(Term x) { return max(x, 0) + log1p(exp(-abs(x))); }

Term q::elu(Term x, double alpha) { return select(x < 0, expm1(x) * alpha, x); }

Term q::approximateGelu(Term x) {
  // (1 + tanh(z)) / 2 is sigmoid(2 z), which does not cancel for negative z.
  double slope = 2 * std::sqrt(2 / std::numbers::pi);
  return x * sigmoid(x * (x * x * (0.044715 * slope) + slope));
}

Term q::swish(Term x, double alpha) {
  return x * sigmoid(alpha == 1 ? x : x * alpha);
}
