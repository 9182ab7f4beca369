//===- TaskInput.cpp - The input that a contraction's task reads ----------===//

#include "TaskInput.h"

#include "Dialects.h"
#include "QDialect/Codegen/Common/Loops.h"
#include "QDialect/Support/Values.h"
#include "ShortSums.h"
#include "Tile.h"

using namespace mlir;
using namespace mlir::q;

/// The elements after a copy, which steps, marks and fills may run into.
static constexpr int64_t kSlack = 256;

PixelGrid PixelGrid::get(Kernel &kernel, const Contraction &contraction) {
  SmallVector<Size> shape = kernel.getShape(kernel.getDestination());
  ArrayRef<Size> leading = ArrayRef(shape).drop_back();
  if (contraction.isPointwise()) {
    ArrayRef<Size> rows = leading.drop_front(contraction.batchRank);
    // An unknown batch is most often 1, unless little else is known.
    int64_t guess = 1;
    for (Size size : rows.drop_front())
      guess *= size.getOr(kGuessedSize);
    guess *= rows.front().getOr(guess < kGuessedSize / 4 ? kGuessedSize : 1);
    return {product(leading.take_front(contraction.batchRank)),
            {product(rows)},
            {{guess}}};
  }
  PixelGrid grid{leading.front(), llvm::to_vector(leading.drop_front()), {}};
  for (auto [size, window, stride, dilation] :
       llvm::zip_equal(grid.shape, contraction.window, contraction.strides,
                       contraction.dilations))
    grid.axes.push_back({size.getOr(kGuessedSize), window, stride, dilation});
  return grid;
}

TaskInput::TaskInput(Kernel &kernel, const Contraction &contraction,
                     const Panels &panels, const PixelGrid &grid)
    : kernel(kernel), b(kernel.builder()), contraction(contraction),
      panels(panels), grid(grid), source(contraction.input),
      channels(contraction.isDepthwise() ? panels.getStripWidth()
                                         : panels.channels),
      // A tile reads whole steps, which must not run past an argument's end.
      copies(!getArgumentBuffer(source) || contraction.groups > 1 ||
             panels.hasShortSums || channels != contraction.channels ||
             elementTypeOf(source) != panels.dot.elementType ||
             panels.run % panels.dot.depth != 0) {
  // Padding is filled a line at a time, rather than tested for in each pixel.
  auto pad = source.getDefiningOp<tensor::PadOp>();
  auto sparesEnds = [](ArrayRef<int64_t> pads) {
    return pads.front() == 0 && pads.back() == 0;
  };
  if (!pad || contraction.isPointwise() || !sparesEnds(pad.getStaticLow()) ||
      !sparesEnds(pad.getStaticHigh()))
    return;
  source = pad.getSource();
  low = toSizes(b, ArrayRef(pad.getMixedLowPad()).drop_front().drop_back());
  padding = pad.getConstantPaddingValue();
  if (padding.getParentRegion() == &pad.getRegion())
    padding = b.clone(*padding.getDefiningOp())->getResult(0);
}

int64_t TaskInput::getCopiedBytes() const {
  Type type =
      contraction.isDepthwise() ? panels.dot.sumType : panels.dot.elementType;
  return copies ? channels * type.getIntOrFloatBitWidth() / 8 : 0;
}

/// Views a row-major block of input pixels. `isSampled` says that it holds only
/// the positions that `PixelAxis::getCopyStep` selects.
static InputView viewBlock(Value buffer, ArrayRef<Size> shape, int64_t channels,
                           ArrayRef<PixelAxis> axes, bool isSampled) {
  InputView view{buffer, 0, 0, {}, {}};
  for (auto [i, axis] : llvm::enumerate(axes)) {
    Size pitch = product(shape.drop_front(i + 1)) * channels;
    view.pixelSteps.push_back(
        pitch * (axis.stride / (isSampled ? axis.getCopyStep() : 1)));
    view.tapSteps.push_back(pitch * axis.dilation);
  }
  return view;
}

InputView TaskInput::viewInPlace(const Task &task) {
  Value buffer = getArgumentBuffer(source);
  SmallVector<Size> shape = grid.shape;
  if (!contraction.isPointwise())
    shape = llvm::to_vector(
        ArrayRef(kernel.getShape(buffer)).drop_front().drop_back());
  InputView view = viewBlock(kernel.flatten(buffer), shape, channels, grid.axes,
                             /*isSampled=*/false);
  view.start = task.image * product(shape) * channels +
               task.firstRow * view.pixelSteps.front();
  return view;
}

//===----------------------------------------------------------------------===//
// Lines
//===----------------------------------------------------------------------===//

/// A copy that is wider than the input also has the zero point taken out.
Value TaskInput::convert(Value elements, Type type) {
  if (getElementTypeOrSelf(elements) == type)
    return elements;
  elements = extend(b, elements, type, contraction.inputIsUnsigned);
  if (!contraction.inputZeroPoint)
    return elements;
  Value zero = ElementReader(kernel, {}).read(contraction.inputZeroPoint);
  zero = extend(b, zero, type, contraction.inputIsUnsigned);
  if (isa<VectorType>(elements.getType()))
    zero = b.create<vector::BroadcastOp>(elements.getType(), zero);
  return b.create<arith::SubIOp>(elements, zero);
}

