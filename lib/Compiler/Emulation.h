//===- Emulation.h - Runs one CPU's code on another -------------*- C++ -*-===//

#ifndef QDIALECT_LIB_COMPILER_EMULATION_H
#define QDIALECT_LIB_COMPILER_EMULATION_H

#include "llvm/IR/Module.h"

namespace mlir::q {

/// Replaces the dot instructions by plain vector operations that mean the same,
/// and frees the functions from their CPU.
void emulateDotInstructions(llvm::Module &module);

} // namespace mlir::q

#endif // QDIALECT_LIB_COMPILER_EMULATION_H
