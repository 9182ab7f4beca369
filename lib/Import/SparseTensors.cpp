//===- SparseTensors.cpp - Makes sparse tensors dense ---------------------===//

#include "SparseTensors.h"

#include "QDialect/Support/Error.h"
#include "TensorReader.h"

using namespace mlir;
using namespace mlir::q;

/// Of all together, so that a small file cannot exhaust the memory.
static constexpr int64_t kMaxDenseBytes = int64_t{1} << 31;

namespace {
class Densifier {
public:
  explicit Densifier(StringRef path) : reader(path) {}
  llvm::Error convert(onnx::GraphProto &graph);
  llvm::Error convert(NodeList &nodes);

private:
  llvm::Error fill(const onnx::SparseTensorProto &sparse,
                   onnx::TensorProto &dense);

  TensorReader reader;
  int64_t bytesLeft = kMaxDenseBytes;
};
} // namespace

/// An index is an offset, or has a coordinate for each axis.
static llvm::Expected<int64_t> locateValue(const Tensor &indices, int64_t value,
                                           ArrayRef<int64_t> sizes) {
  int64_t offset = 0;
  for (int64_t axis = 0; axis < std::ssize(sizes); ++axis) {
    int64_t index = indices.getInt(value * std::ssize(sizes) + axis);
    if (index < 0 || index >= sizes[axis])
      return makeError("index {0} is out of range for a size of {1}", index,
                       sizes[axis]);
    offset = offset * sizes[axis] + index;
  }
  return offset;
}

llvm::Error Densifier::fill(const onnx::SparseTensorProto &sparse,
                            onnx::TensorProto &dense) {
  Tensor values;
  Tensor indices;
  if (llvm::Error error = reader.read(sparse.values()).moveInto(values))
    return error;
  if (values.size() > 0)
    if (llvm::Error error = reader.read(sparse.indices()).moveInto(indices))
      return addSubject("indices", std::move(error));
  SmallVector<int64_t> shape(sparse.dims().begin(), sparse.dims().end());
  std::string type = describeTensor(values.getElementType(), shape);
  std::optional<int64_t> count = countElements(shape);
  int64_t width = values.getElementBytes();
  if (!count)
    return makeError("invalid shape: {0}", type);
  if (getInfo(values.getElementType()).bits < 8)
    return makeError("a sparse {0} is not supported", type);
  bytesLeft -= *count * width;
  if (bytesLeft < 0)
    return makeError("{0} makes the dense tensors larger than 2 GiB", type);

  SmallVector<int64_t> sizes = {*count};
  if (values.size() > 0 && indices.getRank() == 2)
    sizes = shape;
  if (values.size() > 0 &&
      (indices.getElementType() != ElementType::I64 ||
       indices.size() != values.size() * std::ssize(sizes)))
    return makeError(
        "expected int64 indices for {0} values of {1}, got {2}", values.size(),
        type, describeTensor(indices.getElementType(), indices.getShape()));

  dense.set_name(sparse.values().name());
  dense.set_data_type(sparse.values().data_type());
  *dense.mutable_dims() = sparse.dims();
  std::string &bytes = *dense.mutable_raw_data();
  bytes.assign(*count * width, 0);
  for (int64_t i = 0; i < values.size(); ++i) {
    llvm::Expected<int64_t> offset = locateValue(indices, i, sizes);
    if (!offset)
      return offset.takeError();
    std::copy_n(values.data() + i * width, width, &bytes[*offset * width]);
  }
  return llvm::Error::success();
}

llvm::Error Densifier::convert(NodeList &nodes) {
  for (onnx::NodeProto &node : nodes) {
    for (onnx::AttributeProto &attribute : *node.mutable_attribute()) {
      if (attribute.has_g())
        if (llvm::Error error = convert(*attribute.mutable_g()))
          return error;
      if (node.op_type() != "Constant" || attribute.name() != "sparse_value" ||
          !attribute.has_sparse_tensor())
        continue;
      if (llvm::Error error =
              fill(attribute.sparse_tensor(), *attribute.mutable_t()))
        return addSubject(identify(node).describe(), std::move(error));
      attribute.clear_sparse_tensor();
      attribute.set_name("value");
      attribute.set_type(onnx::AttributeProto::TENSOR);
    }
  }
  return llvm::Error::success();
}

llvm::Error Densifier::convert(onnx::GraphProto &graph) {
  for (const onnx::SparseTensorProto &sparse : graph.sparse_initializer())
    if (llvm::Error error = fill(sparse, *graph.add_initializer()))
      return addSubject("sparse initializer '" + sparse.values().name() + "'",
                        std::move(error));
  graph.clear_sparse_initializer();
  return convert(*graph.mutable_node());
}

llvm::Error q::makeTensorsDense(onnx::ModelProto &model, StringRef path) {
  Densifier densifier(path);
  for (onnx::FunctionProto &function : *model.mutable_functions())
    if (llvm::Error error = densifier.convert(*function.mutable_node()))
      return error;
  return densifier.convert(*model.mutable_graph());
}
