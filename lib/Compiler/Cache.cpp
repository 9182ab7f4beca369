//===- Cache.cpp - A decoder's keys and values ----------------------------===//

#include "QDialect/Compiler/Cache.h"

#include "QDialect/Support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"

#include <sys/mman.h>

using namespace mlir;
using namespace mlir::q;

/// Zeros on pages of their own. calloc may reuse memory, and then touches it.
static llvm::Expected<Tensor> mapZeros(ElementType type,
                                       ArrayRef<int64_t> shape) {
  std::optional<int64_t> count = countElements(shape);
  // A mapping cannot be empty.
  size_t bytes = std::max<int64_t>(count.value_or(0) * getInfo(type).bytes, 1);
  void *pages = count ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                      : MAP_FAILED;
  if (pages == MAP_FAILED)
    return makeError("not enough memory for a cache of {0}",
                     describeTensor(type, shape));
  // One entry of each head would otherwise bring in megabytes.
  madvise(pages, bytes, MADV_NOHUGEPAGE);
  return Tensor(type, shape, {static_cast<char *>(pages), [bytes](char *at) {
                                munmap(at, bytes);
                              }});
}

/// Zeroes part of such a mapping, and gives back the whole pages in it.
static void clearMapped(char *begin, char *end) {
  llvm::Align page(llvm::sys::Process::getPageSizeEstimate());
  int64_t head = llvm::offsetToAlignedAddr(begin, page);
  int64_t whole =
      llvm::alignDown(std::max<int64_t>(end - begin - head, 0), page.value());
  if (whole == 0 || madvise(begin + head, whole, MADV_DONTNEED) != 0)
    return std::fill(begin, end, 0);
  std::fill(begin, begin + head, 0);
  std::fill(begin + head + whole, end, 0);
}

void Cache::Buffer::clear(int64_t begin, int64_t end) const {
  ArrayRef<int64_t> shape = tensor.getShape();
  int64_t entryBytes =
      getRowMajorStrides(shape)[kept.axis] * tensor.getElementBytes();
  for (int64_t row :
       llvm::seq(ShapedType::getNumElements(shape.take_front(kept.axis)))) {
    char *entries = tensor.data() + row * shape[kept.axis] * entryBytes;
    clearMapped(entries + begin * entryBytes, entries + end * entryBytes);
  }
}

static llvm::Expected<SmallVector<int64_t>>
getCacheShape(const TensorSpec &spec, int64_t axis, int64_t capacity,
              int64_t batch) {
  SmallVector<int64_t> shape = spec.shape;
  if (!ShapedType::isDynamic(shape[axis]) && shape[axis] != capacity)
    return makeError("expected the capacity that the model fixes, {0}, got {1}",
                     shape[axis], capacity);
  shape[axis] = capacity;
  if (llvm::count(shape, ShapedType::kDynamic) > 1)
    return makeError("expected only the batch and the length to be unknown, "
                     "got {0}",
                     spec.describe());
  // The default batch of 1 also stands for whichever one the model fixes.
  if (batch != 1 && batch != shape.front() &&
      !ShapedType::isDynamicShape(shape))
    return makeError("expected the batch that the model fixes, {0}, got {1}",
                     shape.front(), batch);
  llvm::replace(shape, ShapedType::kDynamic, batch);
  return shape;
}

llvm::Expected<std::unique_ptr<Cache>> Cache::create(Layout layout,
                                                     const Signature &signature,
                                                     int64_t capacity,
                                                     int64_t batch) {
  if (capacity < 1 || batch < 1)
    return makeError("expected a capacity and a batch of at least 1, got {0} "
                     "and {1}",
                     capacity, batch);
  std::unique_ptr<Cache> cache(new Cache);
  cache->capacity = capacity;
  for (const KeptCache &kept : *layout) {
    const TensorSpec &spec = signature.inputs[kept.input];
    auto shape = getCacheShape(spec, kept.axis, capacity, batch);
    llvm::Expected<Tensor> tensor =
        shape ? mapZeros(spec.type, *shape) : shape.takeError();
    if (!tensor)
      return addSubject("cache '" + spec.name + "'", tensor.takeError());
    cache->buffers.push_back({spec.name, kept, *tensor});
    cache->mirrors.push_back(
        qrtCreateMirror(tensor->data(), std::ssize(tensor->getBytes())));
    if (!cache->mirrors.back())
      return makeError("not enough memory for a cache");
  }
  cache->layout = std::move(layout);
  return cache;
}

