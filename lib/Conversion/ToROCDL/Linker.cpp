//===- Linker.cpp - Links a shared library in this process ----------------===//

#include "QDialect/Conversion/Linker.h"

#include "QDialect/Support/Error.h"
#include "QDialect/Support/Files.h"
#include "lld/Common/Driver.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SaveAndRestore.h"

#include <fcntl.h>
#include <mutex>
#include <sys/stat.h>
#include <thread>
#include <unistd.h>

LLD_HAS_DRIVER(elf)

using namespace mlir;
using namespace mlir::q;

Linker::~Linker() {
  if (!folder.empty())
    std::ignore = llvm::sys::fs::remove_directories(folder);
}

llvm::Error Linker::addInput(StringRef name,
                             function_ref<void(raw_ostream &)> write) {
  if (folder.empty())
    if (std::error_code problem =
            llvm::sys::fs::createUniqueDirectory("qdialect", folder)) {
      folder.clear();
      return makeError("cannot make a temporary folder: {0}",
                       problem.message());
    }
  inputs.push_back((folder + "/" + name).str());
  return writeFile(inputs.back(), [&](raw_ostream &os) {
    write(os);
    return llvm::Error::success();
  });
}

llvm::Error Linker::addInput(StringRef name, StringRef contents) {
  return addInput(name, [&](raw_ostream &os) { os << contents; });
}

static llvm::Error runLld(ArrayRef<const char *> arguments) {
  // lld has global state.
  static std::mutex mutex;
  std::lock_guard lock(mutex);
  // It would also reset every command-line option of the program.
  llvm::cl::SubCommand &options = llvm::cl::SubCommand::getTopLevel();
  llvm::SaveAndRestore named(options.OptionsMap, {});
  llvm::SaveAndRestore positional(options.PositionalOpts, {});
  llvm::SaveAndRestore unknown(options.SinkOpts, {});
  std::string messages;
  llvm::raw_string_ostream os(messages);
  if (lld::lldMain(arguments, os, os, {{lld::Gnu, &lld::elf::link}}).retCode)
    return makeError("{0}", StringRef(messages).trim());
  return llvm::Error::success();
}

static void copyUntilEnd(int file, raw_ostream &os) {
  std::vector<char> chunk(1 << 16);
  while (true) {
    ssize_t count =
        llvm::sys::RetryAfterSignal(-1, read, file, chunk.data(), chunk.size());
    if (count <= 0)
      return;
    os.write(chunk.data(), count);
  }
}

llvm::Error Linker::link(raw_ostream &os, ArrayRef<std::string> flags) {
  assert(!inputs.empty() && "nothing to link");
  // To write a regular file, lld would take over the process's signals.
  std::string pipe = (folder + "/output").str();
  SmallVector<const char *> arguments = {
      "ld.lld", "-shared", "--no-undefined", "--threads=1", "-o", pipe.c_str()};
  for (const std::string &argument :
       llvm::concat<const std::string>(flags, inputs))
    arguments.push_back(argument.c_str());

  // The reader sees no end while this writer is open, whatever lld does.
  int writer = mkfifo(pipe.c_str(), 0600) == 0
                   ? open(pipe.c_str(), O_RDWR | O_CLOEXEC)
                   : -1;
  int reader = writer >= 0 ? open(pipe.c_str(), O_RDONLY | O_CLOEXEC) : -1;
  if (reader < 0) {
    std::error_code problem = llvm::errnoAsErrorCode();
    if (writer >= 0)
      close(writer);
    return llvm::createFileError(pipe, problem);
  }
  std::thread copier([&] { copyUntilEnd(reader, os); });
  llvm::Error error = runLld(arguments);
  close(writer);
  copier.join();
  close(reader);
  unlink(pipe.c_str());
  return error;
}
