//===- Rows.h - Loops that fill a result in place ---------------*- C++ -*-===//

#ifndef QDIALECT_LIB_CONVERSION_QTOLINALG_ROWS_H
#define QDIALECT_LIB_CONVERSION_QTOLINALG_ROWS_H

#include "Lowering.h"

namespace mlir::q {

/// Takes a loop's index and the tensor so far, and gives that tensor changed.
using Step = function_ref<Value(Size, Value)>;

/// Makes the result in `count` steps, each of which touches only elements of
/// its own, so that a GPU can give it a thread.
Value fillRows(Lowering &b, Size count, Step step);

/// Takes one step after the other, from `begin` up to `end`.
Value repeat(Lowering &b, Size begin, Size end, Value tensor, Step step);

/// `change()` if `condition` holds, and else `tensor`.
Value changeIf(Lowering &b, Value condition, Value tensor,
               function_ref<Value()> change);

Value readElement(Lowering &b, Value tensor, ArrayRef<Size> index);
Value writeElement(Lowering &b, Value tensor, ArrayRef<Size> index,
                   Value element);

} // namespace mlir::q

#endif // QDIALECT_LIB_CONVERSION_QTOLINALG_ROWS_H
