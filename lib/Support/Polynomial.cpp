//===- Polynomial.cpp - Sums of products of index values ------------------===//

#include "Polynomial.h"

#include "mlir/IR/Operation.h"

using namespace mlir;
using namespace mlir::q;

bool q::isDefinedEarlier(Value a, Value b) {
  Block *block = a.getParentBlock();
  if (block != b.getParentBlock()) {
    Operation *owner = b.getParentBlock()->getParentOp();
    return owner && block->findAncestorOpInBlock(*owner);
  }
  Operation *first = a.getDefiningOp();
  Operation *second = b.getDefiningOp();
  if (first != second)
    return !first || (second && first->isBeforeInBlock(second));
  if (first)
    return cast<OpResult>(a).getResultNumber() <
           cast<OpResult>(b).getResultNumber();
  return cast<BlockArgument>(a).getArgNumber() <
         cast<BlockArgument>(b).getArgNumber();
}

bool Polynomial::TermOrder::operator()(const Factors &a,
                                       const Factors &b) const {
  if (a.size() != b.size())
    return a.size() > b.size();
  return std::ranges::lexicographical_compare(a, b, isDefinedEarlier);
}

void Polynomial::add(uint64_t coefficient, const Factors &factors) {
  int64_t &sum = terms[factors];
  sum = static_cast<int64_t>(sum + coefficient);
  if (sum == 0)
    terms.erase(factors);
}

bool Polynomial::isShort() const {
  return terms.empty() ||
         (terms.size() <= 32 && terms.begin()->first.size() <= 8);
}

Polynomial Polynomial::operator+(const Polynomial &other) const {
  Polynomial sum = *this;
  for (const auto &[factors, coefficient] : other.terms)
    sum.add(coefficient, factors);
  return sum;
}

Polynomial Polynomial::operator-(const Polynomial &other) const {
  return *this + other * -1;
}

Polynomial Polynomial::operator*(const Polynomial &other) const {
  Polynomial product;
  for (const auto &[left, x] : terms) {
    for (const auto &[right, y] : other.terms) {
      Factors both;
      std::ranges::merge(left, right, std::back_inserter(both),
                         isDefinedEarlier);
      product.add(static_cast<uint64_t>(x) * y, both);
    }
  }
  return product;
}

std::optional<Polynomial> Polynomial::divide(const Polynomial &divisor) const {
  if (divisor.terms.empty())
    return std::nullopt;
  const auto &[leading, scale] = *divisor.terms.begin();
  Polynomial quotient;
  for (Polynomial rest = *this; !rest.terms.empty();) {
    const auto &[factors, coefficient] = *rest.terms.begin();
    if (!quotient.isShort() || coefficient == INT64_MIN ||
        coefficient % scale != 0 ||
        !std::ranges::includes(factors, leading, isDefinedEarlier))
      return std::nullopt;
    Factors others;
    std::ranges::set_difference(factors, leading, std::back_inserter(others),
                                isDefinedEarlier);
    Polynomial step(coefficient / scale, others);
    quotient = quotient + step;
    rest = rest - step * divisor;
  }
  return quotient;
}

std::pair<Polynomial, Polynomial>
Polynomial::splitMultiples(int64_t divisor) const {
  Polynomial quotient;
  for (const auto &[factors, coefficient] : terms)
    quotient.add(llvm::divideFloorSigned(coefficient, divisor), factors);
  return {quotient, *this - quotient * divisor};
}
