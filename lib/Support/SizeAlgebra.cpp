//===- SizeAlgebra.cpp - Simplifies arithmetic on a model's sizes ---------===//

#include "QDialect/Support/SizeAlgebra.h"

#include "SizeAnalysis.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::q;

namespace {
class Simplifier {
public:
  explicit Simplifier(ImplicitLocOpBuilder &b)
      : b(b), analysis(b.saveInsertionPoint()) {}

  OpFoldResult apply(SizeOperator kind, ArrayRef<OpFoldResult> operands);
  OpFoldResult build(const Polynomial &sum);
  /// `x <predicate> limit ? onTrue : onFalse`.
  OpFoldResult choose(arith::CmpIPredicate predicate, OpFoldResult x,
                      int64_t limit, OpFoldResult onTrue, OpFoldResult onFalse);

private:
  template <typename OpTy, typename... Predicate>
  Value findOrCreate(ArrayRef<OpFoldResult> operands, Predicate... predicate);
  template <typename OpTy>
  OpFoldResult buildIfShort(const Polynomial &result,
                            ArrayRef<OpFoldResult> operands) {
    return result.isShort() ? build(result) : findOrCreate<OpTy>(operands);
  }
  OpFoldResult divide(OpFoldResult x, OpFoldResult y, bool givesRemainder);
  OpFoldResult pickExtreme(OpFoldResult x, OpFoldResult y, bool isMax);
  OpFoldResult pickBySign(OpFoldResult condition, OpFoldResult x,
                          OpFoldResult y);

  ImplicitLocOpBuilder &b;
  SizeAnalysis analysis;
};
} // namespace

template <typename OpTy, typename... Predicate>
Value Simplifier::findOrCreate(ArrayRef<OpFoldResult> operands,
                               Predicate... predicate) {
  Value latest;
  for (OpFoldResult operand : operands)
    if (!getConstantIntValue(operand) &&
        (!latest || isDefinedEarlier(latest, cast<Value>(operand))))
      latest = cast<Value>(operand);

  Value found;
  for (Operation *user : latest.getUsers())
    if (auto op = dyn_cast<OpTy>(user);
        op && ((op.getPredicate() == predicate) && ...) &&
        llvm::equal(op->getOperands(), operands, isEqualConstantIntOrValue) &&
        analysis.precedes(op) && (!found || isDefinedEarlier(op, found)))
      found = op;
  if (found)
    return found;

  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointAfterValue(latest);
  auto values = llvm::map_to_vector(operands, [&](OpFoldResult operand) {
    return Size(b, operand).materialize(b);
  });
  if constexpr (sizeof...(predicate) > 0)
    return b.create<OpTy>(predicate..., values[0], values[1]);
  else
    return b.create<OpTy>(b.getIndexType(), values);
}

OpFoldResult Simplifier::build(const Polynomial &sum) {
  // Terms that are added go first, so that `a - b` needs no negation.
  SmallVector<std::pair<Polynomial::Factors, int64_t>> terms(
      sum.getTerms().begin(), sum.getTerms().end());
  auto isSubtracted = [](int64_t coefficient) {
    return coefficient < 0 && coefficient != INT64_MIN;
  };
  std::ranges::stable_partition(
      terms, [&](const auto &term) { return !isSubtracted(term.second); });

  OpFoldResult total;
  for (const auto &[factors, coefficient] : terms) {
    bool subtracts = total && isSubtracted(coefficient);
    int64_t scale = subtracts ? -coefficient : coefficient;
    OpFoldResult term;
    auto multiplyBy = [&](OpFoldResult factor) {
      term = term ? findOrCreate<arith::MulIOp>({term, factor}) : factor;
    };
    llvm::for_each(factors, multiplyBy);
    if (scale != 1 || !term)
      multiplyBy(b.getIndexAttr(scale));
    if (subtracts)
      total = findOrCreate<arith::SubIOp>({total, term});
    else
      total = total ? findOrCreate<arith::AddIOp>({total, term}) : term;
  }
  return total ? total : b.getIndexAttr(0);
}

OpFoldResult Simplifier::divide(OpFoldResult x, OpFoldResult y,
                                bool givesRemainder) {
  auto emit = [&](OpFoldResult dividend) -> OpFoldResult {
    // The operation may come to stand before the check of its divisor.
    SizeAnalysis anywhere;
    OpFoldResult divisor = y;
    if (!getConstantIntValue(y) && anywhere.getBounds(y).low < 1)
      divisor = findOrCreate<arith::MaxSIOp>({y, b.getIndexAttr(1)});
    return givesRemainder ? findOrCreate<arith::RemUIOp>({dividend, divisor})
                          : findOrCreate<arith::DivUIOp>({dividend, divisor});
  };
  Polynomial dividend = analysis.expand(x);
  if (!analysis.getBounds(dividend).isFinite())
    return emit(x);
  if (std::optional<Polynomial> exact = dividend.divide(analysis.expand(y)))
    return build(givesRemainder ? 0 : *exact);
  int64_t divisor = getConstantIntValue(y).value_or(0);
  if (divisor <= 0)
    return emit(x);

  // (q * d + r) / d = q + r / d, and `r` has no negative coefficient.
  auto [quotient, rest] = dividend.splitMultiples(divisor);
  SizeBounds bounds = analysis.getBounds(rest);
  if (bounds.low < 0)
    return emit(x);
  if (bounds.high < divisor)
    return build(givesRemainder ? rest : quotient);
  OpFoldResult part = emit(build(rest));
  return givesRemainder ? part : build(quotient + analysis.expand(part));
}

