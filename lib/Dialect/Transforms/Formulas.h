//===- Formulas.h - Takes elementwise formulas apart ------------*- C++ -*-===//
//
// A null value stands for no match, and matches nothing in turn.
//
//===----------------------------------------------------------------------===//

#ifndef QDIALECT_LIB_DIALECT_TRANSFORMS_FORMULAS_H
#define QDIALECT_LIB_DIALECT_TRANSFORMS_FORMULAS_H

#include "QDialect/Dialect/IR/Ops.h"

namespace mlir::q {

template <typename OpTy>
OpTy matchOp(Value value) {
  return value ? value.getDefiningOp<OpTy>() : nullptr;
}

/// Operand `i` of the elementwise operation of `kind` that gives `value`.
Value matchOperand(Value value, ElementwiseKind kind, unsigned i = 0);

/// Offers `match` the two operands of a `kind`, in each order.
Value matchEitherOrder(Value value, ElementwiseKind kind,
                       function_ref<Value(Value, Value)> match);

/// The number that every element of `value` is.
std::optional<double> matchNumber(Value value);

struct WithNumber {
  Value operand;
  double number = 0;
};

/// `operand + number`, in either order.
WithNumber matchOffset(Value value);

/// `operand * number`, however it is written. Anything else is itself times 1.
WithNumber matchMultiple(Value value);

/// What `value` is a reshape of, or else `value`.
Value skipReshape(Value value);

} // namespace mlir::q

#endif // QDIALECT_LIB_DIALECT_TRANSFORMS_FORMULAS_H
