//===- ScheduleVectors.cpp - Parallel vector loops ------------------------===//

#include "QDialect/Codegen/CPU/Passes.h"

#include "Dialects.h"
#include "Lanes.h"
#include "QDialect/Codegen/Common/ElementReader.h"
#include "QDialect/Codegen/Common/Loops.h"
#include "QDialect/Support/Values.h"
#include "QDialect/Target/Cpu.h"
#include "Tile.h"

namespace mlir::q {
#define GEN_PASS_DEF_SCHEDULEVECTORSPASS
#include "QDialect/Codegen/CPU/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

/// The instructions that make a task worth handing to another thread.
static constexpr double kTaskCost = 20'000;
/// The bytes in each row of a block that is transposed, which is as many as
/// shuffles are quick for.
static constexpr int64_t kBlockBytes = 16;

namespace {
/// How to run through a tensor.
struct Traversal {
  /// The axis that lanes follow. Without one they follow the row-major order.
  std::optional<size_t> axis;
  int64_t lanes = 1;
  /// An estimate of the instructions for each element.
  double cost = HUGE_VAL;
  /// Whether vectors are gathered in blocks, which are transposed to be stored.
  bool transposes = false;
};

/// Writes one tensor to a box of the kernel's destination.
class VectorSchedule {
public:
  VectorSchedule(Kernel &kernel, const VectorIsa &isa, Value tensor,
                 ArrayRef<Size> corner)
      : kernel(kernel), b(kernel.builder()), isa(isa), tensor(tensor),
        shape(kernel.getShape(tensor)), corner(corner) {}

  void emit();

private:
  /// Returns whether the code needed more than the point's offset.
  bool emitVector(const Point &point);
  Point getPoint(const Traversal &traversal, ArrayRef<Size> index,
                 int64_t lanes) const;
  double estimateCost(Block &block) const;
  Traversal tryTraversal(std::optional<size_t> axis, int64_t maxLanes,
                         bool transposes = false);
  int64_t getBlockColumns() const {
    return kBlockBytes * 8 / elementTypeOf(tensor).getIntOrFloatBitWidth();
  }
  bool canTranspose(size_t axis, int64_t lanes) const;
  void emitBlock(const Traversal &traversal, SmallVector<Size> index,
                 Value buffer);
  void emitBlocks(const Traversal &traversal);
  Traversal chooseTraversal();

