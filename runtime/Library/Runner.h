//===- Runner.h - Runs the model on a caller's buffers ----------*- C++ -*-===//

#ifndef QDIALECT_RUNTIME_LIBRARY_RUNNER_H
#define QDIALECT_RUNTIME_LIBRARY_RUNNER_H

#include "Checks.h"

#include <atomic>

namespace qrt {

/// What a library's callers know as a context: the runtime's, and the arrays
/// that the model's entry takes.
class Runner {
public:
  explicit Runner(int threads);
  ~Runner();
  Runner(const Runner &) = delete;
  Runner &operator=(const Runner &) = delete;

  /// False if memory was short.
  bool isReady() const {
    return context && arguments && results && sizes && lentBytes;
  }
  /// False for a context that another library has made.
  bool isForThisModel() const { return model == &qrtModel; }
  const QrtModel *getModel() const { return model; }
  QrtContext *getContext() const { return context; }

  /// `stream` is null for tensors in the host's memory.
  const char *run(void *const *stream, const QrtInput *inputs,
                  QrtOutput *outputs);

private:
  bool isLent(const QrtInput &input) const;
  bool isCallers(const void *data, const QrtInput *inputs) const;
  bool needsCopy(const QrtInput *inputs, int index) const;
  const char *takeInputs(const QrtInput *inputs, bool isOnGpu);
  const char *describeOutputs(QrtOutput *outputs);
  const char *callEntry(const QrtInput *inputs, QrtOutput *outputs,
                        bool isOnGpu);

  /// First in every version, since any library may read it.
  const QrtModel *model = &qrtModel;
  QrtContext *context;
  std::atomic<bool> isRunning = false;
  Refusal refusal;

  QrtTensor *arguments;
  QrtTensor *results;
  /// The shapes of all results.
  int64_t *sizes;
  /// For each output, the bytes that the last run has lent to the caller.
  int64_t *lentBytes;
  /// The last run's copies of inputs.
  char *copies = nullptr;
};

} // namespace qrt

#endif // QDIALECT_RUNTIME_LIBRARY_RUNNER_H
