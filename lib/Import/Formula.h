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

  /// A size as an `i64` scalar.
  static Term ofSize(Node &node, Size size) {
    return {node, node.builder().fromSize(size)};
  }
  /// Each element's index on `axis`, in an `i64` tensor of `shape`.
  static Term positions(Node &node, ArrayRef<Size> shape, int64_t axis) {
    GraphBuilder &b = node.builder();
    return {node, b.broadcast(b.iota(shape[axis]), axis, shape)};
  }

  Term cast(Type type) const {
    return {*node, node->builder().cast(tensor, type)};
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
  friend Term operator&(Term x, Term y) {
    return apply(ElementwiseKind::And, {x, y});
  }
  friend Term operator|(Term x, Term y) {
    return apply(ElementwiseKind::Or, {x, y});
  }
  friend Term equal(Term x, Term y) {
    return apply(ElementwiseKind::Equal, {x, y});
  }
  friend Term isNaN(Term x) { return equal(equal(x, x), 0); }
  friend Term abs(Term x) { return apply(ElementwiseKind::Abs, x); }
  friend Term floor(Term x) { return apply(ElementwiseKind::Floor, x); }
  friend Term ceil(Term x) { return apply(ElementwiseKind::Ceil, x); }
  friend Term sqrt(Term x) { return apply(ElementwiseKind::Sqrt, x); }
  friend Term exp(Term x) { return apply(ElementwiseKind::Exp, x); }
  friend Term expm1(Term x) { return apply(ElementwiseKind::ExpM1, x); }
  friend Term log(Term x) { return apply(ElementwiseKind::Log, x); }
  friend Term log1p(Term x) { return apply(ElementwiseKind::Log1p, x); }
  friend Term sin(Term x) { return apply(ElementwiseKind::Sin, x); }
  friend Term cos(Term x) { return apply(ElementwiseKind::Cos, x); }
  friend Term atan(Term x) { return apply(ElementwiseKind::Atan, x); }
  friend Term tanh(Term x) { return apply(ElementwiseKind::Tanh, x); }
  friend Term sigmoid(Term x) { return apply(ElementwiseKind::Sigmoid, x); }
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

/// An operator of several steps, between which 16-bit floats must not round.
template <ImportFunction Import>
LogicalResult inFloat32(Node &node) {
  return node.importInFloat32(Import);
}

/// An operator that is a formula in its one input.
template <Term (*Formula)(Term)>
LogicalResult importFormula(Node &node) {
  return node.importInFloat32([](Node &widened) {
    return widened.define(Value(Formula({widened, widened.input(0)})));
  });
}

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
