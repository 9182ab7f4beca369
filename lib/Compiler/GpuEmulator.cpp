//===- GpuEmulator.cpp - Finds the stand-in for HIP -----------------------===//

#include "QDialect/Compiler/GpuEmulator.h"

#include "QDialect/Support/Error.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::q;

static llvm::sys::DynamicLibrary emulator;

template <typename Function>
static Function *findInEmulator(const char *name) {
  return reinterpret_cast<Function *>(emulator.getAddressOfSymbol(name));
}

llvm::Error q::useGpuEmulator(QrtContext *context, StringRef chip) {
  SmallString<256> path(llvm::sys::fs::getMainExecutable("", nullptr));
  llvm::sys::path::remove_filename(path);
  llvm::sys::path::append(path, "..", "lib", "libQDialectHipEmulator.so");
  std::string problem = "it has no hipEmulatorSetChip";
  if (!emulator.isValid())
    emulator = llvm::sys::DynamicLibrary::getLibrary(path.c_str(), &problem);
  auto *setChip =
      findInEmulator<decltype(hipEmulatorSetChip)>("hipEmulatorSetChip");
  if (!setChip)
    return makeError("cannot load the GPU emulator: {0}", problem);
  setChip(chip.str().c_str());
  qrtUseHipLibrary(context, path.c_str());
  return llvm::Error::success();
}

HipEmulatorCounters q::getGpuEmulatorCounters() {
  auto *get = findInEmulator<decltype(hipEmulatorGetCounters)>(
      "hipEmulatorGetCounters");
  return get ? get() : HipEmulatorCounters{};
}
