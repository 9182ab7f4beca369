//===- Session.h - Compiles a model, and runs it many times -----*- C++ -*-===//

#ifndef QDIALECT_COMPILER_SESSION_H
#define QDIALECT_COMPILER_SESSION_H

#include "QDialect/Compiler/Cache.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir::q {

struct SessionOptions {
  /// "host", an LLVM CPU name, an AMD GPU such as "gfx942", or "evaluator".
  std::string target = "host";
  /// Runs a target that this machine is not, slowly.
  bool emulate = false;
  /// 0 for one on each available CPU.
  int threads = 0;
  /// Sizes to compile for, such as "images=1x3x?x?" or "batch=1".
  std::vector<std::string> shapes;
  /// The inputs and outputs to keep in a `Cache`. An empty list stands for all
  /// that are named like `past_key_values.X` and `present.X`.
  std::optional<std::vector<CachePair>> caches;
  /// Takes the compiler's warnings, which are otherwise printed.
  std::function<void(StringRef)> onWarning;
};

/// A compiled model. Several threads may share one; their runs take turns.
///
/// ```
/// llvm::Expected<Session> session = Session::open("model.onnx");
/// if (!session)
///   return session.takeError();
/// auto outputs = session->run({{"images", images}});
/// ```
class Session {
public:
  /// Reads ONNX or `q` IR, each as text or binary.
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
