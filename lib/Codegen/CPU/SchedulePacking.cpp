//===- SchedulePacking.cpp - Packs matrices at run time -------------------===//

#include "QDialect/Codegen/CPU/Passes.h"

#include "Dialects.h"
#include "Lanes.h"
#include "QDialect/Codegen/Common/ElementReader.h"
#include "QDialect/Codegen/Common/Loops.h"
#include "QDialect/Support/Marks.h"
#include "QDialect/Support/Values.h"
#include "Tile.h"

namespace mlir::q {
#define GEN_PASS_DEF_SCHEDULEPACKINGPASS
#include "QDialect/Codegen/CPU/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

/// From `[batch..., row, column]` to `[batch..., panel, 1, step, column, row]`.
static void schedulePacking(Kernel &kernel, linalg::GenericOp op) {
  ImplicitLocOpBuilder &b = kernel.builder();
  Value matrices = op.getOperand(0);
  Type type = elementTypeOf(op.getResult(0));
  int64_t rows = shapeOf(matrices).drop_back().back();
  int64_t columns = shapeOf(matrices).back();
  ArrayRef<int64_t> packed = shapeOf(op.getResult(0)).take_back(5);
  auto [panels, steps, width, depth] =
      std::tuple(packed[0], packed[2], packed[3], packed[4]);
  Size batch = product(ArrayRef(kernel.getShape(matrices)).drop_back(2));

  Value destination = kernel.flatten(kernel.getDestination());

  emitTasks(b, {batch, panels}, [&](ArrayRef<Size> task) {
    auto getOffset = [&](Size step) {
      return ((task[0] * panels + task[1]) * steps + step) * (width * depth);
    };
    auto readRow = [&](Size row, int64_t lanes) {
      ElementReader reader(kernel,
                           getPointInRow(kernel, matrices, task[0] * rows + row,
                                         task[1] * width, lanes));
      Value zero = b.create<arith::ConstantOp>(b.getZeroAttr(type));
      Value part = b.createOrFold<vector::BroadcastOp>(
          VectorType::get(lanes, type),
          reader.applyBody(op, {reader.read(matrices), zero}));
      // Columns beyond the end repeat the last, and their sums are not used.
      return pickLanes(b, part, width,
                       [&](int64_t i) { return std::min(i, lanes - 1); });
    };
    withColumns(b, task[1], width, columns, [&](Size, int64_t lanes) {
      auto packStep = [&](Size step, int64_t count) {
        auto parts = llvm::map_to_vector(llvm::seq(count), [&](int64_t i) {
          return readRow(step * depth + i, lanes);
        });
        Value words = packLanes(b, parts, type, /*isUnsigned=*/true);
        storeLanes(b, destination, getOffset(step),
                   reinterpret(b, words, type));
      };
      emitLoop(b, 0, rows / depth, 1,
               [&](Size step) { packStep(step, depth); });
      if (rows % depth != 0)
        packStep(rows / depth, rows % depth);
    });
    emitLoop(b, ceilDiv(rows, depth), steps, 1, [&](Size step) {
      storeLanes(b, destination, getOffset(step),
                 b.create<arith::ConstantOp>(
                     b.getZeroAttr(VectorType::get(width * depth, type))));
    });
  });
}

namespace {
struct SchedulePacking : q::impl::SchedulePackingPassBase<SchedulePacking> {
  void runOnOperation() override {
    for (auto op : getOperation().getOps<linalg::GenericOp>()) {
      if (!op->hasAttr(kPackAttr))
        continue;
      if (std::unique_ptr<Kernel> kernel =
              Kernel::getUnchecked(getOperation())) {
        schedulePacking(*kernel, op);
        if (failed(kernel->finish()))
          signalPassFailure();
      }
      return;
    }
  }
};
} // namespace
