//===- Sampling.h - Positions in images, and values at them -----*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_SAMPLING_H
#define QDIALECT_LIB_IMPORT_SAMPLING_H

#include "Formula.h"

namespace mlir::q {

/// How much an element counts at a distance from the point that is sampled.
struct Filter {
  enum Kind : uint8_t { Nearest, Linear, Cubic };
  static std::optional<Kind> parse(StringRef name);

  /// The distance from which on the weight is 0.
  int64_t getRadius() const { return kind == Cubic ? 2 : 1; }
  Term weigh(Term distance) const;

  Kind kind = Linear;
  /// The slope of the cubic at a distance of 1.
  double slope = -0.75;
};

/// The elements of one axis that make up each sample, as two float tensors
/// whose first axis lists them.
struct Taps {
  /// The `reach` elements on each side of each point.
  static Taps around(Term points, Size reach, function_ref<Term(Term)> weigh);
  static Taps around(Term points, Filter filter);

  /// Gives those outside an axis of `extent` no weight.
  void dropOutside(Size extent);

  Term indices;
  Term weights;
};

/// Each tap's weight times the channels at it, as `[taps, points...,
/// channels]`. `images` is `[batch, channels, spatial...]`, and `batch` says
/// which of them each point is in. An index outside an axis reads its nearest
/// end.
Term weighTaps(Node &node, Value images, Term batch, ArrayRef<Taps> taps);

/// The row-major offsets in `extents` of `i64` coordinates.
Term linearize(ArrayRef<Term> coordinates, ArrayRef<Size> extents);

/// A vector as a tensor of `rank` that broadcasts along all other axes.
Term placeOnAxis(Term vector, int64_t axis, int64_t rank);

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_SAMPLING_H
