//===- Blocking.cpp - Cuts a contraction into tasks -----------------------===//

#include "Blocking.h"

#include "Dialects.h"
#include "QDialect/Codegen/Common/Loops.h"

using namespace mlir;
using namespace mlir::q;

static constexpr int64_t kPlannedThreads[] = {1, 2, 4, 16};
/// Where the number of rows is a guess, the quarters of it to plan for.
static constexpr int64_t kPlannedQuarters[] = {1, 4, 16, 64};

// These are typical of recent x86 cores; only their proportions matter.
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

static double real(int64_t count) { return static_cast<double>(count); }

namespace {
struct Plan {
  int64_t rows = 0;
  int64_t panels = 0;
  double cycles = HUGE_VAL;
};

struct CostModel {
  double getPanelBytes() const {
    return real(panels.getElements() * getElementBytes());
  }
  double getInputBytes(int64_t rows) const;
  double getTileCycles(int64_t tileRows) const {
    return kTileCycles + real(panels.getTaps() * panels.getSteps()) *
                             panels.getStepCycles(tileRows);
  }
  double getTaskCycles(int64_t tileRows, int64_t rows, int64_t count) const;
  Plan plan(int64_t tileRows, int64_t allRows, int64_t threads) const;

  int64_t getElementBytes() const {
    return panels.dot.elementType.getIntOrFloatBitWidth() / 8;
  }

  const Contraction &contraction;
  const Panels &panels;
  const VectorIsa &isa;
  ArrayRef<PixelAxis> axes;
  int64_t copiedBytes;
  int64_t pixelsPerRow;
};
} // namespace

double CostModel::getInputBytes(int64_t rows) const {
  double pixels = real(axes.front().getCopiedSize(rows));
  for (const PixelAxis &axis : axes.drop_front())
    pixels *= real(axis.getCopiedSize(axis.size));
  return pixels * real(copiedBytes ? copiedBytes
                                   : contraction.channels * getElementBytes());
}

double CostModel::getTaskCycles(int64_t tileRows, int64_t rows,
                                int64_t count) const {
  if (rows == 0)
    return 0;
  double input = getInputBytes(rows);
  double passes = copiedBytes ? 2 : 1;
  if (panels.hasShortSums)
    passes += contraction.inputZeroPoint ? 3 : 1;
  // An input that outgrows the private cache is fetched again for each strip.
  if (input > real(isa.cacheBytes / 2))
    passes += real(count) / real(panels.getStripPanels());
  double tiles = real(llvm::divideCeilSigned(rows * pixelsPerRow, tileRows));
  return kTaskCycles + passes * input / kBytesPerCycle +
         real(count) * (tiles * getTileCycles(tileRows) +
                        getPanelBytes() / kBytesPerCycle);
}

Plan CostModel::plan(int64_t tileRows, int64_t allRows, int64_t threads) const {
  // A depthwise task copies the channels of its one strip.
  SmallVector<int64_t> panelCounts =
      getBlockSizes(contraction.isDepthwise() ? 1 : panels.panelsPerGroup,
                    panels.getStripPanels());
  Plan best;
  for (int64_t rows :
       getBlockSizes(allRows, pixelsPerRow == 1 ? tileRows : 1)) {
    for (int64_t count : panelCounts) {
      double task = getTaskCycles(tileRows, std::min(rows, allRows),
                                  std::min(count, panels.panelsPerGroup));
      double total = 0;
      for (auto [repeats, part] :
           {std::pair(panels.panelsPerGroup / count, count),
            std::pair(int64_t{1}, panels.panelsPerGroup % count)})
        if (part > 0)
          total += real(panels.groups * repeats) *
                   (real(allRows / rows) * getTaskCycles(tileRows, rows, part) +
                    getTaskCycles(tileRows, allRows % rows, part));
      // On average the threads end half a task apart.
      double cycles = (total + task * real(threads - 1) / 2) / real(threads);
      if (cycles < best.cycles)
        best = {rows, count, cycles};
    }
  }
  return best;
}

