//===- Dot.h - The instruction at the heart of a tile -----------*- C++ -*-===//

#ifndef QDIALECT_LIB_CODEGEN_CPU_DOT_H
#define QDIALECT_LIB_CODEGEN_CPU_DOT_H

#include "Lanes.h"
#include "QDialect/Codegen/Common/Contraction.h"
#include "QDialect/Support/Size.h"
#include "QDialect/Target/Cpu.h"

namespace mlir::q {

/// Adds, to each 32-bit lane of a register, the dot product of the `depth`
/// elements that the same lane of two other registers holds.
struct Dot {
  /// The best instruction for the contraction's types, if there is one.
  static std::optional<Dot> select(const Contraction &contraction,
                                   const VectorIsa &isa);
  static Dot forFloats(Builder b, const VectorIsa &isa);
  /// For u8 x s8. `areSmall` says that the former have at most 4 bits.
  static Dot forBytes(Builder b, const VectorIsa &isa, bool areSmall);
  /// For u8 x s8, where the caller sees to it that no sum of pairs saturates.
  static Dot forPairs(Builder b, const VectorIsa &isa);
  /// Bytes of either sign fit a signed word, and two of their products an i32.
  static Dot forWords(Builder b, const VectorIsa &isa);

  VectorType getSumsType() const { return VectorType::get(lanes, sumType); }
  /// Reads any vector as lanes of `sumType`.
  Value asLanes(ImplicitLocOpBuilder &b, Value vector) const;
  /// Each lane has the `depth` elements from `offset` on.
  Value loadRepeated(ImplicitLocOpBuilder &b, Value buffer, Size offset) const;
  /// All three operands have the type of the sums. Where the instruction mixes
  /// signs, `inputs` are the unsigned bytes.
  Value accumulate(ImplicitLocOpBuilder &b, Value sums, Value inputs,
                   Value weights) const {
    return widen(b, sums, addPartial(b, makePartial(b, sums), inputs, weights));
  }

  // The same in three parts, so that several steps share the widening. Their
  // partial sums must fit 16 bits if the instruction `sumsPairs`.
  Value makePartial(ImplicitLocOpBuilder &b, Value sums) const;
  Value addPartial(ImplicitLocOpBuilder &b, Value partial, Value inputs,
                   Value weights) const;
  Value widen(ImplicitLocOpBuilder &b, Value sums, Value partial) const;
  bool sumsPairs() const { return !wideningIntrinsic.empty(); }

  Type elementType;
  Type sumType;
  int64_t depth;
  int64_t lanes;
  /// Empty if plain vector operations do the work.
  StringRef intrinsic;
  /// Adds up the two halves of each lane, if `intrinsic` leaves them apart.
  StringRef wideningIntrinsic = {};
  /// If `intrinsic` adds to the sums itself, the elements of its factors.
  Type factorType = {};
};

} // namespace mlir::q

#endif // QDIALECT_LIB_CODEGEN_CPU_DOT_H
