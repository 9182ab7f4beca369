//===- Nibbles.h - Keeps 4-bit weights packed -------------------*- C++ -*-===//

#ifndef QDIALECT_LIB_CODEGEN_GPU_NIBBLES_H
#define QDIALECT_LIB_CODEGEN_GPU_NIBBLES_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::q {

/// Where a matrix product's kernel dequantizes constant weights of 4 bits or
/// fewer, stores each column's codes together, eight to a word.
void packNibbles(ModuleOp module);

} // namespace mlir::q

#endif // QDIALECT_LIB_CODEGEN_GPU_NIBBLES_H