/// The elements of `buffer` that fill a register.
static int64_t getRegisterLanes(const Dot &dot, Value buffer) {
  return dot.lanes * 32 / elementTypeOf(buffer).getIntOrFloatBitWidth();
}

/// Runs on beyond the pixels, into what is written later.
void TaskInput::fill(Destination to, Size pixels, Value value) {
  int64_t lanes = getRegisterLanes(panels.dot, to.buffer);
  Type type = elementTypeOf(to.buffer);
  value = b.create<vector::BroadcastOp>(VectorType::get(lanes, type),
                                        convert(value, type));
  emitLoop(b, 0, pixels * channels, lanes,
           [&](Size i) { storeLanes(b, to.buffer, to.offset + i, value); });
}

void TaskInput::copyNeighbours(Destination to, Size firstPixel, Size pixels) {
  Value from = kernel.flatten(getArgumentBuffer(source));
  Size count = pixels * channels;
  auto copyRuns = [&](int64_t lanes) {
    emitLoop(b, 0, count, lanes, [&](Size i) {
      // The last run overlaps the one before it.
      if (channels % lanes != 0)
        i = min(i, count - lanes);
      Value elements = loadLanes(b, from, firstPixel * channels + i, lanes);
      storeLanes(b, to.buffer, to.offset + i,
                 convert(elements, elementTypeOf(to.buffer)));
    });
    return SmallVector<Value>();
  };
  int64_t lanes = getRegisterLanes(panels.dot, from);
  if (channels >= lanes)
    copyRuns(lanes);
  else
    emitIf(
        b, emitLess(b, count, lanes), {}, [&] { return copyRuns(1); },
        [&] { return copyRuns(lanes); });
}

/// `position` has an index into `source` for each pixel axis.
void TaskInput::copyPixel(const Task &task, ArrayRef<Size> position,
                          Destination to) {
  auto copyLanes = [&](Size channel, int64_t lanes, Size offset) {
    Point point;
    if (contraction.isPointwise()) {
      Size pixel = task.image * grid.shape.front() + position.front();
      point = getPointInRow(kernel, source, pixel, channel, lanes);
    } else {
      SmallVector<Size> index = {task.image};
      llvm::append_range(index, position);
      index.push_back(channel);
      point = Point::along(index, index.size() - 1, lanes);
    }
    Value elements = ElementReader(kernel, point).readAllLanes(source);
    storeLanes(b, to.buffer, to.offset + offset,
               convert(elements, elementTypeOf(to.buffer)));
  };
  if (contraction.isDepthwise())
    return withColumns(
        b, task.firstPanel / panels.getStripPanels(), channels,
        panels.filtersPerGroup,
        [&](Size channel, int64_t lanes) { copyLanes(channel, lanes, 0); });

  // The channels that fill a pixel up stand for 0.
  if (int64_t gap = channels - contraction.channels) {
    Type type = elementTypeOf(to.buffer);
    Value zero =
        contraction.inputZeroPoint
            ? ElementReader(kernel, {}).read(contraction.inputZeroPoint)
            : b.create<arith::ConstantOp>(b.getZeroAttr(type));
    auto lanes = static_cast<int64_t>(llvm::PowerOf2Ceil(gap));
    storeLanes(
        b, to.buffer, to.offset + channels - lanes,
        b.create<vector::BroadcastOp>(VectorType::get(lanes, type), zero));
  }
  emitStrips(
      b, 0, contraction.channels, contraction.channels,
      getRegisterLanes(panels.dot, source), [&](Size channel, int64_t lanes) {
        copyLanes(task.group * contraction.channels + channel, lanes, channel);
      });
}

/// Copies `pixels` along the last axis, from a position in the padded input.
void TaskInput::copyLine(const Task &task, SmallVector<Size> position,
                         Size pixels, Destination to) {
  int64_t step = grid.axes.back().getCopyStep();
  SmallVector<Size> shape = grid.shape;
  if (!contraction.isPointwise())
    shape = llvm::to_vector(
        ArrayRef(kernel.getShape(source)).drop_front().drop_back());
  auto at = [&](Size pixel) {
    return Destination{to.buffer, to.offset + pixel * channels};
  };

  Size begin = 0;
  Size end = pixels;
  if (padding) {
    for (auto [index, before] : llvm::zip_equal(position, low))
      index = index - before;
    begin = min(ceilDiv(max(0 - position.back(), 0), step), pixels);
    end = min(ceilDiv(max(shape.back() - position.back(), 0), step), pixels);
    for (auto [index, size] : llvm::zip(ArrayRef(position).drop_back(), shape))
      end = ifNegative(min(index, size - 1 - index), begin, end);
    fill(to, begin, padding);
  }

  Size first = position.back();
  if (getArgumentBuffer(source) && step == 1 && contraction.groups == 1 &&
      channels == contraction.channels) {
    Size line = task.image * product(shape) + linearize(position, shape);
    copyNeighbours(at(begin), line + begin, end - begin);
  } else {
    emitLoop(b, begin, end, 1, [&](Size pixel) {
      position.back() = first + pixel * step;
      copyPixel(task, position, at(pixel));
    });
  }
  if (padding)
    fill(at(end), pixels - end, padding);
}

