//===- TensorProto.h - Writes ONNX's messages -------------------*- C++ -*-===//

#ifndef QDIALECT_LIB_EXPORT_TENSORPROTO_H
#define QDIALECT_LIB_EXPORT_TENSORPROTO_H

#include "QDialect/Support/Tensor.h"
#include "onnx/onnx_pb.h"

namespace mlir::q {

/// Sets the name, type and shape, but not the data.
void describeInProto(const Tensor &tensor, StringRef name,
                     onnx::TensorProto &proto);

llvm::Error serialize(const google::protobuf::MessageLite &message,
                      raw_ostream &os);

} // namespace mlir::q

#endif // QDIALECT_LIB_EXPORT_TENSORPROTO_H
