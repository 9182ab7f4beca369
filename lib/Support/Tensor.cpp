//===- Tensor.cpp - A typed buffer in row-major order ---------------------===//

#include "QDialect/Support/Tensor.h"

#include "QDialect/Support/Error.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

#include <sys/mman.h>

using namespace mlir;
using namespace mlir::q;

/// Up to here constants are readable in the IR, and CSE merges equal ones.
static constexpr int64_t kMaxDenseElements = 64;
static constexpr size_t kMinMappedBytes = size_t{4} << 20;

std::optional<int64_t> q::countElements(ArrayRef<int64_t> shape) {
  // Zeros are skipped, so that the strides of an empty tensor are safe too.
  int64_t count = 1;
  for (int64_t size : shape)
    if (size < 0 ||
        llvm::MulOverflow(count, std::max<int64_t>(size, 1), count) ||
        count > kMaxElements)
      return std::nullopt;
  return llvm::is_contained(shape, 0) ? 0 : count;
}

std::string q::describeTensor(ElementType type, ArrayRef<int64_t> shape,
                              ArrayRef<std::string> axisNames) {
  SmallVector<std::string> sizes;
  for (auto [axis, size] : llvm::enumerate(shape)) {
    if (!ShapedType::isDynamic(size))
      sizes.push_back(std::to_string(size));
    else
      sizes.push_back(
          axisNames.empty() || axisNames[axis].empty() ? "?" : axisNames[axis]);
  }
  return (getInfo(type).name + "[" + llvm::join(sizes, ", ") + "]").str();
}

Tensor::Tensor(ElementType type, ArrayRef<int64_t> shape,
               std::shared_ptr<char> data)
    : type(type), isNarrowFloat(getInfo(type).isNarrowFloat()), shape(shape),
      count(ShapedType::getNumElements(shape)), storage(std::move(data)) {}

/// Returns aligned zeros, or null. Large blocks stay untouched until written.
static std::shared_ptr<char> allocateZeros(size_t bytes) {
  // The heap would keep such a block when it is freed, and in small pages.
  if (bytes >= kMinMappedBytes) {
    void *pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
      return nullptr;
    madvise(pages, bytes, MADV_HUGEPAGE);
    return {static_cast<char *>(pages),
            [bytes](char *start) { munmap(start, bytes); }};
  }
  // With no slack, so that AddressSanitizer sees an access one element too far.
  void *block = nullptr;
  if (posix_memalign(&block, kBufferAlignment, std::max<size_t>(bytes, 1)) != 0)
    return nullptr;
  return {static_cast<char *>(std::memset(block, 0, bytes)), std::free};
}

llvm::Expected<Tensor> Tensor::allocate(ElementType type,
                                        ArrayRef<int64_t> shape) {
  std::optional<int64_t> count = countElements(shape);
  std::shared_ptr<char> zeros =
      count ? allocateZeros(*count * getInfo(type).bytes) : nullptr;
  if (!zeros)
    return makeError("not enough memory for a tensor of {0}",
                     describeTensor(type, shape));
  return Tensor(type, shape, std::move(zeros));
}

Tensor Tensor::borrow(ElementType type, ArrayRef<int64_t> shape,
                      const void *data) {
  return {type,
          shape,
          {static_cast<char *>(const_cast<void *>(data)), [](char *) {}}};
}

llvm::Expected<Tensor> Tensor::clone() const {
  llvm::Expected<Tensor> copy = allocate(type, shape);
  if (copy)
    llvm::copy(getBytes(), copy->data());
  return copy;
}

void Tensor::setBits(int64_t i, uint64_t bits) {
  const ElementInfo &info = getInfo(type);
  bits = info.kind == ElementInfo::Signed
             ? llvm::SignExtend64(bits, info.bits)
             : bits & llvm::maskTrailingOnes<uint64_t>(info.bits);
  dispatch([&]<typename T>() { store(i, static_cast<T>(bits)); });
}

void Tensor::setInt(int64_t i, int64_t value) {
  if (isNarrowFloat)
    setBits(i, encodeNarrow(type, toExactFloat(value, /*isSigned=*/true)));
  else if (isFloat())
    dispatch([&]<typename T>() { store(i, static_cast<T>(value)); });
  else
    setBits(i, value);
}

std::optional<Tensor> Tensor::convertExactly(ElementType newType) const {
  assert(getInfo(newType).kind == ElementInfo::Float ||
         getInfo(newType).bits <= 32);
  Tensor result = zeros(newType, shape);
  for (int64_t i = 0; i < count; ++i) {
    double value = getFloat(i);
    if (!result.isFloat() && !(std::fabs(value) <= 0x1p32))
      return std::nullopt;
    if (result.isFloat())
      result.setFloat(i, value);
    else
      result.setInt(i, static_cast<int64_t>(value));
    if (double held = result.getFloat(i);
        held != value && !(std::isnan(held) && std::isnan(value)))
      return std::nullopt;
  }
  return result;
}

Tensor Tensor::zeros(ElementType type, ArrayRef<int64_t> shape) {
  llvm::Expected<Tensor> tensor = Tensor::allocate(type, shape);
  if (!tensor)
    llvm::reportFatalUsageError(tensor.takeError());
  return std::move(*tensor);
}

Tensor Tensor::fromInts(ElementType type, ArrayRef<int64_t> shape,
                        ArrayRef<int64_t> values) {
  Tensor tensor = zeros(type, shape);
  for (int64_t i = 0; i < tensor.size(); ++i)
    tensor.setInt(i, values[i]);
  return tensor;
}

