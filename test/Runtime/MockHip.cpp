//===- MockHip.cpp - A HIP runtime that records its calls -----------------===//

#include "MockHip.h"

#include "Hip.h"

#include <cstring>
#include <functional>

using namespace qrt::hip;

struct qrt::hip::OpaqueStream {
  /// Copies wait as long as they may, to show up a missing synchronization.
  std::vector<std::function<void()>> pending;
};
struct qrt::hip::OpaqueFunction {
  std::string name;
};
struct qrt::hip::OpaqueModule {
  std::map<std::string, OpaqueFunction> functions;
};

static constexpr Error kInvalidValue = 1;
static MockHip mock;
static std::map<void *, std::vector<char>> allocations;

/// Records a call, and does `work` unless the test wants a failure.
static Error call(const char *name, const std::function<void()> &work = [] {}) {
  mock.calls.emplace_back(name);
  if (mock.failures.contains(name))
    return mock.failures[name];
  work();
  return kSuccess;
}

template <typename T>
static Error create(const char *name, T **object) {
  return call(name, [&] {
    *object = new T;
    ++mock.liveObjects;
  });
}

template <typename T>
static Error destroy(const char *name, T *object) {
  return call(name, [&] {
    delete object;
    --mock.liveObjects;
  });
}

static Error copyLater(const char *name, void *to, const void *from,
                       size_t bytes, Stream stream) {
  return call(name, [&] {
    stream->pending.emplace_back([=] { std::memcpy(to, from, bytes); });
  });
}

extern "C" {

MockHip *getMockHip() { return &mock; }

const char *hipGetErrorString(Error) { return "mock failure"; }

Error hipInit(unsigned) { return call(__func__); }

Error hipGetDeviceCount(int *count) {
  return call(__func__, [&] { *count = mock.chips.size(); });
}

Error hipGetDevice(int *device) {
  return call(__func__, [&] { *device = mock.currentDevice; });
}

Error hipSetDevice(int device) {
  return call(__func__, [&] { mock.currentDevice = device; });
}

// Without this function, the library looks like that of ROCm 5.
#ifndef IS_OLD_HIP
Error hipGetDevicePropertiesR0600(DeviceProperties *properties, int device) {
  return call(__func__, [&] {
    std::strcpy(properties->gcnArchName, mock.chips.at(device).c_str());
  });
}
#endif

Error hipMalloc(void **memory, size_t bytes) {
  if (Error error = call(__func__))
    return error;
  if (bytes > mock.freeBytes)
    return kOutOfMemory;
  std::vector<char> storage(bytes);
  *memory = storage.data();
  allocations[*memory] = std::move(storage);
  mock.freeBytes -= bytes;
  ++mock.liveObjects;
  return kSuccess;
}

Error hipFree(void *memory) {
  return call(__func__, [&] {
    mock.freeBytes += allocations.at(memory).size();
    allocations.erase(memory);
    --mock.liveObjects;
  });
}

Error hipMemcpyHtoD(void *to, const void *from, size_t bytes) {
  return call(__func__, [&] { std::memcpy(to, from, bytes); });
}

Error hipMemcpyHtoDAsync(void *to, const void *from, size_t bytes,
                         Stream stream) {
  return copyLater(__func__, to, from, bytes, stream);
}

Error hipMemcpyDtoHAsync(void *to, const void *from, size_t bytes,
                         Stream stream) {
  return copyLater(__func__, to, from, bytes, stream);
}

Error hipStreamCreate(Stream *stream) { return create(__func__, stream); }

Error hipStreamDestroy(Stream stream) { return destroy(__func__, stream); }

Error hipStreamSynchronize(Stream stream) {
  for (const std::function<void()> &copy : stream->pending)
    copy();
  stream->pending.clear();
  return call(__func__);
}

Error hipModuleLoadData(Module *module, const void *) {
  return create(__func__, module);
}

Error hipModuleUnload(Module module) { return destroy(__func__, module); }

Error hipModuleGetFunction(Function *function, Module module,
                           const char *name) {
  return call(__func__,
              [&] { *function = &(module->functions[name] = {name}); });
}

Error hipModuleLaunchKernel(Function function, unsigned gridX, unsigned gridY,
                            unsigned gridZ, unsigned blockX, unsigned blockY,
                            unsigned blockZ, unsigned sharedBytes,
                            Stream stream, void **parameters, void **extra) {
  auto marker = [&](int i) { return reinterpret_cast<uintptr_t>(extra[i]); };
  if (gridY * gridZ * blockY * blockZ != 1 || sharedBytes || !stream ||
      parameters || marker(0) != 1 || marker(2) != 2 || marker(4) != 3)
    return kInvalidValue;
  std::string arguments(static_cast<char *>(extra[1]),
                        *static_cast<size_t *>(extra[3]));
  return call(__func__, [&] {
    mock.launches.push_back({function->name, gridX, blockX, arguments});
  });
}

} // extern "C"
