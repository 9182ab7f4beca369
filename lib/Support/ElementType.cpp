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
    {ElementType::I4, "int4", ElementInfo::Signed, 1, 22, 4},
    {ElementType::U4, "uint4", ElementInfo::Unsigned, 1, 21, 4},
    {ElementType::I2, "int2", ElementInfo::Signed, 1, 26, 2},
    {ElementType::U2, "uint2", ElementInfo::Unsigned, 1, 25, 2},
    {ElementType::F16, "float16", ElementInfo::Float, 2, 10},
    {ElementType::BF16, "bfloat16", ElementInfo::Float, 2, 16},
    {ElementType::F8E4M3FN, "float8_e4m3fn", ElementInfo::Float, 1, 17},
    {ElementType::F8E4M3FNUZ, "float8_e4m3fnuz", ElementInfo::Float, 1, 18},
    {ElementType::F8E5M2, "float8_e5m2", ElementInfo::Float, 1, 19},
    {ElementType::F8E5M2FNUZ, "float8_e5m2fnuz", ElementInfo::Float, 1, 20},
    {ElementType::F4E2M1, "float4_e2m1fn", ElementInfo::Float, 1, 23, 4},
    {ElementType::F8E8M0, "float8_e8m0fnu", ElementInfo::Float, 1, 24},
};

ArrayRef<ElementInfo> q::getAllElementInfos() { return kElementInfos; }

const ElementInfo &q::getInfo(ElementType type) {
  return kElementInfos[llvm::to_underlying(type)];
}

Type q::toMLIRType(ElementType type, MLIRContext *context) {
  using enum ElementType;
  switch (type) {
  case Bool:
    return IntegerType::get(context, 1);
  case F64:
    return Float64Type::get(context);
  case F32:
    return Float32Type::get(context);
  case F16:
    return Float16Type::get(context);
  case BF16:
    return BFloat16Type::get(context);
  case F8E4M3FN:
    return Float8E4M3FNType::get(context);
  case F8E4M3FNUZ:
    return Float8E4M3FNUZType::get(context);
  case F8E5M2:
    return Float8E5M2Type::get(context);
  case F8E5M2FNUZ:
    return Float8E5M2FNUZType::get(context);
  case F4E2M1:
    return Float4E2M1FNType::get(context);
  case F8E8M0:
    return Float8E8M0FNUType::get(context);
  default:
    return IntegerType::get(context, getInfo(type).bits,
                            getInfo(type).kind == ElementInfo::Signed
                                ? IntegerType::Signless
                                : IntegerType::Unsigned);
  }
}

std::optional<ElementType> q::toElementType(Type type) {
  for (const ElementInfo &info : kElementInfos)
    if (toMLIRType(info.type, type.getContext()) == type)
      return info.type;
  return std::nullopt;
}

std::string q::getTypeName(Type type) {
  std::string name;
  llvm::raw_string_ostream(name) << type;
  return name;
}

bool q::isNarrowFloat(Type type) {
  return isa<FloatType>(type) && type.getIntOrFloatBitWidth() < 32;
}

bool q::isStorageOnly(Type type) {
  return type.isInteger(2) || type.isInteger(4) ||
         (isa<FloatType>(type) && type.getIntOrFloatBitWidth() <= 8);
}

IntegerRange q::getRange(ElementType type) {
  const ElementInfo &info = getInfo(type);
  assert(info.kind != ElementInfo::Float && info.bytes <= 4);
  if (info.kind == ElementInfo::Signed)
    return {llvm::minIntN(info.bits), llvm::maxIntN(info.bits)};
  return {0, static_cast<int64_t>(llvm::maxUIntN(info.bits))};
}

IntegerRange q::getRange(Type type) { return getRange(*toElementType(type)); }
