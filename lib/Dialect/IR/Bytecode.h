//===- Bytecode.h - The version of stored operations ------------*- C++ -*-===//

#ifndef QDIALECT_LIB_DIALECT_IR_BYTECODE_H
#define QDIALECT_LIB_DIALECT_IR_BYTECODE_H

#include "mlir/IR/Dialect.h"

namespace mlir::q {

void addBytecodeInterface(Dialect &dialect);

} // namespace mlir::q

#endif // QDIALECT_LIB_DIALECT_IR_BYTECODE_H
