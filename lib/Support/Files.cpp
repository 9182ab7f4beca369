//===- Files.cpp - Reads and writes whole files ---------------------------===//

#include "QDialect/Support/Files.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

#include <fcntl.h>
#include <unistd.h>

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

namespace {
/// A file that will replace `path`. Where the file system allows, it has no
/// name until then, so that a kill leaves nothing. LLVM's TempFile would
/// instead take over the signals of the program that we are embedded in.
class Draft {
public:
  explicit Draft(StringRef path) : path(path) {}
  Draft(const Draft &) = delete;
  Draft &operator=(const Draft &) = delete;
  ~Draft() {
    if (file >= 0)
      close(file);
    if (!name.empty())
      unlink(name.c_str());
  }

  int getFile() const { return file; }

  std::error_code create(unsigned mode) {
    std::string folder = llvm::sys::path::parent_path(path).str();
    if (fs::exists(kOpenFiles))
      file = open(folder.empty() ? "." : folder.c_str(),
                  O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    if (file >= 0)
      return {};
    return fs::createUniqueFile(getPattern(), file, name, fs::OF_None, mode);
  }

  std::error_code publish() {
    // A link cannot replace a file.
    if (name.empty()) {
      fs::createUniquePath(getPattern(), name, /*MakeAbsolute=*/false);
      std::string handle = kOpenFiles + std::to_string(file);
      if (linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, name.c_str(),
                 AT_SYMLINK_FOLLOW) != 0)
        return llvm::errnoAsErrorCode();
    }
    if (std::error_code problem = fs::rename(name, path))
      return problem;
    name.clear();
    return {};
  }

private:
  static constexpr const char *kOpenFiles = "/proc/self/fd/";

  std::string getPattern() const { return (path + ".%%%%%%%%.tmp").str(); }

  StringRef path;
  SmallString<256> name;
  int file = -1;
};
} // namespace

llvm::Error q::writeFile(StringRef path,
                         function_ref<llvm::Error(raw_ostream &)> write,
                         unsigned mode) {
  // A device or a pipe cannot be replaced.
  fs::file_status status;
  if (path == "-" || (!fs::status(path, status) && fs::is_other(status))) {
    std::error_code problem;
    llvm::raw_fd_ostream os(path, problem);
    return problem ? llvm::createFileError(path, problem)
                   : writeAndCheck(path, os, write);
  }
  Draft draft(path);
  if (std::error_code problem = draft.create(mode))
    return llvm::createFileError(path, problem);
  llvm::raw_fd_ostream os(draft.getFile(), /*shouldClose=*/false);
  if (llvm::Error error = writeAndCheck(path, os, write))
    return error;
  if (std::error_code problem = draft.publish())
    return llvm::createFileError(path, problem);
  return llvm::Error::success();
}
