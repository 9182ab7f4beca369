//===- Axes.cpp - Axes that may be known only at run time -----------------===//

#include "Axes.h"

using namespace mlir;
using namespace mlir::q;

/// The arithmetic that places such axes grows as the cube of their number.
static constexpr int64_t kMaxRunTimeAxes = 16;

FailureOr<SmallVector<Size>> q::readAxes(Node &node, size_t input,
                                         int64_t rank) {
  using enum ShapeRules::Requirement::Relation;
  if (node.input(input) && countElements(shapeOf(node.input(input))) == 0)
    return SmallVector<Size>();
  if (!node.input(input) || node.lookUpConstant(node.input(input))) {
    FailureOr<SmallVector<int64_t>> axes = node.axesInputOrAttr(input, rank);
    if (failed(axes))
      return failure();
    return llvm::to_vector_of<Size>(*axes);
  }

  FailureOr<SmallVector<Size>> axes = node.sizesInput(input);
  if (failed(axes))
    return failure();
  if (std::ssize(*axes) > rank)
    return node.error() << "expected at most " << rank << " axes, got "
                        << axes->size();
  if (llvm::count_if(*axes, [](Size axis) { return !axis.getConstant(); }) >
      kMaxRunTimeAxes)
    return node.error() << "more than " << kMaxRunTimeAxes
                        << " axes are not known until run time";
  Size repeats = 0;
  for (auto [i, axis] : llvm::enumerate(*axes)) {
    if (failed(node.requireSize(axis, AtLeast, -rank, "an axis")) ||
        failed(node.requireSize(axis, AtMost, rank - 1, "an axis")))
      return failure();
    axis = ifNegative(axis, axis + rank, axis);
    for (Size earlier : ArrayRef(*axes).take_front(i))
      repeats = repeats + ifEqual(axis, earlier, 1, 0);
  }
  if (failed(
          node.requireSize(repeats, Equal, 0, "the number of repeated axes")))
    return failure();
  return axes;
}

FailureOr<Size> q::readAxis(Node &node, size_t input, int64_t rank) {
  FailureOr<SmallVector<Size>> axes = readAxes(node, input, rank);
  if (failed(axes))
    return failure();
  if (axes->size() != 1)
    return node.error() << "expected one axis, got " << axes->size();
  return rank == 1 ? 0 : axes->front();
}

RowView::RowView(GraphBuilder &b, ArrayRef<Size> shape, Size axis)
    : b(b), shape(shape), axis(axis) {
  if (axis.getConstant()) {
    length = shape[axis.getOr(0)];
    return;
  }
  for (int64_t i : llvm::seq(std::ssize(shape))) {
    outer = outer * ifNegative(i - axis, shape[i], 1);
    inner = inner * ifNegative(axis - i, shape[i], 1);
    length = ifEqual(axis, i, shape[i], length);
  }
}

SmallVector<Size> RowView::getShape(Size newLength) const {
  if (!axis.getConstant())
    return {outer, inner, newLength};
  SmallVector<Size> rows = shape;
  rows[axis.getOr(0)] = rows.back();
  rows.back() = newLength;
  return rows;
}

Value RowView::swapWithLast(Value tensor) const {
  SmallVector<int64_t> order = getOtherAxes({}, rankOf(tensor));
  std::swap(order[axis.getOr(1)], order.back());
  return b.transpose(tensor, order);
}

Value RowView::toRows(Value tensor) const {
  return swapWithLast(
      axis.getConstant() ? tensor : b.reshape(tensor, {outer, length, inner}));
}

Value RowView::fromRows(Value rows, Size newLength) const {
  Value tensor = swapWithLast(rows);
  if (axis.getConstant())
    return tensor;
  SmallVector<Size> sizes = shape;
  if (newLength != length)
    for (int64_t i : llvm::seq(std::ssize(shape)))
      sizes[i] = ifEqual(axis, i, newLength, shape[i]);
  return b.reshape(tensor, sizes);
}
