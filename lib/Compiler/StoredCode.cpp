//===- StoredCode.cpp - The format of an entry in the compile cache -------===//
//
// An entry is the weights, a record of everything else, and a `Trailer`.
//
//===----------------------------------------------------------------------===//

#include "StoredCode.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::q;

namespace {
struct Trailer {
  uint64_t weightBytes;
  uint64_t weightsHash;
  uint64_t recordHash;
};

/// The two directions of `transfer`, so that each field is listed once.
class RecordWriter {
public:
  explicit RecordWriter(std::string &record) : os(record) {}

  template <typename T>
  void number(const T &value) {
    llvm::encodeULEB128(static_cast<uint64_t>(value), os);
  }
  void text(StringRef value) {
    number(value.size());
    os << value;
  }
  template <typename List>
  void size(const List &list) {
    number(list.size());
  }

private:
  llvm::raw_string_ostream os;
};

/// The record's hash has matched, so it is as it was written.
class RecordReader {
public:
  explicit RecordReader(StringRef record)
      : data(record, /*IsLittleEndian=*/true, /*AddressSize=*/0) {}

  template <typename T>
  void number(T &value) {
    value = static_cast<T>(data.getULEB128(&offset));
  }
  void text(std::string &value) {
    uint64_t length = data.getULEB128(&offset);
    value = data.getBytes(&offset, length);
  }
  template <typename List>
  void size(List &list) {
    list.resize(data.getULEB128(&offset));
  }

private:
  llvm::DataExtractor data;
  uint64_t offset = 0;
};
} // namespace

template <typename Record, typename Code>
static void transfer(Record &record, Code &code) {
  auto each = [&](auto &list, auto transferOne) {
    record.size(list);
    llvm::for_each(list, transferOne);
  };
  auto text = [&](auto &value) { record.text(value); };
  auto number = [&](auto &value) { record.number(value); };
  auto spec = [&](auto &tensor) {
    text(tensor.name);
    number(tensor.type);
    each(tensor.shape, number);
    each(tensor.axisNames, text);
  };

  auto &[signature, caches, metadata] = code.description;
  each(signature.inputs, spec);
  each(signature.outputs, spec);
  each(caches, [&](auto &cache) {
    number(cache.input);
    number(cache.output);
    number(cache.axis);
    number(cache.grows);
  });
  text(metadata.producerName);
  text(metadata.graphName);
  text(metadata.domain);
  text(metadata.description);
  text(metadata.graphDescription);
  number(metadata.version);
  each(metadata.custom, [&](auto &entry) {
    text(entry.first);
    text(entry.second);
  });
  each(code.warnings, text);
}

static uint64_t hashBytes(ArrayRef<char> bytes) {
  return llvm::xxh3_64bits(llvm::toStringRef(bytes));
}

void q::writeStoredCode(const MachineCode &code, StringRef key,
                        raw_ostream &os) {
  std::string record;
  RecordWriter writer(record);
  writer.text(key);
  writer.text(code.object->getBuffer());
  transfer(writer, code);
  ArrayRef<char> weights = code.weights.getBytes();
  Trailer trailer{weights.size(), hashBytes(weights),
                  llvm::xxh3_64bits(record)};
  os << llvm::toStringRef(weights) << record;
  os.write(reinterpret_cast<const char *>(&trailer), sizeof(trailer));
}

static bool readExactly(int file, uint64_t offset, void *to, size_t bytes) {
  for (MutableArrayRef rest(static_cast<char *>(to), bytes); !rest.empty();) {
    size_t count =
        llvm::expectedToOptional(llvm::sys::fs::readNativeFileSlice(
                                     file, rest, offset + bytes - rest.size()))
            .value_or(0);
    if (count == 0)
      return false;
    rest = rest.drop_front(count);
  }
  return true;
}

std::optional<MachineCode> q::readStoredCode(int file, uint64_t fileBytes,
                                             StringRef key) {
  Trailer trailer = {};
  uint64_t end = fileBytes - sizeof(trailer);
  if (fileBytes < sizeof(trailer) ||
      !readExactly(file, end, &trailer, sizeof(trailer)) ||
      trailer.weightBytes > end)
    return std::nullopt;
  // A copy, unlike a mapping, has large pages, and outlasts damage to the file.
  auto readChecked = [&](uint64_t begin, uint64_t bytes,
                         uint64_t hash) -> std::optional<Tensor> {
    std::optional<Tensor> part = llvm::expectedToOptional(
        Tensor::allocate(ElementType::I8, static_cast<int64_t>(bytes)));
    if (part && readExactly(file, begin, part->data(), bytes) &&
        hashBytes(part->getBytes()) == hash)
      return part;
    return std::nullopt;
  };
  std::optional<Tensor> record = readChecked(
      trailer.weightBytes, end - trailer.weightBytes, trailer.recordHash);
  std::optional<Tensor> weights =
      readChecked(0, trailer.weightBytes, trailer.weightsHash);
  if (!record || !weights)
    return std::nullopt;

  RecordReader reader(llvm::toStringRef(record->getBytes()));
  std::string storedKey;
  reader.text(storedKey);
  if (storedKey != key)
    return std::nullopt;
  std::string object;
  reader.text(object);
  MachineCode code;
  transfer(reader, code);
  code.object = llvm::MemoryBuffer::getMemBufferCopy(object);
  code.weights = std::move(*weights);
  return code;
}
