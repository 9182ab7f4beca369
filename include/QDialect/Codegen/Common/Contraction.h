//===- Contraction.h - The geometry of a kernel's contraction ---*- C++ -*-===//

#ifndef QDIALECT_CODEGEN_COMMON_CONTRACTION_H
#define QDIALECT_CODEGEN_COMMON_CONTRACTION_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::q {

/// A matrix product or a channels-last convolution. Both multiply the input's
/// last axis, over a window that a matrix product lacks, with each filter, and
/// list the filters on the result's last axis.
struct Contraction {
  /// The kernel's contraction, if it has one whose matrices or filters have a
  /// static shape and are not empty.
  static std::optional<Contraction> find(func::FuncOp kernel);
  /// Also one whose input still has a zero point.
  static std::optional<Contraction> findCentered(func::FuncOp kernel);

  bool isConvolution() const { return !window.empty(); }
  /// Whether each filter reads only the channel of its own index.
  bool isDepthwise() const {
    return groups > 1 && groups == filters && channels == 1;
  }
  /// Whether each pixel of the result reads only the same pixel of the input.
  bool isPointwise() const;

  linalg::GenericOp op;
  Value input;
  Value weights;
  /// What the factors' elements stand for.
  Type factorType;
  bool inputIsUnsigned = false;
  bool weightsAreUnsigned = false;
  /// Whether no weight is beyond -64 or 64.
  bool weightsAreSmall = false;

  /// The leading axes on which the weights vary with the input.
  int64_t batchRank = 0;
  int64_t groups = 1;
  int64_t filters = 0;
  /// Of one group.
  int64_t channels = 0;
  ArrayRef<int64_t> window;
  ArrayRef<int64_t> strides;
  ArrayRef<int64_t> dilations;

  /// A tensor of rank 0 to subtract from the input, or null.
  Value inputZeroPoint;
  /// Bounds on the sum of squares of 8 and of 16 weights that would share a
  /// short sum. Empty if the weights are not known.
  ArrayRef<int64_t> weightEnergy;
};

} // namespace mlir::q

#endif // QDIALECT_CODEGEN_COMMON_CONTRACTION_H
