//===- Npy.cpp - NumPy's file format --------------------------------------===//

#include "QDialect/Support/Npy.h"

#include "QDialect/Support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::q;
namespace endian = llvm::support::endian;

static constexpr llvm::StringLiteral kMagic = "\x93NUMPY";

ElementType q::getNpyType(ElementType type) {
  const ElementInfo &info = getInfo(type);
  if (info.isNarrowFloat() && type != ElementType::F16)
    return ElementType::F32;
  if (info.bits >= 8)
    return type;
  return info.kind == ElementInfo::Signed ? ElementType::I8 : ElementType::U8;
}

/// The type's code without its byte order, as in "f4".
static std::string getTypeCode(const ElementInfo &info) {
  return "biuf"[info.kind] + std::to_string(info.bytes);
}

namespace {
struct Header {
  ElementType type = ElementType::F32;
  bool isBigEndian = false;
  bool isColumnMajor = false;
  SmallVector<int64_t> shape;
};
} // namespace

/// The header is a Python dictionary. Returns the group that `pattern` captures
/// in the value of `key`.
static std::optional<StringRef> findField(StringRef header, StringRef key,
                                          StringRef pattern) {
  SmallVector<StringRef> groups;
  if (!llvm::Regex(("['\"]" + key + "['\"] *: *" + pattern).str())
           .match(header, &groups))
    return std::nullopt;
  return groups[1];
}

static llvm::Expected<Header> parseHeader(StringRef text) {
  auto code = findField(text, "descr", "['\"]([^'\"]+)['\"]");
  auto order = findField(text, "fortran_order", "(True|False)");
  auto shape = findField(text, "shape", "\\(([^)]*)\\)");
  if (!code || !order || !shape)
    return makeError("the .npy header does not describe an array of numbers");

  const auto *info = llvm::find_if(getAllElementInfos(), [&](const auto &row) {
    return getNpyType(row.type) == row.type &&
           getTypeCode(row) == code->ltrim("<>|=");
  });
  if (info == getAllElementInfos().end())
    return makeError("unsupported .npy element type '{0}'", *code);

  Header header{info->type, code->starts_with(">"), *order == "True", {}};
  for (StringRef size : llvm::split(*shape, ','))
    if (!size.trim().empty() &&
        size.trim(" L").getAsInteger(10, header.shape.emplace_back()))
      return makeError("invalid .npy shape ({0})", *shape);
  if (!countElements(header.shape))
    return makeError("invalid .npy shape ({0})", *shape);
  return header;
}

llvm::Expected<Tensor> q::readNpy(StringRef contents) {
  if (!contents.consume_front(kMagic))
    return makeError("not a .npy file");
  // Two bytes of version precede the header's length, which version 2 widened.
  size_t prefix = contents.starts_with("\x01") ? 4 : 6;
  size_t length = 0;
  if (contents.size() >= prefix)
    length = prefix == 4 ? endian::read16le(contents.data() + 2)
                         : endian::read32le(contents.data() + 2);
  if (contents.size() < prefix + length)
    return makeError("the .npy header is truncated");
  llvm::Expected<Header> header = parseHeader(contents.substr(prefix, length));
  if (!header)
    return header.takeError();

  StringRef bytes = contents.drop_front(prefix + length);
  size_t width = getInfo(header->type).bytes;
  size_t expected = *countElements(header->shape) * width;
  if (bytes.size() != expected)
    return makeError("expected {0} bytes of data for {1}, got {2}", expected,
                     describeTensor(header->type, header->shape), bytes.size());

  llvm::Expected<Tensor> tensor = Tensor::allocate(header->type, header->shape);
  if (!tensor)
    return tensor;
  StridedView rowMajor{0, getRowMajorStrides(header->shape)};
  StridedView stored = rowMajor;
  if (header->isColumnMajor) {
    stored.strides =
        getRowMajorStrides(llvm::to_vector(llvm::reverse(header->shape)));
    std::ranges::reverse(stored.strides);
  }
  Tensor file = Tensor::borrow(header->type, header->shape, bytes.data());
  copyStrided(header->shape, file, stored, *tensor, rowMajor);
  if (header->isBigEndian)
    for (size_t at = 0; at < expected; at += width)
      std::reverse(tensor->data() + at, tensor->data() + at + width);
  return tensor;
}

void q::writeNpy(const Tensor &tensor, raw_ostream &os) {
  if (ElementType type = getNpyType(tensor.getElementType());
      type != tensor.getElementType())
    return writeNpy(*tensor.convertExactly(type), os);
  std::string header = "{'descr': '<" +
                       getTypeCode(getInfo(tensor.getElementType())) +
                       "', 'fortran_order': False, 'shape': (";
  for (int64_t size : tensor.getShape())
    header += std::to_string(size) + ",";
  header += ")}";
  // The data starts at a multiple of 64 bytes, after a newline.
  size_t prefix = kMagic.size() + 4;
  header.resize(llvm::alignTo(prefix + header.size() + 1, 64) - prefix, ' ');
  header.back() = '\n';

  os << kMagic << '\x01' << '\x00';
  endian::write<uint16_t>(os, header.size(), llvm::endianness::little);
  os << header;
  os.write(tensor.data(), tensor.getBytes().size());
}
