//===- Cast.cpp - Lowers casts --------------------------------------------===//

#include "Lowering.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::q;

/// Truncates with saturation, since the bare instruction is poison out of
/// range.
static Value truncateToInteger(Lowering &b, Value x, unsigned bits,
                               bool isUnsigned) {
  Type type = b.getIntegerType(bits);
  Value result = isUnsigned ? Value(b.create<arith::FPToUIOp>(type, x))
                            : b.create<arith::FPToSIOp>(type, x);
  auto replaceIf = [&](arith::CmpFPredicate predicate, Value bound,
                       const APInt &value) {
    result = b.create<arith::SelectOp>(
        b.create<arith::CmpFOp>(predicate, x, bound),
        b.create<arith::ConstantOp>(b.getIntegerAttr(type, value)), result);
  };
  double limit = std::ldexp(1, static_cast<int>(isUnsigned ? bits : bits - 1));
  replaceIf(arith::CmpFPredicate::OGE, b.makeFloat(x.getType(), limit),
            APSInt::getMaxValue(bits, isUnsigned));
  replaceIf(arith::CmpFPredicate::OLE,
            b.makeFloat(x.getType(), isUnsigned ? 0 : -limit),
            APSInt::getMinValue(bits, isUnsigned));
  replaceIf(arith::CmpFPredicate::UNO, x, APInt::getZero(bits));
  return result;
}

/// Replaces the bits of any f16 NaN by those of the positive quiet one. LLVM
/// would drop the same choice between floats.
static Value canonicalizeNaN(Lowering &b, Value bits) {
  Type type = bits.getType();
  Value magnitude = b.create<arith::AndIOp>(bits, b.makeInt(type, 0x7FFF));
  Value isNaN = b.create<arith::CmpIOp>(arith::CmpIPredicate::sgt, magnitude,
                                        b.makeInt(type, 0x7C00));
  return b.create<arith::SelectOp>(isNaN, b.makeInt(type, 0x7E00), bits);
}

// Many targets convert f16 in hardware, so it keeps upstream's operations.

static Value decode(Lowering &b, Value bits, Type type) {
  if (!type.isF16())
    return emitDecodeNarrow(b, *toElementType(type), bits);
  Value half = b.create<arith::BitcastOp>(type, canonicalizeNaN(b, bits));
  return b.create<arith::ExtFOp>(b.getF32Type(), half);
}

static Value encode(Lowering &b, Value x, Type type, Narrowing narrowing) {
  if (!type.isF16())
    return emitEncodeNarrow(b, *toElementType(type), x, narrowing);
  Value half = b.create<arith::TruncFOp>(type, x);
  return canonicalizeNaN(b, b.create<arith::BitcastOp>(b.getI16Type(), half));
}

// Rounding to odd truncates, and sets the last bit if that lost anything.
// Rounding the result again, to two or more bits fewer, is like rounding once.

static Value roundIntegerToOdd(Lowering &b, Value x, Type from) {
  Type f64 = b.getF64Type();
  Value nearest = castScalar(b, x, from, f64);
  if (!from.isInteger(64))
    return nearest;
  Value low = b.makeInt(x.getType(), 0x7FF);
  Value carry = b.create<arith::AddIOp>(b.create<arith::AndIOp>(x, low), low);
  Value odd = b.create<arith::AndIOp>(b.create<arith::OrIOp>(x, carry),
                                      b.makeInt(x.getType(), ~0x7FF));
  Value isExact = b.create<arith::CmpFOp>(arith::CmpFPredicate::OLT,
                                          b.create<math::AbsFOp>(nearest),
                                          b.makeFloat(f64, 0x1p53));
  return b.create<arith::SelectOp>(isExact, nearest,
                                   castScalar(b, odd, from, f64));
}

