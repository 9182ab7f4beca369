//===- Movement.cpp - Slices, pads and moves of axes ----------------------===//

#include "Movement.h"

using namespace mlir;
using namespace mlir::q;

Value q::sliceAxis(Node &node, Value tensor, int64_t axis, Size first,
                   Size count, int64_t stride) {
  SmallVector<Size> shape = node.sizesOf(tensor);
  if (first == 0 && count == shape[axis] && stride == 1)
    return tensor;
  SmallVector<Size> offsets(shape.size(), 0);
  SmallVector<int64_t> strides(shape.size(), 1);
  offsets[axis] = first;
  shape[axis] = count;
  strides[axis] = stride;
  return node.builder().slice(tensor, offsets, shape, strides);
}

Value q::sliceLast(Node &node, Value tensor, Size first, Size count) {
  return sliceAxis(node, tensor, rankOf(tensor) - 1, first, count);
}

Value q::takeEntry(Node &node, Value tensor, int64_t axis, Size index) {
  SmallVector<Size> shape = node.sizesOf(tensor);
  shape.erase(shape.begin() + axis);
  return node.builder().reshape(sliceAxis(node, tensor, axis, index, 1), shape);
}

Value q::reverseAxis(Node &node, Value tensor, int64_t axis) {
  Size length = node.sizesOf(tensor)[axis];
  return sliceAxis(node, tensor, axis, length - 1, length, /*stride=*/-1);
}

Value q::moveAxis(GraphBuilder &b, Value tensor, int64_t from, int64_t to) {
  SmallVector<int64_t> order = getOtherAxes(from, rankOf(tensor));
  order.insert(order.begin() + to, from);
  return b.transpose(tensor, order);
}

Value q::makeZeros(GraphBuilder &b, Type element, ArrayRef<Size> shape) {
  return b.broadcast(b.splat(element, 0), {}, shape);
}

Value q::padAxis(Node &node, Value tensor, int64_t axis, Size total,
                 double fill) {
  GraphBuilder &b = node.builder();
  Size size = node.sizesOf(tensor)[axis];
  SmallVector<Size> low(rankOf(tensor));
  SmallVector<Size> high = low;
  high[axis] = size == total ? 0 : max(total - size, 0);
  return b.pad(tensor, b.splat(elementTypeOf(tensor), fill), low, high);
}

Value q::cropOrPad(Node &node, Value tensor, ArrayRef<Size> starts,
                   ArrayRef<Size> sizes) {
  GraphBuilder &b = node.builder();
  SmallVector<Size> low;
  SmallVector<Size> high;
  SmallVector<Size> offsets;
  for (auto [start, size, extent] :
       llvm::zip_equal(starts, sizes, node.sizesOf(tensor))) {
    low.push_back(max(0 - start, 0));
    high.push_back(max(start + size - extent, 0));
    offsets.push_back(max(start, 0));
  }
  Value zero =
      b.constant(Tensor::zeros(*toElementType(elementTypeOf(tensor)), {}));
  tensor = b.pad(tensor, zero, low, high);
  if (sizes.equals(node.sizesOf(tensor)))
    return tensor;
  return b.slice(tensor, offsets, sizes, SmallVector<int64_t>(sizes.size(), 1));
}
