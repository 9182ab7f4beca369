//===- Context.cpp - Threads and memory for compiled models ---------------===//

#include "QDialect/Runtime.h"

#include "ThreadPool.h"

#include <cstdlib>
#include <new>
#include <sched.h>
#include <sys/mman.h>
#include <utility>

namespace {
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
} // namespace

struct QrtContext {
  explicit QrtContext(int threads) : pool(threads) {}

  qrt::ThreadPool pool;
  Block arena;
  Block scratch;
  bool isOutOfMemory = false;
};

static int countAvailableCpus() {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof(cpus), &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
}

QrtContext *qrtCreateContext(int threads) {
  void *memory = aligned_alloc(alignof(QrtContext), sizeof(QrtContext));
  if (!memory)
    return nullptr;
  return new (memory) QrtContext(threads > 0 ? threads : countAvailableCpus());
}

void qrtDestroyContext(QrtContext *context) {
  if (context)
    context->~QrtContext();
  free(context);
}

void *qrtBeginRun(QrtContext *context, int64_t arenaBytes) {
  char *arena = context->arena.reserve(arenaBytes);
  context->isOutOfMemory = !arena;
  return arena;
}

const char *qrtEndRun(QrtContext *context) {
  bool hasFailed = std::exchange(context->isOutOfMemory, false);
  return hasFailed ? "not enough memory to run the model" : nullptr;
}

void qrtLaunch(QrtContext *context, QrtTask *task, void *closure, int64_t count,
               int64_t scratchBytes) {
  constexpr auto kLine = static_cast<int64_t>(qrt::kCacheLine);
  int64_t stride = (scratchBytes / kLine + 1) * kLine;
  char *scratch = context->scratch.reserve(stride * context->pool.size());
  context->isOutOfMemory |= !scratch;
  if (!context->isOutOfMemory)
    context->pool.run({task, closure, count, scratch, stride});
}
