//===- BlockPanels.cpp - The layout of blocked weights --------------------===//

#include "BlockPanels.h"

#include "QDialect/Codegen/Common/WeightLayout.h"
#include "QDialect/Support/Marks.h"
#include "QDialect/Support/Values.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::q;

std::optional<BlockPanels> BlockPanels::find(func::FuncOp kernel,
                                             const VectorIsa &isa) {
  for (auto op : kernel.getOps<linalg::GenericOp>()) {
    auto attrs = op->getAttrOfType<DictionaryAttr>(kBlockProductAttr);
    if (!attrs)
      continue;
    Type type = attrs.getAs<TypeAttr>("type").getValue();
    int64_t bits = type.getIntOrFloatBitWidth();
    Builder b(kernel);
    ArrayRef<int64_t> shape = shapeOf(op.getOperand(1));
    BlockPanels panels{op,
                       elementTypeOf(op.getOperand(0)).isF32()
                           ? Dot::forFloats(b, isa)
                           : Dot::forBytes(b, isa, /*areSmall=*/bits < 8),
                       /*vectors=*/2,
                       shape.front(),
                       shape.back(),
                       attrs.getAs<IntegerAttr>("block_size").getInt(),
                       bits,
                       type.isSignlessInteger()};
    if (panels.depth > 0 && panels.blockSize % panels.getCodesPerWord() == 0)
      return panels;
  }
  return std::nullopt;
}

RankedTensorType BlockPanels::getCodesType() const {
  return RankedTensorType::get(
      {getCount(), depth / getCodesPerWord(), getWidth()},
      IntegerType::get(op->getContext(), 32));
}

RankedTensorType BlockPanels::getParametersType(Value parameters) const {
  return RankedTensorType::get({getCount(), getBlocks(), getWidth()},
                               elementTypeOf(parameters));
}

static void packCodes(const BlockPanels &panels, const Tensor &codes,
                      Tensor &packed) {
  int64_t width = panels.getWidth();
  int64_t words = packed.getShape()[1];
  auto bias = static_cast<uint8_t>(panels.getBias());
  const auto *bytes = reinterpret_cast<const uint8_t *>(codes.data());
  auto *target = reinterpret_cast<uint32_t *>(packed.data());
  for (int64_t k = 0; k < panels.depth; ++k) {
    int64_t shift = *panels.getShift(k).getConstant();
    uint32_t *word = target + k / panels.getCodesPerWord() * width;
    for (int64_t left = panels.columns; left > 0; left -= width) {
      for (int64_t i = 0; i < std::min(left, width); ++i)
        word[i] |= uint32_t{static_cast<uint8_t>(*bytes++ + bias)} << shift;
      word += words * width;
    }
  }
}

static Value selectCode(const BlockPanels &panels, ImplicitLocOpBuilder &b,
                        Value word, Size k) {
  auto makeByte = [&](int64_t number) {
    return b.create<arith::ConstantOp>(
        b.getI8IntegerAttr(static_cast<int8_t>(number)));
  };
  Size shift = panels.getShift(k);
  word = b.create<arith::ShRUIOp>(
      word, b.create<arith::IndexCastOp>(b.getI32Type(), shift.materialize(b)));
  Value code = b.create<arith::TruncIOp>(b.getI8Type(), word);
  code = b.create<arith::AndIOp>(code, makeByte((1 << panels.bits) - 1));
  return b.create<arith::SubIOp>(code, makeByte(panels.getBias()));
}

static Value unpackCode(const BlockPanels &panels, ImplicitLocOpBuilder &b,
                        Value word) {
  return selectCode(panels, b, word,
                    {b, b.create<linalg::IndexOp>(0).getResult()});
}

Value BlockPanels::readPanel(ImplicitLocOpBuilder &b, Value packed, Size row,
                             Size column) const {
  return b.create<tensor::ExtractOp>(
      packed,
      ValueRange{(column / getWidth()).materialize(b), row.materialize(b),
                 (column % getWidth()).materialize(b)});
}

Value BlockPanels::readCode(ImplicitLocOpBuilder &b, Value packed, Size k,
                            Size column) const {
  return selectCode(*this, b,
                    readPanel(b, packed, k / getCodesPerWord(), column), k);
}

static void packParameters(const Tensor &parameters, Tensor &packed) {
  int64_t blocks = packed.getShape()[1];
  int64_t width = packed.getShape()[2];
  int64_t columns = parameters.getShape().back();
  for (int64_t first = 0; first < columns; first += width)
    copyStrided({blocks, std::min(width, columns - first)}, parameters,
                {first, {columns, 1}}, packed, {first * blocks, {width, 1}});
}

void BlockPanels::pack(ArrayRef<func::CallOp> calls) const {
  if (findConstants(getCodes(), calls).empty() ||
      findConstants(getScales(), calls).empty())
    return;
  auto getMap = [&](int64_t rowsPerEntry) {
    AffineExpr row, column;
    bindDims(op->getContext(), row, column);
    return AffineMap::get(2, 0,
                          {column.floorDiv(getWidth()),
                           row.floorDiv(rowsPerEntry), column % getWidth()},
                          op->getContext());
  };
  packConstants(getCodes(), calls,
                {getCodesType(), getMap(getCodesPerWord()),
                 std::bind_front(packCodes, *this),
                 std::bind_front(unpackCode, *this)});
  for (Value parameters : {getScales(), getZeroPoints()})
    if (!findConstants(parameters, calls).empty())
      packConstants(parameters, calls,
                    {getParametersType(parameters), getMap(1), packParameters});
}
