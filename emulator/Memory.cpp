//===- Memory.cpp - Device memory and LDS, with their checks --------------===//

#include "Memory.h"

#include "llvm/Support/FormatVariadic.h"

#include <algorithm>
#include <bit>

using namespace llvm;

namespace qdialect::emulator {

uint64_t DeviceMemory::allocate(uint64_t size) {
  if (size > uint64_t(1) << (windowBits - 1))
    return 0;
  uint64_t count = (size + padding) / 4 + 1;
  std::unique_ptr<uint32_t[]> words(new (std::nothrow) uint32_t[count]);
  if (!words)
    return 0;
  std::fill_n(words.get(), count, junk);

  uint64_t window = 1;
  while (window < windows.size() && windows[window].words)
    ++window;
  if (window == windows.size())
    windows.emplace_back();
  windows[window] = {std::move(words), size};
  return baseOf(window);
}

void DeviceMemory::release(uint64_t address) {
  windows[address >> windowBits] = {};
}

std::string DeviceMemory::describe(uint64_t address, uint64_t size) const {
  uint64_t window = address >> windowBits;
  if (window >= windows.size() || !windows[window].words)
    return formatv("{0} bytes at {1:x}, outside every allocation", size,
                   address);
  return formatv("{0} bytes at offset {1}, outside an allocation of {2} bytes",
                 size, int64_t(address - baseOf(window)), windows[window].size);
}

char *LocalMemory::access(uint32_t address, uint32_t size, bool isWrite) {
  if (uint64_t(address) + size > bytes.size())
    return nullptr;
  uint32_t *written = &lastWrite[address], *read = &firstRead[address];
  if (isWrite) {
    for (uint32_t i = 0; i < size; ++i) {
      if (isConcurrent(written[i]) || isConcurrent(read[i]))
        return nullptr;
      written[i] = turn;
    }
    return &bytes[address];
  }
  for (uint32_t i = 0; i < size; ++i) {
    if (written[i] < workgroupStart || isConcurrent(written[i]))
      return nullptr;
    if (read[i] < phaseStart)
      read[i] = turn;
  }
  return &bytes[address];
}

std::string LocalMemory::describe(uint32_t address, uint32_t size,
                                  bool isWrite) const {
  StringRef verb = isWrite ? "writes" : "reads";
  if (uint64_t(address) + size > bytes.size())
    return formatv(
        "{0} {1} bytes at LDS address {2}, outside the workgroup's {3} bytes",
        verb, size, address, bytes.size());
  for (uint32_t at = address; at < address + size; ++at) {
    bool wasWritten = isConcurrent(lastWrite[at]);
    if (wasWritten || (isWrite && isConcurrent(firstRead[at])))
      return formatv("LDS race: {0} address {1}, which wave {2} {3} with no "
                     "barrier between",
                     verb, at,
                     (wasWritten ? lastWrite[at] : firstRead[at]) - phaseStart,
                     wasWritten ? "writes" : "reads");
    if (!isWrite && lastWrite[at] < workgroupStart)
      return formatv("reads LDS address {0}, which the workgroup has not "
                     "written before a barrier",
                     at);
  }
  llvm_unreachable("the access is sound");
}

int countBankConflicts(ArrayRef<uint32_t> addresses, uint64_t active,
                       uint32_t size) {
  constexpr uint32_t banks = 32;
  uint32_t groupSize = banks / std::bit_ceil((size + 3) / 4);
  int conflicts = 0;
  for (size_t first = 0; first < addresses.size(); first += groupSize) {
    uint32_t words[banks][banks];
    uint8_t counts[banks] = {}, cycles = 1;
    for (size_t lane = first; lane < first + groupSize; ++lane) {
      if (!(active >> lane & 1))
        continue;
      uint32_t last = (addresses[lane] + size - 1) / 4;
      for (uint32_t word = addresses[lane] / 4; word <= last; ++word) {
        uint32_t *queue = words[word % banks];
        uint8_t &count = counts[word % banks];
        if (count && is_contained(ArrayRef(queue, count), word))
          continue;
        queue[count++] = word;
        cycles = std::max(cycles, count);
      }
    }
    conflicts += cycles - 1;
  }
  return conflicts;
}

} // namespace qdialect::emulator