//===----------------------------------------------------------------------===//
// Depthwise lanes
//===----------------------------------------------------------------------===//

int64_t TaskInput::getTapsPerLane() const {
  return panels.tapShape.size() < contraction.window.size() ? panels.dot.depth
                                                            : 1;
}

/// The last axis as a depthwise tile sees it, with a position for each lane
/// that some step reads. Also returns how many input positions lie between two.
static std::pair<PixelAxis, int64_t> groupTaps(PixelAxis axis,
                                               int64_t tapsPerLane) {
  int64_t steps = llvm::divideCeilSigned(axis.window, tapsPerLane);
  int64_t stride = axis.stride / axis.getCopyStep();
  int64_t reach = tapsPerLane * axis.dilation;
  int64_t spacing = steps == 1 ? stride : std::gcd(stride, reach);
  return {{axis.size, steps, stride / spacing, reach / spacing}, spacing};
}

/// Gives each lane the values of its channel for the taps of one step.
void TaskInput::packTaps(Value line, Size pixels, Destination to) {
  const PixelAxis &axis = grid.axes.back();
  int64_t spacing = groupTaps(axis, getTapsPerLane()).second;
  int64_t taps = std::min(getTapsPerLane(), axis.window);
  int64_t lanes = std::gcd(channels, 16);
  emitLoop(b, 0, pixels, 1, [&](Size pixel) {
    for (int64_t channel = 0; channel < channels; channel += lanes) {
      auto parts = llvm::map_to_vector(llvm::seq(taps), [&](int64_t tap) {
        Size position = pixel * spacing + tap * axis.dilation;
        Value part = loadLanes(b, line, position * channels + channel, lanes);
        return contraction.inputZeroPoint
                   ? convert(part, panels.dot.elementType)
                   : part;
      });
      Value packed = packLanes(b, parts, panels.dot.elementType,
                               contraction.inputIsUnsigned);
      storeLanes(b, to.buffer, to.offset + pixel * channels + channel,
                 panels.dot.asLanes(b, packed));
    }
  });
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

InputView TaskInput::stage(const Task &task, int64_t maxRows) {
  if (!copies)
    return viewInPlace(task);
  bool isDepthwise = contraction.isDepthwise();
  SmallVector<PixelAxis> axes = grid.axes;
  if (isDepthwise)
    axes.back() = groupTaps(axes.back(), getTapsPerLane()).first;
  auto getShape = [&](ArrayRef<PixelAxis> copied, Size rows) {
    SmallVector<Size> shape = grid.shape;
    shape.front() = rows;
    for (auto [size, axis] : llvm::zip_equal(shape, copied))
      size = axis.getCopiedSize(size);
    return shape;
  };
  auto allocate = [&](Size pixels, Type type) -> Value {
    return b.create<memref::AllocOp>(
        (pixels * channels + kSlack).getFoldResult(b), type);
  };
  Value copy =
      allocate(product(getShape(axes, maxRows)),
               isDepthwise ? panels.dot.sumType : panels.dot.elementType);
  // A depthwise line is packed from a plain one. Its last lane reads on.
  Value line;
  if (isDepthwise)
    line = allocate(getShape(grid.axes, maxRows).back() +
                        getTapsPerLane() * grid.axes.back().dilation,
                    elementTypeOf(source));

  SmallVector<Size> shape = getShape(axes, task.rows);
  Size pixels = getShape(grid.axes, task.rows).back();
  emitLoopNest(b, ArrayRef(shape).drop_back(), [&](ArrayRef<Size> outer) {
    SmallVector<Size> position(outer);
    position.push_back(0);
    Destination to{copy, linearize(position, shape) * channels};
    for (auto [index, axis] : llvm::zip_equal(position, grid.axes))
      index = index * axis.getCopyStep();
    position[0] = position[0] + task.firstRow * grid.axes.front().stride;
    copyLine(task, position, pixels, line ? Destination{line, 0} : to);
    if (line)
      packTaps(line, shape.back(), to);
  });
  if (line)
    b.create<memref::DeallocOp>(line);

  int64_t unit = panels.hasShortSums ? ShortSums::kUnit : 1;
  InputView view =
      viewBlock(copy, shape, channels / unit, axes, /*isSampled=*/true);
  view.count = product(shape) * channels;
  return view;
}

void TaskInput::release(const InputView &view) {
  if (copies)
    b.create<memref::DeallocOp>(view.buffer);
}
