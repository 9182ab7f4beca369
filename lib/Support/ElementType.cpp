//===- ElementType.cpp - The number types of tensors ----------------------===//

#include "QDialect/Support/ElementType.h"

#include "mlir/IR/BuiltinTypes.h"

using namespace mlir;
using namespace mlir::q;

/// In the order of the enumeration.
static constexpr ElementInfo kElementInfos[] = {
    {ElementType::Bool, "bool", ElementInfo::Bool, 1, 9},
    {ElementType::I8, "int8", ElementInfo::Signed, 1, 3},
    {ElementType::U8, "uint8", ElementInfo::Unsigned, 1, 2},
    {ElementType::I16, "int16", ElementInfo::Signed, 2, 5},
    {ElementType::U16, "uint16", ElementInfo::Unsigned, 2, 4},
    {ElementType::I32, "int32", ElementInfo::Signed, 4, 6},
    {ElementType::U32, "uint32", ElementInfo::Unsigned, 4, 12},
    {ElementType::I64, "int64", ElementInfo::Signed, 8, 7},
    {ElementType::U64, "uint64", ElementInfo::Unsigned, 8, 13},
    {ElementType::F32, "float32", ElementInfo::Float, 4, 1},
    {ElementType::F64, "float64", ElementInfo::Float, 8, 11},
};

ArrayRef<ElementInfo> q::getAllElementInfos() { return kElementInfos; }

const ElementInfo &q::getInfo(ElementType type) {
  return kElementInfos[llvm::to_underlying(type)];
}

Type q::toMLIRType(ElementType type, MLIRContext *context) {
  const ElementInfo &info = getInfo(type);
  switch (info.kind) {
  case ElementInfo::Bool:
    return IntegerType::get(context, 1);
  case ElementInfo::Signed:
    return IntegerType::get(context, 8 * info.bytes);
  case ElementInfo::Unsigned:
    return IntegerType::get(context, 8 * info.bytes, IntegerType::Unsigned);
  case ElementInfo::Float:
    if (type == ElementType::F32)
      return Float32Type::get(context);
    return Float64Type::get(context);
  }
  llvm_unreachable("unknown kind of element");
}

std::optional<ElementType> q::toElementType(Type type) {
  for (const ElementInfo &info : kElementInfos)
    if (toMLIRType(info.type, type.getContext()) == type)
      return info.type;
  return std::nullopt;
}

IntegerRange q::getRange(ElementType type) {
  const ElementInfo &info = getInfo(type);
  assert(info.kind != ElementInfo::Float && info.bytes <= 4);
  if (info.kind == ElementInfo::Signed)
    return {llvm::minIntN(8L * info.bytes), llvm::maxIntN(8L * info.bytes)};
  return {0, static_cast<int64_t>(llvm::maxUIntN(8UL * info.bytes))};
}

IntegerRange q::getRange(Type type) { return getRange(*toElementType(type)); }
