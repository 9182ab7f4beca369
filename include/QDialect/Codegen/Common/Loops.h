//===- Loops.h - Builds loops over sizes ------------------------*- C++ -*-===//

#ifndef QDIALECT_CODEGEN_COMMON_LOOPS_H
#define QDIALECT_CODEGEN_COMMON_LOOPS_H

#include "QDialect/Support/Size.h"

namespace mlir::q {

/// Stands for an unknown size or trip count when a schedule estimates costs.
constexpr int64_t kGuessedSize = 64;

/// Builds `body(i)` for `i` from `begin` to below `end`.
void emitLoop(ImplicitLocOpBuilder &b, Size begin, Size end, int64_t step,
              function_ref<void(Size)> body);

/// Builds `body(index)` for each index of `shape`, in row-major order.
void emitLoopNest(ImplicitLocOpBuilder &b, ArrayRef<Size> shape,
                  function_ref<void(ArrayRef<Size>)> body);

using FoldBody = function_ref<SmallVector<Value>(Size, ValueRange)>;

/// Builds `values = body(i, values)` for `i` below `count`, and returns the
/// last values.
SmallVector<Value> emitFold(ImplicitLocOpBuilder &b, Size count,
                            ValueRange values, FoldBody body);

/// Builds `values = body(values)` for as long as `goesOn(values)`.
SmallVector<Value> emitWhile(ImplicitLocOpBuilder &b, ValueRange values,
                             function_ref<Value(ValueRange)> goesOn,
                             function_ref<SmallVector<Value>(ValueRange)> body);

/// Builds `body(i, lanes)` for runs of lanes that cover `begin` to below `end`.
/// Those must be multiples of `lanes`, except that `end` may be `extent`. What
/// is left over is one narrower run if `extent` is static, and else scalars.
void emitStrips(ImplicitLocOpBuilder &b, Size begin, Size end, Size extent,
                int64_t lanes, function_ref<void(Size, int64_t)> body);

/// Builds a task, which may run beside the others, for each index of `shape`.
void emitTasks(ImplicitLocOpBuilder &b, ArrayRef<Size> shape,
               function_ref<void(ArrayRef<Size>)> body);

/// How many threads will run the tasks. Must be built outside them.
Size emitThreadCount(ImplicitLocOpBuilder &b);

using Branch = function_ref<SmallVector<Value>()>;

/// Builds `onTrue` and `onFalse`, which give values of `types`.
SmallVector<Value> emitIf(ImplicitLocOpBuilder &b, Value condition,
                          TypeRange types, Branch onTrue, Branch onFalse);

/// `x < y`, for sizes that are not negative.
Value emitLess(ImplicitLocOpBuilder &b, Size x, Size y);

} // namespace mlir::q

#endif // QDIALECT_CODEGEN_COMMON_LOOPS_H
