//===- Floats.cpp - Arithmetic on lanes, as formulas ----------------------===//

#include "QDialect/Support/Floats.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <numbers>

using namespace mlir;
using namespace mlir::q;

/// Broadcasts the scalars among `values`, if another is a vector.
static void matchLanes(ImplicitLocOpBuilder &b, MutableArrayRef<Value> values) {
  Value *vector = llvm::find_if(values, llvm::IsaPred<TypedValue<VectorType>>);
  if (vector == values.end())
    return;
  auto type = cast<VectorType>(vector->getType());
  for (Value &value : values)
    if (!isa<VectorType>(value.getType()))
      value = b.create<vector::BroadcastOp>(type.clone(value.getType()), value);
}

Floats Floats::splat(ImplicitLocOpBuilder &b, double number, int64_t lanes) {
  TypedAttr constant = b.getF32FloatAttr(static_cast<float>(number));
  if (lanes > 1)
    constant = SplatElementsAttr::get(VectorType::get(lanes, b.getF32Type()),
                                      Attribute(constant));
  return {b, b.create<arith::ConstantOp>(constant)};
}

template <typename OpTy, typename... Values>
Floats Floats::apply(Values... operands) const {
  SmallVector<Value> matched = {operands...};
  matchLanes(*builder, matched);
  return {*builder, builder->create<OpTy>(matched.back().getType(), matched)};
}

Floats q::operator+(Floats x, Floats y) { return x.apply<arith::AddFOp>(x, y); }
Floats q::operator-(Floats x, Floats y) { return x.apply<arith::SubFOp>(x, y); }
Floats q::operator*(Floats x, Floats y) { return x.apply<arith::MulFOp>(x, y); }
Floats q::operator/(Floats x, Floats y) { return x.apply<arith::DivFOp>(x, y); }

Floats q::multiplyAdd(Floats x, Floats y, Floats z) {
  return x.apply<math::FmaOp>(x, y, z);
}

Floats q::select(Value condition, Floats x, Floats y) {
  return x.apply<arith::SelectOp>(condition, x, y);
}

Value q::isAbove(Floats x, Floats y) {
  SmallVector<Value> both = {x, y};
  matchLanes(*x.builder, both);
  return x.builder->create<arith::CmpFOp>(arith::CmpFPredicate::OGT, both[0],
                                          both[1]);
}

Floats q::larger(Floats x, Floats y) { return select(isAbove(x, y), x, y); }

Floats Floats::polynomial(ArrayRef<double> coefficients) const {
  Floats result = constant(coefficients.front());
  for (double coefficient : coefficients.drop_front())
    result = multiplyAdd(result, *this, constant(coefficient));
  return result;
}

Floats Floats::halvings() const {
  // The sum rounds to a whole number, whose low bits are a biased exponent.
  Floats shifter = constant(0x1.8p23 + 127);
  Floats x = larger(constant(-127), *this);
  Floats shifted = x + shifter;
  Type words = builder->getI32Type();
  if (auto vector = dyn_cast<VectorType>(value.getType()))
    words = vector.clone(words);
  Value power = apply<arith::ShLIOp>(
      builder->create<arith::BitcastOp>(words, shifted),
      builder->create<arith::ConstantOp>(builder->getI32IntegerAttr(23)));
  // A minimax fit from -0.5 to 0.5, with a relative error of 1e-7.
  Floats fraction = (x - (shifted - shifter))
                        .polynomial({0.0013264732, 0.00967151299, 0.0555073358,
                                     0.240222424, 0.693147004, 1});
  return fraction * Floats(*builder, builder->create<arith::BitcastOp>(
                                         value.getType(), power));
}

Floats Floats::decay() const {
  return (*this * constant(std::numbers::log2e)).halvings();
}

Floats Floats::gelu() const {
  // A minimax fit of log2(P(Z > t)) that falls for all t > 0. The probability
  // is within 2e-8.
  Floats tail =
      apply<math::AbsFOp>(value)
          .polynomial({-1.6644932e-06, 2.70497549e-05, -0.000135415175,
                       -0.000241269867, 0.00717660738, -0.0525590666,
                       -0.459192395, -1.15110648, -1})
          .halvings();
  return *this * select(isAbove(constant(0), *this), tail, constant(1) - tail);
}

Floats Floats::sum() const {
  if (!isa<VectorType>(value.getType()))
    return *this;
  return {*builder, builder->create<vector::ReductionOp>(
                        vector::CombiningKind::ADD, value,
                        arith::FastMathFlags::reassoc)};
}
