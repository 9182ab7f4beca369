//===- WeightLayout.h - Packs a contraction's weights -----------*- C++ -*-===//

#ifndef QDIALECT_CODEGEN_COMMON_WEIGHTLAYOUT_H
#define QDIALECT_CODEGEN_COMMON_WEIGHTLAYOUT_H

#include "QDialect/Codegen/Common/Contraction.h"
#include "QDialect/Support/Tensor.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::q {

/// The order in which a schedule wants to read weights. Gaps hold zeros.
struct WeightLayout {
  RankedTensorType type;
  /// From an index of the weights to one of the packed form. An offset there
  /// must be one part that depends on the filter, plus one that does not.
  AffineMap map;
  /// The way back, if known, which lets a kernel pack each element on its own.
  /// For a gap that matters, it leads beyond the end of the weights.
  AffineMap inverse = {};
  /// Added to each integer weight, modulo the size of the packed type.
  int64_t bias = 0;
};

/// Packs the weights of each kernel for which `choose` has a layout: constants
/// now, and others by a new kernel. The contraction's kernel unpacks them with
/// a `linalg.generic`, so it still computes the same under any schedule.
void packWeights(
    ModuleOp module,
    function_ref<std::optional<WeightLayout>(const Contraction &)> choose);

/// What each call passes for `argument`, or nothing unless it is a kernel's
/// argument and they are all constants.
SmallVector<ElementsAttr> findConstants(Value argument,
                                        ArrayRef<func::CallOp> calls);

/// Another form for constants, in which elements may share a word.
struct ConstantLayout {
  RankedTensorType type;
  /// From an element's index to its word's.
  AffineMap map;
  /// Fills `packed`, which holds zeros.
  function_ref<void(const Tensor &elements, Tensor &packed)> pack;
  /// Builds an element from its word, in the body of a `linalg.generic`. Null
  /// if they are the same.
  function_ref<Value(ImplicitLocOpBuilder &, Value word)> unpack = nullptr;
};

/// Makes all calls pass `argument` in that layout, and the kernel unpack it.
/// `findConstants` must succeed.
void packConstants(Value argument, ArrayRef<func::CallOp> calls,
                   const ConstantLayout &layout);

/// The buffer that `tensor` is unpacked from, if that has `type`, or else null.
Value findPacked(Value tensor, RankedTensorType type);

/// Each function that is called, and its calls.
llvm::MapVector<func::FuncOp, SmallVector<func::CallOp>>
findCalls(ModuleOp module);

/// The buffer of weights that have been packed to `type`, or null.
Value findPackedWeights(const Contraction &contraction, RankedTensorType type);

} // namespace mlir::q

#endif // QDIALECT_CODEGEN_COMMON_WEIGHTLAYOUT_H