Blocking Blocking::choose(const Contraction &contraction, const Panels &panels,
                          const VectorIsa &isa, ArrayRef<PixelAxis> axes,
                          bool rowsVary, int64_t copiedBytes) {
  CostModel model{contraction, panels, isa, axes, copiedBytes, 1};
  for (const PixelAxis &axis : axes.drop_front())
    model.pixelsPerRow *= axis.size;
  int64_t allRows = axes.front().size;

  // The code is that of the best plan for two threads.
  Blocking blocking;
  Plan typical;
  for (int64_t tileRows = panels.maxRows; tileRows > 0; --tileRows) {
    if (Plan plan = model.plan(tileRows, allRows, 2);
        plan.cycles < typical.cycles) {
      typical = plan;
      blocking.tileRows = tileRows;
    }
  }
  blocking.rowGranule = model.pixelsPerRow == 1 ? blocking.tileRows : 1;
  for (int64_t quarters :
       rowsVary ? ArrayRef(kPlannedQuarters) : ArrayRef(kPlannedQuarters[1])) {
    blocking.plannedRows.push_back(
        llvm::divideCeilSigned(allRows * quarters, 4));
    for (int64_t threads : kPlannedThreads) {
      Plan plan =
          model.plan(blocking.tileRows, blocking.plannedRows.back(), threads);
      blocking.rows.push_back(plan.rows);
      blocking.panels.push_back(plan.panels);
    }
  }
  blocking.maxRows = *llvm::max_element(blocking.rows);

  // Threads take runs of neighbouring tasks, so they split what varies slowest.
  double weightBytes = model.getPanelBytes() * real(panels.panelsPerGroup);
  blocking.panelsVarySlowest =
      !contraction.isDepthwise() && weightBytes > model.getInputBytes(allRows);
  // Narrow strips write parts of cache lines, which should be filled at once.
  blocking.finishesPixelsFirst = panels.getStripWidth() < kBufferAlignment &&
                                 weightBytes <= real(isa.cacheBytes / 2);
  // With few tiles to a panel, waiting for its weights is much of the time.
  int64_t tiles = llvm::divideCeilSigned(typical.rows * model.pixelsPerRow,
                                         blocking.tileRows);
  blocking.prefetches =
      !blocking.finishesPixelsFirst && blocking.panelsVarySlowest &&
      tiles > 1 &&
      model.getPanelBytes() / kBytesPerCycle >
          kPrefetchCost * real(tiles) * model.getTileCycles(blocking.tileRows);
  return blocking;
}

/// The index of the first of `planned` that is at least `actual`, or else of
/// the last.
static Size findPlanned(ArrayRef<int64_t> planned, Size actual) {
  Size index = 0;
  for (int64_t limit : planned.drop_back())
    index = index + ifNegative(limit - actual, 1, 0);
  return index;
}

static Size lookUp(ImplicitLocOpBuilder &b, ArrayRef<int64_t> table,
                   Size index) {
  if (llvm::all_equal(table))
    return table.front();
  Value entries = b.create<arith::ConstantOp>(b.getIndexVectorAttr(table));
  return {b,
          b.createOrFold<vector::ExtractOp>(entries, index.getFoldResult(b))};
}

std::pair<Size, Size> Blocking::emitTaskSize(ImplicitLocOpBuilder &b,
                                             Size allRows) const {
  Size index = findPlanned(plannedRows, allRows) * std::ssize(kPlannedThreads) +
               findPlanned(kPlannedThreads, emitThreadCount(b));
  Size taskRows = lookUp(b, rows, index);
  // The same number of tasks, with rows that are shared out evenly.
  if (!allRows.getConstant()) {
    Size some = max(allRows, 1);
    taskRows = ceilDiv(some, ceilDiv(some, taskRows) * rowGranule) * rowGranule;
  }
  return {taskRows, lookUp(b, panels, index)};
}
