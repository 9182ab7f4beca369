//===- ThreadPool.cpp - Runs tasks on waiting threads ---------------------===//

#include "ThreadPool.h"

#include <csignal>
#include <ctime>
#include <sched.h>
#include <unistd.h>

using namespace qrt;

/// Longer than the gap between two layers, and short beside a time slice.
static constexpr int64_t kSpinNanoseconds = 500'000;

int64_t qrt::getNanoseconds() {
  timespec now = {};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

/// Spins for a moment. Returns whether `isDone` came true.
template <typename Predicate>
static bool spinBriefly(Predicate isDone) {
  for (int i = 0; i < 256; ++i) {
    if (isDone())
      return true;
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
  }
  // With more threads than CPUs, the one that is waited for needs this CPU.
  sched_yield();
  return false;
}

ThreadPool::ThreadPool(int threads) { startWorkers(threads); }

void ThreadPool::startWorkers(int threads) {
  process = getpid();
  // After a fork, these may count threads that are gone, or be locked by one.
  generation = 0;
  helpers = sleepers = 0;
  isOpen = false;
  mutex = PTHREAD_MUTEX_INITIALIZER;
  wakeUp = PTHREAD_COND_INITIALIZER;

  // Signals are for the program's threads, but for those of a worker's faults.
  sigset_t blocked;
  sigset_t previous;
  sigfillset(&blocked);
  for (int fault : {SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP})
    sigdelset(&blocked, fault);
  pthread_sigmask(SIG_BLOCK, &blocked, &previous);
  auto start = [](void *argument) -> void * {
    auto *worker = static_cast<Worker *>(argument);
    worker->pool->serve(static_cast<int>(worker - worker->pool->workers));
    return nullptr;
  };
  for (threadCount = 1; threadCount < threads && threadCount < kMaxThreads;
       ++threadCount) {
    Worker &worker = workers[threadCount];
    worker.pool = this;
    if (pthread_create(&worker.thread, nullptr, start, &worker) != 0)
      break;
  }
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

ThreadPool::~ThreadPool() {
  if (process != getpid())
    return;
  isStopping = true;
  announce();
  for (int i = 1; i < threadCount; ++i)
    pthread_join(workers[i].thread, nullptr);
}

void ThreadPool::announce() {
  ++generation;
  if (sleepers == 0)
    return;
  pthread_mutex_lock(&mutex);
  pthread_cond_broadcast(&wakeUp);
  pthread_mutex_unlock(&mutex);
}

void ThreadPool::awaitJobAfter(uint64_t seen) {
  auto hasArrived = [&] { return generation != seen; };
  for (int64_t end = getNanoseconds() + kSpinNanoseconds;
       getNanoseconds() < end;)
    if (spinBriefly(hasArrived))
      return;
  pthread_mutex_lock(&mutex);
  ++sleepers;
  while (!hasArrived())
    pthread_cond_wait(&wakeUp, &mutex);
  --sleepers;
  pthread_mutex_unlock(&mutex);
}

void ThreadPool::serve(int self) {
  for (uint64_t seen = 0;;) {
    awaitJobAfter(seen);
    seen = generation;
    if (isStopping)
      return;
    ++helpers;
    if (isOpen)
      drain(self);
    --helpers;
  }
}

void ThreadPool::drain(int self) {
  char *scratch = job.scratch + self * job.scratchStride;
  int64_t start = job.isTimed ? getNanoseconds() : 0;
  int64_t tasks = 0;
  for (int i = 0; i < threadCount; ++i) {
    Worker &owner = workers[(self + i) % threadCount];
    for (int64_t index = owner.nextTask++; index < owner.endTask;
         index = owner.nextTask++, ++tasks)
      job.task(job.closure, index, scratch);
  }
  if (job.isTimed && tasks > 0)
    workers[self].share = {tasks, start, getNanoseconds()};
}

void ThreadPool::run(const Job &newJob) {
  if (threadCount == 1 || newJob.count <= 1) {
    for (int64_t index = 0; index < newJob.count; ++index)
      newJob.task(newJob.closure, index, newJob.scratch);
    return;
  }
  if (std::exchange(mayHaveForked, false) && process != getpid())
    startWorkers(threadCount);
  job = newJob;
  for (int i = 0; i < threadCount; ++i) {
    workers[i].nextTask = job.count * i / threadCount;
    workers[i].endTask = job.count * (i + 1) / threadCount;
  }
  isOpen = true;
  announce();
  drain(0);
  isOpen = false;
  while (!spinBriefly([&] { return helpers == 0; }))
    ;
}
