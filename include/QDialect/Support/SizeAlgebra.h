//===- SizeAlgebra.h - Simplifies arithmetic on a model's sizes -*- C++ -*-===//
//
// Arithmetic on the sizes of a model's tensors is kept in one form, a sum of
// products, and each operation is built once. Equal sizes are then one value,
// however the model computes them. All that is known is read from the IR.
//
//===----------------------------------------------------------------------===//

#ifndef QDIALECT_SUPPORT_SIZEALGEBRA_H
#define QDIALECT_SUPPORT_SIZEALGEBRA_H

#include "QDialect/Support/Size.h"
#include "mlir/IR/DialectInterface.h"

namespace mlir::q {

/// Of the dialect whose operations read a model's sizes. `Size` leaves other
/// arithmetic, such as that on a kernel's indices, as it is written.
struct SizeSourceInterface : DialectInterface::Base<SizeSourceInterface> {
  explicit SizeSourceInterface(Dialect *dialect) : Base(dialect) {}
  /// Whether `op` gives the size of an axis, rather than any number at all.
  virtual bool givesAxisSize(Operation *op) const = 0;
};

enum class SizeOperator : uint8_t {
  Add,
  Sub,
  Mul,
  Div,
  Rem,
  Min,
  Max,
  IfNegative
};

/// Applies one of `Size`'s operators, if an operand is a model's size. New
/// operations directly follow their operands, so that all later code can share
/// them.
std::optional<Size> simplifySize(ImplicitLocOpBuilder &b, SizeOperator kind,
                                 ArrayRef<Size> operands);

/// The same size in the one form, for arithmetic that was built elsewhere.
Size normalizeSize(ImplicitLocOpBuilder &b, Size size);

/// Whether dividing this size by a constant rounds down even if it is negative.
bool dividesDownward(OpFoldResult size);

/// `dividend / divisor`, if the divisor is a factor of the dividend's formula.
std::optional<Size> cancelFactor(ImplicitLocOpBuilder &b, Size dividend,
                                 Size divisor);

/// Whether `x <= y` certainly holds at the builder's position.
bool isKnownAtMost(ImplicitLocOpBuilder &b, Size x, Size y);

/// Whether the size was read from a tensor's elements, so that it may be any
/// number at all.
bool dependsOnElements(ImplicitLocOpBuilder &b, Size size);

/// Whichever of two unknown sizes is not 1.
Size getBroadcastSize(ImplicitLocOpBuilder &b, Size x, Size y);

/// Whether `size` is `getBroadcastSize` of `candidate` and some others.
bool isBroadcastSizeOf(OpFoldResult size, OpFoldResult candidate);

} // namespace mlir::q

#endif // QDIALECT_SUPPORT_SIZEALGEBRA_H
