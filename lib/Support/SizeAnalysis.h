//===- SizeAnalysis.h - What the IR says about sizes ------------*- C++ -*-===//

#ifndef QDIALECT_LIB_SUPPORT_SIZEANALYSIS_H
#define QDIALECT_LIB_SUPPORT_SIZEANALYSIS_H

#include "Polynomial.h"
#include "mlir/IR/Builders.h"

namespace mlir::q {

/// Whether `size` is arithmetic on what a `SizeSourceInterface` gives.
bool isModelSize(OpFoldResult size);

/// The closed range of a size. By default nothing is known.
struct SizeBounds {
  /// Whether the arithmetic behind it cannot have wrapped.
  bool isFinite() const { return low > INT64_MIN || high < INT64_MAX; }

  int64_t low = INT64_MIN;
  int64_t high = INT64_MAX;
  bool dependsOnElements = true;
};

/// Reads index arithmetic, and the assertions that precede one position. It
/// remembers its answers, so it should not outlive a change to that IR.
class SizeAnalysis {
public:
  explicit SizeAnalysis(OpBuilder::InsertPoint position = {})
      : position(position) {}

  /// Whether `op` has run whenever the position is reached.
  bool precedes(Operation *op) const;

  /// Multiplies out the sums and products that define `size`.
  Polynomial expand(OpFoldResult size);
  SizeBounds getBounds(OpFoldResult size);
  SizeBounds getBounds(const Polynomial &sum);
  /// Looks through `levels` of minimums and maximums.
  bool isAtMost(OpFoldResult x, OpFoldResult y, int levels = 4);

private:
  SizeBounds getFactorBounds(Value factor);
  SizeBounds inferFactorBounds(Operation *op);
  SizeBounds applyAssertions(Value size, SizeBounds bounds) const;

  OpBuilder::InsertPoint position;
  DenseMap<Value, Polynomial> expansions;
  DenseMap<Value, SizeBounds> factorBounds;
  int depth = 0;
};

} // namespace mlir::q

#endif // QDIALECT_LIB_SUPPORT_SIZEANALYSIS_H
