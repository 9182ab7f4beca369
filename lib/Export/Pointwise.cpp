//===- Pointwise.cpp - Writes elementwise functions and casts -------------===//

#include "Writer.h"

#include <numbers>

using namespace mlir;
using namespace mlir::q;

/// Empty if ONNX has none.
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
    return {};
  case Rem:
    return "Mod";
  case ShiftLeft:
  case ShiftRight:
    return "BitShift";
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

/// A function that the opset lacks, in a form that does not cancel near 0.
static Wire writeFormula(Writer &w, ElementwiseKind kind, Wire x) {
  Wire one = w.splat(x.type, 1);
  auto scale = [&](double factor) {
    return w.add("Mul", {x, w.splat(x.type, factor)});
  };
  if (kind == ElementwiseKind::Gelu) {
    Wire erf = w.add("Erf", scale(1 / std::numbers::sqrt2));
    return w.add("Mul", {scale(0.5), w.add("Add", {erf, one})});
  }
  if (kind == ElementwiseKind::ExpM1)
    return w.add("Mul", {w.add("Tanh", scale(0.5)),
                         w.add("Add", {w.add("Exp", x), one})});

  // log(1 + x) * x / taken, where `taken` is what the rounded sum has of x.
  auto ifSame = [&](Wire a, Wire b, Wire same, Wire different) {
    return w.addTyped(
        x.type, "Where",
        {w.addTyped(w.getI1Type(), "Equal", {a, b}), same, different});
  };
  Wire sum = w.add("Add", {x, one});
  Wire taken = w.add("Sub", {sum, one});
  Wire ratio = ifSame(taken, x, one, w.add("Div", {x, taken}));
  return ifSame(sum, one, x, w.add("Mul", {w.add("Log", sum), ratio}));
}

/// BitShift takes only unsigned integers.
static Wire writeShift(Writer &w, ElementwiseKind kind, ArrayRef<Wire> inputs) {
  Type type = inputs.front().type;
  Type bits = IntegerType::get(type.getContext(), type.getIntOrFloatBitWidth(),
                               IntegerType::Unsigned);
  StringRef direction = kind == ElementwiseKind::ShiftLeft ? "LEFT" : "RIGHT";
  return w.cast(w.add(getOperator(kind),
                      {w.cast(inputs[0], bits), w.cast(inputs[1], bits)},
                      {{"direction", direction}}),
                type);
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
  ElementwiseKind kind = op.getKind();
  if (opType.empty() || (kind == ElementwiseKind::Gelu && w.opset() < 20))
    return w.cast(writeFormula(w, kind, w.cast(inputs[0], getSumType(type))),
                  type);
  if (opType == "BitShift")
    return writeShift(w, kind, inputs);
  if (kind == ElementwiseKind::Rem)
    return w.add(opType, inputs, {{"fmod", 1}});
  if (kind == ElementwiseKind::LessEqual && w.opset() < 12)
    return w.add("Or", {w.addTyped(type, "Less", inputs),
                        w.addTyped(type, "Equal", inputs)});
  // ONNX Runtime has no Where for booleans.
  if (kind == ElementwiseKind::Select && type.isInteger(1))
    return w.add("Or", {w.add("And", {inputs[0], inputs[1]}),
                        w.add("And", {w.add("Not", inputs[0]), inputs[2]})});
  if (type.isInteger(1))
    opType.consume_front("Bitwise");
  return w.addTyped(type, opType, inputs);
}

Wire q::write(Writer &w, BitcastOp op) {
  Type type = elementTypeOf(op);
  return w.addTyped(type, "BitCast", w.get(op.getInput()),
                    makeTypeAttr("to", type));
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
