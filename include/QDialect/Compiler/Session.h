//===- Session.h - Compiles a model, and runs it many times -----*- C++ -*-===//

#ifndef QDIALECT_COMPILER_SESSION_H
#define QDIALECT_COMPILER_SESSION_H

#include "QDialect/Compiler/Cache.h"
#include "QDialect/Compiler/Metadata.h"
#include "QDialect/Compiler/Options.h"
#include "QDialect/Runtime.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir::q {

/// A compiled model. Several threads may share one. On a CPU, a run that finds
/// the session's threads busy goes ahead on its caller's alone.
///
/// ```
/// llvm::Expected<Session> session = Session::open("model.onnx");
/// if (!session)
///   return session.takeError();
/// auto outputs = session->run({{"images", images}});
/// ```
class Session {
public:
  /// Reads ONNX or `q` IR, each as text or binary, or loads a library that
  /// `q-compile` has written. A library is code: open only one that you trust.
  static llvm::Expected<Session> open(StringRef path,
                                      const SessionOptions &options = {});
  /// The buffer need not outlive the call. Its identifier is the path beside
  /// which external data is looked for, or empty to allow none.
  static llvm::Expected<Session> open(llvm::MemoryBufferRef model,
                                      const SessionOptions &options = {});

  Session(Session &&) noexcept;
  Session &operator=(Session &&) noexcept;
  ~Session();

  /// Neither lists what is kept in a cache.
  ArrayRef<TensorSpec> getInputs() const;
  ArrayRef<TensorSpec> getOutputs() const;
  const Metadata &getMetadata() const;
  /// As given in the options, or a library's own.
  StringRef getTarget() const;
  /// The context of the session's threads, which with `profile` sees all runs.
  /// Null for a library and for the evaluator.
  QrtContext *getContext() const;

  /// Makes an empty cache for this session, with room for `capacity` entries in
  /// each of `batch` sequences.
  llvm::Expected<std::unique_ptr<Cache>> createCache(int64_t capacity,
                                                     int64_t batch = 1) const;

  using Input = std::pair<StringRef, Tensor>;
  /// Returns the named outputs, or all of them, in memory of their own. A
  /// session that keeps caches needs `cache`, which a failed run does not
  /// extend.
  llvm::Expected<SmallVector<Tensor>> run(ArrayRef<Input> inputs,
                                          ArrayRef<StringRef> outputs = {},
                                          Cache *cache = nullptr) const;

private:
  struct Impl;
  explicit Session(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl;
};

} // namespace mlir::q

#endif // QDIALECT_COMPILER_SESSION_H
