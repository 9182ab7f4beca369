//===- Formula.cpp - Arithmetic on tensors, as formulas -------------------===//

#include "Formula.h"

#include "QDialect/Evaluator/Evaluator.h"

using namespace mlir;
using namespace mlir::q;

Term Term::apply(ElementwiseKind kind, ArrayRef<Term> operands) {
  Node &node = *llvm::find_if(operands, [](Term x) { return x.node; })->node;
  GraphBuilder &b = node.builder();
  Type type = b.getF32Type();
  for (Term operand : operands.drop_front(kind == ElementwiseKind::Select))
    if (operand.tensor)
      type = elementTypeOf(operand.tensor);
  auto tensors = llvm::map_to_vector(operands, [&](Term operand) {
    return operand.tensor ? operand.tensor : b.splat(type, operand.number);
  });
  return {node, b.elementwise(kind, *node.broadcastTogether(tensors))};
}

LogicalResult q::checkBroadcastsTo(Term tensor, ArrayRef<Term> others) {
  Node &node = tensor.getNode();
  SmallVector<SmallVector<Size>> shapes;
  for (Value other : others) {
    if (failed(node.broadcastTo(other, node.sizesOf(tensor))))
      return failure();
    shapes.push_back(node.sizesOf(other));
  }
  // Where the tensor's size is unknown, the others may still disagree.
  return node.broadcastShapes(shapes);
}

bool q::isEverywhere(Value tensor, double number) {
  std::optional<Tensor> known = evaluateConstant(tensor);
  return known && llvm::all_of(known->getFloats(),
                               [&](double x) { return x == number; });
}

Term q::roundToInteger(Term x, Rounding rounding) {
  // Adding 0.5 first would round some values up to a tie.
  auto roundTiesUp = [](Term y) {
    Term below = floor(y);
    return select(y - below < 0.5, below, below + 1);
  };
  auto roundTiesDown = [&] { return -roundTiesUp(-x); };
  switch (rounding) {
  case Rounding::Ceil:
    return ceil(x);
  case Rounding::Floor:
    return floor(x);
  case Rounding::AwayFromZero:
    return select(x < 0, floor(x), ceil(x));
  case Rounding::TowardZero:
    return select(x < 0, ceil(x), floor(x));
  case Rounding::TiesToEven:
    return Term::apply(ElementwiseKind::Round, x);
  case Rounding::TiesAwayFromZero:
    return select(x < 0, roundTiesDown(), roundTiesUp(x));
  case Rounding::TiesTowardZero:
    return select(x < 0, roundTiesUp(x), roundTiesDown());
  case Rounding::TiesUp:
    return roundTiesUp(x);
  }
  llvm_unreachable("unknown rounding");
}

Term q::floorToPowerOfTwo(Term x) {
  GraphBuilder &b = x.getNode().builder();
  Value power = b.build<CastOp>(
      Float8E8M0FNUType::get(b.getContext()), abs(x),
      ExponentRoundingAttr::get(b.getContext(), ExponentRounding::Down),
      /*saturate=*/true);
  return {x.getNode(), b.cast(power, elementTypeOf(x))};
}

Term q::roundToFloat(Term x, Term epsilon, Term smallestNormal,
                     Rounding rounding) {
  Term step = max(floorToPowerOfTwo(x), smallestNormal) * epsilon;
  return roundToInteger(x / step, rounding) * step;
}
