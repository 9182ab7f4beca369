//===- Pointwise.cpp - Lowers quantization and arithmetic -----------------===//

#include "Lowering.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::q;

using arith::CmpFPredicate;
using arith::CmpIPredicate;

//===----------------------------------------------------------------------===//
// Quantization
//===----------------------------------------------------------------------===//

/// Maps `body` over the input, the scale and the zero point.
static Value mapWithParameters(Lowering &b, AxisParametersOpInterface op,
                               Lowering::Body body) {
  SmallVector<AffineExpr> channel;
  if (std::optional<uint64_t> blockSize = op.getBlockSize()) {
    channel = b.getLoops(rankOf(op.getInput()));
    channel[*op.getAxis()] = channel[*op.getAxis()].floorDiv(*blockSize);
  } else if (std::optional<uint64_t> axis = op.getAxis()) {
    channel.push_back(b.getAffineDimExpr(*axis));
  }
  return b.map({b.inPlace(b.convert(op.getInput())),
                {b.convert(op.getScale()), channel},
                {b.convert(op.getZeroPoint()), channel}},
               body);
}

/// clamp(round(scaled) + zeroPoint), as a value of `type`.
static Value roundToStorage(Lowering &b, Value scaled, Value zeroPoint,
                            Type type) {
  Type i32 = b.getI32Type();
  Value zero = b.resize(zeroPoint, i32, isUnsigned(type));
  // Clamping first keeps the conversion in range. A comparison with NaN is
  // false, so NaN becomes the lowest value.
  auto [lowest, highest] = getRange(type);
  for (auto [end, isInside] : {std::pair(lowest, CmpFPredicate::OGT),
                               std::pair(highest, CmpFPredicate::OLT)}) {
    Value limit = b.create<arith::SIToFPOp>(
        scaled.getType(), b.create<arith::SubIOp>(b.makeInt(i32, end), zero));
    scaled = b.create<arith::SelectOp>(
        b.create<arith::CmpFOp>(isInside, scaled, limit), scaled, limit);
  }
  Value steps =
      b.create<arith::FPToSIOp>(i32, b.create<math::RoundEvenOp>(scaled));
  // The flag lets a dequantize in the same kernel skip the narrowing.
  auto stored = b.create<arith::TruncIOp>(zeroPoint.getType(),
                                          b.create<arith::AddIOp>(steps, zero));
  stored.setOverflowFlags(isUnsigned(type) ? arith::IntegerOverflowFlags::nuw
                                           : arith::IntegerOverflowFlags::nsw);
  return stored;
}

Value q::lower(Lowering &b, QuantizeOp op) {
  return mapWithParameters(b, op, [&](ValueRange x) {
    return roundToStorage(b, b.create<arith::DivFOp>(x[0], x[1]), x[2],
                          elementTypeOf(op));
  });
}

Value q::lower(Lowering &b, RequantizeOp op) {
  return mapWithParameters(b, op, [&](ValueRange x) {
    Value sum = b.create<arith::SIToFPOp>(x[1].getType(), x[0]);
    return roundToStorage(b, b.create<arith::MulFOp>(sum, x[1]), x[2],
                          elementTypeOf(op));
  });
}

Value q::lower(Lowering &b, DequantizeOp op) {
  Type stored = elementTypeOf(op.getInput());
  bool isCentered = isConstantZero(op.getZeroPoint());
  return mapWithParameters(b, op, [&](ValueRange x) -> Value {
    Type wide =
        stored.isInteger(32) && !isCentered ? b.getI64Type() : b.getI32Type();
    Value steps = b.resize(x[0], wide, isUnsigned(stored));
    if (!isCentered)
      steps = b.create<arith::SubIOp>(steps,
                                      b.resize(x[2], wide, isUnsigned(stored)));
    return b.create<arith::MulFOp>(
        b.create<arith::SIToFPOp>(x[1].getType(), steps), x[1]);
  });
}

//===----------------------------------------------------------------------===//
// Elementwise functions
//===----------------------------------------------------------------------===//

