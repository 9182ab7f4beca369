//===- FuseBlocks.cpp - Multiplies by weights as stored -------------------===//

#include "QDialect/Dialect/Transforms/Passes.h"

#include "Rewriting.h"

namespace mlir::q {
#define GEN_PASS_DEF_FUSEBLOCKSPASS
#include "QDialect/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

namespace {
/// The operands of `q.block_matmul`, though the last block may be short.
struct BlockedWeights {
  Value codes;
  Value scale;
  Value zeroPoint;
  int64_t blockSize;
};
} // namespace

/// A parameter that serves a whole column or the whole matrix, as one block's.
static Value toOneBlock(GraphBuilder &b, Value parameter, int64_t columns) {
  if (rankOf(parameter) == 1)
    return b.reshape(parameter, {1, columns});
  return b.splat(elementTypeOf(parameter), getConstant(parameter)->getFloat(0),
                 {1, columns});
}

static std::optional<BlockedWeights> matchWeights(GraphBuilder &b,
                                                  Value weights) {
  auto transpose = weights.getDefiningOp<TransposeOp>();
  auto op = (transpose ? transpose.getInput() : weights)
                .getDefiningOp<DequantizeOp>();
  if (!op || rankOf(op) != 2 || llvm::is_contained(shapeOf(op), 0) ||
      !llvm::all_of(op->getOperands(), getConstant))
    return std::nullopt;
  Type stored = elementTypeOf(op.getInput());
  uint64_t depthAxis = transpose ? transpose.getPermutation().front() : 0;
  if (!stored.isInteger() || stored.getIntOrFloatBitWidth() > 8 ||
      (op.getAxis() &&
       (op.getAxis() == depthAxis) != op.getBlockSize().has_value()))
    return std::nullopt;

  // A block is whole 32-bit words.
  int64_t granule = 32 / stored.getIntOrFloatBitWidth();
  int64_t depth = shapeOf(weights).front();
  int64_t blockSize =
      op.getBlockSize() ? op.getBlockSizeAttr().getInt() : depth;
  if (blockSize >= depth)
    blockSize = llvm::divideCeilSigned(depth, granule) * granule;
  if (blockSize % granule != 0)
    return std::nullopt;

  auto arrange = [&](Value operand) {
    if (rankOf(operand) < 2)
      return toOneBlock(b, operand, shapeOf(weights).back());
    return transpose ? b.transpose(operand, transpose.getPermutation())
                     : operand;
  };
  return BlockedWeights{arrange(op.getInput()),
                        b.cast(arrange(op.getScale()), b.getF32Type()),
                        arrange(op.getZeroPoint()), blockSize};
}

/// The `q.dequantize` of `input`, if that is of bytes in the weights' blocks.
static DequantizeOp matchBlockedInput(Value input, int64_t blockSize) {
  auto op = input.getDefiningOp<DequantizeOp>();
  bool matches = op && elementTypeOf(op.getInput()).isSignlessInteger(8) &&
                 op.getAxis() == rankOf(op) - 1 &&
                 op.getBlockSize() == blockSize &&
                 // Beyond this, a block's sum may not fit the digits of an f32.
                 blockSize <= 256 &&
                 isRepeatedConstantWhere(op.getZeroPoint(),
                                         [](double zero) { return zero == 0; });
  return matches ? op : nullptr;
}

static Value padAxis(GraphBuilder &b, Value tensor, int64_t axis,
                     int64_t amount) {
  SmallVector<int64_t> low(rankOf(tensor), 0);
  SmallVector<int64_t> high = low;
  high[axis] = amount;
  return amount ? b.pad(tensor, b.splat(elementTypeOf(tensor), 0), low, high)
                : tensor;
}

/// matmul(x, dequantize(w)) -> block_matmul(x, w). Rounding.
static Value fuseBlocks(GraphBuilder &b, Operation *op) {
  auto matmul = dyn_cast<MatMulOp>(op);
  std::optional<BlockedWeights> weights =
      matmul ? matchWeights(b, matmul.getWeights()) : std::nullopt;
  if (!weights)
    return nullptr;
  Type f32 = b.getF32Type();
  Value input;
  Value inputScale;
  if (DequantizeOp bytes =
          matchBlockedInput(matmul.getInput(), weights->blockSize)) {
    input = bytes.getInput();
    inputScale = b.cast(bytes.getScale(), f32);
  } else {
    input = b.cast(matmul.getInput(), f32);
  }
  int64_t missing =
      llvm::mod(-shapeOf(weights->codes).front(), weights->blockSize);
  input = padAxis(b, input, rankOf(input) - 1, missing);
  return b.build<BlockMatMulOp>(
      f32, input, padAxis(b, weights->codes, 0, missing), weights->scale,
      weights->zeroPoint, inputScale, weights->blockSize);
}

namespace {
struct FuseBlocks : q::impl::FuseBlocksPassBase<FuseBlocks> {
  void runOnOperation() override { replaceEach(getOperation(), fuseBlocks); }
};
} // namespace
