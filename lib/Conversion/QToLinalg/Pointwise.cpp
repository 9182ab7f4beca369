//===- Pointwise.cpp - Lowers elementwise functions -----------------------===//

#include "Lowering.h"

#include "QDialect/Support/Floats.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <numbers>

using namespace mlir;
using namespace mlir::q;

using arith::CmpFPredicate;
using arith::CmpIPredicate;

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

/// `value` if `tested` compares so with `bound`, and else 0.
static Value keepIf(Lowering &b, CmpIPredicate predicate, Value tested,
                    int64_t bound, Value value) {
  Value holds = b.create<arith::CmpIOp>(predicate, tested,
                                        b.makeInt(tested.getType(), bound));
  return b.create<arith::SelectOp>(holds, value, b.makeZero(value.getType()));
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
  case Sin:
    return createFor<math::SinOp>(b, type, x);
  case Cos:
    return createFor<math::CosOp>(b, type, x);
  case Atan:
    return createFor<math::AtanOp>(b, type, x);
  case ExpM1:
    return createFor<math::ExpM1Op>(b, type, x);
  case Log1p:
    return createFor<math::Log1pOp>(b, type, x);
  case Gelu: {
    if (type.isF32())
      return Floats(b, x[0]).gelu();
    Value erf = b.create<math::ErfOp>(b.create<arith::MulFOp>(
        x[0], b.makeFloat(type, 1 / std::numbers::sqrt2)));
    Value half = b.create<arith::MulFOp>(x[0], b.makeFloat(type, 0.5));
    return b.create<arith::MulFOp>(
        half, b.create<arith::AddFOp>(erf, b.makeFloat(type, 1)));
  }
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
  case Rem: {
    if (isFloat)
      return createFor<arith::RemFOp>(b, type, x);
    Value rest = b.create<arith::SubIOp>(
        x[0], b.create<arith::MulIOp>(
                  divideIntegers(b, x[0], x[1], isUnsigned(type)), x[1]));
    return keepIf(b, CmpIPredicate::ne, x[1], 0, rest);
  }
  case And:
    return createFor<arith::AndIOp>(b, type, x);
  case Or:
    return createFor<arith::OrIOp>(b, type, x);
  case ShiftLeft:
    return keepIf(b, CmpIPredicate::ult, x[1], type.getIntOrFloatBitWidth(),
                  createFor<arith::ShLIOp>(b, type, x));
  case ShiftRight:
    return keepIf(b, CmpIPredicate::ult, x[1], type.getIntOrFloatBitWidth(),
                  createFor<arith::ShRUIOp>(b, type, x));
  case Xor:
    return createFor<arith::XOrIOp>(b, type, x);
  case Equal:
    return compare(CmpFPredicate::OEQ, CmpIPredicate::eq);
  case Less:
    return compare(CmpFPredicate::OLT,
                   isUnsigned(type) ? CmpIPredicate::ult : CmpIPredicate::slt);
  case LessEqual:
    return compare(CmpFPredicate::OLE,
                   isUnsigned(type) ? CmpIPredicate::ule : CmpIPredicate::sle);
  case Select:
    return b.create<arith::SelectOp>(
        b.create<arith::CmpIOp>(CmpIPredicate::ne, x[0],
                                b.makeInt(b.getI8Type(), 0)),
        x[1], x[2]);
  }
  llvm_unreachable("unknown elementwise kind");
}

Value q::applyToElements(Lowering &b, ElementwiseKind kind, Type type,
                         ValueRange elements) {
  if (!isNarrowFloat(type) || kind == ElementwiseKind::Select)
    return applyToScalars(b, kind, type, elements);
  Type f32 = b.getF32Type();
  auto widened = llvm::map_to_vector(
      elements, [&](Value bits) { return castScalar(b, bits, type, f32); });
  Value result = applyToScalars(b, kind, f32, widened);
  return result.getType() == f32 ? castScalar(b, result, f32, type) : result;
}

Value q::lower(Lowering &b, ElementwiseOp op) {
  auto inputs = llvm::map_to_vector(
      op.getInputs(), [&](Value input) { return b.inPlace(b.convert(input)); });
  Type type = elementTypeOf(op.getInputs().back());
  return b.map(inputs, [&](ValueRange x) {
    return applyToElements(b, op.getKind(), type, x);
  });
}
