//===- Runtime.h - What compiled models need at run time ----------*- C -*-===//
//
// The runtime depends on the C library and pthreads alone.
//
//===----------------------------------------------------------------------===//

#ifndef QDIALECT_RUNTIME_H
#define QDIALECT_RUNTIME_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Threads and memory for one run at a time, of any model.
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

// The rest is for compiled code.

/// Starts a run, and returns its arena, or null if memory is short.
void *qrtBeginRun(QrtContext *context, int64_t arenaBytes);
/// Returns what `QrtEntry` should.
const char *qrtEndRun(QrtContext *context);

typedef void QrtTask(void *closure, int64_t index, void *scratch);
/// Runs `task` for each index below `count`, and waits for all. Each call has
/// `scratchBytes` of memory to itself.
void qrtLaunch(QrtContext *context, QrtTask *task, void *closure, int64_t count,
               int64_t scratchBytes);

#ifdef __cplusplus
}
#endif

#endif // QDIALECT_RUNTIME_H
