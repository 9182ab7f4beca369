//===- PartialEvaluator.h - Small tensors at import time --------*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_PARTIALEVALUATOR_H
#define QDIALECT_LIB_IMPORT_PARTIALEVALUATOR_H

#include "QDialect/Dialect/IR/Builder.h"

namespace mlir::q {

/// The integer part of `size * factor`, as float32 arithmetic gives it.
Size scaleInFloat32(GraphBuilder &b, Size size, double factor);

/// Follows the contents of small tensors, as constants or as index arithmetic,
/// so that the chains with which exporters compute shapes become sizes.
class PartialEvaluator {
public:
  explicit PartialEvaluator(GraphBuilder &builder) : builder(builder) {}

  /// Records what can be known of the result. Producers must be visited first.
  void visit(ShapedOpInterface op);

  /// Follows the values of a small integer input of the model too.
  void visit(BlockArgument input);
  bool dependsOnInputValues(Value value) const {
    return fromInputs.contains(value);
  }

  std::optional<Tensor> getConstant(Value value) const;
  /// The elements of an integer tensor, in row-major order.
  std::optional<SmallVector<Size>> getElements(Value value) const;

private:
  std::optional<Tensor> evaluateConstant(Operation *op) const;
  std::optional<SmallVector<Size>> evaluateElements(Operation *op) const;
  std::optional<SmallVector<Size>> evaluateMovement(Operation *op) const;
  std::optional<SmallVector<Size>> evaluateScaledSizes(Value reals) const;

  GraphBuilder &builder;
  DenseMap<Value, Tensor> constants;
  DenseMap<Value, SmallVector<Size>> elements;
  DenseSet<Value> fromInputs;
};

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_PARTIALEVALUATOR_H
