//===- NativeCode.h - From the LLVM dialect to memory -----------*- C++ -*-===//

#ifndef QDIALECT_LIB_COMPILER_NATIVECODE_H
#define QDIALECT_LIB_COMPILER_NATIVECODE_H

#include "QDialect/Runtime.h"
#include "QDialect/Target/Cpu.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::q {

/// Compiles a module in the LLVM dialect to an object file for `target`. With
/// `emulate`, the module may have been lowered for another CPU.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
compileToObject(ModuleOp module, const CpuTarget &target, bool emulate);

/// Links an object file with the runtime, in this process. The function stays
/// loaded for as long as the pointer lives.
llvm::Expected<std::shared_ptr<QrtEntry *>>
loadEntry(std::unique_ptr<llvm::MemoryBuffer> object, StringRef name);

} // namespace mlir::q

#endif // QDIALECT_LIB_COMPILER_NATIVECODE_H
