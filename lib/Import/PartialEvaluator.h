//===- PartialEvaluator.h - Small tensors at import time --------*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_PARTIALEVALUATOR_H
#define QDIALECT_LIB_IMPORT_PARTIALEVALUATOR_H

#include "QDialect/Dialect/IR/Builder.h"
#include "llvm/ADT/MapVector.h"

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

  std::optional<Tensor> getConstant(Value value) const;
  /// The elements of an integer or boolean tensor, in row-major order, if they
  /// follow from constants and sizes.
  std::optional<SmallVector<Size>> getElements(Value value) const;
  /// Likewise for any small such tensor. What cannot be followed further back
  /// is read when the model runs.
  std::optional<SmallVector<Size>> readElements(Value value, int depth = 0);

  /// Replaces the chains that were followed by their outcomes.
  void replaceChains();

private:
  using Lookup = function_ref<std::optional<SmallVector<Size>>(Value)>;

  std::optional<Tensor> evaluateConstant(Operation *op) const;
  std::optional<SmallVector<Size>> evaluateElements(Operation *op,
                                                    Lookup lookUp) const;
  std::optional<SmallVector<Size>> evaluateMovement(Operation *op,
                                                    Lookup lookUp) const;
  std::optional<SmallVector<Size>> evaluateScaledSizes(Value reals) const;

  GraphBuilder &builder;
  DenseMap<Value, Tensor> constants;
  llvm::MapVector<Value, SmallVector<Size>> elements;
  DenseMap<Value, SmallVector<Size>> readings;
};

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_PARTIALEVALUATOR_H
