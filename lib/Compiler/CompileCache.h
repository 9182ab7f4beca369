//===- CompileCache.h - Keeps machine code between processes ----*- C++ -*-===//

#ifndef QDIALECT_LIB_COMPILER_COMPILECACHE_H
#define QDIALECT_LIB_COMPILER_COMPILECACHE_H

#include "MachineCode.h"

namespace mlir::q {

/// Returns what `compile` would, from the options' compile cache if that has
/// it, and then repeats its warnings. Trouble with the cache is no error.
llvm::Expected<MachineCode>
findOrCompile(llvm::MemoryBufferRef file, const SessionOptions &options,
              function_ref<llvm::Expected<MachineCode>()> compile);

} // namespace mlir::q

#endif // QDIALECT_LIB_COMPILER_COMPILECACHE_H
