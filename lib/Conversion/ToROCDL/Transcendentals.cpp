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

/// Their sum is 2^200 / (2 pi), which keeps the last ones normal numbers.
static constexpr double kTurnsPerRadian[] = {
    0x1.45f306dc9c883p+197,  -0x1.6b01ec5417056p+143, -0x1.6447e493ad4cep+89,
    0x1.e21c820ff28b2p+35,   -0x1.508510ea79237p-20,  0x1.b8e909374b802p-76,
    -0x1.b6d115f62e6dep-130, -0x1.80f10a71a76b3p-185, 0x1.cfba208d7d4bbp-240,
    -0x1.2edec598e3f65p-296, -0x1.741037d8cdc54p-351, 0x1.cc1a99cfa4e42p-405,
    0x1.7e2ef7e4a0ec8p-460,  -0x1.da00087e99fc0p-520, -0x1.0d0ee74a5f593p-574,
    0x1.f6d367ecf27cbp-630,  0x1.36e9e8c7ecd3dp-687,  -0x1.00ae9456c229cp-741,
    -0x1.41a0e84c2f8c6p-798, -0x1.0eb5ada2b2809p-855, -0x1.0277039517bd5p-909,
    0x1.98237e3db5d60p-969};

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
  Value expm1(Value x);
  Value log1p(Value x);
  Value atan(Value x);
  Value sin(Value x) { return sineAhead(x, 0); }
  Value cos(Value x) { return sineAhead(x, 1); }
  Value pow(Value x, Value y);
  Value remainder(Value x, Value y);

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
  /// `x / (2 pi)` less the nearest whole number, and what rounding has lost.
  std::pair<Value, Value> turnsInTwoParts(Value x);
  /// The sine of an angle that is some right angles larger than `x`.
  Value sineAhead(Value x, double rightAngles);
  /// Whether the operands were `f32`, whose smaller range needs fewer steps.
  bool isWidened() const { return getElementTypeOrSelf(like).isF32(); }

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

Value Series::expm1(Value x) {
  return choose(test(CmpFPredicate::OLT, magnitude(x), 0.34), expm1Near0(x),
                add(exp(x), -1.0));
}

Value Series::log1p(Value x) {
  // To first order, what the sum loses adds `lost / sum` to the logarithm.
  Value sum = add(x, 1.0);
  Value correction = divide(subtract(x, add(sum, -1.0)), sum);
  correction =
      choose(test(CmpFPredicate::ORD, correction, 0.0), correction, 0.0);
  return choose(test(CmpFPredicate::OEQ, sum, 1.0), x,
                add(log(sum), correction));
}

Value Series::atan(Value x) {
  // Turning by 0, 45 or 90 degrees leaves a tangent of at most sqrt 2 - 1.
  Value t = magnitude(x);
  Value isLow = test(CmpFPredicate::OLT, t, std::numbers::sqrt2 - 1);
  Value isHigh = test(CmpFPredicate::OGT, t, std::numbers::sqrt2 + 1);
  auto pick = [&](auto low, auto middle, auto high) {
    return choose(isLow, low, choose(isHigh, high, middle));
  };
  Value above = pick(t, add(t, -1.0), -1.0);
  Value rest = divide(above, pick(1.0, add(t, 1.0), t));
  Value series = polynomial(multiply(rest, multiply(rest, -1.0)), 21,
                            [](int i) { return 1.0 / (2 * i + 1); });
  Value turned = pick(0.0, std::numbers::pi / 4, std::numbers::pi / 2);
  return b.create<math::CopySignOp>(fma(rest, series, turned), x);
}

