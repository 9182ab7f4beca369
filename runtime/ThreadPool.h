//===- ThreadPool.h - Runs tasks on waiting threads -------------*- C++ -*-===//

#ifndef QDIALECT_RUNTIME_THREADPOOL_H
#define QDIALECT_RUNTIME_THREADPOOL_H

#include "QDialect/Runtime.h"

#include <atomic>
#include <cstddef>
#include <pthread.h>
#include <utility>

namespace qrt {

/// Keeps data that different threads write apart, and suits any vector.
constexpr size_t kCacheLine = 64;

/// The time on CLOCK_MONOTONIC.
int64_t getNanoseconds();

struct Job {
  QrtTask *task;
  void *closure;
  int64_t count;
  /// Thread `i` gets the memory at `scratch + i * scratchStride`.
  char *scratch;
  int64_t scratchStride;
  bool isTimed;
};

/// What one thread did of a timed job.
struct Share {
  int64_t tasks;
  int64_t start;
  int64_t end;
};

/// Each thread starts on its own run of consecutive tasks, so that it meets the
/// data that it wrote for the previous layer, and then helps the others.
/// Workers receive no signals. The child of a `fork` starts its own.
class ThreadPool {
public:
  static constexpr int kMaxThreads = 256;

  /// Makes do with fewer threads if the system refuses some.
  explicit ThreadPool(int threads);
  ~ThreadPool();
  ThreadPool(const ThreadPool &) = delete;
  ThreadPool &operator=(const ThreadPool &) = delete;

  int size() const { return threadCount; }
  /// Has the next job look for a fork, which costs a system call.
  void beginRun() { mayHaveForked = true; }
  /// The caller works too. Returns when all tasks are done.
  void run(const Job &newJob);
  /// Returns a thread's share of the last job, and forgets it.
  Share takeShare(int thread) {
    return std::exchange(workers[thread].share, {});
  }

private:
  struct alignas(kCacheLine) Worker {
    std::atomic<int64_t> nextTask;
    int64_t endTask;
    ThreadPool *pool;
    pthread_t thread;
    Share share;
  };

  void startWorkers(int threads);
  void serve(int self);
  void awaitJobAfter(uint64_t seen);
  void announce();
  void drain(int self);

  Worker workers[kMaxThreads] = {};
  int threadCount = 1;
  /// The one that has the workers.
  pid_t process = 0;
  bool mayHaveForked = true;
  Job job = {};

  /// Counts jobs. Workers wait for it to change.
  alignas(kCacheLine) std::atomic<uint64_t> generation = 0;
  /// A worker may look at `job` only while it is counted in `helpers` and has
  /// seen `isOpen`. So `run` never waits for a worker that is slow to wake.
  std::atomic<bool> isOpen = false;
  std::atomic<int> helpers = 0;
  std::atomic<bool> isStopping = false;

  std::atomic<int> sleepers = 0;
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t wakeUp = PTHREAD_COND_INITIALIZER;
};

} // namespace qrt

#endif // QDIALECT_RUNTIME_THREADPOOL_H
