//===- Ownership.h - Who may overwrite or free a buffer ---------*- C++ -*-===//
//
// An update overwrites its input, and a loop or a branch frees what it is given
// once it has no more use for it. Both *take over* a buffer, which must then
// have no other owner and no later reader.
//
//===----------------------------------------------------------------------===//

#ifndef QDIALECT_LIB_CODEGEN_COMMON_OWNERSHIP_H
#define QDIALECT_LIB_CODEGEN_COMMON_OWNERSHIP_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::q {

/// The number of the argument that a kernel's result takes over, if any.
std::optional<unsigned> getUpdatedArgument(func::FuncOp kernel);

/// Whether `op` is a loop, a branch or one of their terminators, which take
/// over their operands and own their results and block arguments.
bool isControlFlow(Operation *op);

/// The uses of a tensor or buffer, and of its views, that need its elements.
SmallVector<OpOperand *> getAccesses(Value shaped);

/// Gives each operand that is taken over, but may not be, a copy by a kernel.
void insertCopies(ModuleOp module);

} // namespace mlir::q

#endif // QDIALECT_LIB_CODEGEN_COMMON_OWNERSHIP_H
