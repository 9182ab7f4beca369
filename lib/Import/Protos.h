//===- Protos.h - The boundary to libonnx -----------------------*- C++ -*-===//
//
// libonnx throws. These functions and `Schema` catch, and nothing else calls
// into it but for the accessors of its messages.
//
//===----------------------------------------------------------------------===//

#ifndef QDIALECT_LIB_IMPORT_PROTOS_H
#define QDIALECT_LIB_IMPORT_PROTOS_H

#include "QDialect/Support/Tensor.h"
#include "onnx/onnx_pb.h"

namespace mlir::q {

/// Parses the binary or the text form.
llvm::Error parseModel(StringRef contents, onnx::ModelProto &model);

bool parseBinary(StringRef contents, google::protobuf::MessageLite &to);

/// ONNX's name for a type, as in "float8e4m3fn".
std::string getOnnxName(int64_t code);
inline std::string getOnnxName(ElementType type) {
  return getOnnxName(getInfo(type).onnxCode);
}

/// libonnx's messages run over several lines, and each of ours is one.
std::string joinLines(StringRef text);

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_PROTOS_H
