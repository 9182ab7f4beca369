//===- Observers.h - Watches the compiler at work ---------------*- C++ -*-===//

#ifndef QDIALECT_LIB_EXPLAIN_OBSERVERS_H
#define QDIALECT_LIB_EXPLAIN_OBSERVERS_H

#include "QDialect/Compiler/Model.h"

namespace mlir::q {

/// The pass before which kernels are scheduled, and still called with buffers.
constexpr StringLiteral kLowerTasksPass = "q-lower-tasks";
constexpr StringLiteral kOutlinePass = "q-outline-kernels";

/// Takes the module or the function that a pass runs on.
using PassObserver = std::function<void(Operation *)>;

/// `pass` is the name that it has on a command line.
void observeBefore(Model &model, StringRef pass, PassObserver observer);
void observeAfter(Model &model, StringRef pass, PassObserver observer);

/// Marks the location of each contraction before kernels are outlined. A call's
/// location has all its nodes, and equal layers share a kernel, so neither
/// would tell whose contraction a call runs.
void markContractions(Model &model);
std::optional<Location> findMarkedContraction(Location call);

/// A node's name and operator, or for `q` IR its line and nothing.
struct NodeName {
  static NodeName get(Location location);
  /// As in "node 'name' (Conv)".
  std::string describe() const;

  std::string name;
  std::string opType;
};

} // namespace mlir::q

#endif // QDIALECT_LIB_EXPLAIN_OBSERVERS_H
