//===- Context.cpp - Threads, memory and a GPU for compiled models --------===//

#include "QDialect/Runtime.h"

#include "Block.h"
#include "Device.h"
#include "Pool.h"
#include "Profiler.h"
#include "Status.h"
#include "ThreadPool.h"

#include <cstdarg>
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
  qrt::Profiler profiler{device, status};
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
  if (!context->device.isRunning() && !context->device.isOnCallersStream())
    context->status.take();
  context->buffers.giveAllBack();
  context->pool.beginRun();
  char *arena = context->arena.refit(arenaBytes);
  if (!arena)
    context->status.failForMemory();
  context->profiler.beginRun();
  return arena;
}

/// An error on a caller's stream lasts until `qrtEndStream`.
static const char *takeError(QrtContext *context) {
  return context->device.isOnCallersStream() ? context->status.peek()
                                             : context->status.take();
}

/// In case a size check has left the last run early.
static void abandonRun(QrtContext *context) {
  context->device.endRun();
  takeError(context);
}

const char *qrtEndRun(QrtContext *context) {
  context->profiler.reportGpuKernels();
  context->device.endRun();
  context->profiler.endRun();
  return takeError(context);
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
  if (!context->status.isOk())
    return;
  bool isTimed = context->profiler.isInKernel();
  context->pool.run({task, closure, count, scratch, stride, isTimed});
  if (isTimed)
    context->profiler.reportTasks(context->pool);
}

int64_t qrtCountThreads(QrtContext *context) { return context->pool.size(); }

void qrtObserve(QrtContext *context, QrtObserver *observer, void *closure) {
  context->profiler.observe(observer, closure);
}

void qrtBeginKernel(QrtContext *context) { context->profiler.beginKernel(); }

void qrtEndKernel(QrtContext *context, const char *site, int64_t count, ...) {
  int64_t numbers[qrt::Profiler::kMaxNumbers];
  int64_t kept = 0;
  va_list arguments;
  va_start(arguments, count);
  for (; kept < count && kept < qrt::Profiler::kMaxNumbers; ++kept)
    numbers[kept] = va_arg(arguments, int64_t);
  va_end(arguments);
  context->profiler.endKernel(site, numbers, kept);
}

void qrtUseHipLibrary(QrtContext *context, const char *path) {
  context->device.useLibrary(path);
}

void qrtBeginStream(QrtContext *context, void *stream) {
  qrtEndStream(context);
  context->device.beginStream(static_cast<qrt::hip::Stream>(stream));
}

void qrtCopyOnStream(QrtContext *context, void *to, const void *from,
                     int64_t bytes) {
  context->device.copy(to, from, bytes);
}

const char *qrtEndStream(QrtContext *context) {
  context->device.endRun();
  context->device.endStream();
  return context->status.take();
}

QrtMirror *qrtCreateMirror(void *host, int64_t bytes) {
  void *memory = malloc(sizeof(QrtMirror));
  return memory ? new (memory) QrtMirror(host, bytes) : nullptr;
}

void qrtDestroyMirror(QrtMirror *mirror) {
  if (mirror)
    mirror->~QrtMirror();
  free(mirror);
}

void qrtUseMirrors(QrtContext *context, QrtMirror *const *mirrors,
                   int64_t count) {
  context->device.useMirrors({mirrors, mirrors + count});
}

const char *qrtFetchMirror(QrtMirror *mirror) { return mirror->fetch(); }

void qrtForgetMirror(QrtMirror *mirror) {
  mirror->isLoaded = mirror->isHostStale = false;
}

void *qrtBeginDeviceRun(QrtContext *context, const QrtProgram *program,
                        const void *weights, int64_t arenaBytes) {
  abandonRun(context);
  void *arena = context->device.beginRun(*program, weights, arenaBytes);
  context->profiler.beginRun();
  return arena;
}

void *qrtGetDeviceWeights(QrtContext *context) {
  return context->device.getWeights();
}

void qrtUpload(QrtContext *context, void *device, const void *host,
               int64_t bytes) {
  context->device.upload(device, host, bytes);
}

void *qrtMapCache(QrtContext *context, void *input, int64_t bytes) {
  return context->device.mapCache(input, bytes);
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

int64_t qrtReadInput(QrtContext *context, const void *input, int64_t bytes) {
  return context->device.readInput(input, bytes);
}
