//===- Contractions.h - Shared by float and integer rules -------*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_CONTRACTIONS_H
#define QDIALECT_LIB_IMPORT_CONTRACTIONS_H

#include "Node.h"

namespace mlir::q {

/// An operand of a contraction, and its zero point as the `q` operation takes
/// it.
struct Factor {
  Value values;
  Value zeroPoint = nullptr;
};

/// Reads Conv's attributes. `bias` may be null.
FailureOr<Value> buildConv(Node &node, Factor x, Factor w, Value bias);

/// Reads Gemm's `transA` and `transB`.
FailureOr<Value> buildGemmProduct(Node &node, Factor lhs, Factor rhs);

/// NumPy's product, with its rules for vectors and broadcasts.
FailureOr<Value> buildMatMul(Node &node, Factor left, Factor right);

/// MatMulInteger's sums, as `f32` and times both scales.
FailureOr<Value> buildScaledProduct(Node &node, Factor left, Value leftScale,
                                    Factor right, Value rightScale);

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_CONTRACTIONS_H
