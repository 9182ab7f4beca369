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

/// A file that will replace `path`. Where the file system allows, it has no
/// name while it is written, so that a kill leaves nothing. LLVM's TempFile
/// would instead take over the signals of the program that we are embedded in.
class FileGroup::Draft {
public:
  explicit Draft(StringRef path) : path(path) {}
  Draft(const Draft &) = delete;
  Draft &operator=(const Draft &) = delete;
  ~Draft() {
    if (file >= 0)
      ::close(file);
    if (!name.empty())
      unlink(name.c_str());
  }

  int getFile() const { return file; }

  llvm::Error create(unsigned mode) {
    std::string folder = llvm::sys::path::parent_path(path).str();
    if (fs::exists(kOpenFiles))
      file = open(folder.empty() ? "." : folder.c_str(),
                  O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    if (file >= 0)
      return llvm::Error::success();
    return describe(
        fs::createUniqueFile(getPattern(), file, name, fs::OF_None, mode));
  }

  /// Leaves it under a temporary name, since a link cannot replace a file.
  llvm::Error close() {
    if (file < 0)
      return llvm::Error::success();
    if (name.empty()) {
      fs::createUniquePath(getPattern(), name, /*MakeAbsolute=*/false);
      std::string handle = kOpenFiles + std::to_string(file);
      if (linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, name.c_str(),
                 AT_SYMLINK_FOLLOW) != 0)
        return describe(llvm::errnoAsErrorCode());
    }
    // A network's file system may report a full disk only now.
    return describe(fs::closeFile(file));
  }

  llvm::Error publish() {
    std::error_code problem = fs::rename(name, path);
    if (!problem)
      name.clear();
    return describe(problem);
  }

private:
  static constexpr const char *kOpenFiles = "/proc/self/fd/";

  std::string getPattern() const { return path + ".%%%%%%%%.tmp"; }

  llvm::Error describe(std::error_code problem) const {
    return problem ? llvm::createFileError(path, problem)
                   : llvm::Error::success();
  }

  std::string path;
  SmallString<256> name;
  int file = -1;
};

FileGroup::FileGroup() = default;
FileGroup::~FileGroup() = default;

llvm::Error FileGroup::add(StringRef path,
                           function_ref<llvm::Error(raw_ostream &)> write,
                           unsigned mode) {
  // A device or a pipe cannot be replaced, and a folder gets its error early.
  fs::file_status status;
  if (path == "-" ||
      (!fs::status(path, status) && !fs::is_regular_file(status))) {
    std::error_code problem;
    llvm::raw_fd_ostream os(path, problem);
    return problem ? llvm::createFileError(path, problem)
                   : writeAndCheck(path, os, write);
  }
  auto draft = std::make_unique<Draft>(path);
  if (llvm::Error error = draft->create(mode))
    return error;
  llvm::raw_fd_ostream os(draft->getFile(), /*shouldClose=*/false);
  if (llvm::Error error = writeAndCheck(path, os, write))
    return error;
  drafts.push_back(std::move(draft));
  // A model may have more outputs than a process may have open files.
  constexpr size_t kMaxOpen = 16;
  return drafts.size() > kMaxOpen ? drafts.back()->close()
                                  : llvm::Error::success();
}

llvm::Error FileGroup::publish() {
  std::vector<std::unique_ptr<Draft>> finished = std::exchange(drafts, {});
  for (auto step : {&Draft::close, &Draft::publish})
    for (const std::unique_ptr<Draft> &draft : finished)
      if (llvm::Error error = std::invoke(step, draft))
        return error;
  return llvm::Error::success();
}

llvm::Error q::writeFile(StringRef path,
                         function_ref<llvm::Error(raw_ostream &)> write,
                         unsigned mode) {
  FileGroup files;
  if (llvm::Error error = files.add(path, write, mode))
    return error;
  return files.publish();
}
