//===- ScheduleContractions.cpp - Register tiles --------------------------===//

#include "QDialect/Codegen/CPU/Passes.h"

#include "Dialects.h"
#include "QDialect/Codegen/Common/ElementReader.h"
#include "QDialect/Codegen/Common/Loops.h"
#include "QDialect/Codegen/Common/WeightLayout.h"
#include "QDialect/Support/Marks.h"
#include "QDialect/Support/Values.h"
#include "ShortSums.h"
#include "TaskInput.h"
#include "Tile.h"
#include "UnpackedTiles.h"

namespace mlir::q {
#define GEN_PASS_DEF_SCHEDULECONTRACTIONSPASS
#include "QDialect/Codegen/CPU/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

/// About how many pixels share the start of a kernel's tail.
static constexpr int64_t kStripRows = 24;
/// A depthwise run of no more steps is too short for a loop.
static constexpr int64_t kUnrolledSteps = 3;

namespace {
/// A task runs through strips of some pixels by some panels. It sums a strip's
/// tiles into a buffer on the stack, and then finishes them together.
class TileSchedule {
public:
  TileSchedule(Kernel &kernel, const Contraction &contraction,
               const Panels &panels, const VectorIsa &isa, Value packedWeights);
  void emit();

private:
  /// Where a tile reads.
  struct Tile {
    SmallVector<Size> rowOffsets;
    Size weightOffset;
    Size prefetchOffset;
  };

  void emitTask(const Task &task);
  void locatePixels(const Task &task);
  void emitStrip(const Task &task, Size firstPanel, Size firstPixel);
  void emitTile(Tile tile, Size firstPixel, Size firstRow, Size rows,
                Size column);
  SmallVector<Value> sumTile(const Tile &tile);
  SmallVector<Value> addRun(const Tile &tile, Size firstStep, Size inputOffset,
                            ValueRange sums);
  SmallVector<Value> addStep(ArrayRef<Size> offsets, ArrayRef<Value> filters,
                             ValueRange sums);
  SmallVector<Value> loadFilters(const Tile &tile, Size step);
  void prefetch(const Tile &tile, Size step);
  int64_t getStripRows() const {
    return kStripRows / blocking.tileRows * blocking.tileRows;
  }
  Size countPixels(const Task &task) const {
    return task.rows * product(ArrayRef(grid.shape).drop_front());
  }

  Kernel &kernel;
  ImplicitLocOpBuilder &b;
  const Contraction &contraction;
  const Panels &panels;
  const VectorIsa &isa;
  Value weights;
  PixelGrid grid;
  TaskInput taskInput;
  Blocking blocking;

