//===- Runtime.h - What compiled models need at run time ----------*- C -*-===//
//
// The runtime depends on the C library, pthreads and dlopen alone. It loads HIP
// when a model first runs on a GPU.
//
//===----------------------------------------------------------------------===//

#ifndef QDIALECT_RUNTIME_H
#define QDIALECT_RUNTIME_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Threads and memory for one run at a time, of any model. A context keeps to
/// the first GPU that it uses. It leaves each model's code and weights there
/// and knows them by address, so they must not change or be freed before it is.
typedef struct QrtContext QrtContext;

/// Elements in row-major order, and one size for each axis.
typedef struct QrtTensor {
  void *data;
  int64_t *shape;
} QrtTensor;

/// A compiled model. The inputs must have the model's types, ranks and static
/// sizes. Each output's `shape` must have room for its rank; the call fills it,
/// and points `data` at memory that lasts until the context's next run, or at
/// an input or the weights. Returns null, or else a message that is never
/// freed.
typedef const char *QrtEntry(QrtContext *context, const void *weights,
                             const QrtTensor *inputs, QrtTensor *outputs);

/// Makes a context that runs on `threads` threads, the caller's included, or on
/// one for each available CPU if that is 0. Returns null if memory is short.
QrtContext *qrtCreateContext(int threads);
void qrtDestroyContext(QrtContext *context);

/// Names the library that stands for HIP. Call it before the first run. The
/// default is the one in the environment variable QDIALECT_HIP_LIBRARY, or else
/// libamdhip64 from the loader's path, ROCM_PATH or /opt/rocm.
void qrtUseHipLibrary(QrtContext *context, const char *path);

/// From here to `qrtEndStream`, the `data` of a GPU model's inputs and outputs
/// is on the GPU, and its work is queued on `stream`, a `hipStream_t` that may
/// be null, after the context's earlier work. The host waits only to load a
/// model, to grow the arena, and to read a size or a condition.
void qrtBeginStream(QrtContext *context, void *stream);
/// Queues a copy within the GPU, unless `to` is `from`.
void qrtCopyOnStream(QrtContext *context, void *to, const void *from,
                     int64_t bytes);
/// Returns the first error since `qrtBeginStream`, or null. Any other message
/// from a model only follows from it.
const char *qrtEndStream(QrtContext *context);

/// Lets a cache in the host's memory stay on a GPU between runs, which leave
/// the host's bytes stale. It may outlast the context. One thread at a time may
/// use it, a run included.
typedef struct QrtMirror QrtMirror;

/// Returns null if memory is short.
QrtMirror *qrtCreateMirror(void *host, int64_t bytes);
void qrtDestroyMirror(QrtMirror *mirror);
/// Names the mirrors for the context's runs, until the next call, for which the
/// array must last. They serve one context, and a CPU's model ignores them.
void qrtUseMirrors(QrtContext *context, QrtMirror *const *mirrors,
                   int64_t count);
/// Brings the host's bytes up to date. Returns null, or else a message.
const char *qrtFetchMirror(QrtMirror *mirror);
/// Makes the next run start from the host's bytes.
void qrtForgetMirror(QrtMirror *mirror);

// NOLINTNEXTLINE(performance-enum-size): C has no base types.
typedef enum QrtSpanKind {
  /// Comes after its kernels.
  QrtRunSpan,
  /// Comes after its tasks.
  QrtKernelSpan,
  QrtGpuKernelSpan,
  /// One thread's share of a parallel loop.
  QrtTasksSpan
} QrtSpanKind;

/// Something that took time.
typedef struct QrtSpan {
  QrtSpanKind kind;
  /// The caller's is 0.
  int32_t thread;
  /// In nanoseconds of CLOCK_MONOTONIC.
  int64_t start;
  int64_t end;
  /// For a kernel, what `qrtEndKernel` was given. For tasks, `count` is theirs.
  const char *site;
  const int64_t *numbers;
  int64_t count;
} QrtSpan;

