//===- Rewriting.h - Drivers that the q passes share ------------*- C++ -*-===//

#ifndef QDIALECT_LIB_DIALECT_TRANSFORMS_REWRITING_H
#define QDIALECT_LIB_DIALECT_TRANSFORMS_REWRITING_H

#include "QDialect/Dialect/IR/Builder.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::q {

/// Applies `patterns` until none matches, producers first, so that one sweep
/// carries a rewrite through a whole network.
LogicalResult rewriteTopDown(func::FuncOp function,
                             RewritePatternSet &&patterns);

/// Offers each tensor operation, in order, to `convert`, which builds and
/// returns a replacement, or returns null. Then erases what is left unused.
void replaceEach(func::FuncOp function,
                 function_ref<Value(GraphBuilder &, Operation *)> convert);

/// Whether `op` only picks among its operands' elements, by place or by order.
bool onlySelects(Operation *op);

/// Whether `value` follows from constants alone, within a few operations.
bool isKnownAtCompileTime(Value value);

} // namespace mlir::q

#endif // QDIALECT_LIB_DIALECT_TRANSFORMS_REWRITING_H