Tensor Tensor::fromFloats(ElementType type, ArrayRef<int64_t> shape,
                          ArrayRef<double> values) {
  Tensor tensor = zeros(type, shape);
  for (int64_t i = 0; i < tensor.size(); ++i)
    tensor.setFloat(i, values[i]);
  return tensor;
}

static Tensor fromBits(ElementType type, ArrayRef<int64_t> shape,
                       ArrayRef<int64_t> patterns) {
  Tensor tensor = Tensor::zeros(type, shape);
  for (int64_t i = 0; i < tensor.size(); ++i)
    tensor.setBits(i, patterns[i]);
  return tensor;
}

llvm::Error Tensor::checkAttr(ElementsAttr attr) {
  ShapedType tensorType = attr.getShapedType();
  std::optional<ElementType> type = toElementType(tensorType.getElementType());
  if (!type)
    return makeError("cannot hold elements of type {0}",
                     tensorType.getElementType());
  std::optional<int64_t> count = countElements(tensorType.getShape());
  // Reading expands a splat, while a broadcast stays small.
  if (isa<SplatElementsAttr>(attr) && (!count || !llvm::isInt<32>(*count)))
    return makeError("expected a splat of fewer than 2^31 elements, got '{0}'",
                     tensorType);
  if (isa<DenseElementsAttr>(attr))
    return llvm::Error::success();

  auto resource = dyn_cast<DenseResourceElementsAttr>(attr);
  if (!resource)
    return makeError("expected a dense or dense_resource value");
  if (!count || std::ssize(resource.getData()) != *count * getInfo(*type).bytes)
    return makeError("expected resource '{0}' to hold '{1}', got {2} bytes",
                     resource.getRawHandle().getKey(), tensorType,
                     resource.getData().size());
  return llvm::Error::success();
}

Tensor Tensor::fromAttr(ElementsAttr attr) {
  ElementType type = *toElementType(attr.getElementType());
  ArrayRef<int64_t> shape = attr.getShapedType().getShape();
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(attr))
    return borrow(type, shape, resource.getData().data());

  auto dense = cast<DenseElementsAttr>(attr);
  if (type == ElementType::Bool)
    return fromInts(type, shape,
                    llvm::to_vector_of<int64_t>(dense.getValues<bool>()));
  Tensor stored = borrow(type, dense.isSplat() ? ArrayRef<int64_t>() : shape,
                         dense.getRawData().data());
  // MLIR does not extend the sign of an element narrower than a byte.
  if (getInfo(type).bits < 8)
    stored = fromBits(type, stored.shape, stored.getInts());
  if (!dense.isSplat())
    return stored;
  Tensor tensor = zeros(type, shape);
  copyStrided(tensor.size(), stored, {0, {0}}, tensor, {0, {1}});
  return tensor;
}

ElementsAttr Tensor::toAttr(MLIRContext *context, StringRef name) const {
  auto tensorType = RankedTensorType::get(shape, toMLIRType(type, context));
  if (count <= kMaxDenseElements && type == ElementType::Bool)
    return DenseElementsAttr::get(
        tensorType,
        llvm::map_to_vector(getInts(), [](int64_t x) { return x != 0; }));
  if (count <= kMaxDenseElements) {
    SmallVector<char> bytes(getBytes());
    if (unsigned bits = getInfo(type).bits; bits < 8)
      for (char &byte : bytes)
        byte &= llvm::maskTrailingOnes<uint8_t>(bits);
    return DenseElementsAttr::getFromRawBuffer(tensorType, bytes);
  }

  // A resource's bytes must be aligned for its elements.
  Tensor owner = *this;
  if (!isAligned()) {
    owner = zeros(type, shape);
    llvm::copy(getBytes(), owner.data());
  }
  // MLIR makes equal keys unique by linear search, so avoid equal keys.
  std::string key = name.str();
  if (key.empty())
    key = "folded_" +
          llvm::utohexstr(llvm::xxh3_64bits(
              llvm::arrayRefFromStringRef({data(), getBytes().size()})));
  AsmResourceBlob blob(
      owner.getBytes(), getElementBytes(), [owner](void *, size_t, size_t) {},
      /*dataIsMutable=*/false);
  return DenseResourceElementsAttr::get(tensorType, key, std::move(blob));
}

SmallVector<int64_t> Tensor::getInts() const {
  return llvm::map_to_vector(llvm::seq(count),
                             [&](int64_t i) { return getInt(i); });
}

SmallVector<double> Tensor::getFloats() const {
  return llvm::map_to_vector(llvm::seq(count),
                             [&](int64_t i) { return getFloat(i); });
}

SmallVector<int64_t> q::getRowMajorStrides(ArrayRef<int64_t> shape) {
  SmallVector<int64_t> strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis > 1; --axis)
    strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
  return strides;
}

void q::copyStrided(ArrayRef<int64_t> shape, const Tensor &source,
                    const StridedView &from, Tensor &target,
                    const StridedView &to) {
  // The last axis is a plain loop, since whole weights come through here.
  bool isScalar = shape.empty();
  int64_t length = isScalar ? 1 : shape.back();
  // An empty tensor may have any number of rows.
  if (length == 0)
    return;
  int64_t readStep = isScalar ? 0 : from.strides.back();
  int64_t writeStep = isScalar ? 0 : to.strides.back();
  source.dispatch([&]<typename T>() {
    forEachIndex(shape.drop_back(isScalar ? 0 : 1), [&](ArrayRef<int64_t> row) {
      int64_t read = from.offset;
      int64_t write = to.offset;
      for (auto [axis, index] : llvm::enumerate(row)) {
        read += index * from.strides[axis];
        write += index * to.strides[axis];
      }
      for (int64_t i = 0; i < length; ++i)
        target.store(write + i * writeStep,
                     source.load<T>(read + i * readStep));
    });
  });
}