/// A quotient that is defined where the instruction would trap.
static Value divideIntegers(Lowering &b, Value x, Value y, bool isUnsigned) {
  Value zero = b.makeInt(x.getType(), 0);
  Value one = b.makeInt(x.getType(), 1);
  auto select = [&](Value condition, Value onTrue, Value onFalse) -> Value {
    return b.create<arith::SelectOp>(condition, onTrue, onFalse);
  };
  Value byZero = b.create<arith::CmpIOp>(CmpIPredicate::eq, y, zero);
  y = select(byZero, one, y);
  if (isUnsigned)
    return select(byZero, zero, b.create<arith::DivUIOp>(x, y));
  Value byMinusOne =
      b.create<arith::CmpIOp>(CmpIPredicate::eq, y, b.makeInt(x.getType(), -1));
  Value quotient = b.create<arith::DivSIOp>(x, select(byMinusOne, one, y));
  Value negated = b.create<arith::SubIOp>(zero, x);
  return select(byZero, zero, select(byMinusOne, negated, quotient));
}

template <typename FloatOp, typename SignedOp = FloatOp,
          typename UnsignedOp = SignedOp>
static Value createFor(Lowering &b, Type type, ValueRange scalars) {
  Type result = scalars.front().getType();
  if (isa<FloatType>(type))
    return b.create<FloatOp>(result, scalars);
  if (isUnsigned(type))
    return b.create<UnsignedOp>(result, scalars);
  return b.create<SignedOp>(result, scalars);
}

Value q::applyToScalars(Lowering &b, ElementwiseKind kind, Type type,
                        ValueRange x) {
  bool isFloat = isa<FloatType>(type);
  auto compare = [&](CmpFPredicate onFloats, CmpIPredicate onInts) {
    Value bit = isFloat ? Value(b.create<arith::CmpFOp>(onFloats, x[0], x[1]))
                        : b.create<arith::CmpIOp>(onInts, x[0], x[1]);
    return b.resize(bit, b.getI8Type(), /*isUnsigned=*/true);
  };

  using enum ElementwiseKind;
  switch (kind) {
  case Abs:
    return isUnsigned(type) ? x[0]
                            : createFor<math::AbsFOp, math::AbsIOp>(b, type, x);
  case Neg:
    if (isFloat)
      return b.create<arith::NegFOp>(x[0]);
    return b.create<arith::SubIOp>(b.makeInt(x[0].getType(), 0), x[0]);
  case Ceil:
    return createFor<math::CeilOp>(b, type, x);
  case Floor:
    return createFor<math::FloorOp>(b, type, x);
  case Round:
    return createFor<math::RoundEvenOp>(b, type, x);
  case Erf:
    return createFor<math::ErfOp>(b, type, x);
  case Exp:
    return createFor<math::ExpOp>(b, type, x);
  case Log:
    return createFor<math::LogOp>(b, type, x);
  case Sigmoid: {
    Value one = b.makeFloat(type, 1);
    Value decay = b.create<math::ExpOp>(b.create<arith::NegFOp>(x[0]));
    return b.create<arith::DivFOp>(one, b.create<arith::AddFOp>(one, decay));
  }
  case Sqrt:
    return createFor<math::SqrtOp>(b, type, x);
  case Tanh:
    return createFor<math::TanhOp>(b, type, x);
  case Add:
    return createFor<arith::AddFOp, arith::AddIOp>(b, type, x);
  case Sub:
    return createFor<arith::SubFOp, arith::SubIOp>(b, type, x);
  case Mul:
    return createFor<arith::MulFOp, arith::MulIOp>(b, type, x);
  case Div:
    return isFloat ? createFor<arith::DivFOp>(b, type, x)
                   : divideIntegers(b, x[0], x[1], isUnsigned(type));
  case Max:
    return createFor<arith::MaximumFOp, arith::MaxSIOp, arith::MaxUIOp>(b, type,
                                                                        x);
  case Min:
    return createFor<arith::MinimumFOp, arith::MinSIOp, arith::MinUIOp>(b, type,
                                                                        x);
  case Pow:
    return createFor<math::PowFOp>(b, type, x);
  case Xor:
    return createFor<arith::XOrIOp>(b, type, x);
  case Equal:
    return compare(CmpFPredicate::OEQ, CmpIPredicate::eq);
  case Less:
    return compare(CmpFPredicate::OLT,
                   isUnsigned(type) ? CmpIPredicate::ult : CmpIPredicate::slt);
  case Select:
    return b.create<arith::SelectOp>(
        b.create<arith::CmpIOp>(CmpIPredicate::ne, x[0],
                                b.makeInt(b.getI8Type(), 0)),
        x[1], x[2]);
  }
  llvm_unreachable("unknown elementwise kind");
}

