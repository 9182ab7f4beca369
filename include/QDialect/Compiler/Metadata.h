//===- Metadata.h - What a model says about itself --------------*- C++ -*-===//

#ifndef QDIALECT_COMPILER_METADATA_H
#define QDIALECT_COMPILER_METADATA_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::q {

/// The fields of ONNX's ModelProto and GraphProto that only describe.
struct Metadata {
  static Metadata get(ModuleOp module);

  std::string producerName;
  std::string graphName;
  std::string domain;
  std::string description;
  std::string graphDescription;
  int64_t version = 0;
  /// Keys and values, such as a classifier's labels.
  std::vector<std::pair<std::string, std::string>> custom;
};

} // namespace mlir::q

#endif // QDIALECT_COMPILER_METADATA_H
