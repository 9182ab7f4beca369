//===- SparseTensors.h - Makes sparse tensors dense -------------*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_SPARSETENSORS_H
#define QDIALECT_LIB_IMPORT_SPARSETENSORS_H

#include "Protos.h"

namespace mlir::q {

/// Replaces the sparse initializers and constants throughout `model`, whose
/// file is at `path`.
llvm::Error makeTensorsDense(onnx::ModelProto &model, StringRef path);

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_SPARSETENSORS_H
