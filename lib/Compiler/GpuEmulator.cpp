//===- GpuEmulator.cpp - Finds the stand-in for HIP -----------------------===//

#include "QDialect/Compiler/GpuEmulator.h"

#include "QDialect/Support/Error.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <dlfcn.h>
#include <mutex>

using namespace mlir;
using namespace mlir::q;

static llvm::sys::DynamicLibrary emulator;

template <typename Function>
static Function *findInEmulator(const char *name) {
  return reinterpret_cast<Function *>(emulator.getAddressOfSymbol(name));
}

/// Looks in the `lib` folder of the program, or of the Python module that this
/// code is in, and else leaves the search to the loader.
static std::string findEmulator() {
  constexpr StringLiteral kName = "libQDialectHipEmulator.so";
  std::string program = llvm::sys::fs::getMainExecutable("", nullptr);
  Dl_info library = {};
  dladdr(&emulator, &library);
  for (StringRef file : {StringRef(program), StringRef(library.dli_fname)}) {
    for (StringRef prefix : {".", "..", "../.."}) {
      SmallString<256> path = llvm::sys::path::parent_path(file);
      llvm::sys::path::append(path, prefix, "lib", kName);
      if (llvm::sys::path::is_absolute(path) && llvm::sys::fs::exists(path))
        return std::string(path);
    }
  }
  return kName.str();
}

llvm::Expected<std::string> q::loadGpuEmulator(StringRef chip) {
  static std::mutex mutex;
  std::scoped_lock lock(mutex);
  std::string path = findEmulator();
  std::string problem = "it has no hipEmulatorSetChip";
  if (!emulator.isValid())
    emulator = llvm::sys::DynamicLibrary::getLibrary(path.c_str(), &problem);
  auto *setChip =
      findInEmulator<decltype(hipEmulatorSetChip)>("hipEmulatorSetChip");
  if (!setChip)
    return makeError("cannot load the GPU emulator: {0}", problem);
  setChip(chip.str().c_str());
  return path;
}

llvm::Error q::useGpuEmulator(QrtContext *context, StringRef chip) {
  llvm::Expected<std::string> path = loadGpuEmulator(chip);
  if (!path)
    return path.takeError();
  qrtUseHipLibrary(context, path->c_str());
  return llvm::Error::success();
}

HipEmulatorCounters q::getGpuEmulatorCounters() {
  auto *get = findInEmulator<decltype(hipEmulatorGetCounters)>(
      "hipEmulatorGetCounters");
  return get ? get() : HipEmulatorCounters{};
}
