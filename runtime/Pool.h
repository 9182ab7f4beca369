//===- Pool.h - Buffers whose sizes a run finds out -------------*- C++ -*-===//

#ifndef QDIALECT_RUNTIME_POOL_H
#define QDIALECT_RUNTIME_POOL_H

#include "List.h"

#include <cstdint>

namespace qrt {

/// Lends blocks whose sizes are powers of two, and keeps them between runs. So
/// a steady loop allocates nothing, and a tensor that keeps growing leaves
/// behind only a few times its size.
class Pool {
public:
  /// Returns at least `bytes`, or null. A new block is `allocate(capacity)`.
  template <typename Allocate>
  void *take(int64_t bytes, Allocate allocate) {
    if (bytes < 0 || bytes > kLargest)
      return nullptr;
    int64_t capacity = kSmallest;
    while (capacity < bytes)
      capacity *= 2;
    Entry *entry = entries.find([&](const Entry &candidate) {
      return !candidate.isTaken && candidate.capacity == capacity;
    });
    if (!entry) {
      entry = entries.push();
      if (!entry)
        return nullptr;
      entry->memory = allocate(capacity);
      if (!entry->memory) {
        entries.pop();
        return nullptr;
      }
      entry->capacity = capacity;
    }
    entry->isTaken = true;
    return entry->memory;
  }

  void giveBack(const void *memory) {
    if (Entry *entry = entries.find(
            [&](const Entry &candidate) { return candidate.memory == memory; }))
      entry->isTaken = false;
  }

  void giveAllBack() {
    entries.forEach([](Entry &entry) { entry.isTaken = false; });
  }

  /// The owner must call this last, to free what it has allocated.
  template <typename Release>
  void releaseAll(Release release) {
    entries.forEach([&](Entry &entry) { release(entry.memory); });
  }

private:
  static constexpr int64_t kSmallest = 256;
  static constexpr int64_t kLargest = int64_t{1} << 48;

  struct Entry {
    void *memory = nullptr;
    int64_t capacity = 0;
    bool isTaken = false;
  };

  List<Entry> entries;
};

} // namespace qrt

#endif // QDIALECT_RUNTIME_POOL_H
