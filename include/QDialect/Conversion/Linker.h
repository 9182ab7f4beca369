//===- Linker.h - Links a shared library in this process --------*- C++ -*-===//

#ifndef QDIALECT_CONVERSION_LINKER_H
#define QDIALECT_CONVERSION_LINKER_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

namespace mlir::q {

/// Runs lld, which reads and writes only files, in a temporary folder.
class Linker {
public:
  Linker() = default;
  ~Linker();
  Linker(const Linker &) = delete;
  Linker &operator=(const Linker &) = delete;

  /// Adds an object, a library or a script to link.
  llvm::Error addInput(StringRef name, function_ref<void(raw_ostream &)> write);
  llvm::Error addInput(StringRef name, StringRef contents);

  /// Writes a shared library of the inputs, which must leave no symbol
  /// undefined. Several threads may link at once; they take turns.
  llvm::Error link(raw_ostream &os, ArrayRef<std::string> flags = {});

private:
  SmallString<128> folder;
  SmallVector<std::string> inputs;
};

} // namespace mlir::q

#endif // QDIALECT_CONVERSION_LINKER_H
