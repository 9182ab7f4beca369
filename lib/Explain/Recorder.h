//===- Recorder.h - Keeps what each kernel stores ---------------*- C++ -*-===//

#ifndef QDIALECT_LIB_EXPLAIN_RECORDER_H
#define QDIALECT_LIB_EXPLAIN_RECORDER_H

#include "QDialect/Compiler/Model.h"
#include "QDialect/Runtime.h"

#include <deque>

namespace mlir::q {

/// Makes compiled code hand over each kernel's result as soon as it is stored.
/// The calls for that are added when kernels are scheduled and the arena is
/// planned, so both are those of any other run. The code holds this object's
/// address, so must not outlive it.
class Recorder {
public:
  /// Numbers the calls in a module whose kernels have just been outlined.
  void numberCalls(ModuleOp module);
  /// The number of such a call, in that module or a copy of it.
  static std::optional<size_t> getNumber(func::CallOp call);
  /// Adds the calls to the same module, before `--q-lower-tasks`.
  void instrument(ModuleOp module);

  /// `device` is the run's context if the results are on a GPU.
  void start(QrtContext *device);
  /// Call it after the run, and before the next.
  void stop();

  /// The bytes of a call's next result, if it has run that often.
  std::optional<std::string> take(size_t call);

private:
  struct Call {
    std::string kernel;
    std::deque<std::string> results;
  };

  static void record(Recorder *self, int64_t call, const char *data,
                     int64_t bytes);

  std::vector<Call> calls;
  bool isRecording = false;
  QrtContext *device = nullptr;
  /// Results that are on their way from a GPU, and where they will arrive.
  std::vector<std::pair<std::string *, const char *>> downloads;
};

} // namespace mlir::q

#endif // QDIALECT_LIB_EXPLAIN_RECORDER_H
