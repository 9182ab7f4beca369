//===- ExternalData.cpp - The files that a model refers to ----------------===//

#include "QDialect/Import/Import.h"

#include "QDialect/Support/Error.h"
#include "TensorReader.h"

#include <set>

using namespace mlir;
using namespace mlir::q;

namespace {
struct LocationCollector {
  template <typename T>
  void add(const google::protobuf::RepeatedPtrField<T> &list) {
    for (const T &element : list)
      add(element);
  }

  void add(const onnx::TensorProto &tensor) {
    if (tensor.data_location() != onnx::TensorProto::EXTERNAL)
      return;
    for (const onnx::StringStringEntryProto &entry : tensor.external_data())
      if (entry.key() == "location")
        locations.insert(entry.value());
  }

  void add(const onnx::SparseTensorProto &tensor) {
    add(tensor.values());
    add(tensor.indices());
  }

  void add(const onnx::AttributeProto &attribute) {
    add(attribute.t());
    add(attribute.tensors());
    add(attribute.sparse_tensor());
    add(attribute.sparse_tensors());
    add(attribute.g());
    add(attribute.graphs());
  }

  void add(const onnx::NodeProto &node) { add(node.attribute()); }

  void add(const onnx::GraphProto &graph) {
    add(graph.initializer());
    add(graph.sparse_initializer());
    add(graph.node());
  }

  void add(const onnx::FunctionProto &function) {
    add(function.attribute_proto());
    add(function.node());
  }

  std::set<StringRef> locations;
};
} // namespace

llvm::Expected<SmallVector<std::shared_ptr<llvm::MemoryBuffer>>>
q::mapExternalData(llvm::MemoryBufferRef model) {
  SmallVector<std::shared_ptr<llvm::MemoryBuffer>> files;
  // Searching is much quicker than parsing, which copies the weights.
  StringRef bytes = model.getBuffer();
  constexpr StringLiteral kKey = "location";
  if (!memmem(bytes.data(), bytes.size(), kKey.data(), kKey.size()))
    return files;

  onnx::ModelProto proto;
  if (llvm::Error error = parseModel(bytes, proto))
    return error;
  LocationCollector collector;
  collector.add(proto.graph());
  collector.add(proto.functions());
  TensorReader reader(model.getBufferIdentifier());
  for (StringRef location : collector.locations)
    if (llvm::Error error = reader.map(location).moveInto(files.emplace_back()))
      return addSubject("external data '" + location + "'", std::move(error));
  return files;
}