  // Within a task.
  InputView input;
  std::optional<ShortSums> shortSums;
  /// Where each pixel starts in the input.
  Value pixelOffsets;
  Value stripSums;
  Value stripBytes;
  /// How much of the next strip's weights a tile asks for in each step, so that
  /// this strip's tiles fetch them between them.
  Size prefetchedElements;
};
} // namespace

TileSchedule::TileSchedule(Kernel &kernel, const Contraction &contraction,
                           const Panels &panels, const VectorIsa &isa,
                           Value packedWeights)
    : kernel(kernel), b(kernel.builder()), contraction(contraction),
      panels(panels), isa(isa), weights(kernel.flatten(packedWeights)),
      grid(PixelGrid::get(kernel, contraction)),
      taskInput(kernel, contraction, panels, grid),
      blocking(Blocking::choose(contraction, panels, isa, grid.axes,
                                !grid.shape.front().getConstant(),
                                taskInput.getCopiedBytes())) {}

//===----------------------------------------------------------------------===//
// A tile
//===----------------------------------------------------------------------===//

SmallVector<Value> TileSchedule::addStep(ArrayRef<Size> offsets,
                                         ArrayRef<Value> filters,
                                         ValueRange sums) {
  const Dot &dot = panels.dot;
  SmallVector<Value> updated;
  for (Size offset : offsets) {
    Value inputs;
    if (!contraction.isDepthwise())
      inputs = dot.loadRepeated(b, input.buffer, offset);
    for (int64_t i : llvm::seq(panels.vectors)) {
      if (contraction.isDepthwise())
        inputs = loadLanes(b, input.buffer, offset + i * dot.lanes, dot.lanes);
      updated.push_back(
          dot.accumulate(b, sums[updated.size()], inputs, filters[i]));
    }
  }
  return updated;
}

SmallVector<Value> TileSchedule::loadFilters(const Tile &tile, Size step) {
  const Dot &dot = panels.dot;
  int64_t elements = dot.lanes * dot.depth;
  Size start = tile.weightOffset + step * (panels.vectors * elements);
  return llvm::map_to_vector(llvm::seq(panels.vectors), [&](int64_t i) {
    return dot.asLanes(b,
                       loadLanes(b, weights, start + i * elements, elements));
  });
}

void TileSchedule::prefetch(const Tile &tile, Size step) {
  if (blocking.prefetches)
    b.create<memref::PrefetchOp>(
        weights,
        (tile.prefetchOffset + step * prefetchedElements).materialize(b),
        /*isWrite=*/false, /*localityHint=*/2, /*isDataCache=*/true);
}

SmallVector<Value> TileSchedule::addRun(const Tile &tile, Size firstStep,
                                        Size inputOffset, ValueRange sums) {
  auto getOffsets = [&](Size distance) {
    return llvm::map_to_vector(tile.rowOffsets, [&](Size row) {
      return row + inputOffset + distance;
    });
  };
  if (shortSums) {
    auto getGroup = [&](Size group) {
      Size first = firstStep + group * ShortSums::kSteps;
      return ShortSums::Group{
          getOffsets(group * (ShortSums::kChannels / ShortSums::kUnit)), first,
          [&, first](Size step) {
            if (step.getOr(1) % ShortSums::kSteps == 0)
              prefetch(tile, first + step);
            return loadFilters(tile, first + step);
          }};
    };
    return shortSums->addRun(getGroup, sums);
  }

  Size pitch =
      contraction.isDepthwise() ? input.tapSteps.back() : panels.dot.depth;
  auto addOne = [&](Size step, ValueRange current) {
    prefetch(tile, firstStep + step);
    return addStep(getOffsets(step * pitch),
                   loadFilters(tile, firstStep + step), current);
  };
  // Without a dot instruction, a step needs registers of its own.
  if (!contraction.isDepthwise() || panels.getSteps() > kUnrolledSteps ||
      panels.dot.intrinsic.empty())
    return emitFold(b, panels.getSteps(), sums, addOne);
  SmallVector<Value> current(sums);
  for (int64_t step : llvm::seq(panels.getSteps()))
    current = addOne(step, current);
  return current;
}

SmallVector<Value> TileSchedule::sumTile(const Tile &tile) {
  // A pointwise contraction has one tap, and no pixel axis for each of its own.
  ArrayRef<int64_t> tapShape =
      contraction.isPointwise() ? ArrayRef<int64_t>() : panels.tapShape;

  // One loop for each axis of the taps, and within them one over a run.
  auto nest = [&](auto &self, size_t axis, Size tap, Size inputOffset,
                  ValueRange sums) -> SmallVector<Value> {
    if (axis == tapShape.size())
      return addRun(tile, tap * panels.getSteps(), inputOffset, sums);
    return emitFold(b, tapShape[axis], sums, [&](Size i, ValueRange current) {
      return self(self, axis + 1, tap * tapShape[axis] + i,
                  inputOffset + i * input.tapSteps[axis], current);
    });
  };
  Value zero =
      b.create<arith::ConstantOp>(b.getZeroAttr(panels.dot.getSumsType()));
  return nest(
      nest, 0, 0, 0,
      SmallVector<Value>(tile.rowOffsets.size() * panels.vectors, zero));
}

/// `firstRow` and `column` are within a strip of `rows` from `firstPixel` on.
void TileSchedule::emitTile(Tile tile, Size firstPixel, Size firstRow,
                            Size rows, Size column) {
  auto sumRows = [&](int64_t count) {
    tile.rowOffsets = llvm::map_to_vector(llvm::seq(count), [&](int64_t row) {
      Size offset(b,
                  loadLanes(b, pixelOffsets, firstPixel + firstRow + row, 1));
      return contraction.isDepthwise() ? offset + column : offset;
    });
    SmallVector<Value> sums = sumTile(tile);
    for (int64_t i : llvm::seq(count * panels.vectors))
      storeLanes(b, stripSums,
                 (firstRow + i / panels.vectors) * panels.getStripWidth() +
                     column + i % panels.vectors * panels.dot.lanes,
                 sums[i]);
    return SmallVector<Value>();
  };
  // A batch of one through a fully connected layer should not pay for a tile.
  ArrayRef<int64_t> shape = shapeOf(kernel.getDestination()).drop_back();
  bool mayBeOneRow = contraction.isPointwise() &&
                     !grid.shape.front().getConstant() &&
                     llvm::all_of(shape.drop_front(contraction.batchRank),
                                  [](int64_t size) { return size <= 1; });
  if (mayBeOneRow)
    emitIf(
        b, emitLess(b, firstRow + 1, rows), {},
        [&] { return sumRows(blocking.tileRows); }, [&] { return sumRows(1); });
  else
    sumRows(blocking.tileRows);
}

//===----------------------------------------------------------------------===//
// A task
//===----------------------------------------------------------------------===//

void TileSchedule::locatePixels(const Task &task) {
  SmallVector<Size> shape = grid.shape;
  shape.front() = blocking.maxRows;
  pixelOffsets = b.create<memref::AllocOp>(
      (product(shape) + blocking.tileRows).getFoldResult(b), b.getIndexType());
  shape.front() = task.rows;
  emitLoopNest(b, shape, [&](ArrayRef<Size> position) {
    Size offset = input.start;
    for (auto [index, step] : llvm::zip_equal(position, input.pixelSteps))
      offset = offset + index * step;
    storeLanes(b, pixelOffsets, linearize(position, shape),
               offset.materialize(b));
  });
  // Rows past the end repeat the first, so one tile serves every size.
  for (int64_t row : llvm::seq(blocking.tileRows - 1))
    storeLanes(b, pixelOffsets, product(shape) + row,
               input.start.materialize(b));
}

void TileSchedule::emitStrip(const Task &task, Size firstPanel,
                             Size firstPixel) {
  Size rows =
      makeOpaque(b, min(countPixels(task) - firstPixel, getStripRows()));
  Size matrix = contraction.batchRank > 0 ? task.image : 0;
  Size base = (matrix * panels.groups + task.group) * panels.panelsPerGroup;
  int64_t stripPanels = panels.getStripPanels();
  Size count = panels.panelsPerGroup % stripPanels == 0
                   ? stripPanels
                   : min(panels.panelsPerGroup - firstPanel, stripPanels);
  emitLoop(b, 0, count, 1, [&](Size panel) {
    Tile tile{{}, (base + firstPanel + panel) * panels.getElements(), 0};
    if (shortSums)
      shortSums->startPanel([&](Size step) { return loadFilters(tile, step); });
    emitLoop(b, 0, rows, blocking.tileRows, [&](Size row) {
      tile.prefetchOffset =
          tile.weightOffset + stripPanels * panels.getElements() +
          (firstPixel + row) / blocking.tileRows *
              (panels.getTaps() * panels.getSteps()) * prefetchedElements;
      emitTile(tile, firstPixel, row, rows, panel * panels.getWidth());
    });
  });

  Size pixel = (task.image * grid.shape.front() + task.firstRow) *
                   product(ArrayRef(grid.shape).drop_front()) +
               firstPixel;
  withColumns(b, firstPanel / stripPanels, panels.getStripWidth(),
              panels.filtersPerGroup, [&](Size filter, int64_t lanes) {
                emitTileTail(kernel, contraction.op->getResult(0),
                             {stripSums, panels.getStripWidth(), pixel, rows,
                              task.group * panels.filtersPerGroup + filter,
                              lanes, stripBytes});
              });
}

void TileSchedule::emitTask(const Task &task) {
  stripSums = emitStackBuffer(b, getStripRows() * panels.getStripWidth(),
                              panels.dot.sumType);
  stripBytes = emitStackBuffer(b, getStripRows() * panels.getStripWidth(),
                               b.getI8Type());
  input = taskInput.stage(task, blocking.maxRows);
  locatePixels(task);
  prefetchedElements =
      ceilDiv(panels.getWidth() * panels.dot.depth,
              max(ceilDiv(countPixels(task), blocking.tileRows), 1));
  if (panels.hasShortSums)
    shortSums.emplace(kernel, contraction, panels, isa, input.buffer,
                      input.count);

  auto forPanels = [&](function_ref<void(Size)> body) {
    emitLoop(b, task.firstPanel, task.endPanel, panels.getStripPanels(), body);
  };
  auto forPixels = [&](function_ref<void(Size)> body) {
    emitLoop(b, 0, countPixels(task), getStripRows(), body);
  };
  if (blocking.finishesPixelsFirst)
    forPixels([&](Size pixel) {
      forPanels([&](Size panel) { emitStrip(task, panel, pixel); });
    });
  else
    forPanels([&](Size panel) {
      forPixels([&](Size pixel) { emitStrip(task, panel, pixel); });
    });
  if (shortSums)
    shortSums->release();
  b.create<memref::DeallocOp>(pixelOffsets);
  taskInput.release(input);
}

void TileSchedule::emit() {
  Size allRows = grid.shape.front();
  auto [taskRows, taskPanels] = blocking.emitTaskSize(b, allRows);
  SmallVector<Size> counts = {grid.images, ceilDiv(allRows, taskRows),
                              panels.groups,
                              ceilDiv(panels.panelsPerGroup, taskPanels)};
  size_t shift = blocking.panelsVarySlowest ? 2 : 0;
  std::rotate(counts.begin(), counts.begin() + shift, counts.end());
  emitTasks(b, counts, [&](ArrayRef<Size> rotated) {
    auto index = [&](size_t i) {
      return rotated[(i + shift) % rotated.size()];
    };
    Size firstRow = index(1) * taskRows;
    Size firstPanel = index(3) * taskPanels;
    Size rows =
        allRows % taskRows == 0 ? taskRows : min(allRows - firstRow, taskRows);
    emitTask({index(0), firstRow, rows, index(2), firstPanel,
              min(firstPanel + taskPanels, panels.panelsPerGroup)});
  });
}

//===----------------------------------------------------------------------===//
// The pass
//===----------------------------------------------------------------------===//

namespace {
struct ScheduleContractions
    : q::impl::ScheduleContractionsPassBase<ScheduleContractions> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<CpuTarget> cpu = CpuTarget::get(target, getOperation().getLoc());
    if (failed(cpu))
      return signalPassFailure();
    std::unique_ptr<Kernel> kernel = Kernel::get(getOperation());
    if (kernel &&
        (schedulePacked(*kernel, *cpu->isa) ||
         scheduleUnpacked(*kernel, *cpu->isa)) &&
        failed(kernel->finish()))
      signalPassFailure();
  }

  bool schedulePacked(Kernel &kernel, const VectorIsa &isa) {
    std::optional<Contraction> contraction =
        Contraction::findCentered(getOperation());
    if (!contraction || !kernel.hasTailAfter(contraction->op.getResult(0)))
      return false;
    std::optional<Panels> panels = Panels::choose(*contraction, isa);
    Value weights = panels
                        ? findPackedWeights(*contraction,
                                            panels->getPackedType(*contraction))
                        : nullptr;
    if (weights)
      TileSchedule(kernel, *contraction, *panels, isa, weights).emit();
    return weights != nullptr;
  }
};
} // namespace
