//===- Formula.h - Arithmetic on tensors, as formulas -----------*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_FORMULA_H
#define QDIALECT_LIB_IMPORT_FORMULA_H

#include "Node.h"

namespace mlir::q {

/// A tensor or a number in a formula, whose operators build `q.elementwise`
/// with NumPy's broadcasts. The shapes must be known to suit each other, and
/// each operator needs one operand that is a tensor.
class Term {
public:
  Term(Node &node, Value tensor) : node(&node), tensor(tensor) {}
  Term(double number) : number(number) {}

  /// A number as an `f32` scalar.
  static Term constant(Node &node, double number) {
    return {node, node.builder().splat(node.builder().getF32Type(), number)};
  }

  operator Value() const { return tensor; }
  Node &getNode() const { return *node; }

  static Term apply(ElementwiseKind kind, ArrayRef<Term> operands);

  friend Term operator-(Term x) { return apply(ElementwiseKind::Neg, x); }
  friend Term operator+(Term x, Term y) {
    return apply(ElementwiseKind::Add, {x, y});
  }
  friend Term operator-(Term x, Term y) {
    return apply(ElementwiseKind::Sub, {x, y});
  }
  friend Term operator*(Term x, Term y) {
    return apply(ElementwiseKind::Mul, {x, y});
  }
  friend Term operator/(Term x, Term y) {
    return apply(ElementwiseKind::Div, {x, y});
  }
  friend Term operator<(Term x, Term y) {
    return apply(ElementwiseKind::Less, {x, y});
  }
  friend Term operator<=(Term x, Term y) {
    return apply(ElementwiseKind::LessEqual, {x, y});
  }
  friend Term abs(Term x) { return apply(ElementwiseKind::Abs, x); }
  friend Term floor(Term x) { return apply(ElementwiseKind::Floor, x); }
  friend Term ceil(Term x) { return apply(ElementwiseKind::Ceil, x); }
  friend Term min(Term x, Term y) {
    return apply(ElementwiseKind::Min, {x, y});
  }
  friend Term max(Term x, Term y) {
    return apply(ElementwiseKind::Max, {x, y});
  }
  friend Term pow(Term x, Term y) {
    return apply(ElementwiseKind::Pow, {x, y});
  }
  friend Term clamp(Term x, Term low, Term high) {
    return min(max(x, low), high);
  }
  /// Gives `f32` if both choices are numbers.
  friend Term select(Term condition, Term x, Term y) {
    return apply(ElementwiseKind::Select, {condition, x, y});
  }

private:
  Node *node = nullptr;
  Value tensor;
  double number = 0;
};

/// Fails unless each of `others` can be broadcast to the shape of `tensor`.
LogicalResult checkBroadcastsTo(Term tensor, ArrayRef<Term> others);

/// Whether `tensor` is known to be `number` everywhere.
bool isEverywhere(Value tensor, double number);

enum class Rounding : uint8_t {
  Ceil,
  Floor,
  AwayFromZero,
  TowardZero,
  TiesToEven,
  TiesAwayFromZero,
  TiesTowardZero,
  TiesUp
};

Term roundToInteger(Term x, Rounding rounding);

/// The largest power of two that is at most `abs(x)`, within 2^-127 and 2^127.
Term floorToPowerOfTwo(Term x);

/// Rounds to a float with steps of `epsilon` just above 1, normal numbers from
/// `smallestNormal` up, and no largest.
Term roundToFloat(Term x, Term epsilon, Term smallestNormal, Rounding rounding);

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_FORMULA_H