  Kernel &kernel;
  ImplicitLocOpBuilder &b;
  const VectorIsa &isa;
  Value tensor;
  SmallVector<Size> shape;
  /// Empty if the box is the whole destination.
  ArrayRef<Size> corner;
};
} // namespace

bool VectorSchedule::emitVector(const Point &point) {
  ElementReader reader(kernel, point);
  Point target = point;
  for (auto [index, shift] : llvm::zip(target.index, corner))
    index.first = index.first + shift;
  ElementReader(kernel, target)
      .write(kernel.getDestination(), reader.read(tensor));
  return reader.hasUsedIndex() || !corner.empty();
}

Point VectorSchedule::getPoint(const Traversal &traversal, ArrayRef<Size> index,
                               int64_t lanes) const {
  if (!traversal.axis)
    return {SmallVector<LaneIndex>(shape.size()), lanes, index.front()};
  Point point = Point::along(index, *traversal.axis, lanes);
  point.index[*traversal.axis].alignedRun = traversal.lanes;
  return point;
}

double VectorSchedule::estimateCost(Block &block) const {
  double cost = 0;
  for (Operation &op : block) {
    if (op.hasTrait<OpTrait::ConstantLike>() ||
        llvm::isa<vector::BroadcastOp>(op))
      continue;
    double repeats = 1;
    if (auto loop = dyn_cast<scf::ForOp>(op))
      repeats = static_cast<double>(
          getConstantIntValue(loop.getUpperBound()).value_or(kGuessedSize));
    for (Region &region : op.getRegions())
      cost += repeats * estimateCost(region.front());

    // Address arithmetic runs beside the rest, or is hoisted.
    Type type = op.getNumResults() ? op.getResult(0).getType() : Type();
    auto vector = dyn_cast_if_present<VectorType>(type);
    if (llvm::isa<vector::FromElementsOp>(op))
      cost += op.getNumOperands();
    else if (vector && !vector.getElementType().isIndex())
      cost += static_cast<double>(llvm::divideCeilSigned(
          vector.getNumElements() * vector.getElementTypeBitWidth(),
          isa.registerBits));
    else
      cost += type && type.isIndex() ? 0.25 : 1;
  }
  return cost;
}

/// Builds the code for one vector, only to count it.
Traversal VectorSchedule::tryTraversal(std::optional<size_t> axis,
                                       int64_t maxLanes, bool transposes) {
  Size extent = axis ? shape[*axis] : product(shape);
  Traversal traversal{axis,
                      std::clamp<int64_t>(extent.getOr(maxLanes), 1, maxLanes)};
  SmallVector<Type> indexTypes(axis ? shape.size() : 1, b.getIndexType());
  auto trial = b.create<scf::ExecuteRegionOp>(TypeRange());
  {
    OpBuilder::InsertionGuard guard(b);
    Block *block =
        b.createBlock(&trial.getRegion(), {}, indexTypes,
                      SmallVector<Location>(indexTypes.size(), b.getLoc()));
    SmallVector<Size> index =
        toSizes(b, getAsOpFoldResult(block->getArguments()));
    Point point = getPoint(traversal, index, traversal.lanes);
    bool needsIndex = true;
    if (transposes) // It stands for the store.
      b.create<vector::PrintOp>(
          ElementReader(kernel, point).readAllLanes(tensor));
    else
      needsIndex = emitVector(point);
    eraseUnusedOps(trial);
    if (axis || !needsIndex)
      traversal.cost =
          estimateCost(*block) / static_cast<double>(traversal.lanes);
  }
  trial.erase();
  // Each round of shuffles, the load and the store take one for a row.
  auto columns = static_cast<double>(getBlockColumns());
  traversal.transposes = transposes;
  if (transposes)
    traversal.cost += (std::log2(columns) + 2) / columns;
  return traversal;
}

/// Blocks overlap at the ends, so must fit.
bool VectorSchedule::canTranspose(size_t axis, int64_t lanes) const {
  return axis + 1 < shape.size() && lanes % getBlockColumns() == 0 &&
         shape[axis].getOr(0) >= lanes &&
         shape.back().getOr(0) >= getBlockColumns();
}

Traversal VectorSchedule::chooseTraversal() {
  // Two registers of the widest type hide latency, and narrow to bytes well.
  int64_t widest = 8;
  kernel.getResult().getParentBlock()->walk([&](Operation *op) {
    for (Value result : op->getResults())
      if (llvm::isa<TensorType>(result.getType()))
        widest = std::max<int64_t>(
            widest, elementTypeOf(result).getIntOrFloatBitWidth());
  });
  int64_t lanes = std::min<int64_t>(2 * isa.registerBits / widest, 64);

  Traversal best = tryTraversal(std::nullopt, lanes);
  if (std::isfinite(best.cost))
    return best;
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] == 1 && best.axis)
      continue;
    // An unknown first size is a batch, which is often too short for a vector.
    bool isBatch = axis == 0 && shape.size() > 1 && !shape[axis].getConstant();
    // Any other axis than the last also strides through the cache.
    double handicap = best.axis ? 1.5 : 1;
    if (Traversal other = tryTraversal(axis, isBatch ? 1 : lanes);
        other.cost * handicap < best.cost)
      best = other;
    if (!canTranspose(axis, lanes))
      continue;
    if (Traversal other = tryTraversal(axis, lanes, /*transposes=*/true);
        other.cost * handicap < best.cost)
      best = other;
  }
  return best;
}

/// Each round interleaves the first half of the rows with the second.
static SmallVector<Value> transpose(ImplicitLocOpBuilder &b,
                                    SmallVector<Value> rows) {
  size_t half = rows.size() / 2;
  for (size_t done = 1; done < rows.size(); done *= 2) {
    SmallVector<Value> mixed;
    for (size_t i = 0; i < half; ++i)
      llvm::append_range(
          mixed,
          splitLanes(b, b.create<vector::InterleaveOp>(rows[i], rows[i + half]),
                     std::ssize(rows)));
    rows = mixed;
  }
  return rows;
}

void VectorSchedule::emitBlock(const Traversal &traversal,
                               SmallVector<Size> index, Value buffer) {
  size_t axis = *traversal.axis;
  int64_t lanes = traversal.lanes;
  int64_t columns = getBlockColumns();
  emitLoop(b, 0, columns, 1, [&](Size column) {
    Point point = Point::along(index, axis, lanes);
    point.index.back().first = index.back() + column;
    storeLanes(b, buffer, column * lanes,
               ElementReader(kernel, point).readAllLanes(tensor));
  });
  for (auto [position, shift] : llvm::zip(index, corner))
    position = position + shift;
  emitLoop(b, 0, lanes, columns, [&](Size first) {
    auto square = llvm::map_to_vector(llvm::seq(columns), [&](int64_t column) {
      return loadLanes(b, buffer, column * lanes + first, columns);
    });
    Point point = Point::along(index, index.size() - 1, columns);
    for (auto [row, elements] : llvm::enumerate(transpose(b, square))) {
      point.index[axis].first = index[axis] + first + static_cast<int64_t>(row);
      ElementReader(kernel, point).write(kernel.getDestination(), elements);
    }
  });
}

