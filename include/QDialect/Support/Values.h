//===- Values.h - Small questions about IR ----------------------*- C++ -*-===//

#ifndef QDIALECT_SUPPORT_VALUES_H
#define QDIALECT_SUPPORT_VALUES_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Value.h"

namespace mlir::q {

inline ArrayRef<int64_t> shapeOf(Value shaped) {
  return cast<ShapedType>(shaped.getType()).getShape();
}
inline int64_t rankOf(Value shaped) {
  return cast<ShapedType>(shaped.getType()).getRank();
}
inline Type elementTypeOf(Value shaped) {
  return cast<ShapedType>(shaped.getType()).getElementType();
}

/// Erases the operations under `root` that have no effect and no users.
void eraseUnusedOps(Operation *root);

} // namespace mlir::q

#endif // QDIALECT_SUPPORT_VALUES_H