Cache::~Cache() { llvm::for_each(mirrors, qrtDestroyMirror); }

int64_t Cache::getLength() const {
  std::scoped_lock lock(mutex);
  return length;
}

SmallVector<StringRef> Cache::getNames() const {
  return llvm::map_to_vector(
      buffers, [](const Buffer &buffer) { return StringRef(buffer.name); });
}

llvm::Expected<Tensor> Cache::read(StringRef name) const {
  const Buffer *buffer = llvm::find_if(
      buffers, [&](const Buffer &each) { return each.name == name; });
  if (buffer == buffers.end())
    return makeError("the cache has no tensor '{0}'; it has {1}", name,
                     llvm::join(getNames(), ", "));
  std::scoped_lock lock(mutex);
  if (const char *message = qrtFetchMirror(mirrors[buffer - buffers.begin()]))
    return makeError("{0}", message);
  const Tensor &whole = buffer->tensor;
  SmallVector<int64_t> shape(whole.getShape());
  if (buffer->kept.grows)
    shape[buffer->kept.axis] = length;
  llvm::Expected<Tensor> used = Tensor::allocate(whole.getElementType(), shape);
  if (used)
    copyStrided(shape, whole, {0, getRowMajorStrides(whole.getShape())}, *used,
                {0, getRowMajorStrides(shape)});
  return used;
}

llvm::Error Cache::erase(int64_t begin, int64_t end) {
  if (begin == end)
    return llvm::Error::success();
  // All are fetched first, so that a failure changes nothing.
  for (QrtMirror *mirror : mirrors)
    if (const char *message = qrtFetchMirror(mirror))
      return makeError("{0}", message);
  llvm::for_each(mirrors, qrtForgetMirror);
  for (const Buffer &buffer : buffers)
    if (buffer.kept.grows)
      buffer.clear(begin, end);
  return llvm::Error::success();
}

llvm::Error Cache::truncate(int64_t newLength) {
  std::scoped_lock lock(mutex);
  if (newLength < 0 || newLength > length)
    return makeError("expected a length from 0 to {0}, got {1}", length,
                     newLength);
  if (llvm::Error error = erase(newLength, length))
    return error;
  length = newLength;
  return llvm::Error::success();
}

void Cache::reset() {
  std::scoped_lock lock(mutex);
  for (const Buffer &buffer : buffers)
    clearMapped(buffer.tensor.data(),
                buffer.tensor.data() + buffer.tensor.getBytes().size());
  llvm::for_each(mirrors, qrtForgetMirror);
  length = 0;
}

void Cache::beginRun(MutableArrayRef<Tensor> inputs) const {
  for (const Buffer &buffer : buffers)
    inputs[buffer.kept.input] = buffer.tensor;
  inputs.back() = Tensor::borrow(ElementType::I64, {}, &length);
}

void Cache::endRun(ArrayRef<Tensor> outputs) {
  // The evaluator returns copies, as does a model that still needs the past.
  for (auto [buffer, mirror] : llvm::zip_equal(buffers, mirrors)) {
    const Tensor &updated = outputs[buffer.kept.output];
    if (updated.data() == buffer.tensor.data())
      continue;
    llvm::copy(updated.getBytes(), buffer.tensor.data());
    qrtForgetMirror(mirror);
  }
  length = outputs.back().getInt(0);
}

llvm::Error Cache::abandonRun(llvm::Error error) {
  error = joinErrors(std::move(error), erase(length, capacity));
  return makeError("{0} (the cache holds {1} of {2} entries)",
                   toString(std::move(error)), length, capacity);
}
