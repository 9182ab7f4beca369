//===- Tolerance.h - Tells rounding from faults -----------------*- C++ -*-===//

#ifndef QDIALECT_LIB_EXPLAIN_TOLERANCE_H
#define QDIALECT_LIB_EXPLAIN_TOLERANCE_H

#include "QDialect/Compiler/Signature.h"

namespace mlir::q {

/// How a result of compiled code stands to the evaluator's.
struct Comparison {
  /// From the best to the worst.
  enum Kind : uint8_t {
    Equal,
    /// Floats that are within the tolerance.
    Close,
    /// Beyond it, but only as far as a sum or a function within the tolerance
    /// moves what follows it, as when a quantize then rounds the other way.
    Flips,
    Diverges
  };

  Kind kind = Equal;
  /// The elements of that kind, the first of them, and their largest error.
  int64_t count = 0;
  int64_t first = 0;
  double largest = 0;
};

/// Integers must be equal, and floats close. The shapes must be the same.
Comparison compareTensors(const Tensor &actual, const Tensor &expected);

/// Likewise for the result of `kernel` on `operands`, but with flips. A sum
/// that `mayCancel` is allowed the rounding of its terms, however small it is.
llvm::Expected<Comparison>
compareKernel(const Tensor &actual, const Tensor &expected, func::FuncOp kernel,
              ArrayRef<Tensor> operands, bool mayCancel);

/// As in "has 3 at [0, 1], but the evaluator gives 4".
std::string describeElement(const Tensor &actual, const Tensor &expected,
                            int64_t position);

/// Explains the first difference beyond the tolerance. Empty if there is none.
std::string findDifference(ArrayRef<TensorSpec> specs, ArrayRef<Tensor> actual,
                           ArrayRef<Tensor> expected);

} // namespace mlir::q

#endif // QDIALECT_LIB_EXPLAIN_TOLERANCE_H
