//===- LoadedCode.h - A compiled model in this process ----------*- C++ -*-===//

#ifndef QDIALECT_LIB_COMPILER_LOADEDCODE_H
#define QDIALECT_LIB_COMPILER_LOADEDCODE_H

#include "MachineCode.h"

namespace mlir::q {

/// Code and weights, which any number of contexts may run at once. A context
/// serves only the code that made it, since a library has a runtime of its own.
class LoadedCode {
public:
  virtual ~LoadedCode() = default;

  virtual llvm::Expected<QrtContext *> createContext(int threads) const = 0;
  virtual void destroyContext(QrtContext *context) const = 0;
  virtual void useHipLibrary(QrtContext *context, const char *path) const = 0;
  /// As a `QrtEntry` does. The inputs are valid and aligned.
  virtual const char *run(QrtContext *context, ArrayRef<Tensor> inputs,
                          MutableArrayRef<QrtTensor> outputs) const = 0;

  Executable::Description description;
  std::string target;
  bool isLibrary = false;
};

/// Links the code with this program's runtime.
llvm::Expected<std::unique_ptr<LoadedCode>> linkInMemory(MachineCode code);

/// Loads a shared library that `q-compile` has written.
llvm::Expected<std::unique_ptr<LoadedCode>>
loadLibrary(llvm::MemoryBufferRef file);

} // namespace mlir::q

#endif // QDIALECT_LIB_COMPILER_LOADEDCODE_H
