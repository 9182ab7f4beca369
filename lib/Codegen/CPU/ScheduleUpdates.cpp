//===- ScheduleUpdates.cpp - Copies a window into place -------------------===//

#include "QDialect/Codegen/CPU/Passes.h"

#include "Dialects.h"
#include "QDialect/Codegen/Common/Buffers.h"
#include "QDialect/Codegen/Common/ElementReader.h"
#include "QDialect/Codegen/Common/Loops.h"
#include "QDialect/Support/Marks.h"
#include "QDialect/Support/Values.h"
#include "QDialect/Target/Cpu.h"

namespace mlir::q {
#define GEN_PASS_DEF_SCHEDULEUPDATESPASS
#include "QDialect/Codegen/CPU/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

/// The elements that are worth handing to another thread to copy.
static constexpr int64_t kCopiedPerTask = 1 << 15;

static Value viewFlat(ImplicitLocOpBuilder &b, Value buffer) {
  Size count = product(getBufferShape(b, buffer));
  return reshapeBuffer(
      b, buffer,
      MemRefType::get(count.getOr(ShapedType::kDynamic), elementTypeOf(buffer)),
      count);
}

/// For each index of the axes before `axis`, the window is one run of memory. A
/// task copies a part of a long run, or several short ones.
static void emitWindowCopy(ImplicitLocOpBuilder &b, Value target, Value values,
                           Value starts, int64_t axis, int64_t lanes) {
  SmallVector<Size> shape = getBufferShape(b, values);
  Size length = getBufferShape(b, target)[axis];
  Size rows = product(ArrayRef(shape).take_front(axis));
  Size entry = product(ArrayRef(shape).drop_front(axis + 1));
  Size run = shape[axis] * entry;
  Size rowsPerTask = max(Size(kCopiedPerTask) / max(run, 1), 1);
  Value from = viewFlat(b, values);
  Value to = viewFlat(b, target);

  auto copyRow = [&](Size row, Size part) {
    SmallVector<Value> batch;
    if (rankOf(starts) == 1)
      batch.push_back(delinearize(row, ArrayRef(shape).take_front(axis))
                          .front()
                          .materialize(b));
    Size start(b,
               b.createOrFold<arith::IndexCastOp>(
                   b.getIndexType(), b.create<memref::LoadOp>(starts, batch)));
    start = min(max(start, 0 - shape[axis]), length);
    Size begin = max(part * kCopiedPerTask, (0 - start) * entry);
    Size end =
        min(min((part + 1) * kCopiedPerTask, run), (length - start) * entry);
    Size count = max(end - begin, 0);
    Size source = row * run + begin;
    Size destination = (row * length + start) * entry + begin;
    emitStrips(b, 0, count, count, lanes, [&](Size i, int64_t width) {
      storeLanes(b, to, destination + i, loadLanes(b, from, source + i, width));
    });
  };
  emitTasks(b, {ceilDiv(rows, rowsPerTask), ceilDiv(run, kCopiedPerTask)},
            [&](ArrayRef<Size> task) {
              Size first = task[0] * rowsPerTask;
              emitLoop(b, first, min(first + rowsPerTask, rows), 1,
                       [&](Size row) { copyRow(row, task[1]); });
            });
}

namespace {
struct ScheduleUpdates : q::impl::ScheduleUpdatesPassBase<ScheduleUpdates> {
  using Base::Base;

  void runOnOperation() override {
    func::FuncOp kernel = getOperation();
    FailureOr<CpuTarget> cpu = CpuTarget::get(target, kernel.getLoc());
    if (failed(cpu))
      return signalPassFailure();
    auto stores = kernel.getOps<bufferization::MaterializeInDestinationOp>();
    if (!llvm::hasSingleElement(stores))
      return;
    auto store = *stores.begin();
    auto loop = store.getSource().getDefiningOp<scf::ForOp>();
    auto axis = loop ? loop->getAttrOfType<IntegerAttr>(kUpdateAttr) : nullptr;
    if (!axis)
      return;
    // The loop reads the start, and then the value.
    auto sources = llvm::map_to_vector(
        loop.getOps<tensor::ExtractOp>(),
        [](tensor::ExtractOp op) { return getArgumentBuffer(op.getTensor()); });
    if (sources.size() != 2 || llvm::is_contained(sources, nullptr))
      return;

    ImplicitLocOpBuilder b(store.getLoc(), store);
    emitWindowCopy(b, store.getDest(), sources[1], sources[0], axis.getInt(),
                   cpu->isa->registerBits /
                       elementTypeOf(sources[1]).getIntOrFloatBitWidth());
    store.erase();
    if (failed(resolveTensorSizes(kernel)))
      signalPassFailure();
  }
};
} // namespace
