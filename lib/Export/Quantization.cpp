//===- Quantization.cpp - Writes QuantizeLinear and its inverse -----------===//

#include "Matchers.h"
#include "Writer.h"

using namespace mlir;
using namespace mlir::q;

static SmallVector<OnnxAttr> getGranularity(AxisParametersOpInterface op) {
  SmallVector<OnnxAttr> attrs;
  if (std::optional<uint64_t> axis = op.getAxis())
    attrs.push_back({"axis", static_cast<int64_t>(*axis)});
  if (std::optional<uint64_t> blockSize = op.getBlockSize())
    attrs.push_back({"block_size", static_cast<int64_t>(*blockSize)});
  return attrs;
}

static bool hasZeroZeroPoint(AxisParametersOpInterface op) {
  return isRepeatedConstantWhere(op.getZeroPoint(),
                                 [](double z) { return z == 0; });
}

/// A float32 tensor of `number`, in the shape of `like`.
static Wire fillLike(Writer &w, Value like, double number) {
  if (countElements(shapeOf(like)))
    return w.splat(w.getF32Type(), number, shapeOf(like));
  return w.add("Expand", {w.splat(w.getF32Type(), number),
                          w.addTyped(w.getI64Type(), "Shape", w.get(like))});
}

/// That of a float is not read here, and must be 0 in ONNX.
static Wire getZeroPoint(Writer &w, AxisParametersOpInterface op) {
  Value zeroPoint = op.getZeroPoint();
  Type type = elementTypeOf(zeroPoint);
  if (type.isInteger() || hasZeroZeroPoint(op))
    return w.get(zeroPoint);
  return w.cast(fillLike(w, zeroPoint, 0), type);
}

/// The tensor whose lowest or highest value, or else 0, `limit` is.
static Value matchRangeEnd(Value limit, ElementwiseKind step,
                           ReductionKind kind) {
  ElementwiseOp bounded = matchKind(limit, step);
  auto op = bounded ? bounded.getOperand(0).getDefiningOp<ReduceOp>() : nullptr;
  bool matches =
      op && op.getKind() == kind && isConstantZero(bounded.getOperand(1));
  return matches ? op.getInput() : Value();
}

/// Whether `op` ends the formula that DynamicQuantizeLinear imports as.
static bool isDynamicQuantize(QuantizeOp op) {
  using enum ElementwiseKind;
  auto holds = [](Value value, double number) {
    return isConstantWhere(value, [&](double x) { return x == number; });
  };
  auto zero = op.getZeroPoint().getDefiningOp<QuantizeOp>();
  ElementwiseOp guarded = matchKind(op.getScale(), Select);
  if (!zero || !guarded || op.getAxis() || zero.getScale() != op.getScale() ||
      !isConstantZero(zero.getZeroPoint()) || !elementTypeOf(guarded).isF32() ||
      !elementTypeOf(op).isUnsignedInteger(8))
    return false;
  ElementwiseOp isPositive = matchKind(guarded.getOperand(0), Less);
  ElementwiseOp step = matchKind(guarded.getOperand(1), Div);
  ElementwiseOp range = step ? matchKind(step.getOperand(0), Sub) : nullptr;
  ElementwiseOp negated = matchKind(zero.getInput(), Neg);
  return isPositive && range && negated && holds(isPositive.getOperand(0), 0) &&
         isPositive.getOperand(1) == step && holds(guarded.getOperand(2), 1) &&
         holds(step.getOperand(1), 255) &&
         negated.getOperand(0) == range.getOperand(1) &&
         matchRangeEnd(range.getOperand(0), Max, ReductionKind::Max) ==
             op.getInput() &&
         matchRangeEnd(range.getOperand(1), Min, ReductionKind::Min) ==
             op.getInput();
}

Wire q::write(Writer &w, QuantizeOp op) {
  if (w.opset() >= 11 && isDynamicQuantize(op)) {
    SmallVector<Wire> outputs =
        w.addMany({elementTypeOf(op), w.getF32Type(), elementTypeOf(op)},
                  "DynamicQuantizeLinear", w.get(op.getInput()));
    w.set(op.getScale(), outputs[1]);
    w.set(op.getZeroPoint(), outputs[2]);
    return outputs[0];
  }

  Type type = elementTypeOf(op);
  SmallVector<OnnxAttr> attrs = getGranularity(op);
  if (canSaturate(type) && !op.getSaturate())
    attrs.push_back({"saturate", 0});
  Wire input = w.get(op.getInput());
  Wire scale = w.get(op.getScale());

  // No opset takes float64, but that is how int32 divides.
  if (auto widened = op.getInput().getDefiningOp<CastOp>();
      widened && input.type.isF64()) {
    Wire narrowScale = w.findNarrow(op.getScale(), w.getF32Type());
    Wire source = w.get(widened.getInput());
    if (narrowScale && (source.type.isInteger(32) || w.opset() >= 23)) {
      if (w.opset() >= 23)
        attrs.push_back(makeTypeAttr("precision", input.type));
      std::tie(input, scale) = std::pair(source, narrowScale);
    }
  }
  return w.addTyped(type, "QuantizeLinear", {input, scale, getZeroPoint(w, op)},
                    attrs);
}

Wire q::write(Writer &w, DequantizeOp op) {
  if (elementTypeOf(op.getInput()).isInteger(32) && !hasZeroZeroPoint(op))
    return w.refuse(op, "DequantizeLinear needs a zero point of 0 for 32 bits");
  Type type = elementTypeOf(op);
  SmallVector<OnnxAttr> attrs = getGranularity(op);
  Wire scale = w.get(op.getScale());
  Type computed = type;
  if (isStorageOnly(scale.type)) {
    attrs.push_back(makeTypeAttr("output_dtype", type));
  } else if (scale.type != type || w.opset() < 19) {
    // The product is a float32 anyway, and more runtimes take casts.
    computed = w.getF32Type();
    scale = w.cast(scale, computed);
  }
  return w.cast(w.addTyped(computed, "DequantizeLinear",
                           {w.get(op.getInput()), scale, getZeroPoint(w, op)},
                           attrs),
                type);
}

Wire q::write(Writer &w, RequantizeOp op) {
  Type f32 = w.getF32Type();
  Wire scale = w.get(op.getScale());
  Wire scaled = w.addTyped(f32, "DequantizeLinear",
                           {w.get(op.getInput()), scale}, getGranularity(op));
  Wire ones = fillLike(w, op.getScale(), 1);
  return w.addTyped(elementTypeOf(op), "QuantizeLinear",
                    {scaled, ones, w.get(op.getZeroPoint())},
                    getGranularity(op));
}
