//===- Profiler.h - Times runs and kernels ----------------------*- C++ -*-===//

#ifndef QDIALECT_RUNTIME_PROFILER_H
#define QDIALECT_RUNTIME_PROFILER_H

#include "QDialect/Runtime.h"

#include "Device.h"
#include "ThreadPool.h"

namespace qrt {

/// Tells an observer what took time. It does nothing without one.
class Profiler {
public:
  static constexpr int kMaxNumbers = 32;

  Profiler(Device &device, Status &status) : device(device), status(status) {}
  ~Profiler();
  Profiler(const Profiler &) = delete;
  Profiler &operator=(const Profiler &) = delete;

  // Runtime.h describes these.
  void observe(QrtObserver *newObserver, void *newClosure) {
    observer = newObserver;
    closure = newClosure;
  }
  void beginRun();
  void beginKernel();
  void endKernel(const char *site, const int64_t *numbers, int64_t count);
  void endRun();

  bool isInKernel() const { return kernelStart != 0; }
  /// Follows a timed job.
  void reportTasks(ThreadPool &pool);
  /// Waits for those that have been launched.
  void reportGpuKernels();

private:
  /// A GPU is waited for only after this many kernels, and at a run's end.
  static constexpr int kBatch = 2048;

  struct GpuKernel {
    hip::Event begin;
    hip::Event end;
    const char *site;
    int64_t count;
    int64_t numbers[kMaxNumbers];
  };

  Device &device;
  Status &status;
  QrtObserver *observer = nullptr;
  void *closure = nullptr;
  /// 0 outside a run, or a kernel on the CPU.
  int64_t runStart = 0;
  int64_t kernelStart = 0;

  GpuKernel *batch = nullptr;
  int batchSize = 0;
  /// When the batch's first kernel was launched.
  int64_t batchStart = 0;
};

} // namespace qrt

#endif // QDIALECT_RUNTIME_PROFILER_H
