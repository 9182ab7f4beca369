//===- ExecutablePool.cpp - Lets runs of one model overlap ----------------===//

#include "ExecutablePool.h"

#include "llvm/Support/Threading.h"

using namespace mlir;
using namespace mlir::q;

ExecutablePool::ExecutablePool(Executable executable, bool takesTurns)
    : first(std::move(executable)),
      maxSpares(takesTurns
                    ? 0
                    : llvm::hardware_concurrency().compute_thread_count() - 1) {
}

std::optional<ExecutablePool::Lease> ExecutablePool::Member::tryToTake() {
  if (std::unique_lock lock(mutex, std::try_to_lock); lock)
    return Lease{&executable, std::move(lock)};
  return std::nullopt;
}

std::optional<ExecutablePool::Lease> ExecutablePool::takeSpare() {
  std::scoped_lock lock(mutex);
  for (Member &spare : spares)
    if (std::optional<Lease> lease = spare.tryToTake())
      return lease;
  if (spares.size() == maxSpares)
    return std::nullopt;
  std::optional<Executable> spare =
      llvm::expectedToOptional(first.executable.share(/*threads=*/1));
  if (!spare)
    return std::nullopt;
  return spares.emplace_back(std::move(*spare)).tryToTake();
}

ExecutablePool::Lease ExecutablePool::take() {
  if (std::optional<Lease> lease = first.tryToTake())
    return std::move(*lease);
  if (std::optional<Lease> lease = takeSpare())
    return std::move(*lease);
  return {&first.executable, std::unique_lock(first.mutex)};
}
