//===- Transcendentals.cpp - Math without device libraries ----------------===//

#include "Transcendentals.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

#include <numbers>

using namespace mlir;
using namespace mlir::q;

using arith::CmpFPredicate;

// ln 2 in two parts, of which the first times any exponent is exact.
static constexpr double kLn2High = 0x1.62e42fefa2p-1;
static constexpr double kLn2Low = 0x1.9ef35793c7673p-41;

namespace {
/// Builds series on `f64` scalars or vectors.
class Series {
public:
  Series(PatternRewriter &rewriter, Operation *op)
      : b(op->getLoc(), rewriter), like(op->getResult(0).getType()) {}

  Value exp(Value x);
  Value log(Value x) { return logInTwoParts(x).first; }
  Value tanh(Value x);
  Value erf(Value x);
  Value pow(Value x, Value y);

  Type of(Type element) const {
    auto vector = dyn_cast<VectorType>(like);
    return vector ? vector.clone(element) : element;
  }

  ImplicitLocOpBuilder b;

private:
  Value splat(TypedAttr value) {
    if (auto vector = dyn_cast<VectorType>(of(value.getType())))
      value = SplatElementsAttr::get(vector, value);
    return b.create<arith::ConstantOp>(value);
  }
  Value get(Value x) { return x; }
  Value get(double x) { return splat(b.getF64FloatAttr(x)); }
  Value integer(int64_t x) { return splat(b.getI64IntegerAttr(x)); }

  template <typename OpTy>
  Value apply(auto x, auto y) {
    Value first = get(x);
    return b.create<OpTy>(first, get(y));
  }
  Value add(auto x, auto y) { return apply<arith::AddFOp>(x, y); }
  Value subtract(auto x, auto y) { return apply<arith::SubFOp>(x, y); }
  Value multiply(auto x, auto y) { return apply<arith::MulFOp>(x, y); }
  Value divide(auto x, auto y) { return apply<arith::DivFOp>(x, y); }
  Value fma(Value x, auto y, auto z) {
    Value factor = get(y);
    return b.create<math::FmaOp>(x, factor, get(z));
  }
  Value test(CmpFPredicate predicate, Value x, auto y) {
    return b.create<arith::CmpFOp>(predicate, x, get(y));
  }
  Value choose(Value condition, auto x, auto y) {
    Value first = get(x);
    return b.create<arith::SelectOp>(condition, first, get(y));
  }
  Value magnitude(Value x) { return b.create<math::AbsFOp>(x); }
  Value toBits(Value x) {
    return b.create<arith::BitcastOp>(of(b.getI64Type()), x);
  }
  Value fromBits(Value x) {
    return b.create<arith::BitcastOp>(of(b.getF64Type()), x);
  }

  /// The sum of `coefficient(i) * x^i` for `i` below `count`.
  Value polynomial(Value x, int count, function_ref<double(int)> coefficient);
  /// `exp(x) - 1`, for `x` within ln 2 / 2 of 0.
  Value expm1Near0(Value x);
  Value powerOfTwo(Value exponent);
  /// The logarithm, and what rounding it has lost.
  std::pair<Value, Value> logInTwoParts(Value x);

  Type like;
};
} // namespace

Value Series::polynomial(Value x, int count,
                         function_ref<double(int)> coefficient) {
  Value sum = get(coefficient(count - 1));
  for (int i = count - 2; i >= 0; --i)
    sum = fma(sum, x, coefficient(i));
  return sum;
}

Value Series::expm1Near0(Value x) {
  return multiply(
      x, polynomial(x, 13, [](int i) { return 1 / std::tgamma(i + 2); }));
}

Value Series::powerOfTwo(Value exponent) {
  // Beside 2^52, a whole number's bits are the lowest ones.
  return fromBits(b.create<arith::ShLIOp>(toBits(add(exponent, 0x1p52 + 1023)),
                                          integer(52)));
}

Value Series::exp(Value x) {
  x = apply<arith::MinimumFOp>(apply<arith::MaximumFOp>(x, -750.0), 750.0);
  Value n = b.create<math::RoundEvenOp>(multiply(x, std::numbers::log2e));
  Value rest = fma(n, -kLn2Low, fma(n, -kLn2High, x));
  // In two halves, each of which is a normal number.
  Value half = b.create<math::FloorOp>(multiply(n, 0.5));
  Value scaled = multiply(add(expm1Near0(rest), 1.0), powerOfTwo(half));
  return multiply(scaled, powerOfTwo(subtract(n, half)));
}

