//===- Panels.h - The layout of packed weights ------------------*- C++ -*-===//

#ifndef QDIALECT_LIB_CODEGEN_CPU_PANELS_H
#define QDIALECT_LIB_CODEGEN_CPU_PANELS_H

#include "Dot.h"

namespace mlir::q {

/// A register tile is a few pixels by one panel of filters. Packed weights are
/// `[batch..., panel, tap, step, filter, depth]`: exactly the order in which a
/// tile reads them, filled up with zeros.
struct Panels {
  static std::optional<Panels> choose(const Contraction &contraction,
                                      const VectorIsa &isa);

  /// The filters in one panel.
  int64_t getWidth() const { return vectors * dot.lanes; }
  /// The panels whose tiles are finished together, and their filters.
  int64_t getStripPanels() const {
    return std::min(std::max<int64_t>(4 / vectors, 1), panelsPerGroup);
  }
  int64_t getStripWidth() const { return getStripPanels() * getWidth(); }
  int64_t getTaps() const { return ShapedType::getNumElements(tapShape); }
  int64_t getSteps() const { return llvm::divideCeilSigned(run, dot.depth); }
  /// The elements in one panel.
  int64_t getElements() const {
    return getTaps() * getSteps() * getWidth() * dot.depth;
  }
  /// An estimate of the cycles that a tile of `rows` pixels takes for one step.
  double getStepCycles(int64_t rows) const;

  RankedTensorType getPackedType(const Contraction &contraction) const;
  /// From an index into the weights to the index into their packed form.
  AffineMap getPackingMap(const Contraction &contraction) const;
  int64_t getWeightBias(const Contraction &contraction) const;

  Dot dot;
  /// Whether tiles use `ShortSums`.
  bool hasShortSums;
  /// The registers that span a panel, and the pixels for which a tile then has
  /// registers left.
  int64_t vectors;
  int64_t maxRows;

  /// Panels do not straddle groups. The filters of a depthwise convolution
  /// count as one group here, since each lane reads its own channel.
  int64_t groups;
  int64_t filtersPerGroup;
  int64_t panelsPerGroup;

  /// Those of a group, filled up to what a tile reads at once.
  int64_t channels;
  /// A tap is a position in the window from which a tile reads `run` elements
  /// in order. Where it can, the window's last axis joins the run.
  ArrayRef<int64_t> tapShape;
  int64_t run;
};

} // namespace mlir::q

#endif // QDIALECT_LIB_CODEGEN_CPU_PANELS_H
