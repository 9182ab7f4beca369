//===- ScheduleContractions.cpp - Register tiles --------------------------===//

#include "QDialect/Codegen/CPU/Passes.h"

#include "Blocking.h"
#include "Dialects.h"
#include "QDialect/Codegen/Common/ElementReader.h"
#include "QDialect/Codegen/Common/Loops.h"
#include "QDialect/Codegen/Common/WeightLayout.h"
#include "QDialect/Support/Marks.h"
#include "QDialect/Support/Values.h"
#include "Tile.h"

namespace mlir::q {
#define GEN_PASS_DEF_SCHEDULECONTRACTIONSPASS
#include "QDialect/Codegen/CPU/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

namespace {
/// Where a task finds its input. Offsets count elements of `buffer`.
struct InputView {
  Value buffer;
  Size start;
  /// For each pixel axis, from one result position to the next.
  SmallVector<Size> pixelSteps;
  /// For each pixel axis, from one position in the window to the next.
  SmallVector<Size> tapSteps;
};

/// The part of the result that one task computes.
struct Task {
  Size image;
  Size firstRow;
  Size rows;
  Size group;
  /// Within the group.
  Size firstPanel;
  Size endPanel;
};

/// The result is `[image, pixel axes..., filter]`. If no window relates pixels,
/// they form one axis, and there are several images only if the weights differ.
class TileSchedule {
public:
  TileSchedule(Kernel &kernel, const Contraction &contraction,
               const Panels &panels, const VectorIsa &isa, Value packedWeights);
  void emit();

private:
  void emitTask(const Task &task);
  InputView viewInput(const Task &task);
  InputView copyInput(const Task &task);
  void copyPixel(const Task &task, ArrayRef<Size> position, Value copy,
                 Size offset);
  SmallVector<Value> sumTile(const InputView &input, ArrayRef<Size> rowOffsets,
                             Size weightOffset,
                             std::optional<Size> prefetchOffset);
  SmallVector<Value> addStep(const InputView &input, ArrayRef<Size> rowOffsets,
                             Size inputOffset, Size weightOffset,
                             ValueRange sums);
  void emitTile(const Task &task, const InputView &input, Size panel,
                Size firstPixel, Value spill);

  /// Each lane of a depthwise tile reads its own channel, padded to a whole
  /// lane.
  Type getCopiedType() const {
    return contraction.isDepthwise() ? panels.dot.sumType
                                     : panels.dot.elementType;
  }
  int64_t getCopiedChannels() const {
    return contraction.isDepthwise() ? panels.getWidth() : contraction.channels;
  }

  Kernel &kernel;
  ImplicitLocOpBuilder &b;
  const Contraction &contraction;
  const Panels &panels;
  Value weights;

