//===- Blocking.cpp - Cuts a contraction into tasks -----------------------===//

#include "Blocking.h"

#include "QDialect/Support/Size.h"

using namespace mlir;
using namespace mlir::q;

// The thread count is unknown when compiling. The rest are typical of recent
// x86 cores; only their proportions matter.
static constexpr double kCores = 4;
static constexpr double kTaskCycles = 300;
static constexpr double kTileCycles = 20;
/// From the shared cache, which is where a task first finds its data.
static constexpr double kBytesPerCycle = 16;
/// The share of a tile's time that a prefetch in each step takes.
static constexpr double kPrefetchCost = 0.05;

/// Every block size up to `limit` that gives a different number of blocks,
/// thinned out so that each is a multiple of `granule`.
static SmallVector<int64_t> getBlockSizes(int64_t limit, int64_t granule) {
  SmallVector<int64_t> sizes;
  for (int64_t blocks = 1; sizes.empty() || sizes.back() > granule;
       blocks += 1 + blocks / 16) {
    int64_t size = llvm::divideCeilSigned(limit, blocks * granule) * granule;
    if (sizes.empty() || size < sizes.back())
      sizes.push_back(size);
  }
  return sizes;
}

Blocking Blocking::choose(const Contraction &contraction, const Panels &panels,
                          const VectorIsa &isa, ArrayRef<PixelAxis> axes,
                          int64_t copiedBytes) {
  auto real = [](int64_t count) { return static_cast<double>(count); };
  int64_t pixelsPerRow = 1;
  int64_t inputsPerRow = 1;
  for (const PixelAxis &axis : axes.drop_front()) {
    pixelsPerRow *= axis.size;
    inputsPerRow *= axis.getCopiedSize(axis.size);
  }
  int64_t allRows = axes.front().size;
  int64_t elementBytes = panels.dot.elementType.getIntOrFloatBitWidth() / 8;
  double panelBytes = real(panels.getElements() * elementBytes);
  auto getInputBytes = [&](int64_t rows) {
    return real(
        axes.front().getCopiedSize(rows) * inputsPerRow *
        (copiedBytes ? copiedBytes : contraction.channels * elementBytes));
  };

  auto getTaskCycles = [&](int64_t tileRows, int64_t rows, int64_t panelCount) {
    if (rows == 0)
      return 0.0;
    // An input that outgrows the private cache is fetched again for each panel.
    double input = getInputBytes(rows);
    double fetches = (copiedBytes ? 2 : 1) +
                     (input > real(isa.cacheBytes / 2) ? real(panelCount) : 0);
    double tiles = real(llvm::divideCeilSigned(rows * pixelsPerRow, tileRows));
    double tile = kTileCycles + real(panels.getTaps() * panels.getSteps()) *
                                    panels.getStepCycles(tileRows);
    return kTaskCycles + fetches * input / kBytesPerCycle +
           real(panelCount) * (tiles * tile + panelBytes / kBytesPerCycle);
  };

  // A depthwise task copies the channels of its one panel.
  SmallVector<int64_t> panelCounts =
      getBlockSizes(contraction.isDepthwise() ? 1 : panels.panelsPerGroup, 1);
  Blocking best = {};
  double bestCycles = HUGE_VAL;
  for (int64_t tileRows = panels.maxRows; tileRows > 0; --tileRows) {
    for (int64_t rows :
         getBlockSizes(allRows, pixelsPerRow == 1 ? tileRows : 1)) {
      for (int64_t count : panelCounts) {
        double task = getTaskCycles(tileRows, std::min(rows, allRows), count);
        double total = (real(allRows / rows) * task +
                        getTaskCycles(tileRows, allRows % rows, count)) *
                       real(panels.groups * llvm::divideCeilSigned(
                                                panels.panelsPerGroup, count));
        // On average the cores end half a task apart.
        if (double cycles = total / kCores + task / 2; cycles < bestCycles) {
          bestCycles = cycles;
          best = {tileRows, rows, count};
        }
      }
    }
  }
  // Threads take runs of neighbouring tasks, so they split what varies slowest.
  best.panelsVarySlowest =
      !contraction.isDepthwise() &&
      panelBytes * real(panels.panelsPerGroup) > getInputBytes(allRows);
  // Narrow panels write parts of cache lines, which should be filled at once.
  best.finishesPixelsFirst =
      panels.getWidth() < kBufferAlignment &&
      panelBytes * real(best.panels) <= real(isa.cacheBytes / 2);
  // With few tiles to a panel, waiting for its weights is much of the time.
  int64_t tiles =
      llvm::divideCeilSigned(best.rows * pixelsPerRow, best.tileRows);
  double wait = panelBytes / kBytesPerCycle;
  double work = real(tiles * panels.getTaps() * panels.getSteps()) *
                panels.getStepCycles(best.tileRows);
  if (!best.finishesPixelsFirst && best.panelsVarySlowest && tiles > 1 &&
      wait > kPrefetchCost * work)
    best.prefetchedElements =
        llvm::divideCeilSigned(panels.getWidth() * panels.dot.depth, tiles);
  return best;
}
