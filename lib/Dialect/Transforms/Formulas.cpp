//===- Formulas.cpp - Takes elementwise formulas apart --------------------===//

#include "Formulas.h"

using namespace mlir;
using namespace mlir::q;

Value q::matchOperand(Value value, ElementwiseKind kind, unsigned i) {
  auto op = matchOp<ElementwiseOp>(value);
  return op && op.getKind() == kind ? op.getOperand(i) : nullptr;
}

Value q::matchEitherOrder(Value value, ElementwiseKind kind,
                          function_ref<Value(Value, Value)> match) {
  Value first = matchOperand(value, kind, 0);
  Value second = matchOperand(value, kind, 1);
  if (!first)
    return nullptr;
  Value result = match(first, second);
  return result ? result : match(second, first);
}

std::optional<double> q::matchNumber(Value value) {
  if (!value)
    return std::nullopt;
  while (isa_and_nonnull<BroadcastOp, ReshapeOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  std::optional<Tensor> tensor = getConstant(value);
  if (!tensor || tensor->size() == 0)
    return std::nullopt;
  double first = tensor->getFloat(0);
  if (!isConstantWhere(value, [&](double x) { return x == first; }))
    return std::nullopt;
  return first;
}

static WithNumber matchCommuting(Value value, ElementwiseKind kind) {
  for (unsigned i : {1, 0})
    if (std::optional<double> number =
            matchNumber(matchOperand(value, kind, i)))
      return {matchOperand(value, kind, 1 - i), *number};
  return {};
}

WithNumber q::matchOffset(Value value) {
  return matchCommuting(value, ElementwiseKind::Add);
}

WithNumber q::matchMultiple(Value value) {
  if (std::optional<double> divisor =
          matchNumber(matchOperand(value, ElementwiseKind::Div, 1)))
    return {matchOperand(value, ElementwiseKind::Div), 1 / *divisor};
  WithNumber product = matchCommuting(value, ElementwiseKind::Mul);
  return product.operand ? product : WithNumber{value, 1};
}

Value q::skipReshape(Value value) {
  auto op = matchOp<ReshapeOp>(value);
  return op ? op.getInput() : value;
}
