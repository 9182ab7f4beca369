//===- Measurements.h - What q-run times and counts -------------*- C++ -*-===//

#ifndef QDIALECT_TOOLS_Q_RUN_MEASUREMENTS_H
#define QDIALECT_TOOLS_Q_RUN_MEASUREMENTS_H

#include "QDialect/Compiler/GpuEmulator.h"
#include "llvm/Support/JSON.h"

namespace mlir::q {

class Latency {
public:
  /// Repeats `run` for that long, after a tenth as long to warm up.
  static llvm::Expected<Latency> measure(function_ref<llvm::Error()> run,
                                         double seconds);

  void print(raw_ostream &os) const;
  llvm::json::Value toJSON() const;

private:
  double getMedian() const { return times[times.size() / 2]; }

  /// In seconds, and sorted.
  SmallVector<double> times;
};

/// What the emulated GPU has counted so far.
struct Counters {
  void print(raw_ostream &os) const;
  llvm::json::Value toJSON() const;

  HipEmulatorCounters counts = getGpuEmulatorCounters();
};

} // namespace mlir::q

#endif // QDIALECT_TOOLS_Q_RUN_MEASUREMENTS_H
