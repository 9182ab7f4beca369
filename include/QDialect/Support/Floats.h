//===- Floats.h - Arithmetic on lanes, as formulas --------------*- C++ -*-===//

#ifndef QDIALECT_SUPPORT_FLOATS_H
#define QDIALECT_SUPPORT_FLOATS_H

#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace mlir::q {

/// An `f32` scalar or vector, whose operators build at the builder's position.
/// A scalar beside a vector stands for each lane.
class Floats {
public:
  Floats(ImplicitLocOpBuilder &builder, Value value)
      : builder(&builder), value(value) {}
  /// One lane is a scalar.
  static Floats splat(ImplicitLocOpBuilder &b, double number,
                      int64_t lanes = 1);

  operator Value() const { return value; }

  friend Floats operator+(Floats x, Floats y);
  friend Floats operator-(Floats x, Floats y);
  friend Floats operator*(Floats x, Floats y);
  friend Floats operator/(Floats x, Floats y);
  /// `x * y + z`, fused where the target can.
  friend Floats multiplyAdd(Floats x, Floats y, Floats z);
  /// False if either is NaN.
  friend Value isAbove(Floats x, Floats y);
  /// `y` if either is NaN, which is one instruction on x86.
  friend Floats larger(Floats x, Floats y);
  friend Floats select(Value condition, Floats x, Floats y);

  /// `exp` of what is not above 0, which takes fewer instructions than that of
  /// any number. A result that would be subnormal may be 0.
  Floats decay() const;
  /// `x * P(Z < x)` for a standard normal `Z`.
  Floats gelu() const;
  /// Of all lanes, in any order.
  Floats sum() const;

private:
  template <typename OpTy, typename... Values>
  Floats apply(Values... operands) const;
  Floats constant(double number) const { return splat(*builder, number); }
  /// The coefficients start with the highest power's.
  Floats polynomial(ArrayRef<double> coefficients) const;
  /// `2^x`, for `x <= 0`.
  Floats halvings() const;

  ImplicitLocOpBuilder *builder;
  Value value;
};

Floats operator+(Floats x, Floats y);
Floats operator-(Floats x, Floats y);
Floats operator*(Floats x, Floats y);
Floats operator/(Floats x, Floats y);
Floats multiplyAdd(Floats x, Floats y, Floats z);
Value isAbove(Floats x, Floats y);
Floats larger(Floats x, Floats y);
Floats select(Value condition, Floats x, Floats y);

} // namespace mlir::q

#endif // QDIALECT_SUPPORT_FLOATS_H
