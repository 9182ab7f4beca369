//===- ScheduleVectors.cpp - Parallel vector loops ------------------------===//

#include "QDialect/Codegen/CPU/Passes.h"

#include "Dialects.h"
#include "QDialect/Codegen/Common/ElementReader.h"
#include "QDialect/Codegen/Common/Loops.h"
#include "QDialect/Support/Values.h"
#include "QDialect/Target/Cpu.h"

namespace mlir::q {
#define GEN_PASS_DEF_SCHEDULEVECTORSPASS
#include "QDialect/Codegen/CPU/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

/// The instructions that make a task worth handing to another thread.
static constexpr double kTaskCost = 20'000;

namespace {
/// How to run through a tensor.
struct Traversal {
  /// The axis that lanes follow. Without one they follow the row-major order.
  std::optional<size_t> axis;
  int64_t lanes = 1;
  /// An estimate of the instructions for each element.
  double cost = HUGE_VAL;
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
  Traversal tryTraversal(std::optional<size_t> axis, int64_t maxLanes);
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
                                       int64_t maxLanes) {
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
    bool needsIndex = emitVector(getPoint(traversal, index, traversal.lanes));
    eraseUnusedOps(trial);
    if (axis || !needsIndex)
      traversal.cost =
          estimateCost(*block) / static_cast<double>(traversal.lanes);
  }
  trial.erase();
  return traversal;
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
  }
  return best;
}

void VectorSchedule::emit() {
  if (llvm::is_contained(shape, 0))
    return;
  Traversal traversal = chooseTraversal();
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