std::pair<Value, Value> Series::logInTwoParts(Value x) {
  // x is 2^n times a fraction within a factor of sqrt 2 of 1.
  Value isTiny = test(CmpFPredicate::OLT, x, 0x1p-1000);
  Value bits = toBits(choose(isTiny, multiply(x, 0x1p100), x));
  Value exponent = b.create<arith::ShRSIOp>(
      b.create<arith::SubIOp>(bits, toBits(get(std::numbers::sqrt2 / 2))),
      integer(52));
  Value fraction = fromBits(b.create<arith::SubIOp>(
      bits, b.create<arith::ShLIOp>(exponent, integer(52))));
  Value n = add(Value(b.create<arith::SIToFPOp>(x.getType(), exponent)),
                choose(isTiny, -100.0, 0.0));

  // The fraction's logarithm is 2 atanh(s), where s too has two parts.
  Value above = add(fraction, -1.0);
  Value below = add(fraction, 1.0);
  Value belowLow = add(subtract(1.0, below), fraction);
  Value s = divide(above, below);
  Value minusS = multiply(s, -1.0);
  Value sLow = divide(fma(minusS, belowLow, fma(minusS, below, above)), below);
  Value square = multiply(s, s);
  Value low =
      fma(multiply(s, square),
          polynomial(square, 12, [](int i) { return 2.0 / (2 * i + 3); }),
          fma(sLow, fma(square, 2.0, 2.0), multiply(n, kLn2Low)));

  auto addExactly = [&](Value large, Value small) {
    Value sum = add(large, small);
    return std::pair(sum, add(subtract(large, sum), small));
  };
  auto [high, lost] = addExactly(multiply(n, kLn2High), multiply(s, 2.0));
  auto [result, rest] = addExactly(high, add(lost, low));
  result = choose(test(CmpFPredicate::OEQ, x, HUGE_VAL), x, result);
  result = choose(test(CmpFPredicate::OEQ, x, 0.0), -HUGE_VAL, result);
  return {choose(test(CmpFPredicate::ULT, x, 0.0), std::nan(""), result), rest};
}

Value Series::tanh(Value x) {
  Value twice = apply<arith::MinimumFOp>(multiply(magnitude(x), 2.0), 80.0);
  Value growth = choose(test(CmpFPredicate::OLT, twice, 0.34),
                        expm1Near0(twice), add(exp(twice), -1.0));
  return b.create<math::CopySignOp>(divide(growth, add(growth, 2.0)), x);
}

Value Series::erf(Value x) {
  // 2 / sqrt(pi) * exp(-x^2) times the sum of x (2 x^2)^i / (2i + 1)!!, whose
  // terms never cancel. From 6 on the result is 1.
  Value t = apply<arith::MinimumFOp>(magnitude(x), 6.0);
  Value square = multiply(t, t);
  Value sum =
      polynomial(square, 110, [](int i) { return 1 / std::tgamma(i + 1.5); });
  Value result = multiply(multiply(t, sum), exp(multiply(square, -1.0)));
  result = choose(test(CmpFPredicate::OEQ, t, 6.0), 1.0,
                  apply<arith::MinimumFOp>(result, 1.0));
  return b.create<math::CopySignOp>(result, x);
}

Value Series::pow(Value x, Value y) {
  auto isWhole = [&](Value z) {
    return test(CmpFPredicate::OEQ, z, Value(b.create<math::FloorOp>(z)));
  };
  Value base = magnitude(x);
  // exp magnifies its argument's error by that argument, so that has two parts.
  auto [high, low] = logInTwoParts(base);
  Value exponent = multiply(y, high);
  Value rest = fma(y, low, fma(y, high, multiply(exponent, -1.0)));
  rest =
      choose(test(CmpFPredicate::OLT, magnitude(exponent), 750.0), rest, 0.0);
  Value result = choose(test(CmpFPredicate::OEQ, base, 1.0), 1.0,
                        multiply(exp(exponent), add(rest, 1.0)));
  Value withSign = b.create<math::CopySignOp>(result, x);
  Value ofWhole = choose(isWhole(multiply(y, 0.5)), result, withSign);
  Value hasNoRoot =
      b.create<arith::AndIOp>(test(CmpFPredicate::OLT, x, 0.0),
                              test(CmpFPredicate::OLT, base, HUGE_VAL));
  result = choose(isWhole(y), ofWhole, choose(hasNoRoot, std::nan(""), result));
  return choose(test(CmpFPredicate::OEQ, y, 0.0), 1.0, result);
}

template <typename OpTy, Value (Series::*Function)(Value)>
static LogicalResult expandDouble(OpTy op, PatternRewriter &rewriter) {
  if (!getElementTypeOrSelf(op).isF64())
    return rewriter.notifyMatchFailure(op, "not f64");
  rewriter.replaceOp(op, (Series(rewriter, op).*Function)(op.getOperand()));
  return success();
}

/// In `f64`, so that an `f32` result is all but always the nearest.
static LogicalResult expandPower(math::PowFOp op, PatternRewriter &rewriter) {
  Series series(rewriter, op);
  Type wide = series.of(rewriter.getF64Type());
  auto widen = [&](Value x) -> Value {
    return x.getType() == wide ? x : series.b.create<arith::ExtFOp>(wide, x);
  };
  Value base = widen(op.getLhs());
  Value result = series.pow(base, widen(op.getRhs()));
  if (op.getType() != wide)
    result = series.b.create<arith::TruncFOp>(op.getType(), result);
  rewriter.replaceOp(op, result);
  return success();
}

void q::populateTranscendentalPatterns(RewritePatternSet &patterns) {
  patterns.add(expandDouble<math::ExpOp, &Series::exp>);
  patterns.add(expandDouble<math::LogOp, &Series::log>);
  patterns.add(expandDouble<math::TanhOp, &Series::tanh>);
  patterns.add(expandDouble<math::ErfOp, &Series::erf>);
  patterns.add(expandPower);
}
