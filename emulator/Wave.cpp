//===- Wave.cpp - Reading and writing operands ----------------------------===//

#include "Wave.h"

#include <algorithm>
#include <cstring>

using namespace llvm;

namespace qdialect::emulator {

/// Loops over these vectorize, where shifts by the lane number would not.
constexpr auto laneBits = [] {
  std::array<u32, 32> bits;
  for (int lane = 0; lane < 32; ++lane)
    bits[lane] = u32(1) << lane;
  return bits;
}();

Wave::Wave(int lanes, DeviceMemory &global, LocalMemory &local,
           HipEmulatorCounters &counters)
    : lanes(lanes), global(global), local(local), counters(counters) {
  scalars.fill(junk);
  vectors.fill(junk);
}

void Wave::fail(const Twine &reason) {
  if (state != Faulted)
    fault = reason.str();
  state = Faulted;
}

static void applyModifiers(const Operand &source, MutableArrayRef<u32> low,
                           MutableArrayRef<u32> high) {
  if (source.width < 32) {
    int above = 32 - source.shift - source.width, below = 32 - source.width;
    bool isSigned = source.fill == Operand::Sign;
    for (u32 &word : low)
      word = isSigned ? i32(word << above) >> below : word << above >> below;
  }
  if (source.widensHalf)
    for (u32 &word : low)
      word = std::bit_cast<u32>(f32(std::bit_cast<f16>(u16(word))));
  if (source.isAbsolute || source.isNegated) {
    u32 sign = source.type.bits == 16 ? 0x8000 : 0x80000000;
    u32 cleared = source.isAbsolute ? sign : 0,
        flipped = source.isNegated ? sign : 0;
    for (u32 &word : source.type.bits == 64 ? high : low)
      word = (word & ~cleared) ^ flipped;
  }
}

const u32 *Wave::read(const Operand &source, Lanes &buffer) {
  bool isModified = source.width < 32 || source.isAbsolute || source.isNegated;
  bool isWide = source.type.bits == 64;
  u32 *low = buffer.data(), *high = low + maxLanes;
  if (source.kind == Operand::Vector) {
    if (!isModified)
      return vector(source.index);
    std::copy_n(vector(source.index), isWide ? 2 * maxLanes : lanes, low);
  } else if (u64 value = readScalar(source); source.type.bits == 1) {
    for (int first = 0; first < lanes; first += 32, value >>= 32)
      for (int lane = 0; lane < 32; ++lane)
        low[first + lane] = (u32(value) & laneBits[lane]) != 0;
  } else {
    std::fill_n(low, maxLanes, value);
    if (isWide)
      std::fill_n(high, maxLanes, value >> 32);
  }
  if (isModified)
    applyModifiers(source, {low, size_t(lanes)}, {high, size_t(lanes)});
  return low;
}

/// Replaces the bits in `field`, in the active lanes.
static void blend(u32 *__restrict target, const u32 *__restrict values,
                  u32 field, u64 active) {
  for (; active; active >>= 32, target += 32, values += 32) {
    if (u32(active & field) == ~u32(0)) {
      std::memcpy(target, values, 32 * sizeof(u32));
      continue;
    }
    for (int lane = 0; lane < 32; ++lane) {
      u32 mask = u32(active) & laneBits[lane] ? field : 0;
      target[lane] = (target[lane] & ~mask) | (values[lane] & mask);
    }
  }
}

void Wave::write(const Operand &target, const u32 *values, u64 active) {
  if (target.type.bits == 1) {
    u64 mask = 0;
    for (int first = 0; first < lanes; first += 32) {
      u32 bits = 0;
      for (int lane = 0; lane < 32; ++lane)
        bits |= -values[first + lane] & laneBits[lane];
      mask |= u64(bits) << first;
    }
    return writeScalar(target.index, mask & active, lanes);
  }
  if (target.width == 32) {
    blend(vector(target.index), values, ~0u, active);
    if (target.type.bits == 64)
      blend(vector(target.index + 1), values + maxLanes, ~0u, active);
    return;
  }
  u32 placed[maxLanes], field = ((1u << target.width) - 1) << target.shift;
  for (int lane = 0; lane < lanes; ++lane)
    placed[lane] = values[lane] << target.shift & field;
  blend(vector(target.index), placed,
        target.fill == Operand::Preserve ? field : ~0u, active);
}

} // namespace qdialect::emulator
