//===- Data.cpp - Lowers operations that make or move elements ------------===//

#include "Lowering.h"

#include "QDialect/Dialect/IR/Lookups.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace mlir::q;

Value q::lower(Lowering &b, ConstantOp op) {
  RankedTensorType type = b.getResultType();
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(op.getValue()))
    return b.create<arith::ConstantOp>(
        DenseResourceElementsAttr::get(type, resource.getRawHandle()));

  auto dense = cast<DenseElementsAttr>(op.getValue());
  unsigned bits = dense.getElementType().getIntOrFloatBitWidth();
  if (bits >= 8)
    return b.create<arith::ConstantOp>(dense.bitcast(type.getElementType()));
  bool isSigned = bits > 1 && dense.getElementType().isSignlessInteger();
  return b.create<arith::ConstantOp>(
      dense.bitcast(b.getIntegerType(bits))
          .mapValues(b.getI8Type(), [&](const APInt &x) {
            return isSigned ? x.sext(8) : x.zext(8);
          }));
}

Value q::lower(Lowering &b, IotaOp) {
  return b.map({}, [&](ValueRange) -> Value {
    return b.create<arith::IndexCastOp>(b.getI64Type(),
                                        b.create<linalg::IndexOp>(0));
  });
}

Value q::lower(Lowering &b, ToSizeOp op) {
  SmallVector<Size> index =
      delinearize(op.getPositionAttr().getInt(),
                  llvm::to_vector_of<Size>(shapeOf(op.getInput())));
  Value element = b.create<tensor::ExtractOp>(
      b.convert(op.getInput()),
      llvm::map_to_vector(index, [&](Size i) { return i.materialize(b); }));
  return b.create<arith::IndexCastOp>(b.getIndexType(), element);
}

Value q::lower(Lowering &b, DimOp op) {
  return b.create<tensor::DimOp>(b.convert(op.getInput()), op.getAxis());
}

Value q::lower(Lowering &b, FromSizesOp op) {

  auto elements = llvm::map_to_vector(op.getSizes(), [&](Value size) -> Value {
    return b.create<arith::IndexCastOp>(b.getI64Type(), b.convert(size));
  });
  return b.create<tensor::FromElementsOp>(b.getResultType(), elements);
}

/// Groups all of `rank` axes into one, or none into none.
static SmallVector<ReassociationIndices> groupAll(int64_t rank) {
  if (rank == 0)
    return {};
  return {llvm::to_vector<2>(llvm::seq(rank))};
}

Value q::lower(Lowering &b, ReshapeOp op) {
  // Through one axis, since any two shapes can be related that way.
  Value flat = b.convert(op.getInput());
  Type element = b.getElementType();
  if (rankOf(flat) == 0)
    flat = b.create<tensor::ExpandShapeOp>(RankedTensorType::get(1, element),
                                           flat, groupAll(0));
  else if (rankOf(flat) > 1)
    flat = b.create<tensor::CollapseShapeOp>(flat, groupAll(rankOf(flat)));

  RankedTensorType type = b.getResultType();
  auto flatType = RankedTensorType::get(
      type.hasStaticShape() ? type.getNumElements() : ShapedType::kDynamic,
      element);
  if (flat.getType() != flatType)
    flat = b.create<tensor::CastOp>(flatType, flat);
  if (type.getRank() == 0)
    return b.create<tensor::CollapseShapeOp>(type, flat, groupAll(0));
  if (type.getRank() == 1)
    return flat;
  return b.create<tensor::ExpandShapeOp>(type, flat, groupAll(type.getRank()),
                                         b.getResultSizes());
}

/// Copies `input`, whose axis `i` follows loop `loops[i]`.
static Value copyAlong(Lowering &b, Value input, ArrayRef<int64_t> loops) {
  auto index = llvm::map_to_vector(
      loops, [&](int64_t loop) { return b.getAffineDimExpr(loop); });
  return b.map({{b.convert(input), index}}, [](ValueRange x) { return x[0]; });
}

Value q::lower(Lowering &b, TransposeOp op) {
  return copyAlong(b, op.getInput(),
                   invertPermutationVector(op.getPermutation()));
}

Value q::lower(Lowering &b, BroadcastOp op) {
  return copyAlong(b, op.getInput(), op.getAxes());
}

