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

  VectorType getSumsType() const { return VectorType::get(lanes, sumType); }
  /// Reads any vector as lanes of `sumType`.
  Value asLanes(ImplicitLocOpBuilder &b, Value vector) const;
  /// All three operands have the type of the sums.
  Value accumulate(ImplicitLocOpBuilder &b, Value sums, Value inputs,
                   Value weights) const;

  Type elementType;
  Type sumType;
  int64_t depth;
  int64_t lanes;
  /// Empty if plain vector operations do the work.
  StringRef intrinsic;
};

/// Widens a scalar or a vector of integers, if it is narrower than `element`.
Value extend(ImplicitLocOpBuilder &b, Value value, Type element,
             bool isUnsigned);

} // namespace mlir::q

#endif // QDIALECT_LIB_CODEGEN_CPU_DOT_H
