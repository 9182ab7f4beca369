//===- Pointwise.cpp - Writes elementwise functions and casts -------------===//

#include "Writer.h"

using namespace mlir;
using namespace mlir::q;

static StringRef getOperator(ElementwiseKind kind) {
  using enum ElementwiseKind;
  switch (kind) {
  case Abs:
    return "Abs";
  case Neg:
    return "Neg";
  case Ceil:
    return "Ceil";
  case Floor:
    return "Floor";
  case Round:
    return "Round";
  case Erf:
    return "Erf";
  case Exp:
    return "Exp";
  case Log:
    return "Log";
  case Sigmoid:
    return "Sigmoid";
  case Sqrt:
    return "Sqrt";
  case Tanh:
    return "Tanh";
  case Add:
    return "Add";
  case Sub:
    return "Sub";
  case Mul:
    return "Mul";
  case Div:
    return "Div";
  case Max:
    return "Max";
  case Min:
    return "Min";
  case Pow:
    return "Pow";
  case Sin:
    return "Sin";
  case Cos:
    return "Cos";
  case Atan:
    return "Atan";
  case Gelu:
    return "Gelu";
  case And:
    return "BitwiseAnd";
  case Or:
    return "BitwiseOr";
  case ExpM1:
  case Log1p:
  case Rem:
  case ShiftLeft:
  case ShiftRight:
    return {};
  case Xor:
    return "BitwiseXor";
  case Equal:
    return "Equal";
  case Less:
    return "Less";
  case LessEqual:
    return "LessOrEqual";
  case Select:
    return "Where";
  }
  llvm_unreachable("unknown elementwise kind");
}

Wire q::write(Writer &w, ElementwiseOp op) {
  if (Wire layer = writeLayer(w, op, elementTypeOf(op)))
    return layer;
  if (Wire norm = writeLayerNorm(w, op))
    return norm;
  if (Wire activation = writeActivation(w, op))
    return activation;

  // Broadcasts become implicit, but one operand must have the whole shape.
  bool hasWhole = llvm::any_of(op.getInputs(), [](Value input) {
    return !input.getDefiningOp<BroadcastOp>();
  });
  bool selects = op.getKind() == ElementwiseKind::Max ||
                 op.getKind() == ElementwiseKind::Min;
  bool broadcasts = !selects || w.opset() >= 8;
  auto inputs = llvm::map_to_vector(op.getInputs(), [&](Value input) {
    auto repeat = input.getDefiningOp<BroadcastOp>();
    return broadcasts && repeat && std::exchange(hasWhole, true)
               ? w.align(repeat)
               : w.get(input);
  });
  StringRef opType = getOperator(op.getKind());
  if (selects)
    return w.addSelecting(opType, inputs);
  Type type = elementTypeOf(op);
  if (op.getKind() == ElementwiseKind::LessEqual && w.opset() < 12)
    return w.add("Or", {w.addTyped(type, "Less", inputs),
                        w.addTyped(type, "Equal", inputs)});
  return w.addTyped(type, opType, inputs);
}

Wire q::write(Writer &w, CastOp op) {
  Type type = elementTypeOf(op);
  if (Wire layer = writeLayer(w, op.getInput(), type))
    return layer;
  SmallVector<OnnxAttr> attrs = {makeTypeAttr("to", type)};
  if (canSaturate(type) && !op.getSaturate())
    attrs.push_back({"saturate", 0});
  if (op.getRounding())
    attrs.push_back({"round_mode", stringifyEnum(*op.getRounding())});
  return w.addTyped(type, "Cast", w.get(op.getInput()), attrs);
}
