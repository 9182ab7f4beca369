//===- Reduction.cpp - Writes reductions, softmax and sorts ---------------===//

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
