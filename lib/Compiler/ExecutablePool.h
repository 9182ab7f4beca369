//===- ExecutablePool.h - Lets runs of one model overlap --------*- C++ -*-===//

#ifndef QDIALECT_LIB_COMPILER_EXECUTABLEPOOL_H
#define QDIALECT_LIB_COMPILER_EXECUTABLEPOOL_H

#include "QDialect/Compiler/Executable.h"

#include <deque>
#include <mutex>

namespace mlir::q {

/// An executable, and spare ones for the callers that find it busy. A spare has
/// no threads of its own, and there is at most one for each further CPU.
class ExecutablePool {
public:
  struct Lease {
    Executable *executable;
    std::unique_lock<std::mutex> lock;
  };

  /// With `takesTurns`, there are no spares.
  ExecutablePool(Executable executable, bool takesTurns);

  const Executable &getFirst() const { return first.executable; }
  /// Waits if none is free and no more can be made.
  Lease take();

private:
  struct Member {
    explicit Member(Executable executable)
        : executable(std::move(executable)) {}
    std::optional<Lease> tryToTake();

    Executable executable;
    std::mutex mutex;
  };

  std::optional<Lease> takeSpare();

  Member first;
  std::deque<Member> spares;
  size_t maxSpares;
  /// Guards `spares`, but not its members.
  std::mutex mutex;
};

} // namespace mlir::q

#endif // QDIALECT_LIB_COMPILER_EXECUTABLEPOOL_H
