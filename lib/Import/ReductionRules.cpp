//===- ReductionRules.cpp - Pools, reductions and softmax -----------------===//

#include "Node.h"

#include "WindowAttributes.h"

using namespace mlir;
using namespace mlir::q;

/// `ceil_mode` adds a last, partial window unless that would start in the
/// padding. More padding at the end does the same for every input size.
static void padForCeilMode(WindowAttributes &window, ArrayRef<int64_t> stated) {
  size_t rank = window.shape.size();
  for (size_t i = 0; i < rank; ++i) {
    int64_t room = window.getSpan(i) - 1 - stated[rank + i];
    window.pads[rank + i] +=
        std::clamp<int64_t>(room, 0, window.strides[i] - 1);
  }
}

/// A pool whose padding is known only at run time.
static Value poolPadded(Node &node, ReductionKind kind,
                        const WindowAttributes &window) {
  GraphBuilder &b = node.builder();
  Value input = node.input(0);
  Type type = elementTypeOf(input);
  auto pool = [&](ReductionKind step, Value tensor, double fill) {
    Type element = elementTypeOf(tensor);
    return b.build<PoolOp>(
        element, step, window.padDynamically(b, tensor, b.splat(element, fill)),
        window.shape, window.strides, window.dilations, window.pads);
  };
  if (kind == ReductionKind::Max)
    return pool(kind, input,
                type.isInteger() ? static_cast<double>(getRange(type).min)
                                 : -HUGE_VAL);
  if (node.intAttr("count_include_pad", 0))
    return pool(kind, input, 0);
  input = b.cast(input, getSumType(type));
  Value sums = pool(ReductionKind::Sum, input, 0);
  Value counts = pool(ReductionKind::Sum, b.fillLike(input, 1), 0);
  return b.cast(b.elementwise(ElementwiseKind::Div, {sums, counts}), type);
}

template <ReductionKind Kind>
static LogicalResult importPool(Node &node) {
  // This concerns only the indices of MaxPool.
  node.ignoreAttrs({"storage_order"});
  FailureOr<WindowAttributes> window = WindowAttributes::read(
      node, node.input(0), node.intsAttr("kernel_shape"));
  if (failed(window))
    return failure();
  if (window->hasDynamicPads()) {
    node.ignoreAttrs({"ceil_mode"});
    return node.define(poolPadded(node, Kind, *window));
  }

  GraphBuilder &b = node.builder();
  Value input = node.input(0);
  SmallVector<int64_t> stated = window->pads;
  if (node.intAttr("count_include_pad", 0)) {
    auto [low, high] = window->getWindow().getTensorPads();
    input = b.pad(input, b.splat(elementTypeOf(input), 0), low, high);
    llvm::fill(window->pads, 0);
  }
  // With auto_pad the specification gives the same sizes in both modes.
  StringRef autoPad = node.stringAttr("auto_pad", "");
  if (node.intAttr("ceil_mode", 0) && (autoPad.empty() || autoPad == "NOTSET"))
    padForCeilMode(*window, stated);
  return node.define(b.build<PoolOp>(elementTypeOf(input), Kind, input,
                                     window->shape, window->strides,
                                     window->dilations, window->pads));
}

static LogicalResult defineReduction(Node &node, ReductionKind kind,
                                     ArrayRef<int64_t> axes, bool keepsAxes) {
  GraphBuilder &b = node.builder();
  Value result = b.reduce(kind, node.input(0), axes);
  if (!keepsAxes)
    return node.define(result);
  SmallVector<Size> shape = node.sizesOf(node.input(0));
  for (int64_t axis : axes)
    shape[axis] = 1;
  return node.define(b.reshape(result, shape));
}

template <ReductionKind Kind>
static LogicalResult importGlobalPool(Node &node) {
  return defineReduction(node, Kind,
                         getOtherAxes({0, 1}, rankOf(node.input(0))),
                         /*keepsAxes=*/true);
}

void q::addReductionRules(RuleTable &rules) {
  using enum ReductionKind;
  rules["AveragePool"] = importPool<Mean>;
  rules["GlobalAveragePool"] = importGlobalPool<Mean>;
  rules["GlobalMaxPool"] = importGlobalPool<Max>;
  rules["MaxPool"] = {importPool<Max>, isAnyType, "the indices"};
}
