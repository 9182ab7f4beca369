//===- NarrowFloat.cpp - Converts narrow floats with APFloat --------------===//

#include "QDialect/Support/NarrowFloat.h"

using namespace mlir;
using namespace mlir::q;

const llvm::fltSemantics &q::getSemantics(ElementType type) {
  switch (type) {
  case ElementType::F64:
    return APFloat::IEEEdouble();
  case ElementType::F32:
    return APFloat::IEEEsingle();
  case ElementType::F16:
    return APFloat::IEEEhalf();
  case ElementType::BF16:
    return APFloat::BFloat();
  case ElementType::F8E4M3FN:
    return APFloat::Float8E4M3FN();
  case ElementType::F8E4M3FNUZ:
    return APFloat::Float8E4M3FNUZ();
  case ElementType::F8E5M2:
    return APFloat::Float8E5M2();
  case ElementType::F8E5M2FNUZ:
    return APFloat::Float8E5M2FNUZ();
  case ElementType::F4E2M1:
    return APFloat::Float4E2M1FN();
  case ElementType::F8E8M0:
    return APFloat::Float8E8M0FNU();
  default:
    llvm_unreachable("not a float");
  }
}

APFloat q::toExactFloat(uint64_t integer, bool isSigned) {
  APFloat value(APFloat::IEEEquad());
  value.convertFromAPInt(APInt(64, integer), isSigned, APFloat::rmTowardZero);
  return value;
}

/// APFloat's own conversion to e8m0 rounds and overflows unlike ONNX's.
static uint16_t encodePowerOfTwo(const APFloat &magnitude,
                                 Narrowing narrowing) {
  constexpr int kBias = 127;
  constexpr uint16_t kNaN = 255;
  auto scaleOne = [&](int exponent) {
    return scalbn(APFloat::getOne(magnitude.getSemantics()), exponent,
                  APFloat::rmTowardZero);
  };
  if (magnitude.isNaN())
    return kNaN;
  if (magnitude < scaleOne(-kBias))
    return narrowing.saturate ? 0 : kNaN;
  if (magnitude > scaleOne(kBias))
    return narrowing.saturate ? 2 * kBias : kNaN;
  int exponent = ilogb(magnitude);
  if (narrowing.exponentRounding == APFloat::rmTowardPositive)
    exponent += magnitude > scaleOne(exponent);
  else if (narrowing.exponentRounding != APFloat::rmTowardZero)
    exponent += magnitude >= scaleOne(exponent) + scaleOne(exponent - 1);
  return exponent + kBias;
}

uint16_t q::encodeNarrow(ElementType type, APFloat value, Narrowing narrowing) {
  if (type == ElementType::F8E8M0)
    return encodePowerOfTwo(abs(value), narrowing);
  const llvm::fltSemantics &semantics = getSemantics(type);
  bool hasNaN = type != ElementType::F4E2M1;
  bool saturates = narrowing.saturate || !hasNaN;
  bool isNegative = value.isNegative();
  bool losesInfo = false;
  if (value.isNaN())
    value = hasNaN ? APFloat::getQNaN(semantics)
                   : APFloat::getZero(semantics, /*Negative=*/true);
  else if ((value.isInfinity() && saturates) ||
           ((value.convert(semantics, APFloat::rmNearestTiesToEven,
                           &losesInfo) &
             APFloat::opOverflow) &&
            saturates))
    value = APFloat::getLargest(semantics, isNegative);
  if (value.isNaN())
    value = APFloat::getQNaN(semantics);
  return value.bitcastToAPInt().getZExtValue();
}

template <ElementType Type>
static float lookUpValue(uint16_t bits) {
  static const std::vector<float> table = [] {
    unsigned width = getInfo(Type).bits;
    std::vector<float> values;
    for (uint64_t pattern = 0; pattern >> width == 0; ++pattern) {
      APFloat value(getSemantics(Type), APInt(width, pattern));
      values.push_back(value.isNaN() ? std::numeric_limits<float>::quiet_NaN()
                                     : value.convertToFloat());
    }
    return values;
  }();
  return table[bits & (table.size() - 1)];
}

float q::decodeNarrow(ElementType type, uint16_t bits) {
  using enum ElementType;
  static constexpr float (*kLookUps[])(uint16_t) = {
      lookUpValue<F16>,        lookUpValue<BF16>,   lookUpValue<F8E4M3FN>,
      lookUpValue<F8E4M3FNUZ>, lookUpValue<F8E5M2>, lookUpValue<F8E5M2FNUZ>,
      lookUpValue<F4E2M1>,     lookUpValue<F8E8M0>};
  assert(getInfo(type).isNarrowFloat());
  return kLookUps[llvm::to_underlying(type) - llvm::to_underlying(F16)](bits);
}
