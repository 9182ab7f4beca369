//===- Buffers.h - Sizes and views of buffers -------------------*- C++ -*-===//

#ifndef QDIALECT_CODEGEN_COMMON_BUFFERS_H
#define QDIALECT_CODEGEN_COMMON_BUFFERS_H

#include "QDialect/Support/Size.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::q {

/// The sizes of a buffer, which need not be static.
SmallVector<Size> getBufferShape(ImplicitLocOpBuilder &b, Value buffer);

/// The same row-major memory as a buffer of `type`, whose sizes are `shape`.
Value reshapeBuffer(ImplicitLocOpBuilder &b, Value buffer, MemRefType type,
                    ArrayRef<Size> shape);

/// The row-major buffer type for a tensor type.
MemRefType getBufferType(Type tensor);

/// Whether `value` is an argument that its function may overwrite.
bool isCache(Value value);

/// Rewrites each `tensor.dim` in terms of the function's arguments.
LogicalResult resolveTensorSizes(func::FuncOp function);

} // namespace mlir::q

#endif // QDIALECT_CODEGEN_COMMON_BUFFERS_H
