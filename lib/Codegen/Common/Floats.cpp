//===- Floats.cpp - Arithmetic on lanes, as formulas ----------------------===//

#include "QDialect/Codegen/Common/Floats.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::q;

void q::matchLanes(ImplicitLocOpBuilder &b, MutableArrayRef<Value> values) {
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

Floats q::larger(Floats x, Floats y) {
  SmallVector<Value> both = {x, y};
  matchLanes(*x.builder, both);
  return select(x.builder->create<arith::CmpFOp>(arith::CmpFPredicate::OGT,
                                                 both[0], both[1]),
                x, y);
}

Floats Floats::exp() const { return apply<math::ExpOp>(value); }

Floats Floats::sum() const {
  if (!isa<VectorType>(value.getType()))
    return *this;
  return {*builder, builder->create<vector::ReductionOp>(
                        vector::CombiningKind::ADD, value,
                        arith::FastMathFlags::reassoc)};
}