static Value roundDoubleToOdd(Lowering &b, Value x) {
  Type i32 = b.getI32Type();
  Value nearest = b.create<arith::TruncFOp>(b.getF32Type(), x);
  Value kept =
      b.create<math::AbsFOp>(b.create<arith::ExtFOp>(x.getType(), nearest));
  Value magnitude = b.create<math::AbsFOp>(x);
  auto oneIf = [&](arith::CmpFPredicate predicate) {
    return b.resize(b.create<arith::CmpFOp>(predicate, kept, magnitude), i32,
                    /*isUnsigned=*/true);
  };
  Value bits = b.create<arith::BitcastOp>(i32, nearest);
  bits = b.create<arith::SubIOp>(bits, oneIf(arith::CmpFPredicate::OGT));
  bits = b.create<arith::OrIOp>(bits, oneIf(arith::CmpFPredicate::ONE));
  return b.create<arith::BitcastOp>(b.getF32Type(), bits);
}

/// An f32 that rounds to any narrow float as `x` does.
static Value prepareNarrowing(Lowering &b, Value x, Type from) {
  if (from.isF32() || from.getIntOrFloatBitWidth() < 32)
    return castScalar(b, x, from, b.getF32Type());
  return roundDoubleToOdd(b, from.isF64() ? x : roundIntegerToOdd(b, x, from));
}

static Value keepLowBits(Lowering &b, Value x, bool fromUnsigned, Type to) {
  x = b.resize(x, getSignlessType(to), fromUnsigned);
  unsigned bits = to.getIntOrFloatBitWidth();
  if (bits >= 8)
    return x;
  if (isUnsigned(to))
    return b.create<arith::AndIOp>(x, b.makeInt(x.getType(), (1 << bits) - 1));
  Value spare = b.makeInt(x.getType(), 8 - bits);
  return b.create<arith::ShRSIOp>(b.create<arith::ShLIOp>(x, spare), spare);
}

Value q::castScalar(Lowering &b, Value x, Type from, Type to,
                    Narrowing narrowing) {
  if (from == to && !narrowing.saturate)
    return x;
  if (isNarrowFloat(from))
    return castScalar(b, decode(b, x, from), b.getF32Type(), to, narrowing);
  if (isNarrowFloat(to))
    return encode(b, prepareNarrowing(b, x, from), to, narrowing);

  unsigned bits = to.getIntOrFloatBitWidth();
  if (bits == 1) {
    Value zero = b.makeZero(x.getType());
    Value isZero = applyToScalars(b, ElementwiseKind::Equal, from, {x, zero});
    return b.create<arith::XOrIOp>(isZero, b.makeInt(b.getI8Type(), 1));
  }
  if (from.isInteger() && to.isInteger())
    return keepLowBits(b, x, isUnsigned(from), to);
  if (from.isInteger())
    return isUnsigned(from) ? Value(b.create<arith::UIToFPOp>(to, x))
                            : b.create<arith::SIToFPOp>(to, x);
  if (to.isInteger()) {
    Value wide = truncateToInteger(b, x, std::max(bits, 32U),
                                   bits >= 32 && isUnsigned(to));
    return keepLowBits(b, wide, isUnsigned(to), to);
  }
  if (to.isF64())
    return b.create<arith::ExtFOp>(to, x);
  return b.create<arith::TruncFOp>(to, x);
}

Value q::lower(Lowering &b, CastOp op) {
  return b.map(b.inPlace(b.convert(op.getInput())), [&](ValueRange x) {
    return castScalar(b, x[0], elementTypeOf(op.getInput()), elementTypeOf(op),
                      op.getNarrowing());
  });
}

Value q::lower(Lowering &b, BitcastOp op) {
  return b.map(b.inPlace(b.convert(op.getInput())), [&](ValueRange x) {
    Value bits = b.createOrFold<arith::BitcastOp>(b.getElementType(), x[0]);
    Type type = elementTypeOf(op);
    if (type.isInteger(1))
      return castScalar(b, bits, b.getI8Type(), type);
    // The rest of a byte depends on the sign.
    if (unsigned width = type.getIntOrFloatBitWidth(); width < 8)
      return keepLowBits(b, bits, /*fromUnsigned=*/true,
                         type.isInteger()
                             ? type
                             : b.getIntegerType(width, /*isSigned=*/false));
    return bits;
  });
}
