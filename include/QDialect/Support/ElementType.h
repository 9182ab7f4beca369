//===- ElementType.h - The number types of tensors --------------*- C++ -*-===//

#ifndef QDIALECT_SUPPORT_ELEMENTTYPE_H
#define QDIALECT_SUPPORT_ELEMENTTYPE_H

#include "mlir/IR/Types.h"

#include <optional>

namespace mlir::q {

/// A number type, independent of any MLIRContext. A Bool fills one byte.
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
  F64
};

struct ElementInfo {
  enum Kind : uint8_t { Bool, Signed, Unsigned, Float };

  ElementType type;
  /// The name that NumPy gives the type, which users know best.
  StringRef name;
  Kind kind;
  unsigned bytes;
  /// The value of ONNX's TensorProto.DataType.
  int onnxCode;
};

ArrayRef<ElementInfo> getAllElementInfos();
const ElementInfo &getInfo(ElementType type);

/// In MLIR, `iN` stands for a signed integer and `uiN` for an unsigned one.
Type toMLIRType(ElementType type, MLIRContext *context);
std::optional<ElementType> toElementType(Type type);

/// The closed range of an integer type of at most 32 bits.
struct IntegerRange {
  int64_t min;
  int64_t max;
};
IntegerRange getRange(ElementType type);
IntegerRange getRange(Type type);

} // namespace mlir::q

#endif // QDIALECT_SUPPORT_ELEMENTTYPE_H
