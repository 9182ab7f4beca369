//===- Recording.h - What a profile has seen --------------------*- C++ -*-===//

#ifndef QDIALECT_LIB_PROFILE_RECORDING_H
#define QDIALECT_LIB_PROFILE_RECORDING_H

#include "QDialect/Runtime.h"
#include "mlir/Support/LLVM.h"
#include "llvm/Support/JSON.h"

#include <deque>

namespace mlir::q::profile {

/// Sums over some calls.
struct Effort {
  Effort &operator+=(const Effort &other);

  int64_t calls = 0;
  int64_t nanoseconds = 0;
  /// The time that threads spent on tasks. Twice the above if two were busy.
  int64_t busyNanoseconds = 0;
  /// The time if each call had been as fast as its site's fastest.
  int64_t bestNanoseconds = 0;
  double operations = 0;
  double bytesRead = 0;
  double bytesWritten = 0;
};

struct SizeRange {
  int64_t least;
  int64_t most;
};

/// A call of a kernel in the model, as `--q-instrument-calls` describes it.
struct Site {
  struct Node {
    std::string name;
    std::string opType;
  };

  /// Its main node's, or else its kernel's.
  StringRef getName() const { return nodes.empty() ? kernel : nodes[0].name; }
  /// `shape`, with each `?` filled in.
  std::string describeShape(ArrayRef<SizeRange> ranges) const;

  std::string kernel;
  std::string kind;
  std::string types;
  std::string shape;
  std::vector<std::string> steps;
  std::vector<Node> nodes;

  Effort effort;
  SmallVector<SizeRange, 2> sizes;
  int64_t fastestNanoseconds = INT64_MAX;
};

/// A span, for the trace.
struct Slice {
  QrtSpanKind kind;
  int32_t thread;
  int64_t start;
  int64_t end;
  /// Null for a run, and for the tasks of a kernel that failed.
  const Site *site;
  /// A kernel's, or the count of tasks.
  SmallVector<int64_t, 4> numbers;
};

/// Where a kernel's numbers have each figure.
enum Number : uint8_t { Operations, BytesRead, BytesWritten, FirstSize };

struct Recording {
  /// In the order of their first calls.
  std::deque<Site> sites;
  std::deque<Slice> slices;
  int64_t runs = 0;
  int64_t runNanoseconds = 0;
  bool isOnGpu = false;
  bool isEmulated = false;
};

void printSummary(const Recording &recording, raw_ostream &os);
llvm::json::Value getSummary(const Recording &recording);
void printSlices(const Recording &recording, raw_ostream &os);

} // namespace mlir::q::profile

#endif // QDIALECT_LIB_PROFILE_RECORDING_H
