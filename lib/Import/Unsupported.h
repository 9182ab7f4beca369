//===- Unsupported.h - Refuses operators before the import ------*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_UNSUPPORTED_H
#define QDIALECT_LIB_IMPORT_UNSUPPORTED_H

#include "Protos.h"

namespace mlir::q {

/// What the operator is about, as in "strings", if that is out of scope.
StringRef getExcludedFamily(StringRef domain, StringRef opType);

/// Lists all unsupported operators at once, those of subgraphs and of called
/// functions too, and refuses recursion.
llvm::Error checkOperators(const onnx::ModelProto &model, MLIRContext *context);

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_UNSUPPORTED_H
