//===- Cache.h - A decoder's keys and values --------------------*- C++ -*-===//

#ifndef QDIALECT_COMPILER_CACHE_H
#define QDIALECT_COMPILER_CACHE_H

#include "QDialect/Compiler/Signature.h"
#include "QDialect/Dialect/Transforms/KeepCaches.h"
#include "QDialect/Runtime.h"

#include <mutex>

namespace mlir::q {

/// The keys and values of one batch of sequences, which the runs of a `Session`
/// extend in place. Memory becomes resident only as entries are written. For a
/// GPU it stays there between runs. All methods may be called from several
/// threads.
class Cache {
public:
  ~Cache();

  /// The entries in use. A tensor that the model writes at positions which it
  /// is given, as with TensorScatter, is always whole and does not count.
  int64_t getLength() const;
  int64_t getCapacity() const { return capacity; }
  /// The names of the inputs that the cache stands for.
  SmallVector<StringRef> getNames() const;

  /// A copy of what the model's input of this name would be in the next run.
  llvm::Expected<Tensor> read(StringRef name) const;

  /// Forgets all but the first `newLength` entries.
  llvm::Error truncate(int64_t newLength);
  /// Makes the cache as it was when new, and gives back its memory.
  void reset();

private:
  friend class Session;
  using Layout = std::shared_ptr<const SmallVector<KeptCache>>;

  struct Buffer {
    /// Zeroes the entries from `begin` to below `end`.
    void clear(int64_t begin, int64_t end) const;

    std::string name;
    KeptCache kept;
    Tensor tensor;
  };

  Cache() = default;
  static llvm::Expected<std::unique_ptr<Cache>>
  create(Layout layout, const Signature &signature, int64_t capacity,
         int64_t batch);

  /// Erases the entries from `begin` to below `end`, on a GPU too.
  llvm::Error erase(int64_t begin, int64_t end);

  // A run holds the mutex from the first of these to one of the others.

  /// Fills in the inputs that `--q-keep-caches` has made.
  void beginRun(MutableArrayRef<Tensor> inputs) const;
  void endRun(ArrayRef<Tensor> outputs);
  /// Erases whatever a failed run has appended.
  llvm::Error abandonRun(llvm::Error error);

  Layout layout;
  SmallVector<Buffer, 0> buffers;
  /// One for each buffer.
  SmallVector<QrtMirror *, 0> mirrors;
  int64_t capacity = 0;
  int64_t length = 0;
  mutable std::mutex mutex;
};

} // namespace mlir::q

#endif // QDIALECT_COMPILER_CACHE_H
