//===- MockHip.cpp - A HIP runtime that records its calls -----------------===//

#include "MockHip.h"

#include "Hip.h"

#include <cstring>
#include <functional>

using namespace qrt::hip;

struct qrt::hip::OpaqueStream {
  /// Copies wait as long as they may, to show up a missing synchronization.
  std::vector<std::function<void()>> work;
  size_t done = 0;
  int device = 0;

  void finish(size_t count) {
    while (done < count)
      work[done++]();
  }
};
struct qrt::hip::OpaqueEvent {
  /// Finishes what its stream had when it was recorded.
  std::function<void()> await = [] {};
  /// Each launch takes a millisecond.
  size_t time = 0;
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

static OpaqueStream &getStream(Stream stream) {
  static OpaqueStream nullStream;
  return isDefault(stream) ? nullStream : *stream;
}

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
    getStream(stream).work.emplace_back([=] { std::memcpy(to, from, bytes); });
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

Error hipMemcpyDtoH(void *to, const void *from, size_t bytes) {
  return call(__func__, [&] { std::memcpy(to, from, bytes); });
}

Error hipMemcpyDtoDAsync(void *to, const void *from, size_t bytes,
                         Stream stream) {
  return copyLater(__func__, to, from, bytes, stream);
}

Error hipStreamCreate(Stream *stream) {
  Error error = create(__func__, stream);
  if (error == kSuccess)
    (*stream)->device = mock.currentDevice;
  return error;
}

Error hipStreamDestroy(Stream stream) { return destroy(__func__, stream); }

Error hipStreamGetDevice(Stream stream, int *device) {
  return call(__func__, [&] { *device = stream->device; });
}

Error hipStreamSynchronize(Stream stream) {
  getStream(stream).finish(getStream(stream).work.size());
  return call(__func__);
}

Error hipStreamWaitEvent(Stream stream, Event event, unsigned) {
  return call(__func__,
              [&] { getStream(stream).work.push_back(event->await); });
}

Error hipEventCreateWithFlags(Event *event, unsigned) {
  return create(__func__, event);
}

Error hipEventDestroy(Event event) { return destroy(__func__, event); }

Error hipEventRecord(Event event, Stream stream) {
  OpaqueStream &queue = getStream(stream);
  return call(__func__, [&] {
    event->await = [&queue, count = queue.work.size()] { queue.finish(count); };
    event->time = mock.launches.size();
  });
}

Error hipEventSynchronize(Event event) { return call(__func__, event->await); }

Error hipEventElapsedTime(float *milliseconds, Event start, Event end) {
  return call(__func__, [&] {
    *milliseconds = static_cast<float>(end->time - start->time);
  });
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
                            unsigned blockZ, unsigned sharedBytes, Stream,
                            void **parameters, void **extra) {
  auto marker = [&](int i) { return reinterpret_cast<uintptr_t>(extra[i]); };
  if (gridY * gridZ * blockY * blockZ != 1 || sharedBytes || parameters ||
      marker(0) != 1 || marker(2) != 2 || marker(4) != 3)
    return kInvalidValue;
  std::string arguments(static_cast<char *>(extra[1]),
                        *static_cast<size_t *>(extra[3]));
  return call(__func__, [&] {
    mock.launches.push_back({function->name, gridX, blockX, arguments});
  });
}

} // extern "C"
