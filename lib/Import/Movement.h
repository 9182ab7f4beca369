//===- Movement.h - Slices, pads and moves of axes --------------*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_MOVEMENT_H
#define QDIALECT_LIB_IMPORT_MOVEMENT_H

#include "Node.h"

namespace mlir::q {

/// `count` entries of an axis, from `first`.
Value sliceAxis(Node &node, Value tensor, int64_t axis, Size first, Size count,
                int64_t stride = 1);
/// Likewise of the last axis.
Value sliceLast(Node &node, Value tensor, Size first, Size count);
/// One entry, without that axis.
Value takeEntry(Node &node, Value tensor, int64_t axis, Size index);
Value reverseAxis(Node &node, Value tensor, int64_t axis);
/// Makes `from` the position `to` among a tensor's axes.
Value moveAxis(GraphBuilder &b, Value tensor, int64_t from, int64_t to);

Value makeZeros(GraphBuilder &b, Type element, ArrayRef<Size> shape);
/// Appends `fill` on `axis`, up to a size of `total`.
Value padAxis(Node &node, Value tensor, int64_t axis, Size total, double fill);
/// The box of `sizes` at `starts`, with zeros where it lies outside the tensor.
Value cropOrPad(Node &node, Value tensor, ArrayRef<Size> starts,
                ArrayRef<Size> sizes);

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_MOVEMENT_H
