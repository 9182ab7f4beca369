//===- Executable.h - A model compiled for this process ---------*- C++ -*-===//

#ifndef QDIALECT_COMPILER_EXECUTABLE_H
#define QDIALECT_COMPILER_EXECUTABLE_H

#include "QDialect/Compiler/Model.h"
#include "QDialect/Compiler/Options.h"
#include "QDialect/Runtime.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir::q {

class LoadedCode;

/// Whether the file is a shared library, as `q-compile` writes them.
bool isSharedLibrary(llvm::MemoryBufferRef file);

/// Machine code and weights, with the threads and memory for one run at a time.
class Executable {
public:
  struct Description {
    /// With the caches, and their length.
    Signature signature;
    SmallVector<KeptCache> caches;
    Metadata metadata;
  };

  /// Consumes the model, so that the compiler's memory is released.
  static llvm::Expected<Executable> compile(Model model,
                                            const CompileOptions &options);
  /// Opens what a `Session` opens, through the compile cache. The error does
  /// not repeat the path.
  static llvm::Expected<Executable> open(StringRef path,
                                         const SessionOptions &options = {});
  static llvm::Expected<Executable> open(llvm::MemoryBufferRef file,
                                         const SessionOptions &options = {});

  /// Another executable with the same code and weights, which may run at the
  /// same time. On a GPU it has its own copy of the weights.
  llvm::Expected<Executable> share(int threads) const;

  const Description &getDescription() const;
  const Signature &getSignature() const { return getDescription().signature; }
  StringRef getTarget() const;
  /// Null for a library, which has a runtime of its own.
  QrtContext *getContext() const;

  llvm::Expected<SmallVector<Tensor>> run(ArrayRef<Tensor> inputs);
  /// Like `run`, but copies no output: each lasts until the next run, and may
  /// be one of the inputs.
  llvm::Expected<SmallVector<Tensor>> runAndBorrow(ArrayRef<Tensor> inputs);

private:
  /// Keeps the code loaded for as long as a context of it lives.
  struct ContextDeleter {
    void operator()(QrtContext *context) const;
    std::shared_ptr<const LoadedCode> code;
  };

  Executable() = default;
  static llvm::Expected<Executable>
  start(std::shared_ptr<const LoadedCode> code, int threads, bool emulate);
  const LoadedCode &getCode() const { return *context.get_deleter().code; }

  std::unique_ptr<QrtContext, ContextDeleter> context;
  bool emulate = false;
  /// The last run's inputs, if one was not aligned.
  SmallVector<Tensor, 0> alignedInputs;
};

} // namespace mlir::q

#endif // QDIALECT_COMPILER_EXECUTABLE_H
