//===- TensorProto.cpp - Writes ONNX's messages ---------------------------===//

#include "TensorProto.h"

#include "QDialect/Export/Export.h"
#include "QDialect/Support/Error.h"
#include "QDialect/Support/Packing.h"

using namespace mlir;
using namespace mlir::q;

void q::describeInProto(const Tensor &tensor, StringRef name,
                        onnx::TensorProto &proto) {
  proto.set_name(name.str());
  proto.set_data_type(getInfo(tensor.getElementType()).onnxCode);
  proto.mutable_dims()->Add(tensor.getShape().begin(), tensor.getShape().end());
}

llvm::Error q::serialize(const google::protobuf::MessageLite &message,
                         raw_ostream &os) {
  std::string bytes;
  if (!llvm::isInt<32>(static_cast<int64_t>(message.ByteSizeLong())) ||
      !message.SerializeToString(&bytes))
    return makeError("an ONNX file cannot hold more than 2 GB");
  os << bytes;
  return llvm::Error::success();
}

llvm::Error q::writeOnnxTensor(const Tensor &tensor, StringRef name,
                               raw_ostream &os) {
  onnx::TensorProto proto;
  describeInProto(tensor, name, proto);
  proto.set_raw_data(packElements(tensor));
  return serialize(proto, os);
}
