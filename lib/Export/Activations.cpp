//===- Activations.cpp - Recognizes activation functions ------------------===//

#include "Matchers.h"
#include "Writer.h"

using namespace mlir;
using namespace mlir::q;

static float getNumber(Value scalar) {
  return static_cast<float>(getConstant(scalar)->getFloat(0));
}

/// select(x < 0, x * slope, x).
static Wire writeLeak(Writer &w, ElementwiseOp op) {
  Value x = op.getOperand(2);
  Value compared = op.getOperand(0);
  Value zero = peelScalar(compared, ElementwiseKind::Less);
  ElementwiseOp product = matchKind(op.getOperand(1), ElementwiseKind::Mul);
  if (!zero || !isConstantZero(zero) || compared != x || !product ||
      product.getOperand(0) != x || !elementTypeOf(x).isF32())
    return {};
  Value slope = product.getOperand(1);
  if (Value scalar = matchScalar(slope))
    return w.add("LeakyRelu", w.get(x), {{"alpha", getNumber(scalar)}});
  auto repeat = slope.getDefiningOp<BroadcastOp>();
  return w.add("PRelu", {w.get(x), repeat ? w.align(repeat) : w.get(slope)});
}

Wire q::writeActivation(Writer &w, ElementwiseOp op) {
  if (op.getKind() == ElementwiseKind::Select)
    return writeLeak(w, op);
  Type type = elementTypeOf(op);
  Value input = op;
  Value highest = peelScalar(input, ElementwiseKind::Min);
  Value lowest = peelScalar(input, ElementwiseKind::Max);
  bool startsAtZero = lowest && isa<FloatType>(type) && isConstantZero(lowest);
  if (startsAtZero && !highest)
    return w.add("Relu", w.get(input));

  if (startsAtZero && type.isF32() && getNumber(highest) == 1) {
    Value x = input;
    Value offset = peelScalar(x, ElementwiseKind::Add);
    if (Value slope = offset ? peelScalar(x, ElementwiseKind::Mul) : Value())
      return w.add("HardSigmoid", w.get(x),
                   {{"alpha", getNumber(slope)}, {"beta", getNumber(offset)}});
  }

  if ((!lowest && !highest) || (w.opset() < 11 && type.isInteger()))
    return {};
  if (w.opset() < 11) {
    if (lowest && highest && getNumber(lowest) > getNumber(highest))
      return {};
    float infinity = std::numeric_limits<float>::infinity();
    for (Value limit : {lowest, highest})
      if (limit && !getConstant(limit)->convertExactly(ElementType::F32))
        return {};
    return w.add("Clip", w.get(input),
                 {{"min", lowest ? getNumber(lowest) : -infinity},
                  {"max", highest ? getNumber(highest) : infinity}});
  }
  // No limit means the largest finite value, which infinity exceeds.
  auto getLimit = [&](Value limit, double infinity) {
    return limit || type.isInteger() ? w.get(limit) : w.splat(type, infinity);
  };
  return w.addSelecting("Clip", {w.get(input), getLimit(lowest, -HUGE_VAL),
                                 getLimit(highest, HUGE_VAL)});
}
