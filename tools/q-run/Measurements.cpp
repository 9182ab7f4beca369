//===- Measurements.cpp - What q-run times and counts ---------------------===//

#include "Measurements.h"

#include "llvm/Support/FormatVariadic.h"

#include <chrono>

using namespace mlir;
using namespace mlir::q;

llvm::Expected<Latency> Latency::measure(function_ref<llvm::Error()> run,
                                         double seconds) {
  using Clock = std::chrono::steady_clock;
  Latency latency;
  for (double spent = -seconds / 10;
       spent < seconds || latency.times.empty();) {
    Clock::time_point start = Clock::now();
    if (llvm::Error error = run())
      return error;
    double time = std::chrono::duration<double>(Clock::now() - start).count();
    if (spent >= 0)
      latency.times.push_back(time);
    spent += time;
  }
  llvm::sort(latency.times);
  return latency;
}

void Latency::print(raw_ostream &os) const {
  os << llvm::formatv(
      "latency: median {0:f3} ms, min {1:f3} ms, max {2:f3} ms over {3} runs\n",
      1000 * getMedian(), 1000 * times.front(), 1000 * times.back(),
      times.size());
}

llvm::json::Value Latency::toJSON() const {
  return llvm::json::Object{{"median_seconds", getMedian()},
                            {"min_seconds", times.front()},
                            {"max_seconds", times.back()},
                            {"runs", times.size()}};
}

void Counters::print(raw_ostream &os) const {
  os << llvm::formatv(
      "launches: {0}\nmatrix instructions: {1}\nother instructions: {2}\n"
      "global bytes: {3}\nLDS bank conflicts: {4}\n",
      counts.launches, counts.matrixInstructions, counts.otherInstructions,
      counts.globalBytes, counts.ldsBankConflicts);
}

llvm::json::Value Counters::toJSON() const {
  return llvm::json::Object{{"launches", counts.launches},
                            {"matrix_instructions", counts.matrixInstructions},
                            {"other_instructions", counts.otherInstructions},
                            {"global_bytes", counts.globalBytes},
                            {"lds_bank_conflicts", counts.ldsBankConflicts}};
}
