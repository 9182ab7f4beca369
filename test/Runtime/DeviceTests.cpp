//===- DeviceTests.cpp - Runs on a GPU, against a mock of HIP -------------===//

#include "QDialect/Runtime.h"

#include "Hip.h"
#include "MockHip.h"
#include "Status.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <dlfcn.h>
#include <filesystem>
#include <gmock/gmock.h>
#include <utility>

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

namespace {

constexpr char kWeights[] = "weights";
constexpr QrtProgram kProgram = {"gfx942", "code", "first\0second", 2,
                                 sizeof(kWeights)};

/// Sets an environment variable for the rest of a scope.
class ScopedVariable {
public:
  ScopedVariable(const char *name, const char *value) : name(name) {
    if (const char *old = getenv(name))
      oldValue = old;
    setenv(name, value, /*replace=*/1);
  }
  ~ScopedVariable() { setenv(name, oldValue.c_str(), /*replace=*/1); }

private:
  const char *name;
  std::string oldValue;
};

class DeviceRun : public testing::Test {
protected:
  DeviceRun() {
    hip = {};
    qrtUseHipLibrary(context, MOCK_HIP);
  }

  ~DeviceRun() override {
    qrtDestroyContext(context);
    EXPECT_EQ(hip.liveObjects, 0);
  }

  void *begin(int64_t arenaBytes = 64) {
    return qrtBeginDeviceRun(context, &kProgram, kWeights, arenaBytes);
  }

  std::string end() {
    const char *message = qrtEndRun(context);
    return message ? message : "";
  }

  /// Does what a compiled model would, and returns its error.
  std::string run(const QrtProgram &program = kProgram,
                  const void *weights = kWeights) {
    if (void *arena = qrtBeginDeviceRun(context, &program, weights, 64)) {
      qrtUpload(context, arena, "input", 6);
      qrtLaunchKernel(context, 1, 3, 64, "abcd", 4);
      qrtLaunchKernel(context, 0, 5, 256, "ef", 2);
      qrtDownload(context, arena, 6);
    }
    return end();
  }

  int64_t countCalls(const char *name) {
    return std::ranges::count(hip.calls, name);
  }

