//===- PartialEvaluator.h - Small tensors at import time --------*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_PARTIALEVALUATOR_H
#define QDIALECT_LIB_IMPORT_PARTIALEVALUATOR_H

#include "QDialect/Dialect/IR/Builder.h"

namespace mlir::q {

/// Follows the contents of small tensors, as constants or as index arithmetic,
/// so that the chains with which exporters compute shapes become sizes.
class PartialEvaluator {
public:
  explicit PartialEvaluator(GraphBuilder &builder) : builder(builder) {}

  /// Records what can be known of the result. Producers must be visited first.
  void visit(ShapedOpInterface op);

  std::optional<Tensor> getConstant(Value value) const;
  /// The elements of an integer tensor, in row-major order.
  std::optional<SmallVector<Size>> getElements(Value value) const;

private:
  std::optional<Tensor> evaluateConstant(Operation *op) const;
  std::optional<SmallVector<Size>> evaluateElements(Operation *op) const;
  std::optional<SmallVector<Size>> evaluateMovement(Operation *op) const;

  GraphBuilder &builder;
  DenseMap<Value, Tensor> constants;
  DenseMap<Value, SmallVector<Size>> elements;
};

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_PARTIALEVALUATOR_H
