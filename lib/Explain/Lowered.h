//===- Lowered.h - What a scheduled module uses -----------------*- C++ -*-===//

#ifndef QDIALECT_LIB_EXPLAIN_LOWERED_H
#define QDIALECT_LIB_EXPLAIN_LOWERED_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::q {

/// The instructions that multiply in a scheduled kernel, as their makers'
/// manuals spell them. Empty for plain multiplies and adds.
SmallVector<std::string> findInstructions(func::FuncOp kernel, StringRef target,
                                          SymbolTableCollection &symbols);

struct MemoryUse {
  /// Takes a caller whose arena is planned, and its inputs' shapes or none.
  static MemoryUse get(func::FuncOp caller,
                       ArrayRef<SmallVector<int64_t>> shapes);

  int64_t weightBytes = 0;
  std::optional<int64_t> arenaBytes = 0;
  bool arenaDependsOnInputs = false;
  /// Whether loops, branches or sizes that kernels compute need other buffers.
  bool allocatesInRun = false;
};

} // namespace mlir::q

#endif // QDIALECT_LIB_EXPLAIN_LOWERED_H
