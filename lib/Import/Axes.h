//===- Axes.h - Axes that may be known only at run time ---------*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_AXES_H
#define QDIALECT_LIB_IMPORT_AXES_H

#include "Node.h"

namespace mlir::q {

/// The axes of a tensor of `rank` that an input names, none of them negative
/// and no two equal. Without the input, those of the attribute `axes`.
FailureOr<SmallVector<Size>> readAxes(Node &node, size_t input, int64_t rank);
/// Likewise for an input that names one axis.
FailureOr<Size> readAxis(Node &node, size_t input, int64_t rank);

/// Makes one axis of the tensors of a shape the last, and puts it back.
class RowView {
public:
  RowView(GraphBuilder &b, ArrayRef<Size> shape, Size axis);

  Size getLength() const { return length; }
  /// The shape of the rows, if they had `newLength`.
  SmallVector<Size> getShape(Size newLength) const;
  Value toRows(Value tensor) const;
  Value fromRows(Value rows) const { return fromRows(rows, length); }
  Value fromRows(Value rows, Size newLength) const;

private:
  Value swapWithLast(Value tensor) const;

  GraphBuilder &b;
  SmallVector<Size> shape;
  Size axis;
  Size length;
  /// For an unknown axis, the products of the sizes before it and after it.
  Size outer = 1;
  Size inner = 1;
};

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_AXES_H
