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
  /// Minimizes an estimate of the time, for several numbers of threads and, if
  /// `rowsVary`, of rows. A task first copies `copiedBytes` for each input
  /// pixel, which may be 0.
  static Blocking choose(const Contraction &contraction, const Panels &panels,
                         const VectorIsa &isa, ArrayRef<PixelAxis> axes,
                         bool rowsVary, int64_t copiedBytes);

  /// The rows and the panels of a task in this run.
  std::pair<Size, Size> emitTaskSize(ImplicitLocOpBuilder &b,
                                     Size allRows) const;

  int64_t tileRows = 0;
  /// A task's rows are a multiple of the first, and at most the second.
  int64_t rowGranule = 1;
  int64_t maxRows = 0;
  /// The numbers of rows that were planned for, in rising order.
  SmallVector<int64_t> plannedRows;
  /// A task's size for each of those and each number of threads.
  SmallVector<int64_t> rows;
  SmallVector<int64_t> panels;

  /// Whether neighbouring tasks share their panels rather than their rows.
  bool panelsVarySlowest = false;
  /// Whether a task runs through its panels for each strip of pixels, rather
  /// than through its pixels for each strip of panels.
  bool finishesPixelsFirst = false;
  /// Whether tiles ask for the next strip's weights ahead of time.
  bool prefetches = false;
};

} // namespace mlir::q

#endif // QDIALECT_LIB_CODEGEN_CPU_BLOCKING_H
