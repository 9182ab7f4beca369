//===- WindowAttributes.h - Of convolutions and pools -----------*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_WINDOWATTRIBUTES_H
#define QDIALECT_LIB_IMPORT_WINDOWATTRIBUTES_H

#include "Node.h"

namespace mlir::q {

/// The strides, dilations and pads of a node, with `auto_pad` resolved.
struct WindowAttributes {
  static FailureOr<WindowAttributes> read(Node &node,
                                          ArrayRef<int64_t> windowShape);

  Window getWindow() const {
    return {strides, dilations, pads, /*channelsLast=*/false};
  }
  /// How many input elements the window spans on spatial axis `i`.
  int64_t getSpan(size_t i) const { return (shape[i] - 1) * dilations[i] + 1; }

  SmallVector<int64_t> shape;
  SmallVector<int64_t> strides;
  SmallVector<int64_t> dilations;
  SmallVector<int64_t> pads;
};

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_WINDOWATTRIBUTES_H
