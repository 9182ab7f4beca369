//===- BlockedMatMulRules.cpp - Weights that are packed in blocks ---------===//

#include "Contractions.h"

#include "Formula.h"
#include "QDialect/Evaluator/Evaluator.h"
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

static FailureOr<ElementType> readCodeType(Node &node) {
  int64_t bits = node.intAttr("bits", 4);
  if (bits != 2 && bits != 4 && bits != 8)
    return node.error() << "expected 2, 4 or 8 bits, got " << bits;
  return *toElementType(
      node.builder().getIntegerType(bits, /*isSigned=*/false));
}

static FailureOr<int64_t> readBlockSize(Node &node) {
  int64_t size = node.intAttr("block_size", 0);
  if (size < 16 || !llvm::isInt<32>(size) || !llvm::isPowerOf2_64(size))
    return node.error()
           << "expected a block_size that is a power of two from 16 up, got "
           << size;
  return size;
}

FailureOr<BlockLayout> BlockLayout::read(Node &node) {
  FailureOr<ElementType> codeType = readCodeType(node);
  FailureOr<int64_t> blockSize =
      failed(codeType) ? FailureOr<int64_t>() : readBlockSize(node);
  if (failed(blockSize))
    return failure();
  BlockLayout layout{node.intAttr("K", 0), node.intAttr("N", 0), *blockSize,
                     *codeType};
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

/// The input. At `accuracy_level` 4 each of its blocks is rounded to 8 bits, so
/// that the product can be taken in integers. Other levels only permit less
/// precision.
static FailureOr<Value> readActivations(Node &node, const BlockLayout &layout) {
  Value input = node.input(0);
  Type real = elementTypeOf(input);
  bool hasFloatZeros = node.input(3) && elementTypeOf(node.input(3)) == real;
  if (node.intAttr("accuracy_level", 0) != 4 || rankOf(input) == 0 ||
      layout.depth % layout.blockSize != 0 || node.input(4) || hasFloatZeros)
    return input;
  SmallVector<Size> shape = node.sizesOf(input);
  if (failed(node.requireSize(shape.back(), ShapeRules::Requirement::Equal,
                              layout.depth, "the input's last size")))
    return failure();

  using enum ElementwiseKind;
  GraphBuilder &b = node.builder();
  shape.back() = layout.depth;
  if (ShapedType::isDynamic(shapeOf(input).back()))
    input = b.reshape(input, shape);
  input = b.cast(input, b.getF32Type());
  shape.back() = layout.getBlocks();
  shape.push_back(layout.blockSize);
  Value largest =
      b.reduce(ReductionKind::Max, b.elementwise(Abs, b.reshape(input, shape)),
               rankOf(input));
  Value scale = b.elementwise(Div, largest, 127);
  scale = b.elementwise(
      Select, {b.elementwise(Equal, scale, 0), b.fillLike(scale, 1), scale});
  Value zeros = b.broadcastAlong(b.splat(b.getI8Type(), 0), 0, scale);
  IntegerAttr axis = b.getI64IntegerAttr(rankOf(input) - 1);
  IntegerAttr size = b.getI64IntegerAttr(layout.blockSize);
  Value codes =
      b.build<QuantizeOp>(b.getI8Type(), input, scale, zeros, axis, size);
  return b.build<DequantizeOp>(real, codes, scale, zeros, axis, size);
}

static LogicalResult importMatMulNBits(Node &node) {
  if (failed(node.checkInputs("rbrAIR")))
    return failure();
  FailureOr<BlockLayout> layout = BlockLayout::read(node);
  if (failed(layout))
    return failure();
  FailureOr<Value> weights = readWeights(node, *layout);
  FailureOr<Value> input =
      failed(weights) ? weights : readActivations(node, *layout);
  if (failed(input) || failed(node.track()))
    return failure();
  FailureOr<Value> sums = buildMatMul(node, {*input}, {*weights});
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

//===----------------------------------------------------------------------===//
// GatherBlockQuantized
//===----------------------------------------------------------------------===//

/// Unpacks the bytes of input `i` along its last axis.
static FailureOr<Value> unpackLastAxis(Node &node, size_t i, ElementType type) {
  // A table that a MatMulNBits shares has been reshaped.
  std::optional<Tensor> bytes = evaluateConstant(node.input(i));
  if (!bytes || bytes->getRank() == 0)
    return node.error() << "expected input " << i
                        << " to be a constant of rank 1 or more";
  SmallVector<int64_t> shape(bytes->getShape());
  shape.back() *= 8 / getInfo(type).bits;
  llvm::Expected<Tensor> codes = unpackElements(type, shape, bytes->data());
  if (!codes)
    return node.error() << toString(codes.takeError());
  return node.builder().constant(*codes);
}

static LogicalResult importGatherBlockQuantized(Node &node) {
  node.setDefault("block_size", 128);
  if (failed(node.checkInputs("aarA")) || failed(readBlockSize(node)))
    return failure();
  FailureOr<ElementType> codeType = readCodeType(node);
  if (failed(codeType))
    return failure();
  Type stored = elementTypeOf(node.input(0));
  if (Type index = elementTypeOf(node.input(1));
      !index.isSignlessInteger(32) && !index.isSignlessInteger(64))
    return node.error() << "input 1 cannot be " << index;
  if (node.input(3) && elementTypeOf(node.input(3)) != stored)
    return node.error() << "input 3 cannot be " << elementTypeOf(node.input(3));

  GraphBuilder &b = node.builder();
  Value scales = node.input(2);
  FailureOr<Value> codes = node.input(0);
  FailureOr<Value> zeros = node.input(3);
  if (stored.isInteger(8) && *codeType != ElementType::U8) {
    codes = unpackLastAxis(node, 0, *codeType);
    // Rows of zero points that end within a byte then have the wrong length.
    // Runtimes disagree on where the next row starts.
    if (succeeded(codes) && node.input(3))
      zeros = unpackLastAxis(node, 3, *codeType);
  }
  if (failed(codes) || failed(zeros))
    return failure();
  if (stored.isInteger(8) && !node.input(3)) {
    if (!countElements(shapeOf(scales)))
      return node.error() << "expected scales of a known shape, got "
                          << scales.getType();
    zeros = b.splat(elementTypeOf(*codes), 1 << (getInfo(*codeType).bits - 1),
                    shapeOf(scales));
  }

  node.setDefault("axis", node.intAttr("quantize_axis", 1));
  FailureOr<Value> table = node.importAs(
      "DequantizeLinear", {*codes, scales, *zeros}, kBorrowedOpset);
  if (failed(table) || failed(node.track()))
    return failure();
  node.setDefault("axis", node.intAttr("gather_axis", 0));
  return node.defineOrFail(
      node.importAs("Gather", {*table, node.input(1)}, kBorrowedOpset));
}

//===----------------------------------------------------------------------===//
// MatMulBnb4
//===----------------------------------------------------------------------===//

/// What the codes stand for, by `quant_type`: FP4, then NF4.
static constexpr double kBnb4Values[2][16] = {
    {0, 1.0 / 192, 2.0 / 3, 1, 1.0 / 3, 0.5, 1.0 / 6, 0.25, -0.0, -1.0 / 192,
     -2.0 / 3, -1, -1.0 / 3, -0.5, -1.0 / 6, -0.25},
    {-1, -0.6961928010, -0.5250730515, -0.3949174881, -0.2844413817,
     -0.1847734302, -0.0910500363, 0, 0.0795802996, 0.1609302014, 0.2461123019,
     0.3379152417, 0.4407098293, 0.5626170039, 0.7229568362, 1}};

/// The weights as floats, `[N, K]`. Blocks run on across the ends of rows.
static FailureOr<Value> readBnb4Weights(Node &node, const BlockLayout &layout) {
  int64_t kind = node.intAttr("quant_type", -1);
  if (kind != 0 && kind != 1)
    return node.error() << "expected a quant_type of 0 or 1, got " << kind;
  int64_t count = layout.columns * layout.depth;
  FailureOr<Tensor> bytes = node.constantInput(1);
  FailureOr<Tensor> scales = failed(bytes) ? bytes : node.constantInput(2);
  if (failed(scales) || failed(readRows(node, 1, 1, (count + 1) / 2)) ||
      failed(readRows(node, 2, 1,
                      llvm::divideCeilSigned(count, layout.blockSize))))
    return failure();
  Tensor weights =
      Tensor::zeros(scales->getElementType(), {layout.columns, layout.depth});
  for (int64_t i = 0; i < count; ++i) {
    // The first code of a byte is in its high bits.
    int64_t code = bytes->getInt(i / 2) >> (i % 2 ? 0 : 4) & 15;
    weights.setFloat(i, static_cast<float>(kBnb4Values[kind][code]) *
                            scales->getFloat(i / layout.blockSize));
  }
  return node.builder().constant(weights);
}

static LogicalResult importMatMulBnb4(Node &node) {
  node.ignoreAttrs({"training_mode"});
  if (failed(node.checkInputs("rbr")) ||
      failed(node.requireIntAttr("transB", 1)))
    return failure();
  FailureOr<BlockLayout> layout = BlockLayout::read(node);
  FailureOr<Value> weights =
      failed(layout) ? FailureOr<Value>() : readBnb4Weights(node, *layout);
  if (failed(weights))
    return failure();
  weights = node.builder().transpose(*weights, {1, 0});
  return node.defineOrFail(
      node.importAs("MatMul", {node.input(0), *weights}, kBorrowedOpset));
}

void q::addBlockedMatMulRules(RuleTable &rules) {
  rules["com.microsoft.GatherBlockQuantized"] = {
      importGatherBlockQuantized,
      [](Type type) { return type.isInteger(4) || type.isUnsignedInteger(8); },
      "packed zero points whose rows end within a byte"};
  rules["com.microsoft.MatMulBnb4"] = {
      importMatMulBnb4, isReal, "weights that are not constants; transB = 0"};
  rules["com.microsoft.MatMulNBits"] = {importMatMulNBits, isReal,
                                        "packed inputs that are not constants"};
}