  Size images;
  SmallVector<Size> pixelShape;
  SmallVector<PixelAxis> axes;
  /// Whether tasks pad, widen or select their input first.
  bool copiesInput;
  Blocking blocking = {};
};
} // namespace

TileSchedule::TileSchedule(Kernel &kernel, const Contraction &contraction,
                           const Panels &panels, const VectorIsa &isa,
                           Value packedWeights)
    : kernel(kernel), b(kernel.builder()), contraction(contraction),
      panels(panels), weights(kernel.flatten(packedWeights)) {
  SmallVector<Size> shape = kernel.getShape(kernel.getDestination());
  ArrayRef<Size> leading = ArrayRef(shape).drop_back();
  if (contraction.isPointwise()) {
    images = product(leading.take_front(contraction.batchRank));
    leading = leading.drop_front(contraction.batchRank);
    pixelShape = {product(leading)};
    // An unknown batch is most often 1, unless little else is known.
    int64_t guess = 1;
    for (Size size : leading.drop_front())
      guess *= size.getOr(kGuessedSize);
    guess *= leading.front().getOr(guess < kGuessedSize / 4 ? kGuessedSize : 1);
    axes = {{guess}};
  } else {
    images = leading.front();
    pixelShape = llvm::to_vector(leading.drop_front());
    for (auto [size, window, stride, dilation] :
         llvm::zip_equal(pixelShape, contraction.window, contraction.strides,
                         contraction.dilations))
      axes.push_back({size.getOr(kGuessedSize), window, stride, dilation});
  }

  // A tile reads whole steps, which must not run past the end of an argument.
  copiesInput = !getArgumentBuffer(contraction.input) ||
                contraction.groups > 1 ||
                elementTypeOf(contraction.input) != getCopiedType() ||
                panels.run % panels.dot.depth != 0;
  int64_t bytes =
      getCopiedChannels() * getCopiedType().getIntOrFloatBitWidth() / 8;
  blocking =
      Blocking::choose(contraction, panels, isa, axes, copiesInput ? bytes : 0);
}

//===----------------------------------------------------------------------===//
// The input
//===----------------------------------------------------------------------===//

/// Views a row-major block of input pixels. `isSampled` says that it holds only
/// the positions that `PixelAxis::getCopyStep` selects.
static InputView viewBlock(Value buffer, ArrayRef<Size> shape, int64_t channels,
                           ArrayRef<PixelAxis> axes, bool isSampled) {
  InputView view{buffer, 0, {}, {}};
  for (auto [i, axis] : llvm::enumerate(axes)) {
    Size pitch = product(shape.drop_front(i + 1)) * channels;
    view.pixelSteps.push_back(
        pitch * (axis.stride / (isSampled ? axis.getCopyStep() : 1)));
    view.tapSteps.push_back(pitch * axis.dilation);
  }
  return view;
}

InputView TileSchedule::viewInput(const Task &task) {
  Value buffer = getArgumentBuffer(contraction.input);
  SmallVector<Size> shape = pixelShape;
  if (!contraction.isPointwise())
    shape = llvm::to_vector(
        ArrayRef(kernel.getShape(buffer)).drop_front().drop_back());
  InputView view =
      viewBlock(kernel.flatten(buffer), shape, contraction.channels, axes,
                /*isSampled=*/false);
  view.start = task.image * product(shape) * contraction.channels +
               task.firstRow * view.pixelSteps.front();
  return view;
}

void TileSchedule::copyPixel(const Task &task, ArrayRef<Size> position,
                             Value copy, Size offset) {
  Size firstChannel = task.group * contraction.channels;
  auto copyLanes = [&](Size channel, int64_t lanes) {
    channel = firstChannel + channel;
    Point point;
    if (contraction.isPointwise()) {
      Size pixel =
          task.image * pixelShape.front() + task.firstRow + position.front();
      point = getPointInRow(kernel, contraction.input, pixel, channel, lanes);
    } else {
      SmallVector<Size> index = {task.image};
      for (auto [i, axis] : llvm::zip_equal(position, axes))
        index.push_back(i * axis.getCopyStep());
      index[1] = index[1] + task.firstRow * axes.front().stride;
      index.push_back(channel);
      point = Point::along(index, index.size() - 1, lanes);
    }
    Value elements =
        ElementReader(kernel, point).readAllLanes(contraction.input);
    return extend(b, elements, getCopiedType(), contraction.inputIsUnsigned);
  };

  if (!contraction.isDepthwise()) {
    int64_t lanes = 2 * panels.dot.lanes * panels.dot.depth;
    emitStrips(b, 0, contraction.channels, contraction.channels, lanes,
               [&](Size channel, int64_t count) {
                 storeLanes(b, copy, offset + channel,
                            copyLanes(channel, count));
               });
    return;
  }
  withColumns(b, task.firstPanel, panels.getWidth(), panels.filtersPerGroup,
              [&](Size channel, int64_t count) {
                storeLanes(b, copy, offset, copyLanes(channel, count));
              });
}

InputView TileSchedule::copyInput(const Task &task) {
  SmallVector<Size> shape;
  for (auto [axis, size] : llvm::zip_equal(axes, pixelShape))
    shape.push_back(axis.getCopiedSize(size));
  shape.front() = axes.front().getCopiedSize(blocking.rows);
  // The last step of a run may read on, and multiplies what it finds by zero.
  Size capacity = product(shape) * getCopiedChannels() + panels.dot.depth;
  Value copy =
      b.create<memref::AllocOp>(capacity.getFoldResult(b), getCopiedType());

  shape.front() = axes.front().getCopiedSize(task.rows);
  emitLoopNest(b, shape, [&](ArrayRef<Size> position) {
    copyPixel(task, position, copy,
              linearize(position, shape) * getCopiedChannels());
  });
  return viewBlock(copy, shape, getCopiedChannels(), axes, /*isSampled=*/true);
}

//===----------------------------------------------------------------------===//
// The tile
//===----------------------------------------------------------------------===//

SmallVector<Value> TileSchedule::addStep(const InputView &input,
                                         ArrayRef<Size> rowOffsets,
                                         Size inputOffset, Size weightOffset,
                                         ValueRange sums) {
  const Dot &dot = panels.dot;
  int64_t elements = dot.lanes * dot.depth;
  auto filters = llvm::map_to_vector(llvm::seq(panels.vectors), [&](int64_t i) {
    return dot.asLanes(
        b, loadLanes(b, weights, weightOffset + i * elements, elements));
  });

  SmallVector<Value> updated;
  for (Size rowOffset : rowOffsets) {
    Size offset = rowOffset + inputOffset;
    Value inputs;
    if (!contraction.isDepthwise()) {
      inputs = loadLanes(b, input.buffer, offset, dot.depth);
      inputs = b.create<vector::BroadcastOp>(
          dot.getSumsType(), dot.depth == 1 ? inputs : dot.asLanes(b, inputs));
    }
    for (int64_t i : llvm::seq(panels.vectors)) {
      if (contraction.isDepthwise())
        inputs = loadLanes(b, input.buffer, offset + i * dot.lanes, dot.lanes);
      updated.push_back(
          dot.accumulate(b, sums[updated.size()], inputs, filters[i]));
    }
  }
  return updated;
}

SmallVector<Value> TileSchedule::sumTile(const InputView &input,
                                         ArrayRef<Size> rowOffsets,
                                         Size weightOffset,
                                         std::optional<Size> prefetchOffset) {
  int64_t stepElements = panels.getWidth() * panels.dot.depth;
  // A pointwise contraction has one tap, and no pixel axis for each of its own.
  ArrayRef<int64_t> tapShape =
      contraction.isPointwise() ? ArrayRef<int64_t>() : panels.tapShape;

  // One loop for each axis of the taps, and within them one over a run.
  auto nest = [&](auto &self, size_t axis, Size tap, Size inputOffset,
                  ValueRange sums) -> SmallVector<Value> {
    if (axis == tapShape.size()) {
      Size firstStep = tap * panels.getSteps();
      return emitFold(
          b, panels.getSteps(), sums, [&](Size step, ValueRange current) {
            if (prefetchOffset)
              b.create<memref::PrefetchOp>(
                  weights,
                  (*prefetchOffset +
                   (firstStep + step) * blocking.prefetchedElements)
                      .materialize(b),
                  /*isWrite=*/false, /*localityHint=*/2, /*isDataCache=*/true);
            return addStep(
                input, rowOffsets, inputOffset + step * panels.dot.depth,
                weightOffset + (firstStep + step) * stepElements, current);
          });
    }
    return emitFold(b, tapShape[axis], sums, [&](Size i, ValueRange current) {
      return self(self, axis + 1, tap * tapShape[axis] + i,
                  inputOffset + i * input.tapSteps[axis], current);
    });
  };
  Value zero =
      b.create<arith::ConstantOp>(b.getZeroAttr(panels.dot.getSumsType()));
  return nest(nest, 0, 0, 0,
              SmallVector<Value>(rowOffsets.size() * panels.vectors, zero));
}

void TileSchedule::emitTile(const Task &task, const InputView &input,
                            Size panel, Size firstPixel, Value spill) {
  SmallVector<Size> blockShape = pixelShape;
  blockShape.front() = task.rows;
  Size pixels = product(blockShape);
  Size allPanels = panels.groups * panels.panelsPerGroup;
  Size matrix = contraction.batchRank > 0 ? task.image : 0;
  Size weightOffset =
      (matrix * allPanels + task.group * panels.panelsPerGroup + panel) *
      panels.getElements();

  std::optional<Size> prefetchOffset;
  if (blocking.prefetchedElements)
    prefetchOffset = weightOffset + panels.getElements() +
                     firstPixel / blocking.tileRows *
                         (panels.getTaps() * panels.getSteps() *
                          blocking.prefetchedElements);

  auto sumRows = [&](int64_t rows) {
    // Rows past the end repeat the last one, so one tile serves every size.
    auto offsets = llvm::map_to_vector(llvm::seq(rows), [&](int64_t row) {
      Size pixel = row == 0 ? firstPixel : min(firstPixel + row, pixels - 1);
      Size offset = input.start;
      for (auto [index, step] :
           llvm::zip_equal(delinearize(pixel, blockShape), input.pixelSteps))
        offset = offset + index * step;
      return makeOpaque(b, offset);
    });
    for (auto [i, sums] :
         llvm::enumerate(sumTile(input, offsets, weightOffset, prefetchOffset)))
      storeLanes(b, spill, static_cast<int64_t>(i) * panels.dot.lanes, sums);
    return SmallVector<Value>();
  };
  // A batch of one through a fully connected layer should not pay for a tile.
  ArrayRef<int64_t> shape = shapeOf(kernel.getDestination()).drop_back();
  bool mayBeOneRow = contraction.isPointwise() &&
                     !pixelShape.front().getConstant() &&
                     llvm::all_of(shape.drop_front(contraction.batchRank),
                                  [](int64_t size) { return size <= 1; });
  if (mayBeOneRow)
    emitIf(
        b, emitLess(b, firstPixel + 1, pixels), {},
        [&] { return sumRows(blocking.tileRows); }, [&] { return sumRows(1); });
  else
    sumRows(blocking.tileRows);

  Size pixel = (task.image * pixelShape.front() + task.firstRow) *
                   product(ArrayRef(pixelShape).drop_front()) +
               firstPixel;
  Size rows = makeOpaque(b, min(pixels - firstPixel, blocking.tileRows));
  withColumns(b, panel, panels.getWidth(), panels.filtersPerGroup,
              [&](Size filter, int64_t lanes) {
                emitTileTail(kernel, contraction.op->getResult(0),
                             {spill, panels.getWidth(), pixel, rows,
                              task.group * panels.filtersPerGroup + filter,
                              lanes});
              });
}

void TileSchedule::emitTask(const Task &task) {
  Value spill = emitStackBuffer(b, blocking.tileRows * panels.getWidth(),
                                panels.dot.sumType);
  InputView input = copiesInput ? copyInput(task) : viewInput(task);
  Size pixels = task.rows * product(ArrayRef(pixelShape).drop_front());
  auto forEachPanel = [&](function_ref<void(Size)> body) {
    emitLoop(b, task.firstPanel, task.endPanel, 1, body);
  };
  auto forEachTile = [&](function_ref<void(Size)> body) {
    emitLoop(b, 0, pixels, blocking.tileRows, body);
  };
  if (blocking.finishesPixelsFirst)
    forEachTile([&](Size pixel) {
      forEachPanel(
          [&](Size panel) { emitTile(task, input, panel, pixel, spill); });
    });
  else
    forEachPanel([&](Size panel) {
      forEachTile(
          [&](Size pixel) { emitTile(task, input, panel, pixel, spill); });
    });
  if (copiesInput)
    b.create<memref::DeallocOp>(input.buffer);
}

void TileSchedule::emit() {
  Size allRows = pixelShape.front();
  SmallVector<Size> counts = {images, ceilDiv(allRows, blocking.rows),
                              panels.groups,
                              ceilDiv(panels.panelsPerGroup, blocking.panels)};
  size_t shift = blocking.panelsVarySlowest ? 2 : 0;
  std::rotate(counts.begin(), counts.begin() + shift, counts.end());
  emitTasks(b, counts, [&](ArrayRef<Size> rotated) {
    auto index = [&](size_t i) {
      return rotated[(i + shift) % rotated.size()];
    };
    Size firstRow = index(1) * blocking.rows;
    Size firstPanel = index(3) * blocking.panels;
    Size rows = allRows % blocking.rows == 0
                    ? blocking.rows
                    : min(allRows - firstRow, blocking.rows);
    emitTask({index(0), firstRow, rows, index(2), firstPanel,
              min(firstPanel + blocking.panels, panels.panelsPerGroup)});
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
    std::optional<Contraction> contraction = Contraction::find(getOperation());
    std::unique_ptr<Kernel> kernel = Kernel::get(getOperation());
    if (!contraction || !kernel ||
        !kernel->hasTailAfter(contraction->op.getResult(0)))
      return;
    std::optional<Panels> panels = Panels::choose(*contraction, *cpu->isa);
    Value weights = panels
                        ? findPackedWeights(*contraction,
                                            panels->getPackedType(*contraction))
                        : nullptr;
    if (!weights)
      return;
    TileSchedule(*kernel, *contraction, *panels, *cpu->isa, weights).emit();
    if (failed(kernel->finish()))
      signalPassFailure();
  }
};
} // namespace
