//===- TensorProto.cpp - Writes ONNX tensors ------------------------------===//

#include "QDialect/Export/Export.h"

#include "QDialect/Support/Error.h"
#include "onnx/onnx_pb.h"

using namespace mlir;

llvm::Error q::writeOnnxTensor(const Tensor &tensor, StringRef name,
                               raw_ostream &os) {
  onnx::TensorProto proto;
  proto.set_name(name.str());
  proto.set_data_type(getInfo(tensor.getElementType()).onnxCode);
  proto.mutable_dims()->Add(tensor.getShape().begin(), tensor.getShape().end());
  proto.set_raw_data(tensor.data(), tensor.getBytes().size());
  std::string bytes;
  if (!llvm::isInt<32>(static_cast<int64_t>(proto.ByteSizeLong())) ||
      !proto.SerializeToString(&bytes))
    return makeError("a TensorProto cannot hold more than 2 GB");
  os << bytes;
  return llvm::Error::success();
}
