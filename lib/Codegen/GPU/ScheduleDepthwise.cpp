//===- ScheduleDepthwise.cpp - Depthwise convolutions in strips -----------===//

#include "QDialect/Codegen/GPU/Passes.h"

#include "Dialects.h"
#include "Launch.h"
#include "QDialect/Support/Values.h"
#include "Tiling.h"

namespace mlir::q {
#define GEN_PASS_DEF_SCHEDULEDEPTHWISEPASS
#include "QDialect/Codegen/GPU/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

/// Pixels along the last spatial axis that one thread computes.
static constexpr int64_t kStripPixels = 4;

/// The taps along that axis are unrolled, up to this many.
static constexpr int64_t kMaxUnrolledTaps = 16;

/// Builds the code of the thread whose first result is at `corner`.
static void emitStrip(Kernel &kernel, const Contraction &contraction,
                      Value weights, ArrayRef<Size> corner, int64_t lanes) {
  ImplicitLocOpBuilder &b = kernel.builder();
  size_t axis = corner.size() - 2;
  int64_t width = contraction.window.back();
  auto rowShape = llvm::to_vector_of<Size>(contraction.window.drop_back());
  Size lastColumn = kernel.getShape(contraction.input)[axis] - 1;

  auto addRow = [&](Size row, ValueRange current) {
    SmallVector<Size> index(corner);
    for (auto [i, tap] : llvm::enumerate(delinearize(row, rowShape)))
      index[i + 1] = corner[i + 1] * contraction.strides[i] +
                     tap * contraction.dilations[i];
    DenseMap<int64_t, Value> columns;
    auto readColumn = [&](int64_t column) {
      Value &value = columns[column];
      if (!value) {
        // The last strip may hang over the end.
        index[axis] =
            min(corner[axis] * contraction.strides.back() + column, lastColumn);
        value = ElementReader(kernel, Point::along(index, axis + 1, lanes))
                    .readAllLanes(contraction.input);
      }
      return value;
    };

    SmallVector<Value> sums(current);
    ElementReader reader(kernel, Point::along(corner, axis + 1, lanes));
    for (int64_t tap : llvm::seq(width)) {
      Value weight = loadLanes(
          b, weights, (row * width + tap) * contraction.filters + corner.back(),
          lanes);
      for (int64_t pixel : llvm::seq(kStripPixels)) {
        Value input = readColumn(pixel * contraction.strides.back() +
                                 tap * contraction.dilations.back());
        sums[pixel] =
            reader.applyBody(contraction.op, {input, weight, sums[pixel]});
      }
    }
    return sums;
  };
  Value initial = ElementReader(kernel, Point::along(corner, axis + 1, lanes))
                      .readAllLanes(contraction.op->getOperands().back());
  SmallVector<Value> sums = emitFold(
      b, product(rowShape), SmallVector<Value>(kStripPixels, initial), addRow);

  Size columns = kernel.getShape(kernel.getDestination())[axis];
  for (int64_t pixel : llvm::seq(kStripPixels)) {
    SmallVector<Size> index(corner);
    index[axis] = index[axis] + pixel;
    emitIfBelow(b, index[axis], columns,
                ceilDiv(columns, kStripPixels) * kStripPixels, [&] {
                  emitTail(kernel, Point::along(index, axis + 1, lanes),
                           contraction.op->getResult(0), sums[pixel]);
                });
  }
}

namespace {
struct ScheduleDepthwise
    : q::impl::ScheduleDepthwisePassBase<ScheduleDepthwise> {
  void runOnOperation() override {
    std::optional<Contraction> contraction = Contraction::find(getOperation());
    std::unique_ptr<Kernel> kernel = Kernel::get(getOperation());
    if (!contraction || !kernel || !contraction->isDepthwise() ||
        contraction->window.back() > kMaxUnrolledTaps ||
        !kernel->hasTailAfter(contraction->op.getResult(0)))
      return;
    Value weights =
        findPackedWeights(*contraction, getDepthwiseLayout(*contraction)->type);
    if (!weights)
      return;

    int64_t lanes = chooseLanes(contraction->filters, 4);
    SmallVector<Size> grid = kernel->getShape(kernel->getDestination());
    grid.end()[-2] = ceilDiv(grid.end()[-2], kStripPixels);
    grid.back() = grid.back() / lanes;
    emitThreads(kernel->builder(), product(grid), [&](Size thread) {
      SmallVector<Size> corner = delinearize(thread, grid);
      corner.end()[-2] = corner.end()[-2] * kStripPixels;
      corner.back() = corner.back() * lanes;
      emitStrip(*kernel, *contraction, kernel->flatten(weights), corner, lanes);
    });
    if (failed(kernel->finish()))
      signalPassFailure();
  }
};
} // namespace
