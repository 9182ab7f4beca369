//===- Context.cpp - Threads, memory and a GPU for compiled models --------===//

#include "QDialect/Runtime.h"

#include "Block.h"
#include "Device.h"
#include "Pool.h"
#include "Status.h"
#include "ThreadPool.h"

#include <cstdlib>
#include <new>
#include <sched.h>

struct QrtContext {
  explicit QrtContext(int threads) : pool(threads) {}
  ~QrtContext() { buffers.releaseAll(free); }

  qrt::ThreadPool pool;
  qrt::Block arena;
  qrt::Block scratch;
  qrt::Pool buffers;
  qrt::Status status;
  qrt::Device device{status};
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
  // A size check may have left the last run without ending it. A run on the GPU
  // may be asking for host memory too, and keeps its error.
  if (!context->device.isRunning())
    context->status.take();
  context->buffers.giveAllBack();
  char *arena = context->arena.refit(arenaBytes);
  if (!arena)
    context->status.failForMemory();
  return arena;
}

const char *qrtEndRun(QrtContext *context) {
  context->device.endRun();
  return context->status.take();
}

const char *qrtFailRun(QrtContext *context, const char *message) {
  const char *earlier = qrtEndRun(context);
  return earlier ? earlier : message;
}

void *qrtAllocate(QrtContext *context, int64_t bytes) {
  if (!context->status.isOk())
    return nullptr;
  void *memory = context->device.isRunning()
                     ? context->device.takeBuffer(bytes)
                     : context->buffers.take(bytes, [](int64_t capacity) {
                         return aligned_alloc(qrt::kCacheLine, capacity);
                       });
  if (!memory)
    context->status.failForMemory();
  return memory;
}

void qrtFree(QrtContext *context, void *memory) {
  if (context->device.isRunning())
    context->device.giveBack(memory);
  else
    context->buffers.giveBack(memory);
}

void qrtLaunch(QrtContext *context, QrtTask *task, void *closure, int64_t count,
               int64_t scratchBytes) {
  constexpr auto kLine = static_cast<int64_t>(qrt::kCacheLine);
  int64_t stride = (scratchBytes / kLine + 1) * kLine;
  char *scratch = context->scratch.reserve(stride * context->pool.size());
  if (!scratch)
    context->status.failForMemory();
  if (context->status.isOk())
    context->pool.run({task, closure, count, scratch, stride});
}

void qrtUseHipLibrary(QrtContext *context, const char *path) {
  context->device.useLibrary(path);
}

void *qrtBeginDeviceRun(QrtContext *context, const QrtProgram *program,
                        const void *weights, int64_t arenaBytes) {
  qrtEndRun(context); // In case a size check left the last run early.
  return context->device.beginRun(*program, weights, arenaBytes);
}

void *qrtGetDeviceWeights(QrtContext *context) {
  return context->device.getWeights();
}

void qrtUpload(QrtContext *context, void *device, const void *host,
               int64_t bytes) {
  context->device.upload(device, host, bytes);
}

void qrtLaunchKernel(QrtContext *context, int64_t kernel, int64_t blocks,
                     int64_t threads, const void *arguments,
                     int64_t argumentBytes) {
  context->device.launch(kernel, blocks, threads, arguments, argumentBytes);
}

void *qrtDownload(QrtContext *context, const void *device, int64_t bytes) {
  return context->device.download(device, bytes);
}

int64_t qrtRead(QrtContext *context, const void *device, int64_t bytes) {
  return context->device.read(device, bytes);
}
