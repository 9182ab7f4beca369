//===- Outputs.h - What q-run does with outputs -----------------*- C++ -*-===//

#ifndef QDIALECT_TOOLS_Q_RUN_OUTPUTS_H
#define QDIALECT_TOOLS_Q_RUN_OUTPUTS_H

#include "QDialect/Compiler/Signature.h"

namespace mlir::q {

enum class OutputFormat : uint8_t { Protobuf, Npy };

/// Writes output_N.pb or output_N.npy, and makes the folder if need be.
llvm::Error writeOutputs(const Signature &signature, ArrayRef<Tensor> outputs,
                         StringRef folder, OutputFormat format);

/// Prints a line or two about each output.
void summarizeOutputs(const Signature &signature, ArrayRef<Tensor> outputs,
                      raw_ostream &os);

/// Explains the first difference. Integers must be equal, and floats close.
llvm::Error compareOutputs(const Signature &signature, ArrayRef<Tensor> actual,
                           ArrayRef<Tensor> expected);

} // namespace mlir::q

#endif // QDIALECT_TOOLS_Q_RUN_OUTPUTS_H
