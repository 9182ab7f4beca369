//===- Protos.h - The boundary to libonnx -----------------------*- C++ -*-===//
//
// libonnx throws. These functions, `Schema` and `getSchemaBody` catch, and
// nothing else calls into it but for the accessors of its messages.
//
//===----------------------------------------------------------------------===//

#ifndef QDIALECT_LIB_IMPORT_PROTOS_H
#define QDIALECT_LIB_IMPORT_PROTOS_H

#include "QDialect/Dialect/IR/Nodes.h"
#include "QDialect/Support/Tensor.h"
#include "onnx/onnx_pb.h"

namespace mlir::q {

using NodeList = google::protobuf::RepeatedPtrField<onnx::NodeProto>;

/// Names are optional, so a node without one goes by its first output.
NodeId identify(const onnx::NodeProto &node);

/// Visits the nodes, and after each those of its subgraphs.
void walkNodes(const NodeList &nodes,
               function_ref<void(const onnx::NodeProto &)> visit);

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
