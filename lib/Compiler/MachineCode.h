//===- MachineCode.h - A model that is compiled but not loaded --*- C++ -*-===//

#ifndef QDIALECT_LIB_COMPILER_MACHINECODE_H
#define QDIALECT_LIB_COMPILER_MACHINECODE_H

#include "QDialect/Compiler/Executable.h"
#include "QDialect/Target/Cpu.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::q {

/// The CPU whose code this process runs for these options.
llvm::Expected<CpuTarget> getMachine(const CompileOptions &options);

struct MachineCode {
  /// Consumes the model, so that the compiler's memory is released.
  static llvm::Expected<MachineCode> compile(Model model,
                                             CompileOptions options);

  Executable::Description description;
  /// What the compiler had to say, for a later user of the compile cache.
  std::vector<std::string> warnings;
  /// An object file that defines `q_main`.
  std::unique_ptr<llvm::MemoryBuffer> object;
  Tensor weights;
};

} // namespace mlir::q

#endif // QDIALECT_LIB_COMPILER_MACHINECODE_H
