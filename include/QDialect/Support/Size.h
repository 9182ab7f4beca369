//===- Size.h - Index arithmetic that folds as it builds --------*- C++ -*-===//

#ifndef QDIALECT_SUPPORT_SIZE_H
#define QDIALECT_SUPPORT_SIZE_H

#include "mlir/IR/AffineExpr.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"
#include "mlir/IR/OpDefinition.h"

namespace mlir::q {

/// An index that is known now or computed at run time. Arithmetic on known
/// sizes gives known sizes, and the rest becomes `arith` operations at the
/// builder's current position, so one formula serves static and dynamic shapes.
class Size {
public:
  Size(int64_t constant = 0) : constant(constant) {}
  /// `builder` must outlive every size derived from this one.
  Size(ImplicitLocOpBuilder &builder, OpFoldResult size);

  std::optional<int64_t> getConstant() const {
    return value ? std::nullopt : std::optional(constant);
  }
  /// The constant, or else `guess`.
  int64_t getOr(int64_t guess) const { return value ? guess : constant; }
  Value materialize(ImplicitLocOpBuilder &b) const;
  OpFoldResult getFoldResult(Builder &b) const;

  /// Whether the two are certainly equal.
  bool operator==(const Size &other) const {
    return value == other.value && constant == other.constant;
  }

  friend Size operator+(Size a, Size b);
  friend Size operator-(Size a, Size b);
  friend Size operator*(Size a, Size b);
  /// Division needs a non-negative dividend and a positive divisor.
  friend Size operator/(Size a, Size b);
  friend Size operator%(Size a, Size b);
  friend Size min(Size a, Size b);
  friend Size max(Size a, Size b);
  /// `condition < 0 ? a : b`.
  friend Size ifNegative(Size condition, Size a, Size b);

private:
  template <typename OpTy, typename Fold>
  static Size combine(Size a, Size b, Fold fold);

  ImplicitLocOpBuilder *builder = nullptr;
  Value value;
  int64_t constant = 0;
};

Size min(Size a, Size b);
Size max(Size a, Size b);
Size ifNegative(Size condition, Size a, Size b);
/// `a == b ? same : different`.
Size ifEqual(Size a, Size b, Size same, Size different);
Size ceilDiv(Size a, Size b);
Size product(ArrayRef<Size> sizes);

/// The row-major offset of `indices` in `shape`, and its inverse.
Size linearize(ArrayRef<Size> indices, ArrayRef<Size> shape);
SmallVector<Size> delinearize(Size offset, ArrayRef<Size> shape);

/// Evaluates `expr`, in which dimension or symbol `i` stands for `operands[i]`.
Size evaluate(AffineExpr expr, ArrayRef<Size> operands);

/// Of every buffer: one cache line, and the widest vector.
constexpr int64_t kBufferAlignment = 64;

/// No tensor has more elements, so that sizes in bytes cannot overflow.
constexpr int64_t kMaxElements = int64_t{1} << 48;

/// The bytes that a buffer takes up, rounded up to the alignment. Beyond
/// `kMaxElements` it saturates, at a size that no allocation can have.
Size getAlignedBytes(Type elementType, ArrayRef<Size> shape);

/// The sizes that `type` leaves dynamic, as operands for an allocation.
SmallVector<Value> getDynamicSizes(ImplicitLocOpBuilder &b, ShapedType type,
                                   ArrayRef<Size> shape);

SmallVector<Size> toSizes(ImplicitLocOpBuilder &b,
                          ArrayRef<OpFoldResult> sizes);
SmallVector<OpFoldResult> toFoldResults(Builder &b, ArrayRef<Size> sizes);

} // namespace mlir::q

#endif // QDIALECT_SUPPORT_SIZE_H
