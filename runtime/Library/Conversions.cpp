//===- Conversions.cpp - The 16-bit floats that LLVM leaves to a library --===//
//
// Where a CPU has no instruction for a conversion, LLVM calls one of these.
// They are otherwise in libgcc, which a compiled model must not need.
//
//===----------------------------------------------------------------------===//

#include <algorithm>
#include <bit>
#include <cstdint>

/// The bits of the nearest 16-bit float that stores `fractionBits`.
static uint16_t roundTo16Bits(double value, int fractionBits) {
  auto bits = std::bit_cast<uint64_t>(value);
  uint64_t sign = bits >> 63 << 15;
  uint64_t infinity = 0x7FFF >> fractionBits << fractionBits;
  if (__builtin_isnan(value))
    return sign | infinity | 1 << (fractionBits - 1);

  int bias = (1 << (14 - fractionBits)) - 1;
  int exponent = static_cast<int>(bits >> 52 & 0x7FF) - 1023 + bias;
  constexpr uint64_t kLeadingOne = uint64_t{1} << 52;
  uint64_t digits = kLeadingOne | (bits & (kLeadingOne - 1));
  // A subnormal result keeps fewer digits, and zero none.
  int dropped = std::min(52 - fractionBits + std::max(1 - exponent, 0), 63);
  uint64_t belowHalf = (uint64_t{1} << (dropped - 1)) - 1;
  digits = (digits + belowHalf + (digits >> dropped & 1)) >> dropped;
  // The leading 1, and any carry, count towards the exponent.
  uint64_t base = std::max(exponent - 1, 0);
  return sign | std::min((base << fractionBits) + digits, infinity);
}

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {

float __extendhfsf2(_Float16 value) {
  uint32_t bits = std::bit_cast<uint16_t>(value);
  uint32_t magnitude = bits & 0x7FFF;
  float result = static_cast<float>(magnitude) * 0x1p-24F;
  if (magnitude >= 0x7C00)
    result = std::bit_cast<float>(magnitude << 13 | 0x7F800000);
  else if (magnitude >= 0x400)
    result = std::bit_cast<float>((magnitude << 13) + ((127 - 15) << 23));
  return bits >> 15 ? -result : result;
}

_Float16 __truncdfhf2(double value) {
  return std::bit_cast<_Float16>(roundTo16Bits(value, 10));
}
_Float16 __truncsfhf2(float value) { return __truncdfhf2(value); }

// A bfloat16 is returned in the same register as a float16. Its own type would
// make the code generator call these very functions.

_Float16 __truncdfbf2(double value) {
  return std::bit_cast<_Float16>(roundTo16Bits(value, 7));
}
_Float16 __truncsfbf2(float value) { return __truncdfbf2(value); }
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
