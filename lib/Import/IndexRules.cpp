//===- IndexRules.cpp - Operators that take or give indices ---------------===//

#include "Formula.h"

using namespace mlir;
using namespace mlir::q;

/// Adds `extent` to the negative indices.
static Value countFromEnd(GraphBuilder &b, Value indices, Size extent) {
  if (isConstantWhere(indices, [](double index) { return index >= 0; }))
    return indices;
  Value size = b.broadcastAlong(
      b.cast(b.fromSize(extent), elementTypeOf(indices)), 0, indices);
  return b.elementwise(ElementwiseKind::Select,
                       {b.elementwise(ElementwiseKind::Less, indices, 0),
                        b.elementwise(ElementwiseKind::Add, {indices, size}),
                        indices});
}

static LogicalResult importGather(Node &node) {
  GraphBuilder &b = node.builder();
  Value input = node.input(0);
  Value indices = node.input(1);
  FailureOr<int64_t> axis = node.axisAttr("axis", 0, rankOf(input));
  if (failed(axis))
    return failure();

  Size extent = node.sizesOf(input)[*axis];
  if (std::optional<Tensor> known = getConstant(indices);
      known && extent.getConstant())
    for (int64_t index : known->getInts())
      if (index < -extent.getOr(0) || index >= extent.getOr(0))
        return node.error() << "index " << index << " is out of range for size "
                            << extent.getOr(0);

  indices = countFromEnd(b, indices, extent);
  return node.define(
      b.build<GatherOp>(elementTypeOf(input), input, indices, *axis));
}

/// Exchanges `axis` and the last one.
static Value swapWithLast(GraphBuilder &b, Value tensor, int64_t axis) {
  SmallVector<int64_t> order = getOtherAxes({}, rankOf(tensor));
  std::swap(order[axis], order.back());
  return b.transpose(tensor, order);
}

static Value gatherInRows(GraphBuilder &b, Value rows, Value indices) {
  int64_t last = rankOf(rows) - 1;
  return b.build<GatherOp>(elementTypeOf(rows), rows, indices, last,
                           /*batched=*/last > 0);
}

static LogicalResult importGatherElements(Node &node) {
  Value input = node.input(0);
  Value indices = node.input(1);
  int64_t rank = rankOf(input);
  FailureOr<int64_t> axis = node.axisAttr("axis", 0, rank);
  if (failed(axis))
    return failure();
  if (rankOf(indices) != rank)
    return node.error() << "expected indices of rank " << rank << ", got "
                        << indices.getType();

  // The indices may be shorter than the data on the other axes.
  GraphBuilder &b = node.builder();
  SmallVector<Size> shape = node.sizesOf(indices);
  shape[*axis] = node.sizesOf(input)[*axis];
  if (shape != node.sizesOf(input))
    input = b.slice(input, SmallVector<Size>(rank, 0), shape,
                    SmallVector<int64_t>(rank, 1));
  indices = swapWithLast(b, countFromEnd(b, indices, shape[*axis]), *axis);
  return node.define(swapWithLast(
      b, gatherInRows(b, swapWithLast(b, input, *axis), indices), *axis));
}

static LogicalResult importTopK(Node &node) {
  // A sorted result serves those who ask for any order.
  node.ignoreAttrs({"sorted"});
  FailureOr<int64_t> axis = node.axisAttr("axis", -1, rankOf(node.input(0)));
  FailureOr<SmallVector<Size>> count =
      node.input(1) ? node.runTimeSizesInput(1)
                    : SmallVector<Size>{node.intAttr("k", 0)};
  if (failed(axis) || failed(count))
    return failure();
  if (count->size() != 1)
    return node.error() << "expected one value for K, got " << count->size();
  if (failed(node.requireSize(count->front(), ShapeRules::Requirement::AtLeast,
                              0, "K")))
    return failure();

  GraphBuilder &b = node.builder();
  Value rows = swapWithLast(b, node.input(0), *axis);
  Value indices = b.sort(rows, count->front(), node.intAttr("largest", 1));
  Value values = swapWithLast(b, gatherInRows(b, rows, indices), *axis);
  return node.define({values, swapWithLast(b, indices, *axis)});
}

/// `ceil((limit - start) / delta)`, and at least 0.
static FailureOr<Size> countRange(Node &node) {
  FailureOr<Tensor> delta = node.constantInput(2);
  if (failed(delta))
    return failure();
  if (delta->getFloat(0) == 0)
    return node.error() << "expected a delta other than 0";
  if (!delta->isFloat()) {
    FailureOr<SmallVector<Size>> start = node.runTimeSizesInput(0);
    FailureOr<SmallVector<Size>> limit = node.runTimeSizesInput(1);
    if (failed(start) || failed(limit))
      return failure();
    // The span and the step are unsigned, so neither overflows.
    Size step = delta->getInt(0);
    auto [low, high] = std::pair(start->front(), limit->front());
    if (step.getOr(0) < 0)
      std::tie(low, high, step) = std::tuple(high, low, 0 - step);
    if (low == 0 && step == 1)
      return max(high, 0);
    return ifEqual(min(low, high), high, 0, (high - low - 1) / step + 1);
  }
  FailureOr<Tensor> start = node.constantInput(0);
  FailureOr<Tensor> limit = node.constantInput(1);
  if (failed(start) || failed(limit))
    return failure();
  double steps = (limit->getFloat(0) - start->getFloat(0)) / delta->getFloat(0);
  if (delta->getElementType() != ElementType::F64)
    steps = static_cast<float>(steps);
  if (!(steps <= kMaxElements))
    return node.error() << "cannot count " << steps << " steps";
  return Size(static_cast<int64_t>(std::ceil(std::max(steps, 0.0))));
}

static LogicalResult importRange(Node &node) {
  FailureOr<Value> start = node.scalarInput(0);
  FailureOr<Value> delta = node.scalarInput(2);
  if (failed(start) || failed(node.scalarInput(1)) || failed(delta))
    return failure();
  FailureOr<Size> count = countRange(node);
  if (failed(count))
    return failure();
  GraphBuilder &b = node.builder();
  Term steps(node, b.cast(b.iota(*count), elementTypeOf(*start)));
  return node.define(Value(steps * Term(node, *delta) + Term(node, *start)));
}

void q::addIndexRules(RuleTable &rules) {
  rules["Gather"] = importGather;
  rules["GatherElements"] = importGatherElements;
  rules["Range"] = {importRange,
                    [](Type type) { return !isNarrowFloat(type); }};
  rules["TopK"] = importTopK;
}