typedef void QrtObserver(void *closure, const QrtSpan *span);
/// Has the running thread call `observer`, unless it is null, for each span of
/// the later runs. Only a model that is compiled for it times its kernels.
void qrtObserve(QrtContext *context, QrtObserver *observer, void *closure);

// The rest is for compiled code.

/// Starts a run, and returns its arena, or null if memory is short.
void *qrtBeginRun(QrtContext *context, int64_t arenaBytes);
/// Ends a run, failed or not. Waits for the GPU, and returns what
/// `QrtEntry` should: the run's first error. Between that error and this call,
/// nothing is copied or launched.
const char *qrtEndRun(QrtContext *context);
/// Likewise for a run that fails with `message`, unless it has an error
/// already.
const char *qrtFailRun(QrtContext *context, const char *message);

/// Returns memory beside the arena, aligned as that is, which lasts until it is
/// freed or the next run begins. Returns null if the run has failed.
void *qrtAllocate(QrtContext *context, int64_t bytes);
/// Kernels that have been launched may still use the memory.
void qrtFree(QrtContext *context, void *memory);

typedef void QrtTask(void *closure, int64_t index, void *scratch);
/// Runs `task` for each index below `count`, and waits for all. Each call has
/// `scratchBytes` of memory to itself.
void qrtLaunch(QrtContext *context, QrtTask *task, void *closure, int64_t count,
               int64_t scratchBytes);

/// How many threads run the tasks.
int64_t qrtCountThreads(QrtContext *context);

/// These bracket a call of a kernel, if the model is compiled for profiling.
void qrtBeginKernel(QrtContext *context);
/// `count` numbers of type `int64_t` follow, of which 32 are kept. The pass
/// `q-instrument-calls` says what they and the site mean.
void qrtEndKernel(QrtContext *context, const char *site, int64_t count, ...);

/// A model's code for a GPU.
typedef struct QrtProgram {
  const char *chip;
  const void *code;
  /// Each ends with a 0 byte.
  const char *kernelNames;
  int64_t kernelCount;
  int64_t weightBytes;
} QrtProgram;

/// Starts a run on a GPU that has the program's chip. Returns the arena there,
/// even for 0 bytes, or null on failure. Only the context's first run of a
/// program and its weights loads them.
void *qrtBeginDeviceRun(QrtContext *context, const QrtProgram *program,
                        const void *weights, int64_t arenaBytes);
/// Returns the GPU's copy of the run's weights.
void *qrtGetDeviceWeights(QrtContext *context);

// These four take effect in order, and need not wait for the GPU.

/// `host` must stay as it is until the run ends. On a caller's stream, it is on
/// the GPU too.
void qrtUpload(QrtContext *context, void *device, const void *host,
               int64_t bytes);
/// Returns where kernels may update an input. Downloading all of that updates
/// the input itself, and returns it. Returns null if the run has failed.
void *qrtMapCache(QrtContext *context, void *input, int64_t bytes);
/// Launches the program's kernel number `kernel`, unless `blocks` is 0.
/// `arguments` has the kernel's own layout, and is copied at once.
void qrtLaunchKernel(QrtContext *context, int64_t kernel, int64_t blocks,
                     int64_t threads, const void *arguments,
                     int64_t argumentBytes);
/// Returns host memory, aligned to 64 bytes, that is filled when the run ends
/// and lasts until the next one. On a caller's stream, returns `device`.
/// Returns null if the run has failed.
void *qrtDownload(QrtContext *context, const void *device, int64_t bytes);

/// Waits for the GPU, and returns an integer of at most 8 bytes from there.
/// Returns 0 if the run has failed.
int64_t qrtRead(QrtContext *context, const void *device, int64_t bytes);
/// Likewise from an input, wherever that is, even before the run has begun.
int64_t qrtReadInput(QrtContext *context, const void *input, int64_t bytes);

#ifdef __cplusplus
}
#endif

#endif // QDIALECT_RUNTIME_H
