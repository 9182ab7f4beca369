//===- Blocking.h - Cuts a contraction into tasks ---------------*- C++ -*-===//

#ifndef QDIALECT_LIB_CODEGEN_CPU_BLOCKING_H
#define QDIALECT_LIB_CODEGEN_CPU_BLOCKING_H

#include "Panels.h"

namespace mlir::q {

/// One axis of the pixels, as a task sees it.
struct PixelAxis {
  /// Where no window overlaps or touches the next, only every `stride`th input
  /// position is copied.
  int64_t getCopyStep() const { return window == 1 ? stride : 1; }
  /// How many input positions are copied for `count` result positions.
  template <typename Count>
  Count getCopiedSize(Count count) const {
    return (count - 1) * (stride / getCopyStep()) +
           ((window - 1) * dilation + 1);
  }

  /// In the result; a guess if it is dynamic.
  int64_t size;
  int64_t window = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
};

/// A task computes some panels for some rows of one image. A row is a position
/// on the first pixel axis.
struct Blocking {
  /// Minimizes an estimate of the time on a few cores. A task first copies
  /// `copiedBytes` for each input pixel, which may be 0.
  static Blocking choose(const Contraction &contraction, const Panels &panels,
                         const VectorIsa &isa, ArrayRef<PixelAxis> axes,
                         int64_t copiedBytes);

  int64_t tileRows;
  int64_t rows;
  int64_t panels;
  /// Whether neighbouring tasks share their panels rather than their rows.
  bool panelsVarySlowest = false;
  /// Whether a task runs through its panels for each tile of pixels, rather
  /// than through its pixels for each panel.
  bool finishesPixelsFirst = false;
  /// How much of the next panel a tile asks for in each step, so that the tiles
  /// of this panel fetch it between them. May be 0.
  int64_t prefetchedElements = 0;
};

} // namespace mlir::q

#endif // QDIALECT_LIB_CODEGEN_CPU_BLOCKING_H
