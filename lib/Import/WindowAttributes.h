//===- WindowAttributes.h - Of convolutions and pools -----------*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_WINDOWATTRIBUTES_H
#define QDIALECT_LIB_IMPORT_WINDOWATTRIBUTES_H

#include "Node.h"

namespace mlir::q {

/// The strides, dilations and pads of a node, with `auto_pad` resolved.
struct WindowAttributes {
  static FailureOr<WindowAttributes> read(Node &node, Value input,
                                          ArrayRef<int64_t> windowShape);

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
