//===- ScheduleRows.cpp - Reductions along memory -------------------------===//

#include "QDialect/Codegen/CPU/Passes.h"

#include "Dialects.h"
#include "QDialect/Codegen/Common/ElementReader.h"
#include "QDialect/Codegen/Common/Loops.h"
#include "QDialect/Support/Values.h"
#include "QDialect/Target/Cpu.h"

namespace mlir::q {
#define GEN_PASS_DEF_SCHEDULEROWSPASS
#include "QDialect/Codegen/CPU/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

/// A shorter row is better served by a lane of its own.
static constexpr int64_t kMinRowLength = 16;
static constexpr int64_t kElementsPerTask = 16 << 10;

namespace {
/// Reduces each row in several registers, and then across their lanes.
class RowSchedule {
public:
  RowSchedule(Kernel &kernel, linalg::GenericOp op, const VectorIsa &isa);
  void emit();

private:
  Value combine(Value partial, Value elements);
  Value combineLanes(Value partial);
  Value reduceRow(const Point &row);

  Kernel &kernel;
  ImplicitLocOpBuilder &b;
  linalg::GenericOp op;
  /// The reduced axes.
  SmallVector<Size> shape;
  int64_t lanes;
};
} // namespace

RowSchedule::RowSchedule(Kernel &kernel, linalg::GenericOp op,
                         const VectorIsa &isa)
    : kernel(kernel), b(kernel.builder()), op(op),
      shape(ArrayRef(kernel.getShape(op.getOperand(0)))
                .take_back(op.getNumReductionLoops())) {
  // Four registers hide the latency of a step.
  lanes = 4 * isa.registerBits /
          std::max(elementTypeOf(op.getResult(0)).getIntOrFloatBitWidth(), 16U);
  lanes = std::min<int64_t>(
      lanes, llvm::bit_floor<uint64_t>(shape.back().getOr(lanes)));
}

Value RowSchedule::combine(Value partial, Value elements) {
  Operation *step =
      op.getBody()->getTerminator()->getOperand(0).getDefiningOp();
  if (!isa<arith::MaximumFOp, arith::MinimumFOp>(step)) {
    Operation *copy = b.clone(*step);
    copy->setOperands({partial, elements});
    copy->getResult(0).setType(partial.getType());
    return copy->getResult(0);
  }
  // Leaving the order of -0 and 0 open saves half the instructions on x86.
  using enum arith::CmpFPredicate;
  Value best = b.create<arith::SelectOp>(
      b.create<arith::CmpFOp>(isa<arith::MaximumFOp>(step) ? OGT : OLT,
                              elements, partial),
      elements, partial);
  return b.create<arith::SelectOp>(
      b.create<arith::CmpFOp>(UNO, elements, elements), elements, best);
}

Value RowSchedule::combineLanes(Value partial) {
  for (int64_t half = lanes / 2; half > 0; half /= 2) {
    auto take = [&](int64_t first) -> Value {
      return b.create<vector::ShuffleOp>(
          partial, partial, llvm::to_vector(llvm::seq(first, first + half)));
    };
    Value low = take(0);
    partial = combine(low, take(half));
  }
  return b.create<vector::ExtractOp>(partial, 0);
}

Value RowSchedule::reduceRow(const Point &row) {
  ArrayRef<Size> outer = ArrayRef(shape).drop_back();
  // Empty rows may be too many to visit.
  Size innerRows = outer.empty() ? 1 : product(outer) * min(shape.back(), 1);
  // Adds `count` runs of `width` elements from `first`, in each inner row.
  auto addRuns = [&](Value partial, Size first, Size count, int64_t width) {
    auto addInnerRow = [&](Size inner, ValueRange current) {
      return emitFold(b, count, current, [&](Size run, ValueRange sums) {
        SmallVector<Size> index = delinearize(inner, outer);
        index.push_back(first + run * width);
        Point point = Point::along(index, outer.size(), width);
        point.index.insert(point.index.begin(), row.index.begin(),
                           row.index.end());
        point.offset = (*row.offset * product(outer) + inner) * shape.back() +
                       index.back();
        Value elements =
            ElementReader(kernel, point).readAllLanes(op.getOperand(0));
        return SmallVector<Value>{combine(sums.front(), elements)};
      });
    };
    return emitFold(b, innerRows, partial, addInnerRow).front();
  };
  Value identities = ElementReader(kernel, {row.index, lanes, std::nullopt})
                         .readAllLanes(op.getDpsInits().front());
  Size runs = shape.back() / lanes;
  Value total = combineLanes(addRuns(identities, 0, runs, lanes));
  return addRuns(total, runs * lanes, shape.back() % lanes, 1);
}

void RowSchedule::emit() {
  SmallVector<Size> rowShape = kernel.getShape(kernel.getDestination());
  Size rows = product(rowShape);
  Size taskRows = ceilDiv(kElementsPerTask, max(product(shape), 1));
  emitTasks(b, ceilDiv(rows, taskRows), [&](ArrayRef<Size> task) {
    Size first = task.front() * taskRows;
    emitLoop(b, first, min(first + taskRows, rows), 1, [&](Size row) {
      Point point{llvm::to_vector_of<LaneIndex>(delinearize(row, rowShape)), 1,
                  row};
      ElementReader reader(kernel, point);
      reader.provide(op.getResult(0), reduceRow(point));
      reader.write(kernel.getDestination(), reader.read(kernel.getResult()));
    });
  });
}

/// Whether `op` reduces the last axes of one tensor, in one step each.
static bool reducesRows(linalg::GenericOp op) {
  if (op.getNumDpsInputs() != 1 ||
      !op.getIndexingMapsArray().front().isIdentity() ||
      !llvm::hasSingleElement(op.getBody()->without_terminator()))
    return false;
  int64_t length = shapeOf(op.getOperand(0)).back();
  return ShapedType::isDynamic(length) || length >= kMinRowLength;
}

namespace {
struct ScheduleRows : q::impl::ScheduleRowsPassBase<ScheduleRows> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<CpuTarget> cpu = CpuTarget::get(target, getOperation().getLoc());
    if (failed(cpu))
      return signalPassFailure();
    std::unique_ptr<Kernel> kernel = Kernel::get(getOperation());
    linalg::GenericOp op = kernel ? kernel->findOnlyReduction() : nullptr;
    if (!op || !reducesRows(op))
      return;
    RowSchedule(*kernel, op, *cpu->isa).emit();
    if (failed(kernel->finish()))
      signalPassFailure();
  }
};
} // namespace
