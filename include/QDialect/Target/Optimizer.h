//===- Optimizer.h - Runs LLVM's optimizer ----------------------*- C++ -*-===//

#ifndef QDIALECT_TARGET_OPTIMIZER_H
#define QDIALECT_TARGET_OPTIMIZER_H

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::q {

/// Optimizes code whose loops and vectors a schedule has chosen.
void optimizeScheduledCode(llvm::Module &module, llvm::TargetMachine &machine);

} // namespace mlir::q

#endif // QDIALECT_TARGET_OPTIMIZER_H
