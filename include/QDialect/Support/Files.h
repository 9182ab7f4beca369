//===- Files.h - Reads and writes whole files -------------------*- C++ -*-===//

#ifndef QDIALECT_SUPPORT_FILES_H
#define QDIALECT_SUPPORT_FILES_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::q {

/// "-" is the standard input. The error does not repeat the path.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> readFile(StringRef path);

/// Writes the file whole or, on any error, leaves it as it was. "-" is the
/// standard output. `mode` has the permissions, before the umask.
llvm::Error writeFile(StringRef path,
                      function_ref<llvm::Error(raw_ostream &)> write,
                      unsigned mode = 0666);

/// Files that belong together, such as a model and its weights. None replaces
/// an existing file until all are written.
class FileGroup {
public:
  FileGroup();
  ~FileGroup();

  /// As `writeFile`. `write` may add other files.
  llvm::Error add(StringRef path,
                  function_ref<llvm::Error(raw_ostream &)> write,
                  unsigned mode = 0666);
  /// Gives the files their names, in the order in which they were finished.
  llvm::Error publish();

private:
  class Draft;
  std::vector<std::unique_ptr<Draft>> drafts;
};

} // namespace mlir::q

#endif // QDIALECT_SUPPORT_FILES_H
