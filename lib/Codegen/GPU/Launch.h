//===- Launch.h - Builds launches of threads --------------------*- C++ -*-===//

#ifndef QDIALECT_LIB_CODEGEN_GPU_LAUNCH_H
#define QDIALECT_LIB_CODEGEN_GPU_LAUNCH_H

#include "QDialect/Codegen/Common/ElementReader.h"
#include "QDialect/Codegen/Common/Loops.h"

namespace mlir::q {

/// One thread of a grid along a single axis.
struct Thread {
  Size block;
  /// Within the block.
  Size index;
  /// The block's shared memory, if it has any.
  Value shared;
};

void emitLaunch(ImplicitLocOpBuilder &b, Size blocks, int64_t threads,
                MemRefType sharedType, function_ref<void(const Thread &)> body);

/// Builds `body(i)` for at least `count` threads: whole blocks of them.
void emitWholeBlocks(ImplicitLocOpBuilder &b, Size count,
                     function_ref<void(Size)> body);

/// Builds `body(i)` for exactly `count` threads.
void emitThreads(ImplicitLocOpBuilder &b, Size count,
                 function_ref<void(Size)> body);

/// Builds `body` for the threads where `i < end`. `bound` is above any `i`, or
/// else 0.
void emitIfBelow(ImplicitLocOpBuilder &b, Size i, Size end, Size bound,
                 function_ref<void()> body);

/// The most lanes, a power of two up to `limit`, that divide `extent`.
int64_t chooseLanes(Size extent, int64_t limit);

/// `lanes` neighbours, from row-major `offset` in `shape`, within one row.
Point getPointAt(Size offset, ArrayRef<Size> shape, int64_t lanes);

/// Computes and stores the kernel's result at `point`, given `values` of
/// `tensor` there.
void emitTail(Kernel &kernel, const Point &point, Value tensor, Value values);

} // namespace mlir::q

#endif // QDIALECT_LIB_CODEGEN_GPU_LAUNCH_H