Value q::lower(Lowering &b, SliceOp op) {
  Value input = b.convert(op.getInput());
  SmallVector<OpFoldResult> offsets = b.convert(op.getMixedOffsets());

  // tensor.extract_slice takes neither negative strides nor empty boxes that
  // start at the end.
  if (llvm::all_of(op.getStrides(),
                   [](int64_t stride) { return stride > 0; }) &&
      llvm::all_of_zip(op.getStaticOffsets(), shapeOf(input),
                       [](int64_t offset, int64_t size) {
                         return ShapedType::isDynamic(size) || offset < size;
                       }))
    return b.create<tensor::ExtractSliceOp>(
        b.getResultType(), input, offsets, b.getResultSizes(),
        getAsIndexOpFoldResult(b.getContext(), op.getStrides()));
  return b.map({}, [&](ValueRange) -> Value {
    SmallVector<Value> index = b.getResultIndex();
    for (auto [i, offset, stride] : llvm::zip(index, offsets, op.getStrides()))
      i = (Size(b, offset) + Size(b, i) * stride).materialize(b);
    return b.create<tensor::ExtractOp>(input, index);
  });
}

/// The index into an axis of `size` for an `index` into the padded axis.
static Size unpad(PadMode mode, Size index, Size low, Size size) {
  if (mode == PadMode::Edge)
    return min(max(index - low, 0), size - 1);
  // A whole period is added, since the dividend must not be negative.
  Size period = max(mode == PadMode::Wrap ? size : 2 * (size - 1), 1);
  Size phase = (index + (period - low % period)) % period;
  return mode == PadMode::Wrap ? phase : min(phase, period - phase);
}

Value q::lower(Lowering &b, PadOp op) {
  Value input = b.convert(op.getInput());
  SmallVector<OpFoldResult> lows = b.convert(op.getMixedLow());
  SmallVector<OpFoldResult> highs = b.convert(op.getMixedHigh());
  if (!op.getMode()) {
    Value value =
        b.create<tensor::ExtractOp>(b.convert(op.getValue()), ValueRange());
    return b.pad(input, value, lows, highs);
  }
  SmallVector<Size> shape =
      toSizes(b, tensor::getMixedSizes(b, b.getLoc(), input));
  return b.map({}, [&](ValueRange) -> Value {
    SmallVector<Value> index = b.getResultIndex();
    for (auto [i, low, high, size] :
         llvm::zip(index, toSizes(b, lows), toSizes(b, highs), shape))
      if (low != 0 || high != 0)
        i = unpad(*op.getMode(), {b, i}, low, size).materialize(b);
    return b.create<tensor::ExtractOp>(input, index);
  });
}

Value q::lower(Lowering &b, GatherOp op) {
  Value input = b.convert(op.getInput());
  // An index that is known to be a byte needs no clamp, and suits a shuffle.
  if (isLookup(op))
    return b.map(b.inPlace(b.convert(op.getIndices())), [&](ValueRange x) {
      Value byte = b.create<arith::TruncIOp>(b.getI8Type(), x[0]);
      Value entry = b.create<arith::IndexCastUIOp>(b.getIndexType(), byte);
      return Value(b.create<tensor::ExtractOp>(input, entry));
    });
  int64_t axis = op.getAxisAttr().getInt();
  int64_t indexRank = op.getBatched() ? 1 : rankOf(op.getIndices());
  Size last = Size(b, b.getSize(input, axis)) - 1;
  IndexedInput indices{b.convert(op.getIndices()), b.getLoops(indexRank, axis)};
  if (op.getBatched())
    indices = b.inPlace(indices.tensor);
  return b.map(indices, [&](ValueRange x) -> Value {
    Size entry(
        b, b.create<arith::IndexCastOp>(b.getIndexType(), x[0]).getResult());
    SmallVector<Value> index = b.getResultIndex();
    auto *position = index.begin() + axis;
    index.insert(index.erase(position, position + indexRank),
                 min(max(entry, 0), last).materialize(b));
    return b.create<tensor::ExtractOp>(input, index);
  });
}

Value q::lower(Lowering &b, ConcatOp op) {
  auto inputs = llvm::map_to_vector(
      op.getInputs(), [&](Value input) { return b.convert(input); });
  llvm::erase_if(
      inputs, [&](Value input) { return shapeOf(input)[op.getAxis()] == 0; });
  return b.create<tensor::ConcatOp>(b.getResultType(), op.getAxis(), inputs);
}
