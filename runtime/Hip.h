//===- Hip.h - The part of the HIP runtime that we call ---------*- C++ -*-===//
//
// Declared here so that building needs no ROCm. This is the interface of
// hip_runtime_api.h from ROCm 6 on.
//
//===----------------------------------------------------------------------===//

#ifndef QDIALECT_RUNTIME_HIP_H
#define QDIALECT_RUNTIME_HIP_H

#include <cstddef>
#include <cstdint>

namespace qrt {
class Status;
} // namespace qrt

namespace qrt::hip {

/// `hipError_t`. Codes that are not named here are only ever printed.
using Error = int;
constexpr Error kSuccess = 0;
constexpr Error kOutOfMemory = 2;

using Stream = struct OpaqueStream *;
using Event = struct OpaqueEvent *;
using Module = struct OpaqueModule *;
using Function = struct OpaqueFunction *;

/// Null, `hipStreamLegacy` and `hipStreamPerThread` are not objects, and belong
/// to the thread's current device.
inline bool isDefault(Stream stream) {
  return reinterpret_cast<uintptr_t>(stream) <= 2;
}

constexpr unsigned kEventDefault = 0;
constexpr unsigned kEventDisableTiming = 2;

/// `hipDeviceProp_tR0600`, whose layout the suffix fixes.
struct alignas(8) DeviceProperties {
  char before[1160];
  /// The chip and then its features, as in `gfx942:sramecc+:xnack-`.
  char gcnArchName[256];
  char after[56];
};

/// What `hipModuleLaunchKernel` reads from `extra`: five words, of which three
/// are the `HIP_LAUNCH_PARAM_` markers.
struct LaunchExtra {
  uintptr_t bufferMarker = 1;
  const void *buffer = nullptr;
  uintptr_t sizeMarker = 2;
  const size_t *size = nullptr;
  uintptr_t endMarker = 3;
};

constexpr int64_t kMaxThreadsPerBlock = 1024;
constexpr int64_t kMaxBlocks = INT32_MAX;
constexpr int64_t kMaxThreadsPerLaunch = UINT32_MAX;

struct Library {
  /// Loads the library at `path`. If that is null, loads the one that
  /// QDIALECT_HIP_LIBRARY names, or else the system's.
  bool load(const char *path, Status &status);
  /// Then finds the functions of the second group.
  bool loadExtras(Status &status);
  /// Records a failure to do `action`. Returns whether there was none.
  bool check(Status &status, Error error, const char *action,
             const char *object = "") const;

  void *handle;

  Error (*hipInit)(unsigned flags);
  Error (*hipGetDeviceCount)(int *count);
  Error (*hipGetDevice)(int *device);
  Error (*hipSetDevice)(int device);
  Error (*hipGetDevicePropertiesR0600)(DeviceProperties *, int device);
  Error (*hipMalloc)(void **memory, size_t bytes);
  Error (*hipFree)(void *memory);
  Error (*hipMemcpyHtoD)(void *to, const void *from, size_t bytes);
  Error (*hipMemcpyHtoDAsync)(void *to, const void *from, size_t bytes, Stream);
  Error (*hipMemcpyDtoHAsync)(void *to, const void *from, size_t bytes, Stream);
  Error (*hipStreamCreate)(Stream *);
  Error (*hipStreamDestroy)(Stream);
  Error (*hipStreamSynchronize)(Stream);
  Error (*hipModuleLoadData)(Module *, const void *image);
  Error (*hipModuleUnload)(Module);
  Error (*hipModuleGetFunction)(Function *, Module, const char *name);
  Error (*hipModuleLaunchKernel)(Function, unsigned gridX, unsigned gridY,
                                 unsigned gridZ, unsigned blockX,
                                 unsigned blockY, unsigned blockZ,
                                 unsigned sharedBytes, Stream,
                                 void **parameters, void **extra);
  const char *(*hipGetErrorString)(Error);

  // Only callers' streams, mirrors and profiling need these.
  Error (*hipMemcpyDtoH)(void *to, const void *from, size_t bytes);
  Error (*hipStreamGetDevice)(Stream, int *device);
  Error (*hipStreamWaitEvent)(Stream, Event, unsigned flags);
  Error (*hipMemcpyDtoDAsync)(void *to, const void *from, size_t bytes, Stream);
  Error (*hipEventCreateWithFlags)(Event *, unsigned flags);
  Error (*hipEventDestroy)(Event);
  Error (*hipEventRecord)(Event, Stream);
  Error (*hipEventSynchronize)(Event);
  Error (*hipEventElapsedTime)(float *milliseconds, Event start, Event end);
};

} // namespace qrt::hip

#endif // QDIALECT_RUNTIME_HIP_H