/// A task has all blocks along the lanes' axis for some of the last, or the
/// other way round, whichever is shorter. No other task writes its overlaps.
void VectorSchedule::emitBlocks(const Traversal &traversal) {
  SmallVector<int64_t> block(shape.size(), 1);
  block[*traversal.axis] = traversal.lanes;
  block.back() = getBlockColumns();
  size_t inner = *traversal.axis;
  size_t outer = shape.size() - 1;
  if (shape[outer].getOr(0) < shape[inner].getOr(0))
    std::swap(inner, outer);
  double cost = traversal.cost *
                static_cast<double>(shape[inner].getOr(0) * block[outer]);
  int64_t span =
      std::min(std::max<int64_t>(std::lround(kTaskCost / cost),
                                 kBufferAlignment / block[outer] + 1),
               shape[outer].getOr(0) / block[outer]) *
      block[outer];
  SmallVector<Size> counts = shape;
  counts[inner] = 1;
  counts[outer] = shape[outer] / span;

  emitTasks(b, counts, [&](ArrayRef<Size> task) {
    Value buffer = emitStackBuffer(b, traversal.lanes * getBlockColumns(),
                                   elementTypeOf(tensor));
    SmallVector<Size> index(task);
    auto forEachBlock = [&](size_t axis, Size begin, Size end,
                            function_ref<void()> body) {
      emitLoop(b, begin, end, block[axis], [&](Size first) {
        index[axis] = min(first, end - block[axis]);
        body();
      });
    };
    // The last task takes what is left over.
    Size begin = task[outer] * span;
    Size end =
        ifEqual(task[outer] + 1, counts[outer], shape[outer], begin + span);
    forEachBlock(inner, 0, shape[inner], [&] {
      forEachBlock(outer, begin, end,
                   [&] { emitBlock(traversal, index, buffer); });
    });
  });
}

void VectorSchedule::emit() {
  if (llvm::is_contained(shape, 0))
    return;
  Traversal traversal = chooseTraversal();
  if (traversal.transposes)
    return emitBlocks(traversal);
  SmallVector<Size> extents =
      traversal.axis ? shape : SmallVector<Size>{product(shape)};
  size_t laneAxis = traversal.axis.value_or(0);

  // Tiles fill up from the innermost loop, which is the lanes', outwards.
  SmallVector<int64_t> tile(extents.size(), 1);
  double budget = kTaskCost / traversal.cost;
  auto fill = [&](size_t axis, int64_t granule) {
    auto wanted = static_cast<int64_t>(std::min(budget, 1e9));
    wanted = std::clamp<int64_t>(wanted, 1, extents[axis].getOr(wanted + 1));
    tile[axis] = llvm::divideCeilSigned(wanted, granule) * granule;
    budget /= static_cast<double>(
        std::min(wanted, extents[axis].getOr(kGuessedSize)));
  };
  fill(laneAxis, traversal.lanes);
  for (size_t axis = extents.size(); axis-- > 0;)
    if (axis != laneAxis)
      fill(axis, 1);

  SmallVector<Size> counts;
  for (auto [extent, size] : llvm::zip_equal(extents, tile))
    counts.push_back(ceilDiv(extent, size));
  emitTasks(b, counts, [&](ArrayRef<Size> task) {
    SmallVector<Size> starts;
    SmallVector<Size> sizes;
    for (auto [i, extent, size] : llvm::zip_equal(task, extents, tile)) {
      starts.push_back(i * size);
      sizes.push_back(extent % size == 0 ? size
                                         : min(extent - starts.back(), size));
    }
    Size end = starts[laneAxis] + std::exchange(sizes[laneAxis], 1);
    emitLoopNest(b, sizes, [&](ArrayRef<Size> inTile) {
      SmallVector<Size> index = starts;
      for (auto [position, step] : llvm::zip_equal(index, inTile))
        position = position + step;
      emitStrips(b, starts[laneAxis], end, extents[laneAxis], traversal.lanes,
                 [&](Size first, int64_t lanes) {
                   index[laneAxis] = first;
                   emitVector(getPoint(traversal, index, lanes));
                 });
    });
  });
}

static void schedule(Kernel &kernel, const VectorIsa &isa) {
  auto concat = kernel.getResult().getDefiningOp<tensor::ConcatOp>();
  if (!concat)
    return VectorSchedule(kernel, isa, kernel.getResult(), {}).emit();
  SmallVector<Size> corner(rankOf(concat), 0);
  for (Value part : concat.getInputs()) {
    VectorSchedule(kernel, isa, part, corner).emit();
    corner[concat.getDim()] =
        corner[concat.getDim()] + kernel.getShape(part)[concat.getDim()];
  }
}

namespace {
struct ScheduleVectors : q::impl::ScheduleVectorsPassBase<ScheduleVectors> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<CpuTarget> cpu = CpuTarget::get(target, getOperation().getLoc());
    if (failed(cpu))
      return signalPassFailure();
    if (std::unique_ptr<Kernel> kernel = Kernel::get(getOperation())) {
      schedule(*kernel, *cpu->isa);
      if (failed(kernel->finish()))
        signalPassFailure();
    }
  }
};
} // namespace
