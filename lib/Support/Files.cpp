//===- Files.cpp - Reads and writes whole files ---------------------------===//

#include "QDialect/Support/Files.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"

using namespace mlir;
using namespace mlir::q;

namespace fs = llvm::sys::fs;

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
q::readFile(StringRef path) {
  return llvm::errorOrToExpected(llvm::MemoryBuffer::getFileOrSTDIN(path));
}

/// Turns a failed write, which would abort in the stream's destructor, into an
/// error.
static llvm::Error
writeAndCheck(StringRef path, llvm::raw_fd_ostream &os,
              function_ref<llvm::Error(raw_ostream &)> write) {
  llvm::Error error = write(os);
  os.flush();
  if (os.has_error())
    error =
        joinErrors(std::move(error), llvm::createFileError(path, os.error()));
  os.clear_error();
  return error;
}

llvm::Error q::writeFile(StringRef path,
                         function_ref<llvm::Error(raw_ostream &)> write) {
  // A device or a pipe cannot be replaced.
  fs::file_status status;
  if (path == "-" || (!fs::status(path, status) && fs::is_other(status))) {
    std::error_code problem;
    llvm::raw_fd_ostream os(path, problem);
    return problem ? llvm::createFileError(path, problem)
                   : writeAndCheck(path, os, write);
  }
  llvm::Expected<fs::TempFile> draft =
      fs::TempFile::create(path + ".%%%%%%.tmp");
  if (!draft)
    return llvm::createFileError(path, draft.takeError());
  llvm::raw_fd_ostream os(draft->FD, /*shouldClose=*/false);
  if (llvm::Error error = writeAndCheck(path, os, write))
    return joinErrors(std::move(error), draft->discard());
  if (llvm::Error error = draft->keep(path))
    return llvm::createFileError(path, std::move(error));
  return llvm::Error::success();
}
