//===- Marks.h - Attributes that one stage leaves for the next --*- C++ -*-===//

#ifndef QDIALECT_SUPPORT_MARKS_H
#define QDIALECT_SUPPORT_MARKS_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::q {

/// On a function: it is a kernel, with one result and no calls.
constexpr StringLiteral kKernelAttr = "q.kernel";

/// On a `linalg.generic`: a matrix product, or a convolution with channels
/// last. A dictionary, which for a convolution has `groups`, `strides` and
/// `dilations`, and for factors that are the bits of narrow floats their
/// `type`. A third input is the first's zero point. `small_weights` says that
/// none is beyond -64 or 64, and `weight_energy` is as in `Contraction`.
constexpr StringLiteral kContractionAttr = "q.contraction";

/// On a `linalg.generic`: a product with blocked weights, whose inputs are
/// those of `q.block_matmul`. A dictionary with `block_size` and the weights'
/// `type`.
constexpr StringLiteral kBlockProductAttr = "q.block_product";

/// On a `linalg.generic`: the last step of attention, as `Attention` describes
/// it. Its value says whether NaN gives zeros.
constexpr StringLiteral kAttentionAttr = "q.attention";

/// On a `linalg.generic`: it adds matrices to zeros, in a register tile's
/// layout.
constexpr StringLiteral kPackAttr = "q.pack";

/// On a `linalg.generic`: it reads weights that are packed for a register tile.
constexpr StringLiteral kUnpackAttr = "q.unpack";

/// On a `linalg.generic` that dequantizes integers of 2 or 4 bits: their type.
constexpr StringLiteral kStoredTypeAttr = "q.stored";

/// On an `scf.for` from 0 in steps of 1: each iteration fills a row of its own.
constexpr StringLiteral kRowsAttr = "q.rows";

/// On such a loop, whose initial tensor is an argument of the kernel: it writes
/// only a window on this axis, and the result must hold the rest beforehand.
constexpr StringLiteral kUpdateAttr = "q.update";

/// On a cast from nothing to an `index`: it stands for the number of threads.
constexpr StringLiteral kThreadCountAttr = "q.thread_count";

/// On an `arith.trunci` to bytes: it ends a quantize, whose clamp is the byte's
/// range.
constexpr StringLiteral kSaturatesAttr = "q.saturates";

/// On a function's argument: the function may overwrite it, and an update of it
/// then stays in the caller's memory.
constexpr StringLiteral kCacheAttr = "q.cache";

/// Before a type's name: a function that stands for a GPU's matrix instruction.
/// It takes a lane's words of filters and of inputs, and its sums.
constexpr StringLiteral kMultiplyPrefix = "q.multiply.";

/// The global that holds a module's `QrtProgram`, if it runs on a GPU.
constexpr StringLiteral kProgramName = "q_program";

/// On a `q` operation: it is a step in a quantizer's formula, so its float type
/// must stay.
constexpr StringLiteral kQuantizerAttr = "q.quantizer";

/// On a module: the bytes of all its weights.
constexpr StringLiteral kWeightsAttr = "q.weights";

} // namespace mlir::q

#endif // QDIALECT_SUPPORT_MARKS_H
