//===- BlockedMatMulRules.cpp - MatMulNBits -------------------------------===//

#include "Contractions.h"

#include "Formula.h"
#include "QDialect/Support/Packing.h"

using namespace mlir;
using namespace mlir::q;

namespace {
/// The layout of MatMulNBits' inputs, each of which has a row for each column
/// of the weights.
struct BlockLayout {
  static FailureOr<BlockLayout> read(Node &node);
  int64_t getBlocks() const { return llvm::divideCeilSigned(depth, blockSize); }

  int64_t depth;
  int64_t columns;
  int64_t blockSize;
  ElementType codeType;
};
} // namespace

FailureOr<BlockLayout> BlockLayout::read(Node &node) {
  int64_t bits = node.intAttr("bits", 4);
  if (bits != 2 && bits != 4 && bits != 8)
    return node.error() << "expected 2, 4 or 8 bits, got " << bits;
  BlockLayout layout{
      node.intAttr("K", 0), node.intAttr("N", 0), node.intAttr("block_size", 0),
      *toElementType(node.builder().getIntegerType(bits, /*isSigned=*/false))};
  if (layout.blockSize < 16 || !llvm::isInt<32>(layout.blockSize) ||
      !llvm::isPowerOf2_64(layout.blockSize))
    return node.error()
           << "expected a block_size that is a power of two from 16 up, got "
           << layout.blockSize;
  if (layout.depth < 1 || layout.columns < 1 ||
      !llvm::isInt<32>(std::max(layout.depth, layout.columns)) ||
      !countElements({layout.depth, layout.columns}))
    return node.error() << "expected a positive K and N, got " << layout.depth
                        << " and " << layout.columns;
  return layout;
}

/// Input `i` as a matrix with `length` entries in each row.
static FailureOr<Value> readRows(Node &node, size_t i, int64_t rows,
                                 int64_t length) {
  if (countElements(shapeOf(node.input(i))) != rows * length)
    return node.error() << "expected input " << i << " to have " << rows
                        << " rows of " << length << ", got "
                        << node.input(i).getType();
  return node.builder().reshape(node.input(i), {rows, length});
}

/// Unpacks rows of `stored` codes, each of which starts a byte, and keeps the
/// first `wanted` of each.
static FailureOr<Value> readCodes(Node &node, size_t i,
                                  const BlockLayout &layout, int64_t stored,
                                  int64_t wanted) {
  if (!elementTypeOf(node.input(i)).isUnsignedInteger(8))
    return node.error() << "input " << i << " cannot be "
                        << elementTypeOf(node.input(i));
  int64_t rowBytes = getPackedBytes(layout.codeType, stored);
  FailureOr<Tensor> bytes = node.constantInput(i);
  if (failed(bytes) || failed(readRows(node, i, layout.columns, rowBytes)))
    return failure();
  int64_t length = rowBytes * 8 / getInfo(layout.codeType).bits;
  llvm::Expected<Tensor> codes =
      unpackElements(layout.codeType, {layout.columns, length}, bytes->data());
  if (!codes)
    return node.error() << toString(codes.takeError());
  Tensor kept = Tensor::zeros(layout.codeType, {layout.columns, wanted});
  copyStrided(kept.getShape(), *codes, {0, {length, 1}}, kept,
              {0, {wanted, 1}});
  return node.builder().constant(kept);
}

static FailureOr<Value> readZeroPoints(Node &node, const BlockLayout &layout) {
  int64_t blocks = layout.getBlocks();
  GraphBuilder &b = node.builder();
  if (!node.input(3))
    return b.splat(toMLIRType(layout.codeType, b.getContext()),
                   1 << (getInfo(layout.codeType).bits - 1),
                   {layout.columns, blocks});
  if (elementTypeOf(node.input(3)) == elementTypeOf(node.input(0)))
    return readRows(node, 3, layout.columns, blocks);
  return readCodes(node, 3, layout, blocks, blocks);
}

/// The weights as a blocked `q.dequantize` of shape `[K, N]`, which is what the
/// quantizer's Q/DQ form of this operator has too.
static FailureOr<Value> readWeights(Node &node, const BlockLayout &layout) {
  int64_t blocks = layout.getBlocks();
  FailureOr<Value> codes =
      readCodes(node, 1, layout, blocks * layout.blockSize, layout.depth);
  FailureOr<Value> scales = readRows(node, 2, layout.columns, blocks);
  FailureOr<Value> zeros = readZeroPoints(node, layout);
  if (failed(codes) || failed(scales) || failed(zeros))
    return failure();
  GraphBuilder &b = node.builder();
  for (Value *matrix : {&*codes, &*scales, &*zeros})
    *matrix = b.transpose(*matrix, {1, 0});

  // With `g_idx`, or zero points that are floats, each row has its own.
  int64_t blockSize = layout.blockSize;
  Type real = elementTypeOf(node.input(0));
  bool hasFloatZeros = elementTypeOf(*zeros) == real;
  if (node.input(4) || hasFloatZeros) {
    FailureOr<Value> groups =
        node.input(4) ? readRows(node, 4, 1, layout.depth)
                      : Value(Term(node, b.iota(layout.depth)) / blockSize);
    if (failed(groups))
      return failure();
    groups = b.reshape(*groups, Size(layout.depth));
    for (Value *matrix : {&*scales, &*zeros})
      *matrix = b.build<GatherOp>(elementTypeOf(*matrix), *matrix, *groups, 0);
    blockSize = 1;
  }
  if (!hasFloatZeros)
    return b.build<DequantizeOp>(real, *codes, *scales, *zeros,
                                 b.getI64IntegerAttr(0),
                                 b.getI64IntegerAttr(blockSize));
  Type f32 = b.getF32Type();
  Term steps(node,
             b.build<DequantizeOp>(f32, *codes, b.splat(f32, 1),
                                   b.splat(elementTypeOf(*codes), 0), nullptr));
  steps = steps - Term(node, b.cast(*zeros, f32));
  return b.cast(steps * Term(node, b.cast(*scales, f32)), real);
}

static LogicalResult importMatMulNBits(Node &node) {
  // It only permits less precision.
  node.ignoreAttrs({"accuracy_level"});
  if (failed(node.checkInputs("rbrAIR")))
    return failure();
  FailureOr<BlockLayout> layout = BlockLayout::read(node);
  if (failed(layout))
    return failure();
  FailureOr<Value> weights = readWeights(node, *layout);
  FailureOr<Value> sums = failed(weights)
                              ? weights
                              : buildMatMul(node, {node.input(0)}, {*weights});
  if (failed(sums))
    return failure();

  GraphBuilder &b = node.builder();
  Term result(node, *sums);
  if (node.input(5)) {
    Term bias(node, b.cast(node.input(5), b.getF32Type()));
    if (failed(checkBroadcastsTo(result, bias)))
      return failure();
    result = result + bias;
  }
  return node.define(b.cast(result, elementTypeOf(node.input(0))));
}

void q::addBlockedMatMulRules(RuleTable &rules) {
  rules["com.microsoft.MatMulNBits"] = {importMatMulNBits, isReal,
                                        "packed inputs that are not constants"};
}
