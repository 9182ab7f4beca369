//===- CodeObject.h - Loading kernels ---------------------------*- C++ -*-===//

#ifndef QDIALECT_EMULATOR_CODEOBJECT_H
#define QDIALECT_EMULATOR_CODEOBJECT_H

#include "Decoders.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/AMDHSAKernelDescriptor.h"
#include "llvm/Support/Error.h"

namespace qdialect::emulator {

struct Instruction {
  Action action;
  u32 size = 0;
  std::string text;
};

struct Kernel {
  /// An argument that the runtime supplies, such as `hidden_group_size_x`.
  struct HiddenArgument {
    std::string kind;
    u64 offset, size;
  };

  std::string name;
  const Chip *chip = nullptr;
  llvm::amdhsa::kernel_descriptor_t descriptor = {};
  /// The bytes of arguments that the caller supplies.
  u64 argumentBytes = 0;
  std::vector<HiddenArgument> hiddenArguments;
  /// Work-items in a workgroup. `requiredItems` is 0 if any number will do.
  u64 maxItems = 0, requiredItems = 0;
  /// The first instruction's address, on the device and in the file.
  u64 entry = 0, entryInFile = 0;
  /// One for each word. Those inside an instruction have no action.
  std::vector<Instruction> code;
};

/// An ELF file as lld links it, in device memory and decoded.
class CodeObject {
public:
  /// Returns the EF_AMDGPU_MACH field, or nothing if this is no code object.
  static std::optional<unsigned> machineOf(const void *image);

  explicit CodeObject(DeviceMemory &memory) : memory(memory) {}
  ~CodeObject();
  CodeObject(const CodeObject &) = delete;
  CodeObject &operator=(const CodeObject &) = delete;

  /// The error lists everything that the emulator cannot run.
  llvm::Error load(const void *image, const Chip &chip);

  llvm::StringMap<Kernel> kernels;

private:
  DeviceMemory &memory;
  u64 base = 0;
};

/// Runs a one-dimensional grid to its end, or to the first fault.
llvm::Error launch(const Kernel &kernel, u32 workgroups, u32 items,
                   u32 ldsBytes, const void *arguments, DeviceMemory &memory,
                   HipEmulatorCounters &counters);

} // namespace qdialect::emulator

#endif // QDIALECT_EMULATOR_CODEOBJECT_H
