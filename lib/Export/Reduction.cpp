//===- Reduction.cpp - Writes reductions, norms, softmax and sorts --------===//

#include "Writer.h"

using namespace mlir;
using namespace mlir::q;

static Wire addReduction(Writer &w, ReductionKind kind, Wire input,
                         ArrayRef<int64_t> axes, bool keepsAxes) {
  static constexpr StringRef kOperators[] = {
      "ReduceSum", "ReduceMean", "ReduceMax", "ReduceMin", "ReduceProd"};
  return w.addWithAxes(kOperators[llvm::to_underlying(kind)], input, axes,
                       kind == ReductionKind::Sum ? 13 : 18,
                       {{"keepdims", keepsAxes}});
}

Wire q::writeReduction(Writer &w, ReduceOp op, bool keepsAxes) {
  w.nameAfter(op);
  return addReduction(w, op.getKind(), w.get(op.getInput()), op.getAxes(),
                      keepsAxes);
}

Wire q::write(Writer &w, ReduceOp op) {
  return writeReduction(w, op, /*keepsAxes=*/false);
}

Wire q::write(Writer &w, SoftmaxOp op) {
  // Before opset 13 the sum runs over `axis` and every axis after it.
  ArrayRef<int64_t> axes = op.getAxes();
  Wire input = w.get(op.getInput());
  if (std::ssize(axes) == (w.opset() < 13 ? rankOf(op) - axes.front() : 1))
    return w.add("Softmax", input, {{"axis", axes.front()}});

  Wire x = w.cast(input, getSumType(input.type));
  Wire largest =
      addReduction(w, ReductionKind::Max, x, axes, /*keepsAxes=*/true);
  x = w.add("Exp", w.add("Sub", {x, largest}));
  Wire sums = addReduction(w, ReductionKind::Sum, x, axes, /*keepsAxes=*/true);
  return w.cast(w.add("Div", {x, sums}), input.type);
}

/// LayerNormalization takes the last axes, and computes in `f32`.
static bool fitsLayerNormalization(Writer &w, NormOp op) {
  int64_t first = op.getAxes().front();
  return w.opset() >= 17 && op.getCentered() && !elementTypeOf(op).isF64() &&
         first + std::ssize(op.getAxes()) == rankOf(op) &&
         countElements(shapeOf(op).drop_front(first)) > 0;
}

static Wire addLayerNormalization(Writer &w, NormOp op, Wire gain, Wire bias) {
  w.nameAfter(op);
  return w.add("LayerNormalization", {w.get(op.getInput()), gain, bias},
               {{"axis", op.getAxes().front()},
                {"epsilon", op.getEpsilon().convertToFloat()}});
}

Wire q::writeLayerNorm(Writer &w, ElementwiseOp op) {
  auto scaled = op.getOperand(0).getDefiningOp<ElementwiseOp>();
  if (op.getKind() != ElementwiseKind::Add || !scaled ||
      scaled.getKind() != ElementwiseKind::Mul)
    return {};
  auto norm = scaled.getOperand(0).getDefiningOp<NormOp>();
  auto gain = scaled.getOperand(1).getDefiningOp<BroadcastOp>();
  auto bias = op.getOperand(1).getDefiningOp<BroadcastOp>();
  if (!norm || !gain || !bias || !fitsLayerNormalization(w, norm) ||
      gain.getAxes() != norm.getAxes() || bias.getAxes() != norm.getAxes())
    return {};
  return addLayerNormalization(w, norm, w.get(gain.getInput()),
                               w.get(bias.getInput()));
}

Wire q::write(Writer &w, NormOp op) {
  ArrayRef<int64_t> axes = op.getAxes();
  Type type = elementTypeOf(op);
  if (fitsLayerNormalization(w, op))
    return addLayerNormalization(
        w, op, w.splat(type, 1, shapeOf(op).drop_front(axes.front())), {});

  auto addMean = [&](Wire x) {
    return addReduction(w, ReductionKind::Mean, x, axes, /*keepsAxes=*/true);
  };
  Wire x = w.cast(w.get(op.getInput()), getSumType(type));
  if (op.getCentered())
    x = w.add("Sub", {x, addMean(x)});
  Wire variance =
      w.add("Add", {addMean(w.add("Mul", {x, x})),
                    w.splat(x.type, op.getEpsilon().convertToDouble())});
  return w.cast(w.add("Div", {x, w.add("Sqrt", variance)}), type);
}

Wire q::write(Writer &w, SortOp op) {
  SmallVector<OnnxAttr> attrs;
  if (!op.getDescending())
    attrs.push_back({"largest", 0});
  Wire count = w.sizes(
      getMixedValues(op.getStaticSizes(), op.getSizes(), op.getContext()));
  if (w.opset() < 10 && op.getSizes().empty()) {
    attrs.push_back({"k", op.getStaticSizes().front()});
    count = {};
  }
  Wire input = w.get(op.getInput());
  SmallVector<Wire> outputs =
      w.addMany({input.type, w.getI64Type()}, "TopK", {input, count}, attrs);
  w.sortedValues(op) = outputs.front();
  return outputs.back();
}
