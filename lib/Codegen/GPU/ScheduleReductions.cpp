//===- ScheduleReductions.cpp - Reductions across lanes -------------------===//

#include "QDialect/Codegen/GPU/Passes.h"

#include "Dialects.h"
#include "Launch.h"
#include "QDialect/Support/Marks.h"
#include "QDialect/Support/Values.h"
#include "QDialect/Target/Gpu.h"

namespace mlir::q {
#define GEN_PASS_DEF_SCHEDULEREDUCTIONSPASS
#include "QDialect/Codegen/GPU/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

/// A shorter reduction is not worth the shuffles.
static constexpr int64_t kMinLength = 32;

namespace {
/// Gives each result to a team of neighbouring lanes. They take turns at runs
/// of the innermost reduced axis.
class TeamSchedule {
public:
  TeamSchedule(Kernel &kernel, linalg::GenericOp op, const GpuTarget &target);

  bool isWorthwhile() const { return worthwhile; }
  void emit();

private:
  /// Combines two partial results as the body's last operation does.
  Value combine(Value x, Value y);
  Value reduceShare(const Point &point, Size member);

  Kernel &kernel;
  ImplicitLocOpBuilder &b;
  linalg::GenericOp op;
  int64_t waveSize;
  SmallVector<Size> shape;
  /// The reduced loops, of which the last counts runs.
  SmallVector<Size> loops;
  int64_t runLanes = 1;
  int64_t teamSize = 1;
  bool worthwhile = false;
};
} // namespace

static int64_t guessCount(ArrayRef<Size> sizes) {
  int64_t count = 1;
  for (Size size : sizes)
    count =
        std::min(count * std::min<int64_t>(size.getOr(kGuessedSize), 1 << 30),
                 int64_t{1} << 30);
  return count;
}

TeamSchedule::TeamSchedule(Kernel &kernel, linalg::GenericOp op,
                           const GpuTarget &target)
    : kernel(kernel), b(kernel.builder()), op(op),
      waveSize(target.family->waveSize),
      shape(kernel.getShape(kernel.getDestination())) {
  for (unsigned loop : llvm::seq(op.getNumParallelLoops(), op.getNumLoops()))
    loops.push_back(kernel.getLoopSize(op, loop));
  // Weights that the kernel dequantizes lie along the depth, 32 to a load.
  Operation *weights = op->hasAttr(kContractionAttr)
                           ? op.getOperand(1).getDefiningOp()
                           : nullptr;
  bool hasNibbles = weights && weights->hasAttr(kStoredTypeAttr);
  bool followsMemory = op.getIndexingMapsArray().front().getResults().back() ==
                           b.getAffineDimExpr(op.getNumLoops() - 1) &&
                       (hasNibbles || !op->hasAttr(kContractionAttr));
  int64_t length = guessCount(loops);
  worthwhile = length >= kMinLength &&
               (followsMemory ||
                (length >= 8 * kMinLength &&
                 guessCount(shape) < target.getWaveSlots() * waveSize / 8));

  if (followsMemory)
    runLanes = chooseLanes(loops.back(), hasNibbles ? 32 : 4);
  loops.back() = loops.back() / runLanes;
  teamSize =
      std::min<int64_t>(llvm::bit_floor<uint64_t>(length / runLanes), waveSize);
}

Value TeamSchedule::combine(Value x, Value y) {
  Operation *step =
      op.getBody()->getTerminator()->getOperand(0).getDefiningOp();
  Operation *copy = b.clone(*step);
  copy->setOperands({x, y});
  return copy->getResult(0);
}

Value TeamSchedule::reduceShare(const Point &point, Size member) {
  ElementReader reader(kernel, {point.index, runLanes, std::nullopt});
  Value identity = reader.readAllLanes(op.getDpsInits().front());
  Size turns = (product(loops) + (teamSize - 1) - member) / teamSize;
  auto addRun = [&](Size turn, ValueRange partial) -> SmallVector<Value> {
    SmallVector<Size> index = delinearize(turn * teamSize + member, loops);
    index.back() = index.back() * runLanes;
    SmallVector<LaneIndex> all = point.index;
    all.append(Point::along(index, index.size() - 1, runLanes).index);
    return {reader.computeBody(op, all, partial.front())};
  };
  Value partial = emitFold(b, turns, identity, addRun).front();
  if (runLanes == 1)
    return partial;
  Value total = b.create<vector::ExtractOp>(partial, 0);
  for (int64_t lane : llvm::seq<int64_t>(1, runLanes))
    total = combine(total, b.create<vector::ExtractOp>(partial, lane));
  return total;
}

void TeamSchedule::emit() {
  Size count = product(shape);
  emitWholeBlocks(b, count * teamSize, [&](Size thread) {
    // Spare teams repeat the last result, since a shuffle needs every lane.
    Size team = thread / teamSize;
    Size member = thread % teamSize;
    Point point = getPointAt(min(team, count - 1), shape, 1);
    Value total = reduceShare(point, member);
    for (int64_t distance = teamSize / 2; distance > 0; distance /= 2)
      total = combine(total, b.create<gpu::ShuffleOp>(total, distance, waveSize,
                                                      gpu::ShuffleMode::XOR)
                                 .getShuffleResult());
    emitIfBelow(b, ifEqual(member, 0, team, count), count, 0,
                [&] { emitTail(kernel, point, op.getResult(0), total); });
  });
}

namespace {
struct ScheduleReductions
    : q::impl::ScheduleReductionsPassBase<ScheduleReductions> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<GpuTarget> target = GpuTarget::get(chip, getOperation().getLoc());
    if (failed(target))
      return signalPassFailure();
    std::unique_ptr<Kernel> kernel = Kernel::get(getOperation());
    linalg::GenericOp op = kernel ? kernel->findOnlyReduction() : nullptr;
    if (!op)
      return;
    TeamSchedule schedule(*kernel, op, *target);
    if (!schedule.isWorthwhile())
      return;
    schedule.emit();
    if (failed(kernel->finish()))
      signalPassFailure();
  }
};
} // namespace
