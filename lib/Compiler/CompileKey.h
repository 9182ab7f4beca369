//===- CompileKey.h - All that machine code depends on ----------*- C++ -*-===//

#ifndef QDIALECT_LIB_COMPILER_COMPILEKEY_H
#define QDIALECT_LIB_COMPILER_COMPILEKEY_H

#include "QDialect/Compiler/Options.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir::q {

/// A digest, in hexadecimal, of the model and its external data, the machine,
/// the options that change code, and this build of the compiler.
llvm::Expected<std::string> getCompileKey(llvm::MemoryBufferRef file,
                                          const SessionOptions &options);

} // namespace mlir::q

#endif // QDIALECT_LIB_COMPILER_COMPILEKEY_H
