//===- Inputs.h - Where q-run's inputs come from ----------------*- C++ -*-===//

#ifndef QDIALECT_TOOLS_Q_RUN_INPUTS_H
#define QDIALECT_TOOLS_Q_RUN_INPUTS_H

#include "QDialect/Compiler/Signature.h"

namespace mlir::q {

struct InputSources {
  /// Each "NAME=FILE", or "FILE" for the next input that has none.
  ArrayRef<std::string> files;
  /// Holds input_N.pb or input_N.npy for the inputs that `files` lacks.
  StringRef folder;
  /// Each "NAME=1x3x224x224", for random inputs.
  ArrayRef<std::string> shapes;
};

/// Reads the inputs, or makes seeded random ones if no file or folder is given.
llvm::Expected<SmallVector<Tensor>> loadInputs(const Signature &signature,
                                               const InputSources &sources);

} // namespace mlir::q

#endif // QDIALECT_TOOLS_Q_RUN_INPUTS_H
