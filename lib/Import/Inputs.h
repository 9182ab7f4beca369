//===- Inputs.h - Checks and reads a node's inputs --------------*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_INPUTS_H
#define QDIALECT_LIB_IMPORT_INPUTS_H

#include "Formula.h"

namespace mlir::q {

/// Stands for any size in `requireInputShape`.
constexpr int64_t kAnySize = -1;

/// Checks the rank and the sizes of input `i`, unless it is absent.
LogicalResult requireInputShape(Node &node, size_t i, ArrayRef<Size> shape);

/// Checks that input 0 has at least `rank` axes.
LogicalResult requireLeastRank(Node &node, int64_t rank);

/// A list that older opsets give as the attribute `name`. Empty if it is
/// absent.
FailureOr<SmallVector<Size>> readList(Node &node, size_t i, StringRef name);

/// Input `i`, in `f32` if it is a narrower float. Null if it is absent.
Value getWideInput(Node &node, size_t i);

/// Applies `kind` to `x` and to input `i`, which is broadcast to it. Gives `x`
/// if that input is absent, and passes a failure on.
FailureOr<Value> applyInput(Node &node, ElementwiseKind kind,
                            FailureOr<Value> x, size_t i);

/// Defines the outputs, each rounded to `type`.
LogicalResult defineRoundedTo(Node &node, Type type, ArrayRef<Value> results);

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_INPUTS_H
