//===- Transfers.cpp - Moves tensors to, from and within a GPU ------------===//

#include "Device.h"

#include <cstring>

using namespace qrt;

void Device::copy(void *to, const void *from, int64_t bytes) {
  if (isStreamReady && status.isOk() && to != from && bytes != 0)
    check(library.hipMemcpyDtoDAsync(to, from, bytes, stream),
          "copy a tensor within the GPU");
}

void Device::upload(void *to, const void *from, int64_t bytes) {
  if (isOnStream)
    copy(to, from, bytes);
  else if (isWorking() && bytes != 0)
    check(library.hipMemcpyHtoDAsync(to, from, bytes, stream),
          "copy an input to the GPU");
}

void *Device::mapMirror(QrtMirror &mirror) {
  if (!mirror.memory) {
    mirror.library = library;
    mirror.memory = allocate(mirror.bytes, "caches");
  }
  // This copy waits, so that bytes that failed to arrive are never kept.
  if (mirror.memory && !mirror.isLoaded)
    mirror.isLoaded =
        check(library.hipMemcpyHtoD(mirror.memory, mirror.host, mirror.bytes),
              "copy a cache to the GPU");
  mirror.isHostStale = mirror.isLoaded;
  return mirror.memory;
}

void *Device::mapCache(void *input, int64_t bytes) {
  if (!isWorking())
    return nullptr;
  // Kernels expect what the arena gives them.
  if (isOnStream && input && reinterpret_cast<uintptr_t>(input) % 64 == 0)
    return input;
  Mapping *mapping = mappings.push();
  if (!mapping) {
    status.failForMemory();
    return nullptr;
  }
  *mapping = {input, nullptr, bytes, false};
  for (QrtMirror *mirror : mirrors) {
    if (!isOnStream && mirror->host == input && mirror->bytes == bytes) {
      mapping->isMirrored = true;
      return mapping->memory = mapMirror(*mirror);
    }
  }
  mapping->memory = takeBuffer(bytes);
  if (!mapping->memory)
    status.failForMemory();
  upload(mapping->memory, input, bytes);
  return mapping->memory;
}

/// Copies to where the caller has its tensors.
void Device::fetch(void *to, const void *from, int64_t bytes) {
  if (isOnStream)
    copy(to, from, bytes);
  else if (bytes != 0)
    check(library.hipMemcpyDtoHAsync(to, from, bytes, stream),
          "copy an output from the GPU");
}

void *Device::download(const void *from, int64_t bytes) {
  if (!isWorking())
    return nullptr;
  if (Mapping *cache = mappings.find([&](const Mapping &mapping) {
        return mapping.memory == from && mapping.bytes == bytes;
      })) {
    // A second output in the same memory is no cache, and will be read.
    if (!std::exchange(cache->isMirrored, false))
      fetch(cache->input, from, bytes);
    return status.isOk() ? cache->input : nullptr;
  }
  if (isOnStream)
    return const_cast<void *>(from);
  Download *slot = downloads.find(
      [](const Download &candidate) { return !candidate.isTaken; });
  if (!slot)
    slot = downloads.push();
  char *to = slot ? slot->memory.reserve(bytes) : nullptr;
  if (!to) {
    status.failForMemory();
    return nullptr;
  }
  slot->isTaken = true;
  fetch(to, from, bytes);
  return status.isOk() ? to : nullptr;
}

int64_t Device::read(const void *from, int64_t bytes) {
  readValue = 0;
  bool hasArrived =
      (model || isStreamReady) && status.isOk() &&
      check(library.hipMemcpyDtoHAsync(&readValue, from, bytes, stream),
            "copy a size from the GPU") &&
      check(library.hipStreamSynchronize(stream), "wait for the GPU");
  return hasArrived ? readValue : 0;
}

int64_t Device::readInput(const void *from, int64_t bytes) {
  if (isOnStream)
    return read(from, bytes);
  int64_t value = 0;
  memcpy(&value, from, bytes);
  return value;
}
