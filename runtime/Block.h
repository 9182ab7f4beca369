//===- Block.h - Host memory that is kept between runs ----------*- C++ -*-===//

#ifndef QDIALECT_RUNTIME_BLOCK_H
#define QDIALECT_RUNTIME_BLOCK_H

#include <cstdint>
#include <sys/mman.h>

namespace qrt {

/// Memory that is reused, so that a steady model allocates nothing.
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

  /// Like `reserve`, but shrinks after some requests in a row for a small part,
  /// as a decoder's tokens are after its prompt. Sizes that only vary keep it.
  char *refit(int64_t bytes) {
    smallRequests = bytes < capacity / 4 ? smallRequests + 1 : 0;
    if (smallRequests == kPatience)
      release();
    return reserve(bytes);
  }

private:
  static constexpr int kPatience = 4;

  void release() {
    if (data)
      munmap(data, capacity);
    data = nullptr;
    smallRequests = 0;
  }

  char *data = nullptr;
  int64_t capacity = 0;
  int smallRequests = 0;
};

} // namespace qrt

#endif // QDIALECT_RUNTIME_BLOCK_H
