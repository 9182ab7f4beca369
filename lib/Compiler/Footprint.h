//===- Footprint.h - Gives the compiler's memory back -----------*- C++ -*-===//

#ifndef QDIALECT_LIB_COMPILER_FOOTPRINT_H
#define QDIALECT_LIB_COMPILER_FOOTPRINT_H

namespace mlir::q {

/// Gives the heap's free pages back to the system.
void trimHeap();

/// Likewise the pages of MLIR's and LLVM's code, which come back when used.
void dropCompilerCode();

} // namespace mlir::q

#endif // QDIALECT_LIB_COMPILER_FOOTPRINT_H
