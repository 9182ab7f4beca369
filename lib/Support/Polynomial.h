//===- Polynomial.h - Sums of products of index values ----------*- C++ -*-===//

#ifndef QDIALECT_LIB_SUPPORT_POLYNOMIAL_H
#define QDIALECT_LIB_SUPPORT_POLYNOMIAL_H

#include "mlir/IR/Value.h"

#include <map>

namespace mlir::q {

/// Orders values that are all visible at some one place.
bool isDefinedEarlier(Value a, Value b);

/// Coefficients wrap as index arithmetic does, so the two agree on any numbers.
class Polynomial {
public:
  /// In the order of their definitions.
  using Factors = SmallVector<Value, 2>;
  /// More factors come first, and so the constant last.
  struct TermOrder {
    bool operator()(const Factors &a, const Factors &b) const;
  };
  using Terms = std::map<Factors, int64_t, TermOrder>;

  Polynomial(int64_t coefficient = 0, const Factors &factors = {}) {
    add(coefficient, factors);
  }

  const Terms &getTerms() const { return terms; }
  /// Whether it is short enough to be worth multiplying out.
  bool isShort() const;

  Polynomial operator+(const Polynomial &other) const;
  Polynomial operator-(const Polynomial &other) const;
  Polynomial operator*(const Polynomial &other) const;
  /// The quotient, if there is no remainder.
  std::optional<Polynomial> divide(const Polynomial &divisor) const;
  /// `q` and `r` of `q * divisor + r`, with `r`'s coefficients from 0 to below
  /// the divisor, which is positive.
  std::pair<Polynomial, Polynomial> splitMultiples(int64_t divisor) const;

private:
  void add(uint64_t coefficient, const Factors &factors);

  Terms terms;
};

} // namespace mlir::q

#endif // QDIALECT_LIB_SUPPORT_POLYNOMIAL_H
