//===- Compile.h - The steps from a file to the LLVM dialect ----*- C++ -*-===//

#ifndef QDIALECT_COMPILER_COMPILE_H
#define QDIALECT_COMPILER_COMPILE_H

#include "QDialect/Compiler/Model.h"
#include "QDialect/Compiler/Options.h"

namespace mlir::q {

/// Reads a model with the options' shapes, extensions and handlers.
llvm::Expected<Model> loadModel(std::unique_ptr<llvm::MemoryBuffer> file,
                                const SessionOptions &options);

/// Runs the options' own passes, optimizes, and keeps the caches, which it
/// returns.
llvm::Expected<SmallVector<KeptCache>>
prepareModel(Model &model, const SessionOptions &options);

/// What is left to do after `prepareModel`.
CompileOptions getCompileOptions(const SessionOptions &options);

/// From `q` to the LLVM dialect, for any target. `hostCpu` is the CPU that
/// launches a GPU's kernels.
void buildLoweringPipeline(OpPassManager &pm, const CompileOptions &options,
                           StringRef hostCpu = "host");

} // namespace mlir::q

#endif // QDIALECT_COMPILER_COMPILE_H
