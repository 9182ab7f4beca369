//===- Profiler.cpp - Times runs and kernels ------------------------------===//

#include "Profiler.h"

#include <cstring>

using namespace qrt;

Profiler::~Profiler() {
  for (int i = 0; batch && i < kBatch; ++i) {
    device.destroyMark(batch[i].begin);
    device.destroyMark(batch[i].end);
  }
  free(batch);
}

void Profiler::beginRun() {
  // The last run may have failed within a kernel's bracket.
  kernelStart = 0;
  batchSize = 0;
  runStart = observer ? getNanoseconds() : 0;
}

void Profiler::beginKernel() {
  if (!observer || !status.isOk())
    return;
  if (!device.isRunning()) {
    kernelStart = getNanoseconds();
    return;
  }
  if (!batch)
    batch = static_cast<GpuKernel *>(calloc(kBatch, sizeof(GpuKernel)));
  if (!batch) {
    status.failForMemory();
    return;
  }
  if (batchSize == 0)
    batchStart = getNanoseconds();
  device.setMark(batch[batchSize].begin);
}

void Profiler::endKernel(const char *site, const int64_t *numbers,
                         int64_t count) {
  int64_t start = std::exchange(kernelStart, 0);
  if (!observer || !status.isOk())
    return;
  if (!device.isRunning()) {
    QrtSpan span = {QrtKernelSpan, 0,       start, getNanoseconds(),
                    site,          numbers, count};
    return observer(closure, &span);
  }
  GpuKernel &kernel = batch[batchSize];
  if (!device.setMark(kernel.end))
    return;
  kernel.site = site;
  kernel.count = count;
  memcpy(kernel.numbers, numbers, count * sizeof(int64_t));
  if (++batchSize == kBatch)
    reportGpuKernels();
}

void Profiler::reportTasks(ThreadPool &pool) {
  for (int thread = 0; thread < pool.size(); ++thread) {
    auto [tasks, start, end] = pool.takeShare(thread);
    QrtSpan span = {QrtTasksSpan, thread, start, end, nullptr, nullptr, tasks};
    if (tasks > 0)
      observer(closure, &span);
  }
}

/// The GPU's clock is not ours, so a batch is placed at its first launch. Each
/// step is measured apart, since HIP gives times as floats.
void Profiler::reportGpuKernels() {
  int64_t time = batchStart;
  for (int i = 0; i < batchSize && status.isOk(); ++i) {
    const GpuKernel &kernel = batch[i];
    if (i > 0)
      time += device.getNanosecondsBetween(batch[i - 1].end, kernel.begin);
    int64_t start = time;
    time += device.getNanosecondsBetween(kernel.begin, kernel.end);
    QrtSpan span = {QrtGpuKernelSpan, 0,           start, time, kernel.site,
                    kernel.numbers,   kernel.count};
    if (status.isOk())
      observer(closure, &span);
  }
  batchSize = 0;
}

void Profiler::endRun() {
  int64_t start = std::exchange(runStart, 0);
  if (!observer)
    return;
  // A model with no kernels has no arena, and so never begins its run.
  int64_t end = getNanoseconds();
  QrtSpan span = {QrtRunSpan, 0, start ? start : end, end, nullptr, nullptr, 0};
  observer(closure, &span);
}
