//===- TensorReader.cpp - Reads TensorProtos ------------------------------===//

#include "TensorReader.h"

#include "QDialect/Import/Import.h"
#include "QDialect/Support/Error.h"
#include "QDialect/Support/Packing.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::q;

namespace fs = llvm::sys::fs;

llvm::Expected<ElementType> q::convertElementType(int64_t onnxCode) {
  for (const ElementInfo &info : getAllElementInfos())
    if (info.onnxCode == onnxCode)
      return info.type;
  return makeError("unsupported element type {0}", getOnnxName(onnxCode));
}

static llvm::Error checkAmount(StringRef unit, uint64_t expected,
                               uint64_t actual, ElementType type,
                               ArrayRef<int64_t> shape) {
  if (expected == actual)
    return llvm::Error::success();
  return makeError("expected {0} {1} for {2}, got {3}", expected, unit,
                   describeTensor(type, shape), actual);
}

/// An entry holds a value, the bits of a narrow float, or a packed byte.
template <typename Field>
static llvm::Expected<Tensor> readField(const Field &values, ElementType type,
                                        ArrayRef<int64_t> shape) {
  int64_t count = *countElements(shape);
  bool isPacked = getInfo(type).bits < 8;
  if (llvm::Error error =
          checkAmount("values", isPacked ? getPackedBytes(type, count) : count,
                      values.size(), type, shape))
    return error;
  if (isPacked)
    return unpackElements(type, shape, llvm::to_vector_of<char>(values).data());
  llvm::Expected<Tensor> tensor = Tensor::allocate(type, shape);
  if (tensor)
    tensor->dispatch([&]<typename T>() {
      for (int i = 0; i < values.size(); ++i)
        tensor->store(i, static_cast<T>(values[i]));
    });
  return tensor;
}

llvm::Expected<Tensor> TensorReader::read(const onnx::TensorProto &proto) {
  llvm::Expected<ElementType> type = convertElementType(proto.data_type());
  if (!type)
    return type.takeError();
  SmallVector<int64_t> shape(proto.dims().begin(), proto.dims().end());
  std::optional<int64_t> count = countElements(shape);
  if (!count)
    return makeError("invalid shape: {0}", describeTensor(*type, shape));
  if (proto.data_location() == onnx::TensorProto::EXTERNAL)
    return readExternal(proto, *type, shape);

  if (proto.has_raw_data()) {
    if (llvm::Error error = checkAmount("bytes", getPackedBytes(*type, *count),
                                        proto.raw_data().size(), *type, shape))
      return error;
    return unpackElements(*type, shape, proto.raw_data().data());
  }
  switch (*type) {
  case ElementType::F32:
    return readField(proto.float_data(), *type, shape);
  case ElementType::F64:
    return readField(proto.double_data(), *type, shape);
  case ElementType::I64:
    return readField(proto.int64_data(), *type, shape);
  case ElementType::U32:
  case ElementType::U64:
    return readField(proto.uint64_data(), *type, shape);
  default:
    return readField(proto.int32_data(), *type, shape);
  }
}

/// Whether `file` lies under the folder of `model`, before or after the link
/// that `model` may be is resolved, as in a Hugging Face cache.
static bool isBesideModel(StringRef file, StringRef model) {
  SmallString<256> given(model);
  SmallString<256> folder;
  SmallString<256> target;
  if (fs::make_absolute(given) ||
      fs::real_path(llvm::sys::path::parent_path(given), folder))
    return false;
  auto isUnder = [&](StringRef root) {
    return file.starts_with((root.rtrim('/') + "/").str());
  };
  return isUnder(folder) || (!fs::real_path(given, target) &&
                             isUnder(llvm::sys::path::parent_path(target)));
}

llvm::Expected<std::shared_ptr<llvm::MemoryBuffer>>
TensorReader::map(StringRef location) {
  if (auto known = files.find(location); known != files.end())
    return known->second;
  if (path.empty())
    return makeError("the model was given without the path of its file");
  if (llvm::sys::path::is_absolute(location) ||
      llvm::is_contained(llvm::split(location, '/'), ".."))
    return makeError("expected a relative path without '..'");

  SmallString<256> joined = llvm::sys::path::parent_path(path);
  llvm::sys::path::append(joined, location);
  SmallString<256> resolved;
  if (std::error_code error = fs::real_path(joined, resolved))
    return llvm::errorCodeToError(error);
  if (!isBesideModel(resolved, path) || !fs::is_regular_file(resolved))
    return makeError("expected a regular file under the model's folder");
  auto file = llvm::MemoryBuffer::getFile(resolved, /*IsText=*/false,
                                          /*RequiresNullTerminator=*/false);
  if (!file)
    return llvm::errorCodeToError(file.getError());
  return files[location] = std::move(*file);
}

llvm::Expected<Tensor>
TensorReader::readExternal(const onnx::TensorProto &proto, ElementType type,
                           ArrayRef<int64_t> shape) {
  uint64_t bytes = getPackedBytes(type, *countElements(shape));
  StringRef location;
  uint64_t offset = 0;
  uint64_t length = bytes;
  for (const onnx::StringStringEntryProto &entry : proto.external_data()) {
    StringRef key = entry.key();
    StringRef value = entry.value();
    if (key == "location")
      location = value;
    else if ((key == "offset" && value.getAsInteger(10, offset)) ||
             (key == "length" && value.getAsInteger(10, length)))
      return makeError("invalid external data {0} '{1}'", key, value);
  }

  std::string subject = ("external data '" + location + "'").str();
  if (llvm::Error error = checkAmount("bytes", bytes, length, type, shape))
    return addSubject(subject, std::move(error));
  llvm::Expected<std::shared_ptr<llvm::MemoryBuffer>> file = map(location);
  if (!file)
    return addSubject(subject, file.takeError());
  uint64_t size = (*file)->getBufferSize();
  if (offset > size || length > size - offset)
    return makeError("{0}: expected {1} bytes at offset {2}, but the file has "
                     "only {3}",
                     subject, length, offset, size);
  const char *start = (*file)->getBufferStart() + offset;
  if (getInfo(type).bits < 8)
    return unpackElements(type, shape, start);
  return Tensor(type, shape, {*file, const_cast<char *>(start)});
}

llvm::Expected<Tensor> q::readOnnxTensor(llvm::MemoryBufferRef file) {
  onnx::TensorProto proto;
  if (!parseBinary(file.getBuffer(), proto) || !proto.has_data_type())
    return makeError("not an ONNX tensor, or a truncated or damaged one");
  return TensorReader(file.getBufferIdentifier()).read(proto);
}
