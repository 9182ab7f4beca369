//===- Hip.cpp - Finds and loads the HIP runtime --------------------------===//

#include "Hip.h"

#include "Status.h"

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <initializer_list>

using namespace qrt;

/// The library is never closed, since HIP starts threads that outlive any use.
static void *openLibrary(const char *path) {
  return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

/// Returns null for an empty value too.
static const char *getVariable(const char *name) {
  const char *value = secure_getenv(name);
  return value && *value ? value : nullptr;
}

static void *openSystemLibrary(Status &status) {
  char reason[512] = "libamdhip64 was not found";
  for (const char *root : {"", getVariable("ROCM_PATH"), "/opt/rocm"}) {
    if (!root)
      continue;
    for (const char *version : {".7", ".6", ""}) {
      char path[PATH_MAX];
      snprintf(path, sizeof(path), "%s%slibamdhip64.so%s", root,
               *root ? "/lib/" : "", version);
      if (void *library = openLibrary(path))
        return library;
      // A message about another file means that this one is there, but lacks
      // something that it needs.
      const char *error = dlerror();
      if (strncmp(error, path, strlen(path)) != 0)
        snprintf(reason, sizeof(reason), "%s", error);
    }
  }
  status.fail("cannot load the HIP runtime: %s; install ROCm 6 or later, or "
              "set ROCM_PATH or QDIALECT_HIP_LIBRARY",
              reason);
  return nullptr;
}

/// Returns a function that sets a pointer to the library's function of a name.
static auto makeFinder(void *library, const char *path, Status &status) {
  return [=, &status]<typename Pointer>(Pointer &function, const char *name) {
    function = reinterpret_cast<Pointer>(dlsym(library, name));
    if (!function)
      status.fail("%s has no %s; the HIP runtime of ROCm 6 or later is needed",
                  path ? path : "libamdhip64", name);
  };
}

bool hip::Library::load(const char *path, Status &status) {
  if (!path)
    path = getVariable("QDIALECT_HIP_LIBRARY");
  *this = {};
  handle = path ? openLibrary(path) : openSystemLibrary(status);
  if (!handle)
    return path && status.fail("cannot load the HIP runtime: %s", dlerror());

  auto find = makeFinder(handle, path, status);
  find(hipInit, "hipInit");
  find(hipGetDeviceCount, "hipGetDeviceCount");
  find(hipGetDevice, "hipGetDevice");
  find(hipSetDevice, "hipSetDevice");
  find(hipGetDevicePropertiesR0600, "hipGetDevicePropertiesR0600");
  find(hipMalloc, "hipMalloc");
  find(hipFree, "hipFree");
  find(hipMemcpyHtoD, "hipMemcpyHtoD");
  find(hipMemcpyHtoDAsync, "hipMemcpyHtoDAsync");
  find(hipMemcpyDtoHAsync, "hipMemcpyDtoHAsync");
  find(hipStreamCreate, "hipStreamCreate");
  find(hipStreamDestroy, "hipStreamDestroy");
  find(hipStreamSynchronize, "hipStreamSynchronize");
  find(hipModuleLoadData, "hipModuleLoadData");
  find(hipModuleUnload, "hipModuleUnload");
  find(hipModuleGetFunction, "hipModuleGetFunction");
  find(hipModuleLaunchKernel, "hipModuleLaunchKernel");
  find(hipGetErrorString, "hipGetErrorString");
  return status.isOk();
}

bool hip::Library::loadExtras(Status &status) {
  if (hipEventElapsedTime)
    return true;
  auto find = makeFinder(handle, nullptr, status);
  find(hipMemcpyDtoH, "hipMemcpyDtoH");
  find(hipStreamGetDevice, "hipStreamGetDevice");
  find(hipStreamWaitEvent, "hipStreamWaitEvent");
  find(hipMemcpyDtoDAsync, "hipMemcpyDtoDAsync");
  find(hipEventCreateWithFlags, "hipEventCreateWithFlags");
  find(hipEventDestroy, "hipEventDestroy");
  find(hipEventRecord, "hipEventRecord");
  find(hipEventSynchronize, "hipEventSynchronize");
  if (status.isOk())
    find(hipEventElapsedTime, "hipEventElapsedTime");
  return status.isOk();
}

bool hip::Library::check(Status &status, Error error, const char *action,
                         const char *object) const {
  return error == kSuccess ||
         status.fail("cannot %s%s: %s (HIP error %d)", action, object,
                     hipGetErrorString(error), error);
}
