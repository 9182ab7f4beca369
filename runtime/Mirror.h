//===- Mirror.h - A cache that stays on a GPU -------------------*- C++ -*-===//

#ifndef QDIALECT_RUNTIME_MIRROR_H
#define QDIALECT_RUNTIME_MIRROR_H

#include "Hip.h"
#include "Status.h"

/// `Device` allocates and loads it. HIP knows a pointer's GPU, so freeing and
/// fetching need no context.
struct QrtMirror {
  QrtMirror(void *host, int64_t bytes) : host(host), bytes(bytes) {}
  ~QrtMirror() {
    if (memory)
      library.hipFree(memory);
  }
  QrtMirror(const QrtMirror &) = delete;
  QrtMirror &operator=(const QrtMirror &) = delete;

  const char *fetch() {
    qrt::Status status;
    if (isHostStale)
      isHostStale =
          !library.loadExtras(status) ||
          !library.check(status, library.hipMemcpyDtoH(host, memory, bytes),
                         "copy a cache from the GPU");
    return status.take();
  }

  void *host;
  int64_t bytes;
  qrt::hip::Library library = {};
  void *memory = nullptr;
  bool isLoaded = false;
  bool isHostStale = false;
};

#endif // QDIALECT_RUNTIME_MIRROR_H
