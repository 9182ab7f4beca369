//===- Marks.h - Attributes that one stage leaves for the next --*- C++ -*-===//

#ifndef QDIALECT_SUPPORT_MARKS_H
#define QDIALECT_SUPPORT_MARKS_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::q {

/// On a function: it is a kernel, with one result and no calls.
constexpr StringLiteral kKernelAttr = "q.kernel";

/// On a `linalg.generic`: a matrix product, or a convolution with channels
/// last. A dictionary, which for a convolution has `groups`, `strides` and
/// `dilations`.
constexpr StringLiteral kContractionAttr = "q.contraction";

/// On a `linalg.generic`: it reads weights that are packed for a register tile.
constexpr StringLiteral kUnpackAttr = "q.unpack";

/// On a `q` operation: it is a step in a quantizer's formula, so its float type
/// must stay.
constexpr StringLiteral kQuantizerAttr = "q.quantizer";

/// On a module: the bytes of all its weights.
constexpr StringLiteral kWeightsAttr = "q.weights";

} // namespace mlir::q

#endif // QDIALECT_SUPPORT_MARKS_H
