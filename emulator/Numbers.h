//===- Numbers.h - Number types, named as mnemonics name them ---*- C++ -*-===//

#ifndef QDIALECT_EMULATOR_NUMBERS_H
#define QDIALECT_EMULATOR_NUMBERS_H

#include <bit>
#include <cstdint>

namespace qdialect::emulator {

using i8 = int8_t;
using u8 = uint8_t;
using i16 = int16_t;
using u16 = uint16_t;
using i32 = int32_t;
using u32 = uint32_t;
using i64 = int64_t;
using u64 = uint64_t;
using f32 = float;
using f64 = double;

/// Computes as f64, which is so much wider that rounding twice does no harm.
struct Half {
  Half() = default;
  Half(f64 value) : bits(std::bit_cast<u16>(_Float16(value))) {}

  /// By hand, since the compiler's own conversion is a slow call.
  operator f64() const {
    u32 sign = u32(bits & 0x8000) << 16, rest = bits & 0x7fff;
    f32 magnitude = rest < 0x400 ? f32(rest) * 0x1p-24f
                    : rest < 0x7c00
                        ? std::bit_cast<f32>((rest << 13) + (112 << 23))
                        : std::bit_cast<f32>(rest << 13 | 0x7f800000);
    return std::bit_cast<f32>(sign | std::bit_cast<u32>(magnitude));
  }

  u16 bits;
};
using f16 = Half;

} // namespace qdialect::emulator

#endif // QDIALECT_EMULATOR_NUMBERS_H
