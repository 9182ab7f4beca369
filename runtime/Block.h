//===- Block.h - Host memory that is kept between runs ----------*- C++ -*-===//

#ifndef QDIALECT_RUNTIME_BLOCK_H
#define QDIALECT_RUNTIME_BLOCK_H

#include <cstdint>
#include <sys/mman.h>

namespace qrt {

/// Memory that only grows, so that a steady model allocates nothing.
class Block {
public:
  Block() = default;
  ~Block() { release(); }
  Block(const Block &) = delete;
  Block &operator=(const Block &) = delete;

  /// Returns at least `bytes`, whose contents are arbitrary, or null.
  char *reserve(int64_t bytes) {
    if (bytes < 0)
      return nullptr;
    if (data && bytes <= capacity)
      return data;
    release();
    capacity = bytes + 1; // A mapping cannot be empty.
    void *pages = mmap(nullptr, capacity, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    data = pages == MAP_FAILED ? nullptr : static_cast<char *>(pages);
    return data;
  }

private:
  void release() {
    if (data)
      munmap(data, capacity);
  }

  char *data = nullptr;
  int64_t capacity = 0;
};

} // namespace qrt

#endif // QDIALECT_RUNTIME_BLOCK_H
