//===- Model.h - The C interface of a compiled model --------------*- C -*-===//

#ifndef QDIALECT_MODEL_H
#define QDIALECT_MODEL_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Counts the changes to this interface. They only ever add to the end of
/// `QrtModel`, so a header of any version serves the models of later ones.
#define QRT_FORMAT_VERSION 1

/// Threads and memory for one run at a time.
typedef struct QrtContext QrtContext;

/// An input or an output, as the model declares it.
typedef struct QrtTensorInfo {
  const char *name;
  /// A value of ONNX's TensorProto.DataType.
  int32_t type;
  /// An element of 2 or 4 bits fills a byte.
  int32_t elementBytes;
  int64_t rank;
  /// -1 for a size that each run chooses.
  const int64_t *shape;
  /// For each axis, its name or "". Input axes of one name have one size.
  const char *const *axisNames;
} QrtTensorInfo;

/// A decoder's keys or values, which a run extends in the caller's buffer.
typedef struct QrtCacheInfo {
  int32_t input;
  int32_t output;
  /// The axis along which the entries lie.
  int32_t axis;
  /// Otherwise the model reads the whole buffer, and is told where to write.
  int32_t grows;
} QrtCacheInfo;

/// An input's elements, in row-major order. A run writes only to a cache's.
typedef struct QrtInput {
  const void *data;
  /// Exactly as many as the shape takes.
  int64_t bytes;
  /// One size for each axis. May be null if the model fixes them all.
  const int64_t *shape;
} QrtInput;

/// Where an output goes. A run sets `data` and `bytes` and fills `shape`, even
/// if it then fails because a buffer is too small.
typedef struct QrtOutput {
  /// Must not overlap an input. With null, the output is not copied, and `data`
  /// lasts until the context's next run.
  void *buffer;
  /// The bytes that `buffer` has room for.
  int64_t capacity;
  /// Room for one size for each axis, or null.
  int64_t *shape;
  /// The elements, in row-major order.
  const void *data;
  int64_t bytes;
} QrtOutput;

/// A function that returns a string returns null, or else an error message,
/// which lasts until the context's next run.
typedef struct QrtModel {
  int32_t formatVersion;
  int32_t inputCount;
  int32_t outputCount;
  int32_t cacheCount;
  const QrtTensorInfo *inputs;
  const QrtTensorInfo *outputs;
  const QrtCacheInfo *caches;
  /// The CPU or the GPU that the model is compiled for.
  const char *target;
  const char *compilerVersion;
  /// The keys and values of ONNX's `metadata_props` in turn, and then null.
  const char *const *metadata;

  /// Makes a context that runs on `threads` threads, the caller's included, or
  /// on one for each available CPU if that is 0.
  const char *(*createContext)(int threads, QrtContext **context);
  void (*destroyContext)(QrtContext *context);
  /// Takes the inputs and the outputs in the order that the model lists them.
  const char *(*run)(QrtContext *context, const QrtInput *inputs,
                     QrtOutput *outputs);
  /// Like `run` for a GPU, with the tensors' elements there. `stream` is a
  /// `hipStream_t`, and has the outputs once it has done its work so far.
  const char *(*runOnStream)(QrtContext *context, void *stream,
                             const QrtInput *inputs, QrtOutput *outputs);
  /// Names the library that stands for HIP, before the context's first run.
  void (*useHipLibrary)(QrtContext *context, const char *path);
} QrtModel;

/// The type of `qrtGetModel`, which each shared library has for `dlsym`.
typedef const QrtModel *QrtGetModel(void);

#ifdef __cplusplus
}
#endif

#endif // QDIALECT_MODEL_H
