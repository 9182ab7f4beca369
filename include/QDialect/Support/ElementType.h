//===- ElementType.h - The number types of tensors --------------*- C++ -*-===//

#ifndef QDIALECT_SUPPORT_ELEMENTTYPE_H
#define QDIALECT_SUPPORT_ELEMENTTYPE_H

#include "mlir/IR/Types.h"

#include <optional>

namespace mlir::q {

/// A number type, independent of any MLIRContext.
enum class ElementType : uint8_t {
  Bool,
  I8,
  U8,
  I16,
  U16,
  I32,
  U32,
  I64,
  U64,
  F32,
  F64,
  I4,
  U4,
  I2,
  U2,
  F16,
  BF16,
  F8E4M3FN,
  F8E4M3FNUZ,
  F8E5M2,
  F8E5M2FNUZ,
  F4E2M1,
  F8E8M0
};

struct ElementInfo {
  enum Kind : uint8_t { Bool, Signed, Unsigned, Float };

  /// Whether C++ lacks this float type, so that it is held as its bits.
  bool isNarrowFloat() const { return kind == Float && bits < 32; }

  ElementType type;
  /// The name that NumPy or ml_dtypes gives the type, which users know best.
  StringRef name;
  Kind kind;
  /// In memory. A narrower element fills a byte, extended as its sign says.
  unsigned bytes;
  /// The value of ONNX's TensorProto.DataType.
  int onnxCode;
  unsigned bits = 8 * bytes;
};

ArrayRef<ElementInfo> getAllElementInfos();
const ElementInfo &getInfo(ElementType type);

/// In MLIR, `iN` stands for a signed integer and `uiN` for an unsigned one.
Type toMLIRType(ElementType type, MLIRContext *context);
std::optional<ElementType> toElementType(Type type);

/// As MLIR spells it.
std::string getTypeName(Type type);

/// Whether `type` is a float of fewer than 32 bits.
bool isNarrowFloat(Type type);

/// Whether `type` has no arithmetic: an integer of 2 or 4 bits, or a float of 8
/// or fewer.
bool isStorageOnly(Type type);

/// The closed range of an integer type of at most 32 bits.
struct IntegerRange {
  int64_t min;
  int64_t max;
};
IntegerRange getRange(ElementType type);
IntegerRange getRange(Type type);

} // namespace mlir::q

#endif // QDIALECT_SUPPORT_ELEMENTTYPE_H
