//===- Executable.h - A model compiled for this process ---------*- C++ -*-===//

#ifndef QDIALECT_COMPILER_EXECUTABLE_H
#define QDIALECT_COMPILER_EXECUTABLE_H

#include "QDialect/Compiler/Model.h"
#include "QDialect/Compiler/Pipelines.h"
#include "QDialect/Runtime.h"

namespace mlir::q {

struct CompileOptions {
  /// "host", an LLVM CPU name, or an AMD GPU such as "gfx942".
  std::string target = "host";
  /// Runs the target's schedule on this CPU, without the instructions it lacks,
  /// or interprets a GPU's machine code.
  bool emulate = false;
  /// Whether `--q-optimize` runs first.
  bool optimize = true;
  bool channelsLast = true;
  Schedule schedule = Schedule::Tiles;
  /// 0 for one on each available CPU.
  int threads = 0;
};

/// Machine code and weights, with the threads and memory for one run at a time.
class Executable {
public:
  /// Consumes the model, so that the compiler's memory is released.
  static llvm::Expected<Executable> compile(Model model,
                                            const CompileOptions &options);

  const Signature &getSignature() const { return signature; }
  llvm::Expected<SmallVector<Tensor>> run(ArrayRef<Tensor> inputs);
  /// Like `run`, but copies no output: each lasts until the next run, and may
  /// be one of the inputs.
  llvm::Expected<SmallVector<Tensor>> runAndBorrow(ArrayRef<Tensor> inputs);

private:
  Executable() = default;
  static llvm::Expected<Executable> build(Model model,
                                          const CompileOptions &options);

  Signature signature;
  Tensor weights;
  /// Copies of the last run's inputs that were not aligned.
  SmallVector<Tensor, 0> alignedInputs;
  std::shared_ptr<QrtEntry *> entry;
  std::unique_ptr<QrtContext, void (*)(QrtContext *)> context{
      nullptr, qrtDestroyContext};
};

} // namespace mlir::q

#endif // QDIALECT_COMPILER_EXECUTABLE_H