Value q::lower(Lowering &b, ElementwiseOp op) {
  auto inputs = llvm::map_to_vector(
      op.getInputs(), [&](Value input) { return b.inPlace(b.convert(input)); });
  return b.map(inputs, [&](ValueRange x) {
    return applyToScalars(b, op.getKind(), elementTypeOf(op.getInputs().back()),
                          x);
  });
}

//===----------------------------------------------------------------------===//
// Casts
//===----------------------------------------------------------------------===//

/// Truncates with saturation, since the bare instruction is poison out of
/// range.
static Value truncateToInteger(Lowering &b, Value x, unsigned bits,
                               bool isUnsigned) {
  Type type = b.getIntegerType(bits);
  Value result = isUnsigned ? Value(b.create<arith::FPToUIOp>(type, x))
                            : b.create<arith::FPToSIOp>(type, x);
  auto replaceIf = [&](CmpFPredicate predicate, Value bound,
                       const APInt &value) {
    result = b.create<arith::SelectOp>(
        b.create<arith::CmpFOp>(predicate, x, bound),
        b.create<arith::ConstantOp>(b.getIntegerAttr(type, value)), result);
  };
  double limit = std::ldexp(1, static_cast<int>(isUnsigned ? bits : bits - 1));
  replaceIf(CmpFPredicate::OGE, b.makeFloat(x.getType(), limit),
            APSInt::getMaxValue(bits, isUnsigned));
  replaceIf(CmpFPredicate::OLE,
            b.makeFloat(x.getType(), isUnsigned ? 0 : -limit),
            APSInt::getMinValue(bits, isUnsigned));
  replaceIf(CmpFPredicate::UNO, x, APInt::getZero(bits));
  return result;
}

static Value castScalar(Lowering &b, Value x, Type from, Type to) {
  Type result = getSignlessType(to);
  unsigned bits = to.getIntOrFloatBitWidth();
  if (bits == 1) {
    Value zero = b.makeZero(x.getType());
    Value isZero = applyToScalars(b, ElementwiseKind::Equal, from, {x, zero});
    return b.create<arith::XOrIOp>(isZero, b.makeInt(result, 1));
  }
  if (from.isInteger() && to.isInteger())
    return b.resize(x, result, isUnsigned(from));
  if (from.isInteger())
    return isUnsigned(from) ? Value(b.create<arith::UIToFPOp>(result, x))
                            : b.create<arith::SIToFPOp>(result, x);
  if (to.isInteger()) {
    Value wide = truncateToInteger(b, x, std::max(bits, 32U),
                                   bits >= 32 && isUnsigned(to));
    return b.resize(wide, result, isUnsigned(to));
  }
  if (bits == from.getIntOrFloatBitWidth())
    return x;
  if (bits > from.getIntOrFloatBitWidth())
    return b.create<arith::ExtFOp>(result, x);
  return b.create<arith::TruncFOp>(result, x);
}

Value q::lower(Lowering &b, CastOp op) {
  return b.map(b.inPlace(b.convert(op.getInput())), [&](ValueRange x) {
    return castScalar(b, x[0], elementTypeOf(op.getInput()), elementTypeOf(op));
  });
}