  MockHip &hip = *reinterpret_cast<decltype(&getMockHip)>(
      dlsym(dlopen(MOCK_HIP, RTLD_NOW), "getMockHip"))();
  QrtContext *context = qrtCreateContext(1);
};

TEST_F(DeviceRun, LoadsOnceAndWaitsOnlyAtTheEnd) {
  ASSERT_EQ(run(), "");
  EXPECT_THAT(hip.calls,
              ElementsAre("hipInit", "hipGetDeviceCount",
                          "hipGetDevicePropertiesR0600", "hipGetDevice",
                          "hipSetDevice", "hipStreamCreate",
                          "hipModuleLoadData", "hipModuleGetFunction",
                          "hipModuleGetFunction", "hipMalloc", "hipMemcpyHtoD",
                          "hipMalloc", "hipMemcpyHtoDAsync",
                          "hipModuleLaunchKernel", "hipModuleLaunchKernel",
                          "hipMemcpyDtoHAsync", "hipStreamSynchronize"));
  hip.calls.clear();
  ASSERT_EQ(run(), "");
  EXPECT_THAT(hip.calls,
              ElementsAre("hipGetDevice", "hipSetDevice", "hipMemcpyHtoDAsync",
                          "hipModuleLaunchKernel", "hipModuleLaunchKernel",
                          "hipMemcpyDtoHAsync", "hipStreamSynchronize"));
}

TEST_F(DeviceRun, PassesSizesAndArguments) {
  ASSERT_EQ(run(), "");
  EXPECT_THAT(hip.launches,
              ElementsAre(MockHip::Launch{"second", 3, 64, "abcd"},
                          MockHip::Launch{"first", 5, 256, "ef"}));
}

TEST_F(DeviceRun, KeepsEachProgramAndItsWeights) {
  QrtProgram other = kProgram;
  const char *otherWeights = "WEIGHTS";
  for (int round = 0; round < 3; ++round) {
    for (const char *weights : {kWeights, otherWeights}) {
      ASSERT_NE(qrtBeginDeviceRun(context, &kProgram, weights, 0), nullptr);
      EXPECT_NE(qrtGetDeviceWeights(context), weights);
      EXPECT_STREQ(static_cast<char *>(qrtGetDeviceWeights(context)), weights);
      ASSERT_EQ(end(), "");
    }
    ASSERT_EQ(run(other), "");
  }
  EXPECT_EQ(countCalls("hipMemcpyHtoD"), 3);
}

TEST_F(DeviceRun, FillsEachDownloadAndReusesItsMemory) {
  std::vector<std::vector<void *>> rounds;
  for (int round = 0; round < 3; ++round) {
    char *arena = static_cast<char *>(begin());
    qrtUpload(context, arena, "one\0two", 8);
    std::vector<void *> outputs = {qrtDownload(context, arena, 4),
                                   qrtDownload(context, arena + 4, 4)};
    ASSERT_EQ(end(), "");
    EXPECT_STREQ(static_cast<char *>(outputs[0]), "one");
    EXPECT_STREQ(static_cast<char *>(outputs[1]), "two");
    for (void *output : outputs)
      EXPECT_EQ(reinterpret_cast<uintptr_t>(output) % 64, 0U);
    rounds.push_back(outputs);
  }
  EXPECT_THAT(rounds[2], testing::UnorderedElementsAreArray(rounds[0]));
}

TEST_F(DeviceRun, SkipsEmptyWork) {
  QrtProgram empty = {"gfx942", nullptr, nullptr, 0, 0};
  void *arena = qrtBeginDeviceRun(context, &empty, nullptr, 0);
  ASSERT_NE(arena, nullptr);
  qrtUpload(context, arena, nullptr, 0);
  EXPECT_NE(qrtDownload(context, arena, 0), nullptr);
  ASSERT_EQ(end(), "");
  EXPECT_THAT(hip.calls, testing::Each(testing::Not(
                             testing::ContainsRegex("Memcpy|Module"))));

  begin();
  qrtLaunchKernel(context, 0, 0, 64, "", 0);
  EXPECT_EQ(end(), "");
  EXPECT_THAT(hip.launches, IsEmpty());
}

TEST_F(DeviceRun, GrowsTheArenaWithoutHoldingTwo) {
  for (int64_t bytes : {600'000, 100, 700'000, 700'000}) {
    begin(bytes);
    ASSERT_EQ(end(), "");
  }
  EXPECT_EQ(countCalls("hipMalloc"), 3); // One is for the weights.
}

TEST_F(DeviceRun, LeavesHipAloneOnTheCpu) {
  ASSERT_NE(qrtBeginRun(context, 64), nullptr);
  EXPECT_EQ(end(), "");
  qrtDestroyContext(std::exchange(context, nullptr));
  EXPECT_THAT(hip.calls, IsEmpty());
}

TEST_F(DeviceRun, PicksTheMatchingGpuAndRestoresTheCallers) {
  hip.chips = {"gfx1100", "gfx9420", "gfx942:xnack-", "gfx942"};
  hip.currentDevice = 1;
  ASSERT_NE(begin(), nullptr);
  EXPECT_EQ(hip.currentDevice, 2);
  EXPECT_EQ(end(), "");
  EXPECT_EQ(hip.currentDevice, 1);
  qrtDestroyContext(std::exchange(context, nullptr));
  EXPECT_EQ(hip.currentDevice, 1);
}

TEST_F(DeviceRun, PrefersTheNamedLibraryToTheEnvironments) {
  ScopedVariable library("QDIALECT_HIP_LIBRARY", MOCK_OLD_HIP);
  EXPECT_EQ(run(), "");
}

TEST_F(DeviceRun, TakesTheLibraryFromTheEnvironment) {
  ScopedVariable library("QDIALECT_HIP_LIBRARY", MOCK_HIP);
  qrtUseHipLibrary(context, nullptr);
  EXPECT_EQ(run(), "");
  EXPECT_EQ(countCalls("hipInit"), 1);
}

TEST_F(DeviceRun, SearchesRocmPath) {
  for (std::string folder : {"", "/opt/rocm/lib/"})
    for (const char *version : {".7", ".6", ""})
      if (dlopen((folder + "libamdhip64.so" + version).c_str(), RTLD_LAZY))
        GTEST_SKIP() << "HIP is installed";
  std::string root = testing::TempDir() + "rocm-XXXXXX";
  ASSERT_NE(mkdtemp(root.data()), nullptr);
  ScopedVariable library("QDIALECT_HIP_LIBRARY", "");
  ScopedVariable rocm("ROCM_PATH", root.c_str());
  qrtUseHipLibrary(context, nullptr);
  EXPECT_EQ(run(),
            "cannot load the HIP runtime: libamdhip64 was not found; install "
            "ROCm 6 or later, or set ROCM_PATH or QDIALECT_HIP_LIBRARY");

  std::filesystem::create_directory(root + "/lib");
  std::filesystem::create_symlink(MOCK_HIP, root + "/lib/libamdhip64.so.6");
  EXPECT_EQ(run(), "");
  std::filesystem::remove_all(root);
}

TEST_F(DeviceRun, ReportsAMissingOrOldLibrary) {
  qrtUseHipLibrary(context, MOCK_HIP ".missing");
  EXPECT_THAT(run(),
              StartsWith("cannot load the HIP runtime: " MOCK_HIP ".missing"));
  qrtUseHipLibrary(context, MOCK_OLD_HIP);
  EXPECT_EQ(run(), MOCK_OLD_HIP " has no hipGetDevicePropertiesR0600; the HIP "
                                "runtime of ROCm 6 or later is needed");
}

TEST_F(DeviceRun, ReportsNoGpuOrTheWrongChip) {
  hip.chips = {};
  EXPECT_EQ(run(), "cannot find an AMD GPU: HIP lists no device");
  hip.chips = {"gfx90a:xnack-"};
  EXPECT_EQ(run(), "the model is compiled for gfx942, but the GPU is gfx90a");
  hip.chips = {"gfx90a:xnack-", "gfx1100"};
  EXPECT_EQ(
      run(),
      "the model is compiled for gfx942, but the GPUs are gfx90a, gfx1100");

  QrtProgram other = kProgram;
  other.chip = "gfx1100";
  EXPECT_EQ(run(other), "");
  EXPECT_EQ(
      run(),
      "the model is compiled for gfx942, but the context's GPU is gfx1100");
}

TEST_F(DeviceRun, ReportsMissingMemoryAndRecovers) {
  hip.freeBytes = 4;
  EXPECT_EQ(run(), "not enough GPU memory for the model's weights (8 bytes)");
  hip.freeBytes = 100;
  EXPECT_EQ(run(), "");
  EXPECT_EQ(begin(1000), nullptr);
  EXPECT_EQ(end(),
            "not enough GPU memory for the model's activations (1000 bytes)");
  EXPECT_EQ(run(), "");
  EXPECT_EQ(begin(-1), nullptr);
  EXPECT_THAT(end(), StartsWith("not enough GPU memory"));

  EXPECT_EQ(qrtDownload(context, begin(), int64_t{1} << 58), nullptr);
  EXPECT_EQ(end(), "not enough memory to run the model");
  EXPECT_EQ(run(), "");
}

TEST_F(DeviceRun, ChecksLaunchLimits) {
  auto launch = [&](int64_t blocks, int64_t threads) {
    begin();
    qrtLaunchKernel(context, 1, blocks, threads, "", 0);
    return end();
  };
  EXPECT_EQ(launch((1 << 22) - 1, 1024), "");
  EXPECT_EQ(launch(INT32_MAX, 1), "");
  EXPECT_THAT(launch(1 << 22, 1024),
              StartsWith("cannot launch kernel second: 4194304 blocks of 1024 "
                         "threads are beyond HIP's limits"));
  for (auto [blocks, threads] : {std::pair<int64_t, int64_t>{1, 1025},
                                 {1, 0},
                                 {-1, 64},
                                 {int64_t{1} << 31, 1},
                                 {INT64_MAX, 64}})
    EXPECT_THAT(launch(blocks, threads), HasSubstr("beyond HIP's limits"));
  EXPECT_EQ(hip.launches.size(), 2U);
}

TEST_F(DeviceRun, StopsAtTheFirstErrorButStillWaits) {
  ASSERT_EQ(run(), "");
  hip.calls.clear();
  hip.failures = {{"hipModuleLaunchKernel", 719},
                  {"hipStreamSynchronize", 700}};
  EXPECT_THAT(run(), StartsWith("cannot launch kernel second"));
  EXPECT_THAT(hip.calls,
              ElementsAre("hipGetDevice", "hipSetDevice", "hipMemcpyHtoDAsync",
                          "hipModuleLaunchKernel", "hipStreamSynchronize"));
}

TEST_F(DeviceRun, ForgetsARunThatWasNeverEnded) {
  hip.chips = {"gfx1100", "gfx942"};
  begin();
  qrtLaunchKernel(context, 0, 1, 0, "", 0);
  EXPECT_EQ(run(), "");
  EXPECT_EQ(countCalls("hipStreamSynchronize"), 2);
  EXPECT_EQ(hip.currentDevice, 0);
}

TEST_F(DeviceRun, SharesMessagesThatOutliveTheContext) {
  hip.chips = {"gfx90a"};
  begin();
  const char *message = qrtEndRun(context);
  begin();
  EXPECT_EQ(qrtEndRun(context), message);
  qrtDestroyContext(std::exchange(context, nullptr));
  EXPECT_THAT(message, HasSubstr("gfx90a"));
}

/// The mock's GPU memory is the host's, so any buffer serves as the caller's.
class StreamRun : public DeviceRun {
protected:
  StreamRun() {
    qrt::Status status;
    library.load(MOCK_HIP, status);
  }

  ~StreamRun() override {
    qrtDestroyContext(std::exchange(context, nullptr));
    for (qrt::hip::Stream stream : streams)
      library.hipStreamDestroy(stream);
  }

  qrt::hip::Stream createStream(int device = 0) {
    int previous = std::exchange(hip.currentDevice, device);
    library.hipStreamCreate(&streams.emplace_back());
    hip.currentDevice = previous;
    return streams.back();
  }

  std::string endStream() {
    const char *message = qrtEndStream(context);
    return message ? message : "";
  }

  /// Runs a model that returns its input of 4 bytes.
  std::string runOn(void *stream, const char *input = "abc") {
    qrtBeginStream(context, stream);
    if (void *arena = begin()) {
      qrtUpload(context, arena, input, 4);
      qrtLaunchKernel(context, 0, 1, 64, "", 0);
      void *result = qrtDownload(context, arena, 4);
      end();
      qrtCopyOnStream(context, outputs[runs++], result, 4);
    }
    return endStream();
  }

  qrt::hip::Library library = {};
  std::vector<qrt::hip::Stream> streams;
  char outputs[4][4] = {};
  int runs = 0;
};

TEST_F(StreamRun, NeitherWaitsNorPassesThroughTheHost) {
  qrt::hip::Stream stream = createStream();
  ASSERT_EQ(runOn(stream, "one"), "");
  hip.calls.clear();
  ASSERT_EQ(runOn(stream, "two"), "");
  EXPECT_THAT(hip.calls,
              ElementsAre("hipStreamGetDevice", "hipGetDevice", "hipSetDevice",
                          "hipStreamWaitEvent", "hipMemcpyDtoDAsync",
                          "hipModuleLaunchKernel", "hipMemcpyDtoDAsync",
                          "hipEventRecord"));
  EXPECT_STREQ(outputs[0], "");
  library.hipStreamSynchronize(stream);
  EXPECT_STREQ(outputs[0], "one");
  EXPECT_STREQ(outputs[1], "two");
}

TEST_F(StreamRun, FollowsTheRunsOnOtherStreams) {
  qrt::hip::Stream second = createStream();
  ASSERT_EQ(runOn(nullptr, "one"), "");
  ASSERT_EQ(runOn(second, "two"), "");
  library.hipStreamSynchronize(second);
  EXPECT_STREQ(outputs[0], "one");

  ASSERT_EQ(runOn(second, "tri"), "");
  ASSERT_EQ(run(), "");
  EXPECT_STREQ(outputs[2], "tri");

  ASSERT_EQ(runOn(second, "end"), "");
  qrtDestroyContext(std::exchange(context, nullptr));
  EXPECT_STREQ(outputs[3], "end");
}

TEST_F(StreamRun, TakesTheStreamsGpuAndKeepsToIt) {
  hip.chips = {"gfx1100", "gfx942", "gfx942"};
  EXPECT_EQ(runOn(nullptr), "the model is compiled for gfx942, but the "
                            "stream's GPU is gfx1100");
  qrtBeginStream(context, createStream(2));
  EXPECT_NE(begin(), nullptr);
  EXPECT_EQ(hip.currentDevice, 2);
  EXPECT_EQ(endStream(), "");
  EXPECT_EQ(hip.currentDevice, 0);
  EXPECT_EQ(runOn(createStream(1)),
            "the stream is on GPU 1, but the context is on GPU 2");
  // hipStreamLegacy is no object that could be asked.
  hip.currentDevice = 2;
  EXPECT_EQ(runOn(std::bit_cast<void *>(uintptr_t{1})), "");
}

TEST_F(StreamRun, ReadsASizeFromAnInputBeforeTheRun) {
  int32_t size = 7;
  EXPECT_EQ(qrtReadInput(context, &size, 4), 7);
  EXPECT_THAT(hip.calls, IsEmpty());

  qrtBeginStream(context, nullptr);
  EXPECT_EQ(qrtReadInput(context, &size, 4), 7);
  EXPECT_EQ(countCalls("hipMemcpyDtoHAsync"), 1);
  hip.failures["hipMemcpyDtoHAsync"] = 1;
  EXPECT_EQ(qrtReadInput(context, &size, 4), 0);
  EXPECT_EQ(begin(), nullptr);
  EXPECT_THAT(end(), StartsWith("cannot copy a size"));
  EXPECT_THAT(endStream(), StartsWith("cannot copy a size"));
}

TEST_F(StreamRun, ReportsEachFailureAndRecovers) {
  qrt::hip::Stream stream = createStream();
  for (const char *function :
       {"hipStreamGetDevice", "hipEventCreateWithFlags", "hipMemcpyDtoDAsync",
        "hipEventRecord", "hipStreamWaitEvent"}) {
    runs = 0;
    hip.failures = {{function, 999}};
    EXPECT_THAT(runOn(stream), HasSubstr("mock failure")) << function;
  }
  hip.failures.clear();
  EXPECT_EQ(runOn(stream), "");
}

TEST_F(StreamRun, UpdatesACacheWhereItLiesUnlessItIsMisaligned) {
  alignas(64) char memory[128] = {};
  for (char *cache : {memory, memory + 68}) {
    qrtBeginStream(context, nullptr);
    begin();
    void *mapped = qrtMapCache(context, cache, 8);
    EXPECT_EQ(mapped == cache, cache == memory);
    qrtUpload(context, mapped, "new", 4); // As a kernel would.
    EXPECT_EQ(qrtDownload(context, mapped, 8), cache);
    ASSERT_EQ(endStream(), "");
    library.hipStreamSynchronize(nullptr);
    EXPECT_STREQ(cache, "new");
  }
}

TEST_F(DeviceRun, KeepsAMirroredCacheOnTheGpu) {
  char cache[4] = "---";
  auto write = [&](int64_t at, const char *letter) {
    begin();
    char *mapped = static_cast<char *>(qrtMapCache(context, cache, 4));
    qrtUpload(context, mapped + at, letter, 1); // As a kernel would.
    EXPECT_EQ(qrtDownload(context, mapped, 4), cache);
    EXPECT_EQ(end(), "");
  };
  write(0, "a");
  EXPECT_STREQ(cache, "a--");

  QrtMirror *mirror = qrtCreateMirror(cache, 4);
  qrtUseMirrors(context, &mirror, 1);
  write(1, "b");
  write(2, "c");
  EXPECT_STREQ(cache, "a--");
  EXPECT_EQ(qrtFetchMirror(mirror), nullptr);
  EXPECT_STREQ(cache, "abc");

  cache[0] = 'x';
  qrtForgetMirror(mirror);
  write(1, "y");
  qrtDestroyContext(std::exchange(context, nullptr));
  hip.failures["hipMemcpyDtoH"] = 1;
  EXPECT_THAT(qrtFetchMirror(mirror), StartsWith("cannot copy a cache from"));
  hip.failures.clear();
  EXPECT_EQ(qrtFetchMirror(mirror), nullptr);
  EXPECT_STREQ(cache, "xyc");
  qrtDestroyMirror(mirror);
}

TEST_F(DeviceRun, TimesAnyNumberOfKernelsWithFewEvents) {
  constexpr int64_t kKernels = 5000;
  int64_t seen = 0;
  auto observer = [](void *closure, const QrtSpan *span) {
    int64_t &count = *static_cast<int64_t *>(closure);
    if (span->kind == QrtRunSpan)
      return;
    EXPECT_EQ(span->kind, QrtGpuKernelSpan);
    EXPECT_EQ(span->end - span->start, 1'000'000);
    EXPECT_EQ(span->numbers[0], count++);
  };
  qrtObserve(context, observer, &seen);
  begin();
  for (int64_t i = 0; i < kKernels; ++i) {
    qrtBeginKernel(context);
    qrtLaunchKernel(context, 0, 1, 64, "", 0);
    qrtEndKernel(context, "site", 1, i);
  }
  EXPECT_EQ(end(), "");
  EXPECT_EQ(seen, kKernels);
  EXPECT_LT(countCalls("hipEventCreateWithFlags"), kKernels);
}

struct Failure {
  const char *function;
  const char *action;
};

constexpr Failure kFailures[] = {
    {"hipInit", "find an AMD GPU"},
    {"hipGetDeviceCount", "find an AMD GPU"},
    {"hipGetDevicePropertiesR0600", "identify a GPU"},
    {"hipGetDevice", "select the GPU"},
    {"hipSetDevice", "select the GPU"},
    {"hipStreamCreate", "create a stream"},
    {"hipModuleLoadData", "load the model's code for gfx942"},
    {"hipModuleGetFunction", "find kernel first"},
    {"hipMalloc", "allocate GPU memory for the model's weights"},
    {"hipMemcpyHtoD", "copy the weights to the GPU"},
    {"hipMemcpyHtoDAsync", "copy an input to the GPU"},
    {"hipModuleLaunchKernel", "launch kernel second"},
    {"hipMemcpyDtoHAsync", "copy an output from the GPU"},
    {"hipStreamSynchronize", "finish the run on the GPU"},
};

class FailingCall : public DeviceRun,
                    public testing::WithParamInterface<Failure> {};

TEST_P(FailingCall, IsReportedAndTheNextRunWorks) {
  hip.failures[GetParam().function] = 999;
  EXPECT_EQ(run(), std::string("cannot ") + GetParam().action +
                       ": mock failure (HIP error 999)");
  hip.failures.clear();
  EXPECT_EQ(run(), "");
}

INSTANTIATE_TEST_SUITE_P(Hip, FailingCall, testing::ValuesIn(kFailures),
                         [](const auto &info) { return info.param.function; });

} // namespace
