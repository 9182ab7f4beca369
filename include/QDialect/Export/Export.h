//===- Export.h - From QDialect to ONNX -------------------------*- C++ -*-===//

#ifndef QDIALECT_EXPORT_EXPORT_H
#define QDIALECT_EXPORT_EXPORT_H

#include "QDialect/Support/Tensor.h"

namespace mlir::q {

/// Writes a serialized TensorProto.
llvm::Error writeOnnxTensor(const Tensor &tensor, StringRef name,
                            raw_ostream &os);

} // namespace mlir::q

#endif // QDIALECT_EXPORT_EXPORT_H
