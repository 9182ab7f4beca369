//===- Launch.cpp - Builds launches of threads ----------------------------===//

#include "Launch.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include <numeric>

using namespace mlir;
using namespace mlir::q;

static constexpr int64_t kThreadsPerBlock = 256;

void q::emitLaunch(ImplicitLocOpBuilder &b, Size blocks, int64_t threads,
                   MemRefType sharedType,
                   function_ref<void(const Thread &)> body) {
  Value one = Size(1).materialize(b);
  Value grid = blocks.materialize(b);
  auto launch = b.create<gpu::LaunchOp>(grid, one, one,
                                        Size(threads).materialize(b), one, one);

  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(&launch.getBody().front());
  b.setInsertionPoint(b.create<gpu::TerminatorOp>());
  // Not an attribution, which upstream prints in a form that it cannot read.
  Value shared = sharedType ? b.create<memref::AllocOp>(sharedType) : Value();
  body({{b, launch.getBlockIds().x}, {b, launch.getThreadIds().x}, shared});
}

void q::emitWholeBlocks(ImplicitLocOpBuilder &b, Size count,
                        function_ref<void(Size)> body) {
  emitLaunch(b, ceilDiv(count, kThreadsPerBlock), kThreadsPerBlock, nullptr,
             [&](const Thread &thread) {
               body(thread.block * kThreadsPerBlock + thread.index);
             });
}

void q::emitThreads(ImplicitLocOpBuilder &b, Size count,
                    function_ref<void(Size)> body) {
  emitWholeBlocks(b, count, [&](Size i) {
    emitIfBelow(b, i, count,
                ceilDiv(count, kThreadsPerBlock) * kThreadsPerBlock,
                [&] { body(i); });
  });
}

void q::emitIfBelow(ImplicitLocOpBuilder &b, Size i, Size end, Size bound,
                    function_ref<void()> body) {
  if (end == bound && end != 0)
    return body();
  auto nothing = [] { return SmallVector<Value>(); };
  emitIf(
      b, emitLess(b, i, end), {},
      [&] {
        body();
        return nothing();
      },
      nothing);
}

int64_t q::chooseLanes(Size extent, int64_t limit) {
  return std::gcd(extent.getOr(1), limit);
}

Point q::getPointAt(Size offset, ArrayRef<Size> shape, int64_t lanes) {
  Point point =
      Point::along(delinearize(offset, shape), shape.size() - 1, lanes);
  point.offset = offset;
  return point;
}

void q::emitTail(Kernel &kernel, const Point &point, Value tensor,
                 Value values) {
  ElementReader reader(kernel, point);
  reader.provide(tensor, values);
  reader.write(kernel.getDestination(), reader.read(kernel.getResult()));
}
