//===- RuntimeTests.cpp - The thread pool and the context's memory --------===//

#include "QDialect/Runtime.h"

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstring>
#include <gtest/gtest.h>
#include <memory>
#include <set>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <utility>
#include <vector>

namespace {

auto makeContext(int threads) {
  return std::unique_ptr<QrtContext, decltype(&qrtDestroyContext)>(
      qrtCreateContext(threads), qrtDestroyContext);
}

template <typename Task>
void launch(QrtContext *context, int64_t count, int64_t scratchBytes,
            Task task) {
  auto call = [](void *closure, int64_t index, void *scratch) {
    (*static_cast<Task *>(closure))(index, static_cast<char *>(scratch));
  };
  qrtLaunch(context, call, &task, count, scratchBytes);
}

/// Succeeds only if two tasks are ever running at the same time.
void expectTwoTasksMeet(QrtContext *context) {
  std::atomic<int> arrived = 0;
  std::atomic<int> met = 0;
  auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
  launch(context, 2, 0, [&](int64_t, char *) {
    ++arrived;
    while (arrived < 2 && std::chrono::steady_clock::now() < deadline)
      std::this_thread::yield();
    met += arrived == 2;
  });
  EXPECT_EQ(met, 2);
}

TEST(Launch, RunsEachTaskOnce) {
  for (int threads : {1, 2, 3, 8}) {
    auto context = makeContext(threads);
    for (int round = 0; round < 2000; ++round) {
      std::vector<std::atomic<int>> runs(round % 37);
      launch(context.get(), std::ssize(runs), 0,
             [&](int64_t i, char *) { ++runs[i]; });
      for (const std::atomic<int> &count : runs)
        ASSERT_EQ(count, 1);
    }
  }
}

TEST(Launch, UsesWorkersAndWakesThemFromSleep) {
  auto context = makeContext(2);
  expectTwoTasksMeet(context.get());
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  expectTwoTasksMeet(context.get());
}

TEST(Launch, WorksInTheChildOfAFork) {
  auto used = makeContext(2);
  auto unused = makeContext(2);
  // The workers are asleep in the first round, and spin in the second.
  for (int round = 0; round < 2; ++round) {
    if (round == 0)
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    pid_t child = fork();
    if (child == 0) {
      alarm(120);
      qrtBeginRun(used.get(), 0);
      expectTwoTasksMeet(used.get());
      used.reset();
      unused.reset();
      _exit(HasFailure());
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
    expectTwoTasksMeet(used.get());
  }
}

TEST(Launch, BlocksSignalsOnlyInWorkers) {
  auto context = makeContext(2);
  std::atomic<int> arrived = 0;
  std::thread::id caller = std::this_thread::get_id();
  launch(context.get(), 2, 0, [&](int64_t, char *) {
    for (++arrived; arrived < 2;)
      std::this_thread::yield();
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    EXPECT_EQ(sigismember(&blocked, SIGINT),
              std::this_thread::get_id() != caller);
    EXPECT_FALSE(sigismember(&blocked, SIGSEGV));
  });
}

TEST(Observe, SeesTasksThenTheirKernelThenTheRun) {
  auto context = makeContext(2);
  std::vector<QrtSpan> spans;
  auto observer = [](void *closure, const QrtSpan *span) {
    static_cast<std::vector<QrtSpan> *>(closure)->push_back(*span);
  };
  qrtObserve(context.get(), observer, &spans);
  qrtBeginRun(context.get(), 0);
  qrtBeginKernel(context.get());
  expectTwoTasksMeet(context.get());
  qrtEndKernel(context.get(), "site", 0);
  qrtEndRun(context.get());

  ASSERT_EQ(spans.size(), 4U);
  EXPECT_EQ(spans[1].kind, QrtTasksSpan);
  EXPECT_EQ(spans[1].thread, 1);
  EXPECT_STREQ(spans[2].site, "site");
  EXPECT_EQ(spans[3].kind, QrtRunSpan);
  for (int inner : {1, 2}) {
    EXPECT_GE(spans[inner].start, spans[inner + 1].start);
    EXPECT_LE(spans[inner].end, spans[inner + 1].end);
  }
}

TEST(Launch, GivesEachTaskAlignedScratchOfItsOwn) {
  auto context = makeContext(4);
  for (int64_t bytes : {1, 64, 100'000}) {
    launch(context.get(), 200, bytes, [&](int64_t i, char *scratch) {
      EXPECT_EQ(reinterpret_cast<uintptr_t>(scratch) % 64, 0U);
      std::memset(scratch, static_cast<char>(i), bytes);
      std::this_thread::yield();
      EXPECT_EQ(std::count(scratch, scratch + bytes, static_cast<char>(i)),
                bytes);
    });
  }
}

TEST(Run, ShrinksTheArenaAfterSeveralSmallRuns) {
  auto context = makeContext(1);
  // A new mapping holds zeros, so a mark shows that the old one is kept.
  auto wasMarked = [&](int64_t bytes) {
    char *arena = static_cast<char *>(qrtBeginRun(context.get(), bytes));
    bool marked = std::exchange(*arena, 1) == 1;
    EXPECT_EQ(qrtEndRun(context.get()), nullptr);
    return marked;
  };
  EXPECT_FALSE(wasMarked(1 << 20));
  for (int run = 0; run < 3; ++run)
    EXPECT_TRUE(wasMarked(64));
  EXPECT_FALSE(wasMarked(64));
}

TEST(Run, ReusesBuffersThatAreFreed) {
  auto context = makeContext(1);
  ASSERT_NE(qrtBeginRun(context.get(), 0), nullptr);
  void *first = qrtAllocate(context.get(), 1000);
  void *second = qrtAllocate(context.get(), 1000);
  EXPECT_NE(first, second);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(second) % 64, 0U);
  qrtFree(context.get(), second);
  EXPECT_EQ(qrtAllocate(context.get(), 900), second);
  EXPECT_STREQ(qrtFailRun(context.get(), "a check"), "a check");

  // A run that has failed leaves nothing taken.
  ASSERT_NE(qrtBeginRun(context.get(), 0), nullptr);
  std::set again = {qrtAllocate(context.get(), 1000),
                    qrtAllocate(context.get(), 1000)};
  EXPECT_EQ(again, std::set({first, second}));
  EXPECT_EQ(qrtAllocate(context.get(), int64_t{1} << 58), nullptr);
  EXPECT_STREQ(qrtEndRun(context.get()), "not enough memory to run the model");
}

TEST(Run, ReportsMissingMemoryAndRecovers) {
  constexpr int64_t kTooMuch = int64_t{1} << 58;
  auto context = makeContext(2);
  EXPECT_EQ(qrtBeginRun(context.get(), kTooMuch), nullptr);
  EXPECT_STREQ(qrtEndRun(context.get()), "not enough memory to run the model");

  ASSERT_NE(qrtBeginRun(context.get(), 0), nullptr);
  launch(context.get(), 4, kTooMuch, [](int64_t, char *) { ADD_FAILURE(); });
  EXPECT_NE(qrtEndRun(context.get()), nullptr);

  ASSERT_NE(qrtBeginRun(context.get(), 1 << 20), nullptr);
  EXPECT_EQ(qrtEndRun(context.get()), nullptr);
}

} // namespace
