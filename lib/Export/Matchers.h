//===- Matchers.h - Matches parts of formulas -------------------*- C++ -*-===//

#ifndef QDIALECT_LIB_EXPORT_MATCHERS_H
#define QDIALECT_LIB_EXPORT_MATCHERS_H

#include "QDialect/Dialect/IR/Ops.h"

namespace mlir::q {

/// The scalar constant that `value` repeats, if it is not NaN. Else null.
inline Value matchScalar(Value value) {
  auto repeat = value.getDefiningOp<BroadcastOp>();
  bool matches = repeat && rankOf(repeat.getInput()) == 0 &&
                 isConstantWhere(repeat.getInput(),
                                 [](double c) { return !std::isnan(c); });
  return matches ? repeat.getInput() : Value();
}

inline ElementwiseOp matchKind(Value value, ElementwiseKind kind) {
  auto op = value.getDefiningOp<ElementwiseOp>();
  return op && op.getKind() == kind ? op : nullptr;
}

/// If `value` is kind(x, scalar), sets it to x and returns the scalar.
inline Value peelScalar(Value &value, ElementwiseKind kind) {
  ElementwiseOp op = matchKind(value, kind);
  Value scalar = op ? matchScalar(op.getOperand(1)) : Value();
  if (scalar)
    value = op.getOperand(0);
  return scalar;
}

} // namespace mlir::q

#endif // QDIALECT_LIB_EXPORT_MATCHERS_H