std::pair<Value, Value> Series::turnsInTwoParts(Value x) {
  auto dropWhole = [&](Value y) {
    return subtract(y, Value(b.create<math::RoundEvenOp>(y)));
  };
  Value high = get(0.0);
  Value low = high;
  // Each product is exactly two numbers, whose whole turns drop out exactly.
  Value scaled = multiply(x, 0x1p-200);
  ArrayRef<double> parts = kTurnsPerRadian;
  for (double part : isWidened() ? parts.take_front(4) : parts) {
    Value product = multiply(scaled, part);
    for (Value term : {product, fma(scaled, part, multiply(product, -1.0))}) {
      term = dropWhole(term);
      Value sum = add(high, term);
      Value taken = subtract(sum, high);
      low = add(low, subtract(high, subtract(sum, taken)));
      low = add(low, subtract(term, taken));
      high = dropWhole(sum);
    }
  }
  return {high, low};
}

Value Series::sineAhead(Value x, double rightAngles) {
  auto [high, low] = turnsInTwoParts(x);
  Value quarters = b.create<math::RoundEvenOp>(multiply(high, 4.0));
  Value rest =
      multiply(add(fma(quarters, -0.25, high), low), 2 * std::numbers::pi);
  rest = choose(test(CmpFPredicate::OLT, magnitude(x), 0.78), x, rest);

  Value square = multiply(rest, multiply(rest, -1.0));
  auto series = [&](int first) {
    return polynomial(square, isWidened() ? 6 : 9, [&](int i) {
      return 1 / std::tgamma(2 * i + first + 1);
    });
  };
  // Beside 2^52, a whole number's bits are the lowest ones.
  Value quadrant = toBits(add(quarters, 0x1p52 + 4 + rightAngles));
  auto hasBit = [&](int64_t bit) -> Value {
    Value masked = b.create<arith::AndIOp>(quadrant, integer(bit));
    return b.create<arith::CmpIOp>(arith::CmpIPredicate::ne, masked,
                                   integer(0));
  };
  Value sine = multiply(rest, series(1));
  Value cosine = series(0);
  Value result = choose(hasBit(1), cosine, sine);
  Value negated = multiply(result, -1.0);
  return choose(hasBit(2), negated, result);
}

Value Series::remainder(Value x, Value y) {
  // Long division in digits of 50 bits, each step of which is exact.
  SmallVector<Value> divisors = {magnitude(y)};
  while (divisors.size() < (isWidened() ? 6 : 42))
    divisors.push_back(multiply(divisors.back(), 0x1p50));
  Value rest = magnitude(x);
  for (Value divisor : llvm::reverse(divisors)) {
    Value digit = b.create<math::FloorOp>(divide(rest, divisor));
    Value next = fma(multiply(digit, -1.0), divisor, rest);
    // The quotient may have been rounded up.
    Value restored = add(next, divisor);
    next = choose(test(CmpFPredicate::OLT, next, 0.0), restored, next);
    rest = choose(test(CmpFPredicate::OLT, rest, divisor), rest, next);
  }
  return b.create<math::CopySignOp>(rest, x);
}

Value Series::tanh(Value x) {
  Value twice = apply<arith::MinimumFOp>(multiply(magnitude(x), 2.0), 80.0);
  Value growth = expm1(twice);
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
template <typename OpTy, auto Function>
static LogicalResult expandWidened(OpTy op, PatternRewriter &rewriter) {
  Series series(rewriter, op);
  Type wide = series.of(rewriter.getF64Type());
  auto widen = [&](Value x) -> Value {
    return x.getType() == wide ? x : series.b.create<arith::ExtFOp>(wide, x);
  };
  Value result = widen(op->getOperand(0));
  if constexpr (OpTy::template hasTrait<OpTrait::OneOperand>())
    result = (series.*Function)(result);
  else
    result = (series.*Function)(result, widen(op->getOperand(1)));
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
  patterns.add(expandDouble<math::ExpM1Op, &Series::expm1>);
  patterns.add(expandDouble<math::Log1pOp, &Series::log1p>);
  patterns.add(expandDouble<math::AtanOp, &Series::atan>);
  patterns.add(expandWidened<math::SinOp, &Series::sin>);
  patterns.add(expandWidened<math::CosOp, &Series::cos>);
  patterns.add(expandWidened<math::PowFOp, &Series::pow>);
  // The back end's own remainder is wrong for large quotients.
  patterns.add(expandWidened<arith::RemFOp, &Series::remainder>);
}
