//===- Tensor.h - A typed buffer in row-major order -------------*- C++ -*-===//

#ifndef QDIALECT_SUPPORT_TENSOR_H
#define QDIALECT_SUPPORT_TENSOR_H

#include "QDialect/Support/NarrowFloat.h"
#include "QDialect/Support/Size.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "llvm/Support/Alignment.h"
#include "llvm/Support/Error.h"

#include <cstring>
#include <memory>

namespace mlir::q {

/// The product of `shape`, unless a size is negative or the product too large.
std::optional<int64_t> countElements(ArrayRef<int64_t> shape);

/// Spells a type and shape for messages, as in "float32[?, batch, 3]".
std::string describeTensor(ElementType type, ArrayRef<int64_t> shape,
                           ArrayRef<std::string> axisNames = {});

/// A typed buffer in row-major order. Copies share their bytes, so only the
/// code that allocated a tensor may write to it.
class Tensor {
public:
  Tensor() = default;
  /// Wraps memory that `data` keeps alive.
  Tensor(ElementType type, ArrayRef<int64_t> shape, std::shared_ptr<char> data);

  /// Wraps memory that the caller keeps alive.
  static Tensor borrow(ElementType type, ArrayRef<int64_t> shape,
                       const void *data);

  /// Makes a tensor of zeros.
  static llvm::Expected<Tensor> allocate(ElementType type,
                                         ArrayRef<int64_t> shape);
  /// Likewise for a size like that of data that is in memory already, where
  /// running out is not the input's fault. Aborts then.
  static Tensor zeros(ElementType type, ArrayRef<int64_t> shape);
  static Tensor fromInts(ElementType type, ArrayRef<int64_t> shape,
                         ArrayRef<int64_t> values);
  static Tensor fromFloats(ElementType type, ArrayRef<int64_t> shape,
                           ArrayRef<double> values);
  /// Says why `fromAttr` cannot read the attribute, if it cannot.
  static llvm::Error checkAttr(ElementsAttr attr);
  /// Reads a dense or resource attribute, without a copy where possible. The
  /// result must not outlive the attribute's context.
  static Tensor fromAttr(ElementsAttr attr);

  /// Small tensors become dense attributes, and large ones resources that share
  /// these bytes. `name` is a hint for the resource's key.
  ElementsAttr toAttr(MLIRContext *context, StringRef name = {}) const;

  ElementType getElementType() const { return type; }
  bool isFloat() const { return getInfo(type).kind == ElementInfo::Float; }
  ArrayRef<int64_t> getShape() const { return shape; }
  int64_t getRank() const { return static_cast<int64_t>(shape.size()); }
  int64_t size() const { return count; }
  int64_t getElementBytes() const { return getInfo(type).bytes; }
  char *data() const { return storage.get(); }
  ArrayRef<char> getBytes() const {
    return {data(), static_cast<size_t>(count * getElementBytes())};
  }

  /// Whether the address suits the elements. One in a mapped file may not.
  bool isAligned() const {
    return llvm::isAddrAligned(llvm::Align(getElementBytes()), data());
  }

  /// A copy with bytes of its own.
  llvm::Expected<Tensor> clone() const;
  /// The same values in another type, if that holds each of them exactly.
  std::optional<Tensor> convertExactly(ElementType newType) const;

  Tensor reshape(ArrayRef<int64_t> newShape) const {
    return {type, newShape, storage};
  }

  /// Element `i` of an integer tensor. A uint64 or a narrow float gives its
  /// bits.
  int64_t getInt(int64_t i) const {
    return dispatch(
        [&]<typename T>() { return static_cast<int64_t>(load<T>(i)); });
  }
  /// Element `i` of any tensor.
  double getFloat(int64_t i) const {
    if (isNarrowFloat)
      return decodeNarrow(type, getInt(i));
    return dispatch(
        [&]<typename T>() { return static_cast<double>(load<T>(i)); });
  }
  /// Keeps the low bits, or in a float tensor rounds once.
  void setInt(int64_t i, int64_t value);
  /// Rounds to a float tensor's type. For others the value must be in range.
  void setFloat(int64_t i, double value) {
    if (isNarrowFloat)
      return setBits(i, encodeNarrow(type, APFloat(value)));
    dispatch([&]<typename T>() { store(i, static_cast<T>(value)); });
  }
  /// Sets an integer or a narrow float from the low bits of `bits`.
  void setBits(int64_t i, uint64_t bits);
  SmallVector<int64_t> getInts() const;
  SmallVector<double> getFloats() const;

  /// Calls `function.operator()<T>()` with the C++ type that holds elements.
  template <typename Function>
  auto dispatch(Function function) const
      -> decltype(function.template operator()<float>()) {
    switch (type) {
    case ElementType::I2:
    case ElementType::I4:
    case ElementType::I8:
      return function.template operator()<int8_t>();
    case ElementType::Bool:
    case ElementType::U2:
    case ElementType::U4:
    case ElementType::U8:
    case ElementType::F4E2M1:
    case ElementType::F8E4M3FN:
    case ElementType::F8E4M3FNUZ:
    case ElementType::F8E5M2:
    case ElementType::F8E5M2FNUZ:
    case ElementType::F8E8M0:
      return function.template operator()<uint8_t>();
    case ElementType::I16:
      return function.template operator()<int16_t>();
    case ElementType::U16:
    case ElementType::F16:
    case ElementType::BF16:
      return function.template operator()<uint16_t>();
    case ElementType::I32:
      return function.template operator()<int32_t>();
    case ElementType::U32:
      return function.template operator()<uint32_t>();
    case ElementType::I64:
      return function.template operator()<int64_t>();
    case ElementType::U64:
      return function.template operator()<uint64_t>();
    case ElementType::F32:
      return function.template operator()<float>();
    case ElementType::F64:
      return function.template operator()<double>();
    }
    llvm_unreachable("unknown element type");
  }

  /// Bytes mapped from a file need not be aligned, hence the memcpy.
  template <typename T>
  T load(int64_t i) const {
    T value;
    std::memcpy(&value, data() + i * sizeof(T), sizeof(T));
    return value;
  }
  template <typename T>
  void store(int64_t i, T value) {
    std::memcpy(data() + i * sizeof(T), &value, sizeof(T));
  }

private:
  ElementType type = ElementType::F32;
  bool isNarrowFloat = false;
  SmallVector<int64_t> shape;
  int64_t count = 0;
  std::shared_ptr<char> storage;
};

/// Calls `visit` with each index of `shape`, in row-major order.
template <typename Visit>
void forEachIndex(ArrayRef<int64_t> shape, Visit visit) {
  if (llvm::is_contained(shape, 0))
    return;
  SmallVector<int64_t> index(shape.size(), 0);
  while (true) {
    visit(ArrayRef<int64_t>(index));
    size_t axis = shape.size();
    for (; axis > 0 && ++index[axis - 1] == shape[axis - 1]; --axis)
      index[axis - 1] = 0;
    if (axis == 0)
      return;
  }
}

/// The distance, in elements, between neighbours on each axis.
SmallVector<int64_t> getRowMajorStrides(ArrayRef<int64_t> shape);

/// Where the elements of a box lie in a tensor, counted in elements.
struct StridedView {
  int64_t offset = 0;
  SmallVector<int64_t> strides;
};

/// Copies a box of `shape` elements between tensors of one element type.
void copyStrided(ArrayRef<int64_t> shape, const Tensor &source,
                 const StridedView &from, Tensor &target,
                 const StridedView &to);

} // namespace mlir::q

#endif // QDIALECT_SUPPORT_TENSOR_H
