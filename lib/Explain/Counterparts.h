//===- Counterparts.h - Pairs the tensors of two models ---------*- C++ -*-===//

#ifndef QDIALECT_LIB_EXPLAIN_COUNTERPARTS_H
#define QDIALECT_LIB_EXPLAIN_COUNTERPARTS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::q {

struct Counterpart {
  /// The float model's name for `original`.
  StringRef name;
  Value original;
  /// The real numbers that the quantized model has in its place.
  Value quantized;
};

/// Takes two functions from `importOnnxWithAllTensors`, and adds dequantizes to
/// the second. Lists the pairs in the float model's order.
SmallVector<Counterpart> findCounterparts(func::FuncOp original,
                                          func::FuncOp quantized);

} // namespace mlir::q

#endif // QDIALECT_LIB_EXPLAIN_COUNTERPARTS_H
