//===- BlockPanels.h - The layout of blocked weights ------------*- C++ -*-===//

#ifndef QDIALECT_LIB_CODEGEN_CPU_BLOCKPANELS_H
#define QDIALECT_LIB_CODEGEN_CPU_BLOCKPANELS_H

#include "Dot.h"
#include "QDialect/Support/Size.h"

namespace mlir::q {

/// A kernel's product with blocked weights, and how a tile wants to read them.
///
/// The codes of a column fill 32-bit words, `[panel, word, column]`, without
/// their signs. Within a word, they are placed so that one shift and one mask
/// leave a step's operand for the dot instruction. Scales, and zero points that
/// differ, are `[panel, block, column]`.
struct BlockPanels {
  static std::optional<BlockPanels> find(func::FuncOp kernel,
                                         const VectorIsa &isa);

  Value getInput() const { return op->getOperand(0); }
  Value getCodes() const { return op->getOperand(1); }
  Value getScales() const { return op->getOperand(2); }
  Value getZeroPoints() const { return op->getOperand(3); }
  /// Null for floats.
  Value getInputScales() const {
    return dot.sumType.isF32() ? nullptr : op->getOperand(4);
  }

  int64_t getWidth() const { return vectors * dot.lanes; }
  int64_t getCount() const {
    return llvm::divideCeilSigned(columns, getWidth());
  }
  int64_t getBlocks() const { return depth / blockSize; }
  int64_t getCodesPerWord() const { return 32 / bits; }
  /// What is added to codes and zero points to take their signs away.
  int64_t getBias() const { return isSigned ? 1 << (bits - 1) : 0; }
  /// The lowest bit of the code for depth `k`, in its word.
  Size getShift(Size k) const {
    return k % dot.depth * (32 / dot.depth) +
           k % getCodesPerWord() / dot.depth * bits;
  }

  RankedTensorType getCodesType() const;
  RankedTensorType getParametersType(Value parameters) const;

  /// Packs the constants of the kernel, if its codes and scales are such.
  void pack(ArrayRef<func::CallOp> calls) const;
  /// Each builds a read from what `pack` has made: of a word or a parameter,
  /// and of one code.
  Value readPanel(ImplicitLocOpBuilder &b, Value packed, Size row,
                  Size column) const;
  Value readCode(ImplicitLocOpBuilder &b, Value packed, Size k,
                 Size column) const;

  Operation *op;
  Dot dot;
  /// The registers that span a panel.
  int64_t vectors;
  int64_t depth;
  int64_t columns;
  int64_t blockSize;
  int64_t bits;
  bool isSigned;
};

} // namespace mlir::q

#endif // QDIALECT_LIB_CODEGEN_CPU_BLOCKPANELS_H
