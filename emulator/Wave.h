//===- Wave.h - The state that instructions work on -------------*- C++ -*-===//

#ifndef QDIALECT_EMULATOR_WAVE_H
#define QDIALECT_EMULATOR_WAVE_H

#include "QDialect/HipEmulator.h"

#include "Memory.h"
#include "Numbers.h"
#include "Statement.h"

#include "llvm/ADT/Twine.h"

#include <array>

namespace qdialect::emulator {

constexpr int maxLanes = 64;

/// A value for each lane, laid out as two registers: the low words, then the
/// high words.
using Lanes = std::array<u32, size_t(2) * maxLanes>;

/// Calls `body` with the position of each set bit.
template <typename Body>
void forEachLane(u64 mask, Body body) {
  for (; mask; mask &= mask - 1)
    body(std::countr_zero(mask));
}

struct Wave {
  enum State : u8 { Running, AtBarrier, Ended, Faulted };
  enum Indexed : u8 { IndexedSource = 1, IndexedTarget = 8 };

  Wave(int lanes, DeviceMemory &global, LocalMemory &local,
       HipEmulatorCounters &counters);

  u32 *vector(size_t index) { return &vectors[index * maxLanes]; }
  u64 allLanes() const { return ~u64(0) >> (64 - lanes); }
  u64 pair(int index) const {
    return scalars[index] | u64(scalars[index + 1]) << 32;
  }
  u64 exec() const { return pair(Exec) & allLanes(); }

  /// Reads a scalar register, a pair of them or a constant.
  u64 readScalar(const Operand &source) const {
    if (source.kind == Operand::Constant)
      return source.value;
    return source.count == 1 ? scalars[source.index] : pair(source.index);
  }
  void writeScalar(int index, u64 value, int bits) {
    scalars[index] = value;
    if (bits == 64)
      scalars[index + 1] = value >> 32;
  }

  /// Returns any operand's value in each lane, after its modifiers. That is
  /// the register itself where possible, and otherwise `buffer`.
  const u32 *read(const Operand &source, Lanes &buffer);
  /// Writes the lanes in `active`. A lane mask gets zero for the others.
  void write(const Operand &target, const u32 *values, u64 active);

  /// Stops the launch. Only the first reason is kept.
  void fail(const llvm::Twine &reason);

  int lanes;
  DeviceMemory &global;
  LocalMemory &local;
  HipEmulatorCounters &counters;

  State state = Running;
  std::string fault;
  /// The device address of the next instruction.
  u64 pc = 0;
  /// Between the two halves of a split barrier.
  bool hasSignalled = false;
  /// On gfx9, the operands of vector instructions that M0 is added to.
  unsigned indexed = 0;
  /// LDS instructions finish in order. This many of them were issued since the
  /// last write, counting itself, or none if that has been waited for.
  int sinceLdsWrite = 0;
  std::array<u32, Discard + 2> scalars;
  alignas(64) std::array<u32, size_t(2) * firstAccumulator * maxLanes> vectors;
};

} // namespace qdialect::emulator

#endif // QDIALECT_EMULATOR_WAVE_H
