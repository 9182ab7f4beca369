//===- Verification.h - Compiled code against the evaluator -----*- C++ -*-===//

#ifndef QDIALECT_EXPLAIN_VERIFICATION_H
#define QDIALECT_EXPLAIN_VERIFICATION_H

#include "QDialect/Compiler/Executable.h"
#include "llvm/Support/JSON.h"

namespace mlir::q {

/// One run of a compiled model, checked against the evaluator layer by layer. A
/// layer is a call to a kernel. Each is evaluated on the compiled code's own
/// inputs to it, so no layer is blamed, or excused, for an earlier one.
class Verification {
public:
  /// Compiles the model and runs it. A divergence is no error here. `onStage`
  /// hears of each long step, as `Progress::show` would.
  static llvm::Expected<Verification>
  run(Model model, const CompileOptions &options, ArrayRef<Tensor> inputs,
      function_ref<void(StringRef)> onStage = nullptr);

  Verification(Verification &&) noexcept;
  Verification &operator=(Verification &&) noexcept;
  ~Verification();

  /// Fails if the code is wrong, and names the first layer that diverges.
  llvm::Error getVerdict() const;
  void print(raw_ostream &os) const;
  llvm::json::Value toJSON() const;

  ArrayRef<Tensor> getOutputs() const;
  /// The code that was checked, for further runs while this object lives.
  Executable &getExecutable();

private:
  struct Impl;
  explicit Verification(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl;
};

} // namespace mlir::q

#endif // QDIALECT_EXPLAIN_VERIFICATION_H
