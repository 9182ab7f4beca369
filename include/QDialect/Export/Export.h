//===- Export.h - From QDialect to ONNX -------------------------*- C++ -*-===//

#ifndef QDIALECT_EXPORT_EXPORT_H
#define QDIALECT_EXPORT_EXPORT_H

#include "QDialect/Support/Files.h"
#include "QDialect/Support/Tensor.h"

#include "mlir/IR/BuiltinOps.h"

namespace mlir::q {

struct ExportOptions {
  /// By default, the first from 17 on that can express the model.
  std::optional<int> opset;
  /// Of the model's file. External data goes to this path plus ".data".
  StringRef path;
  /// Uses external data even if the model would fit in one file.
  bool externalData = false;
  /// Takes the external data, so that it appears only with the model.
  FileGroup *files = nullptr;
};

/// Writes `@main` as a model in ONNX's default domain that computes the same
/// formulas, or says which node the opset cannot express.
llvm::Error exportOnnx(ModuleOp module, const ExportOptions &options,
                       raw_ostream &os);

/// Writes a serialized TensorProto.
llvm::Error writeOnnxTensor(const Tensor &tensor, StringRef name,
                            raw_ostream &os);

} // namespace mlir::q

#endif // QDIALECT_EXPORT_EXPORT_H
