//===- RecomposeAttention.h - Finds attention -------------------*- C++ -*-===//

#ifndef QDIALECT_LIB_DIALECT_TRANSFORMS_RECOMPOSEATTENTION_H
#define QDIALECT_LIB_DIALECT_TRANSFORMS_RECOMPOSEATTENTION_H

#include "QDialect/Dialect/IR/Builder.h"

namespace mlir::q {

/// matmul(softmax(matmul(query, keys) * scale + bias), values) -> attention.
/// Rounding. Gives null if `product` is something else.
Value recomposeAttention(GraphBuilder &b, MatMulOp product);

} // namespace mlir::q

#endif // QDIALECT_LIB_DIALECT_TRANSFORMS_RECOMPOSEATTENTION_H