OpFoldResult Simplifier::pickExtreme(OpFoldResult x, OpFoldResult y,
                                     bool isMax) {
  if (analysis.isAtMost(x, y))
    return isMax ? y : x;
  if (analysis.isAtMost(y, x))
    return isMax ? x : y;
  if (getConstantIntValue(x) ||
      (!getConstantIntValue(y) &&
       isDefinedEarlier(cast<Value>(y), cast<Value>(x))))
    std::swap(x, y);
  return isMax ? findOrCreate<arith::MaxSIOp>({x, y})
               : findOrCreate<arith::MinSIOp>({x, y});
}

OpFoldResult Simplifier::choose(arith::CmpIPredicate predicate, OpFoldResult x,
                                int64_t limit, OpFoldResult onTrue,
                                OpFoldResult onFalse) {
  Value test =
      findOrCreate<arith::CmpIOp>({x, b.getIndexAttr(limit)}, predicate);
  return findOrCreate<arith::SelectOp>({test, onTrue, onFalse});
}

OpFoldResult Simplifier::pickBySign(OpFoldResult condition, OpFoldResult x,
                                    OpFoldResult y) {
  SizeBounds bounds = analysis.getBounds(condition);
  if (bounds.low >= 0)
    return y;
  if (bounds.high < 0 || isEqualConstantIntOrValue(x, y))
    return x;
  // The choices may be equal in the one case that is not negative.
  if (bounds.high == 0 && (analysis.expand(x) - analysis.expand(y))
                              .divide(analysis.expand(condition)))
    return x;
  return choose(arith::CmpIPredicate::slt, condition, 0, x, y);
}

OpFoldResult Simplifier::apply(SizeOperator kind,
                               ArrayRef<OpFoldResult> operands) {
  OpFoldResult x = operands[0];
  OpFoldResult y = operands[1];
  switch (kind) {
  case SizeOperator::Add:
    return buildIfShort<arith::AddIOp>(analysis.expand(x) + analysis.expand(y),
                                       operands);
  case SizeOperator::Sub:
    return buildIfShort<arith::SubIOp>(analysis.expand(x) - analysis.expand(y),
                                       operands);
  case SizeOperator::Mul:
    return buildIfShort<arith::MulIOp>(analysis.expand(x) * analysis.expand(y),
                                       operands);
  case SizeOperator::Div:
  case SizeOperator::Rem:
    return divide(x, y, kind == SizeOperator::Rem);
  case SizeOperator::Min:
  case SizeOperator::Max:
    return pickExtreme(x, y, kind == SizeOperator::Max);
  case SizeOperator::IfNegative:
    return pickBySign(x, y, operands[2]);
  }
  llvm_unreachable("unknown operator");
}

std::optional<Size> q::simplifySize(ImplicitLocOpBuilder &b, SizeOperator kind,
                                    ArrayRef<Size> operands) {
  SmallVector<OpFoldResult> sizes = toFoldResults(b, operands);
  if (llvm::none_of(sizes, isModelSize))
    return std::nullopt;
  return Size(b, Simplifier(b).apply(kind, sizes));
}

Size q::normalizeSize(ImplicitLocOpBuilder &b, Size size) {
  return simplifySize(b, SizeOperator::Add, {size, 0}).value_or(size);
}

bool q::dividesDownward(OpFoldResult size) {
  if (!isModelSize(size))
    return false;
  SizeAnalysis analysis;
  Polynomial sum = analysis.expand(size);
  return analysis.getBounds(sum).isFinite() &&
         llvm::all_of(llvm::make_first_range(sum.getTerms()),
                      [&](const Polynomial::Factors &factors) {
                        SizeBounds term = analysis.getBounds({1, factors});
                        return term.low >= 0 && !term.dependsOnElements;
                      });
}

std::optional<Size> q::cancelFactor(ImplicitLocOpBuilder &b, Size dividend,
                                    Size divisor) {
  SizeAnalysis analysis;
  std::optional<Polynomial> quotient =
      analysis.expand(dividend.getFoldResult(b))
          .divide(analysis.expand(divisor.getFoldResult(b)));
  if (!quotient)
    return std::nullopt;
  return Size(b, Simplifier(b).build(*quotient));
}

bool q::isKnownAtMost(ImplicitLocOpBuilder &b, Size x, Size y) {
  return SizeAnalysis(b.saveInsertionPoint())
      .isAtMost(x.getFoldResult(b), y.getFoldResult(b));
}

bool q::dependsOnElements(ImplicitLocOpBuilder &b, Size size) {
  return SizeAnalysis().getBounds(size.getFoldResult(b)).dependsOnElements;
}

Size q::getBroadcastSize(ImplicitLocOpBuilder &b, Size x, Size y) {
  Value first = x.materialize(b);
  Value second = y.materialize(b);
  if (isDefinedEarlier(second, first))
    std::swap(first, second);
  if (isBroadcastSizeOf(second, first))
    return {b, second};
  return {b, Simplifier(b).choose(arith::CmpIPredicate::eq, first, 1, second,
                                  first)};
}

bool q::isBroadcastSizeOf(OpFoldResult size, OpFoldResult candidate) {
  SetVector<Value> parts;
  if (auto value = dyn_cast<Value>(size))
    parts.insert(value);
  for (size_t i = 0; i < parts.size(); ++i) {
    auto choice = parts[i].getDefiningOp<arith::SelectOp>();
    auto test =
        choice ? choice.getCondition().getDefiningOp<arith::CmpIOp>() : nullptr;
    if (test && test.getPredicate() == arith::CmpIPredicate::eq &&
        test.getLhs() == choice.getFalseValue() && isOneInteger(test.getRhs()))
      parts.insert_range(choice->getOperands().drop_front());
  }
  return size != candidate && parts.contains(dyn_cast<Value>(candidate));
}
