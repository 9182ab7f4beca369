//===- FixedShapes.cpp - Sizes that the user knows ------------------------===//

#include "FixedShapes.h"

#include "QDialect/Support/Error.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::q;

using Dimension = onnx::TensorShapeProto::Dimension;
using NamedSizes = llvm::StringMap<int64_t>;

static llvm::Expected<int64_t> parseFixedSize(StringRef text) {
  int64_t size = 0;
  if (text.getAsInteger(10, size) || size < 0 || size > kMaxElements)
    return makeError("expected a size from 0 to 2^48, got '{0}'", text);
  return size;
}

static llvm::Error fixNamedSize(NamedSizes &named, StringRef name,
                                int64_t size) {
  if (int64_t first = named.try_emplace(name, size).first->second;
      first != size)
    return makeError("expected dimension '{0}' to be {1}, as given before, got "
                     "{2}",
                     name, first, size);
  return llvm::Error::success();
}

static llvm::Error fixInputShape(onnx::ValueInfoProto &input, StringRef text,
                                 NamedSizes &named) {
  if (!input.type().has_tensor_type())
    return makeError("the input is not a tensor");
  SmallVector<StringRef> words;
  if (!text.empty())
    text.split(words, 'x');
  onnx::TypeProto::Tensor &type = *input.mutable_type()->mutable_tensor_type();
  // This also gives a rank to an input that has none.
  bool hasRank = type.has_shape();
  onnx::TensorShapeProto &shape = *type.mutable_shape();
  while (!hasRank && shape.dim_size() < std::ssize(words))
    shape.add_dim();
  if (shape.dim_size() != std::ssize(words))
    return makeError("expected {0} sizes, got {1}", shape.dim_size(),
                     words.size());

  for (auto [axis, word, dim] : llvm::enumerate(words, *shape.mutable_dim())) {
    if (word == "?")
      continue;
    llvm::Expected<int64_t> size = parseFixedSize(word);
    if (!size)
      return size.takeError();
    if (dim.has_dim_value() && dim.dim_value() >= 0 && dim.dim_value() != *size)
      return makeError("expected axis {0} to have size {1}, got {2}", axis,
                       dim.dim_value(), *size);
    if (!dim.dim_param().empty() && dim.dim_param() != "?")
      if (llvm::Error error = fixNamedSize(named, dim.dim_param(), *size))
        return error;
    dim.set_dim_value(*size);
  }
  return llvm::Error::success();
}

static llvm::Error fixShape(onnx::GraphProto &graph, StringRef entry,
                            const llvm::StringSet<> &dimensionNames,
                            NamedSizes &named) {
  if (!entry.contains('='))
    return makeError("expected INPUT=1x3x224x224 or DIMENSION=1");
  auto [name, text] = entry.rsplit('=');
  for (onnx::ValueInfoProto &input : *graph.mutable_input())
    if (input.name() == name)
      return fixInputShape(input, text, named);
  bool isOptional = !dimensionNames.contains(name) && name.consume_back("?");
  if (name.empty() || !(isOptional || dimensionNames.contains(name)))
    return makeError("no input, nor dimension of an input, is named '{0}'",
                     name);
  llvm::Expected<int64_t> size = parseFixedSize(text);
  return size ? fixNamedSize(named, name, *size) : size.takeError();
}

llvm::Error q::fixShapes(onnx::GraphProto &graph,
                         ArrayRef<std::string> shapes) {
  SmallVector<Dimension *> dimensions;
  llvm::StringSet<> dimensionNames;
  for (onnx::ValueInfoProto &input : *graph.mutable_input()) {
    if (!input.type().tensor_type().has_shape())
      continue;
    onnx::TypeProto::Tensor &type =
        *input.mutable_type()->mutable_tensor_type();
    for (Dimension &dim : *type.mutable_shape()->mutable_dim()) {
      dimensions.push_back(&dim);
      dimensionNames.insert(dim.dim_param());
    }
  }
  NamedSizes named;
  for (const std::string &entry : shapes)
    if (llvm::Error error = fixShape(graph, entry, dimensionNames, named))
      return addSubject("shape '" + entry + "'", std::move(error));
  for (Dimension *dim : dimensions)
    if (auto size = named.find(dim->dim_param()); size != named.end())
      dim->set_dim_value(size->second);
  return llvm::Error::success();
}
