//===- Outputs.h - What q-run does with outputs -----------------*- C++ -*-===//

#ifndef QDIALECT_TOOLS_Q_RUN_OUTPUTS_H
#define QDIALECT_TOOLS_Q_RUN_OUTPUTS_H

#include "QDialect/Compiler/Signature.h"
#include "llvm/Support/JSON.h"

namespace mlir::q {

enum class OutputFormat : uint8_t { Protobuf, Npy };

/// Writes output_N.pb or output_N.npy, and makes the folder if need be.
llvm::Error writeOutputs(const Signature &signature, ArrayRef<Tensor> outputs,
                         StringRef folder, OutputFormat format);

/// A line about each output.
struct OutputSummary {
  void print(raw_ostream &os) const;
  llvm::json::Value toJSON() const;

  const Signature &signature;
  ArrayRef<Tensor> outputs;
};

} // namespace mlir::q

#endif // QDIALECT_TOOLS_Q_RUN_OUTPUTS_H
