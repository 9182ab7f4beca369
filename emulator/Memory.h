//===- Memory.h - Device memory and LDS, with their checks ------*- C++ -*-===//

#ifndef QDIALECT_EMULATOR_MEMORY_H
#define QDIALECT_EMULATOR_MEMORY_H

#include "llvm/ADT/ArrayRef.h"

#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

namespace qdialect::emulator {

/// What fresh memory and registers hold: a NaN as f32, f16 and bf16.
constexpr uint32_t junk = 0x7fa57fc3;

/// Device addresses are not the host's. Each allocation has a window of its
/// own, so an access that strays does not land in a neighbour.
class DeviceMemory {
public:
  /// Scalar loads may be widened to their alignment, which is at most this.
  static constexpr uint64_t padding = 64;

  /// Returns the address of `size` bytes of junk, or 0.
  uint64_t allocate(uint64_t size);
  void release(uint64_t address);

  /// Returns where the host keeps these bytes, or null unless they are all in
  /// one allocation.
  char *find(uint64_t address, uint64_t size) const {
    uint64_t window = address >> windowBits;
    if (window >= windows.size())
      return nullptr;
    const Allocation &allocation = windows[window];
    uint64_t offset = address - baseOf(window);
    if (offset >= allocation.size || size > allocation.size - offset)
      return nullptr;
    return reinterpret_cast<char *>(allocation.words.get()) + offset;
  }

  /// Says where an access lies that `find` refused.
  std::string describe(uint64_t address, uint64_t size) const;

private:
  static constexpr int windowBits = 36;

  /// Allocations straddle a multiple of 2^32, which exposes a lost carry.
  static uint64_t baseOf(uint64_t window) {
    return (window << windowBits) + (uint64_t(1) << 32) - 256;
  }

  struct Allocation {
    std::unique_ptr<uint32_t[]> words;
    uint64_t size = 0;
  };
  /// The first stays empty, for the null pointer.
  std::vector<Allocation> windows = std::vector<Allocation>(1);
};

/// The LDS of one workgroup after another.
///
/// Between two barriers each wave runs once, and that is its turn. Turns are
/// numbered, and each byte remembers the turns that touched it. So a race is
/// found whatever order the waves run in, and nothing is ever cleared.
class LocalMemory {
public:
  explicit LocalMemory(uint32_t size)
      : bytes(size), lastWrite(size), firstRead(size) {}

  void startWorkgroup() { workgroupStart = turn + 1; }
  /// Orders all earlier accesses before all later ones, as a barrier does.
  void startPhase() { phaseStart = turn + 1; }
  void startTurn() { ++turn; }

  /// Notes an access and returns its bytes, or null if it is an error.
  char *access(uint32_t address, uint32_t size, bool isWrite);

  /// Says what is wrong with an access that was refused.
  std::string describe(uint32_t address, uint32_t size, bool isWrite) const;

private:
  bool isConcurrent(uint32_t other) const {
    return other - phaseStart < turn - phaseStart;
  }

  std::vector<char> bytes;
  /// `firstRead` is the first of the latest phase that had one.
  std::vector<uint32_t> lastWrite, firstRead;
  uint32_t turn = 0, phaseStart = 0, workgroupStart = 0;
};

/// Applies the model of HipEmulatorCounters::ldsBankConflicts to one access by
/// the lanes in `active`.
int countBankConflicts(llvm::ArrayRef<uint32_t> addresses, uint64_t active,
                       uint32_t size);

} // namespace qdialect::emulator

#endif // QDIALECT_EMULATOR_MEMORY_H
