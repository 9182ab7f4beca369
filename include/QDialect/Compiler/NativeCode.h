//===- NativeCode.h - From the LLVM dialect to machine code -----*- C++ -*-===//

#ifndef QDIALECT_COMPILER_NATIVECODE_H
#define QDIALECT_COMPILER_NATIVECODE_H

#include "QDialect/Target/Cpu.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::q {

/// One that makes position-independent code.
llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createTargetMachine(const CpuTarget &target);

/// Translates a module in the LLVM dialect. Its weights stay behind.
llvm::Expected<std::unique_ptr<llvm::Module>>
translateToLLVM(ModuleOp module, llvm::LLVMContext &context,
                llvm::TargetMachine &machine);

/// Optimizes the code, and writes it as an object file or as assembly.
llvm::Error emitCode(llvm::Module &code, llvm::TargetMachine &machine,
                     llvm::CodeGenFileType type, llvm::raw_pwrite_stream &os);

} // namespace mlir::q

#endif // QDIALECT_COMPILER_NATIVECODE_H
