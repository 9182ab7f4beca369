//===- WindowAttributes.h - Of convolutions and pools -----------*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_WINDOWATTRIBUTES_H
#define QDIALECT_LIB_IMPORT_WINDOWATTRIBUTES_H

#include "Formula.h"

namespace mlir::q {

/// Which end gets the odd element of padding that follows from the sizes.
enum class AutoPad : uint8_t { None, Upper, Lower };

/// Checks an attribute that has `length` numbers, none below `lowest`.
LogicalResult checkWindowList(Node &node, StringRef name,
                              ArrayRef<int64_t> list, size_t length,
                              int64_t lowest);

/// The spatial sizes of a convolution's weights, which `kernel_shape` may
/// repeat.
FailureOr<ArrayRef<int64_t>> readKernelShape(Node &node, Value input,
                                             Value weights);

/// The strides, dilations and pads of a node, with `auto_pad` resolved.
struct WindowAttributes {
  static FailureOr<WindowAttributes> read(Node &node, Value input,
                                          ArrayRef<int64_t> windowShape);
  /// Leaves `auto_pad` unread.
  static FailureOr<WindowAttributes> readStated(Node &node, size_t rank,
                                                ArrayRef<int64_t> windowShape);
  FailureOr<AutoPad> readAutoPad(Node &node) const;

  Window getWindow() const {
    return {strides, dilations, pads, /*channelsLast=*/false};
  }
  /// How many input elements the window spans on spatial axis `i`.
  int64_t getSpan(size_t i) const { return (shape[i] - 1) * dilations[i] + 1; }

  bool hasDynamicPads() const { return !dynamicLow.empty(); }
  /// Applies the padding that `pads` cannot hold.
  Value padDynamically(GraphBuilder &b, Value input, Value value) const {
    return b.pad(input, value, dynamicLow, dynamicHigh);
  }

  /// How many positions a window of `sides` takes on each of `extents`.
  FailureOr<SmallVector<Size>> countPositions(Node &node, ArrayRef<Size> sides,
                                              ArrayRef<Size> extents) const;
  /// For each spatial axis, the `i64` coordinate that each element of each
  /// window reads. They broadcast to `[sides..., counts...]`.
  SmallVector<Term> locate(Node &node, ArrayRef<Size> sides,
                           ArrayRef<Size> counts) const;
  /// Those as row-major offsets in `extents`, with -1 for padding.
  Term locateWithin(Node &node, ArrayRef<Size> sides, ArrayRef<Size> counts,
                    ArrayRef<Size> extents) const;

  SmallVector<int64_t> shape;
  SmallVector<int64_t> strides;
  SmallVector<int64_t> dilations;
  SmallVector<int64_t> pads;
  /// For every axis of the input, if `auto_pad` depends on an unknown size.
  SmallVector<Size> dynamicLow = {};
  SmallVector<Size> dynamicHigh = {};
};

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_WINDOWATTRIBUTES_H
