//===- Quantization.cpp - Lowers quantization -----------------------------===//

#include "Lowering.h"

#include "QDialect/Support/Marks.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::q;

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
  for (auto [end, isInside] : {std::pair(lowest, arith::CmpFPredicate::OGT),
                               std::pair(highest, arith::CmpFPredicate::OLT)}) {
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
  if (type.isInteger(8))
    stored->setAttr(kSaturatesAttr, b.getUnitAttr());
  return stored;
}

/// Likewise for 32 bits, whose limits only an f64 holds.
static Value roundToWord(Lowering &b, Value scaled, Value zeroPoint,
                         Type type) {
  Type f64 = b.getF64Type();
  Value steps =
      castScalar(b, b.create<math::RoundEvenOp>(scaled), scaled.getType(), f64);
  Value code =
      b.create<arith::AddFOp>(steps, castScalar(b, zeroPoint, type, f64));
  // The cast saturates, but would give 0 for NaN.
  Value lowest = b.makeFloat(f64, static_cast<double>(getRange(type).min));
  return castScalar(b, b.create<arith::MaxNumFOp>(code, lowest), f64, type);
}

Value q::lower(Lowering &b, QuantizeOp op) {
  Type real = elementTypeOf(op.getInput());
  Type wide = isNarrowFloat(real) ? b.getF32Type() : real;
  Type stored = elementTypeOf(op);
  return mapWithParameters(b, op, [&](ValueRange x) {
    Value dividend = castScalar(b, x[0], real, wide);
    Value quotient =
        b.create<arith::DivFOp>(dividend, castScalar(b, x[1], real, wide));
    quotient = castScalar(b, castScalar(b, quotient, wide, real), real, wide);
    if (isa<FloatType>(stored))
      return castScalar(b, quotient, wide, stored, {op.getSaturate()});
    return stored.isInteger(32) ? roundToWord(b, quotient, x[2], stored)
                                : roundToStorage(b, quotient, x[2], stored);
  });
}

Value q::lower(Lowering &b, RequantizeOp op) {
  return mapWithParameters(b, op, [&](ValueRange x) {
    Value sum = b.create<arith::SIToFPOp>(x[1].getType(), x[0]);
    return roundToStorage(b, b.create<arith::MulFOp>(sum, x[1]), x[2],
                          elementTypeOf(op));
  });
}

/// `stored - zeroPoint` as an f32. `zeroPoint` is null if it is 0.
static Value countSteps(Lowering &b, Value stored, Value zeroPoint, Type type) {
  if (isa<FloatType>(type))
    return castScalar(b, stored, type, b.getF32Type());
  bool mayOverflow = type.isInteger(32) && (zeroPoint || isUnsigned(type));
  Type wide = mayOverflow ? b.getI64Type() : b.getI32Type();
  Value steps = b.resize(stored, wide, isUnsigned(type));
  if (zeroPoint)
    steps = b.create<arith::SubIOp>(
        steps, b.resize(zeroPoint, wide, isUnsigned(type)));
  return b.create<arith::SIToFPOp>(b.getF32Type(), steps);
}

Value q::lower(Lowering &b, DequantizeOp op) {
  Type f32 = b.getF32Type();
  bool isCentered = isConstantZero(op.getZeroPoint());
  Value result = mapWithParameters(b, op, [&](ValueRange x) {
    Value steps = countSteps(b, x[0], isCentered ? Value() : x[2],
                             elementTypeOf(op.getInput()));
    Value scale = castScalar(b, x[1], elementTypeOf(op.getScale()), f32);
    return castScalar(b, b.create<arith::MulFOp>(steps, scale), f32,
                      elementTypeOf(op));
  });
  if (Type type = elementTypeOf(op.getInput());
      type.isInteger() && isStorageOnly(type))
    result.getDefiningOp()->setAttr(kStoredTypeAttr, TypeAttr::get(type));
  return result;
}
