//===- Dot.h - The instruction at the heart of a tile -----------*- C++ -*-===//

#ifndef QDIALECT_LIB_CODEGEN_CPU_DOT_H
#define QDIALECT_LIB_CODEGEN_CPU_DOT_H

#include "QDialect/Codegen/Common/Contraction.h"
#include "QDialect/Target/Cpu.h"

namespace mlir::q {

/// Adds, to each 32-bit lane of a register, the dot product of the `depth`
/// elements that the same lane of two other registers holds.
struct Dot {
  /// The best instruction for the contraction's types, if there is one.
  static std::optional<Dot> select(const Contraction &contraction,
                                   const VectorIsa &isa);
  static Dot forFloats(Builder b, const VectorIsa &isa);
  /// For u8 x s8. `pairsFit` says that any two products fit an i16.
  static Dot forBytes(Builder b, const VectorIsa &isa, bool pairsFit);

  VectorType getSumsType() const { return VectorType::get(lanes, sumType); }
  /// Reads any vector as lanes of `sumType`.
  Value asLanes(ImplicitLocOpBuilder &b, Value vector) const;
  /// All three operands have the type of the sums. Bytes in `inputs` are
  /// unsigned.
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
};

/// Widens a scalar or a vector of integers, if it is narrower than `element`.
Value extend(ImplicitLocOpBuilder &b, Value value, Type element,
             bool isUnsigned);

} // namespace mlir::q

#endif // QDIALECT_LIB_CODEGEN_CPU_DOT_H
