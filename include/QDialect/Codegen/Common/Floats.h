//===- Floats.h - Arithmetic on lanes, as formulas --------------*- C++ -*-===//

#ifndef QDIALECT_CODEGEN_COMMON_FLOATS_H
#define QDIALECT_CODEGEN_COMMON_FLOATS_H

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
  /// `y` if either is NaN, which is one instruction on x86.
  friend Floats larger(Floats x, Floats y);
  friend Floats select(Value condition, Floats x, Floats y);

  Floats exp() const;
  /// Of all lanes, in any order.
  Floats sum() const;

private:
  template <typename OpTy, typename... Values>
  Floats apply(Values... operands) const;

  ImplicitLocOpBuilder *builder;
  Value value;
};

Floats operator+(Floats x, Floats y);
Floats operator-(Floats x, Floats y);
Floats operator*(Floats x, Floats y);
Floats operator/(Floats x, Floats y);
Floats multiplyAdd(Floats x, Floats y, Floats z);
Floats larger(Floats x, Floats y);
Floats select(Value condition, Floats x, Floats y);

/// Broadcasts the scalars among `values`, if another is a vector.
void matchLanes(ImplicitLocOpBuilder &b, MutableArrayRef<Value> values);

} // namespace mlir::q

#endif // QDIALECT_CODEGEN_COMMON_FLOATS_H
