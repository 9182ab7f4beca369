//===- Nibbles.cpp - Keeps 4-bit weights packed ---------------------------===//

#include "Nibbles.h"

#include "Dialects.h"
#include "QDialect/Codegen/Common/WeightLayout.h"
#include "QDialect/Support/Marks.h"
#include "QDialect/Support/Tensor.h"
#include "QDialect/Support/Values.h"

using namespace mlir;
using namespace mlir::q;

static constexpr int64_t kNibblesPerWord = 8;

/// `[columns, words]` from `[depth, columns]`. The first code has the low bits.
static void packColumns(const Tensor &codes, Tensor &packed) {
  int64_t columns = packed.getShape().front();
  for (int64_t i = 0; i < codes.size(); ++i) {
    int64_t k = i / columns;
    int64_t word = i % columns * packed.getShape().back() + k / kNibblesPerWord;
    uint32_t code = codes.load<uint8_t>(i) & 15U;
    packed.store(word, packed.load<uint32_t>(word) |
                           code << (k % kNibblesPerWord * 4));
  }
}

/// Shifts a code up to the top and down again, which extends its sign.
static Value unpackNibble(ImplicitLocOpBuilder &b, Value word, bool isSigned) {
  Size k(b, b.create<linalg::IndexOp>(0).getResult());
  Value up = b.create<arith::IndexCastOp>(
      b.getI32Type(), (28 - k % kNibblesPerWord * 4).materialize(b));
  Value top = b.create<arith::ShLIOp>(word, up);
  Value down = b.create<arith::ConstantIntOp>(28, /*width=*/32);
  Value code = isSigned ? Value(b.create<arith::ShRSIOp>(top, down))
                        : b.create<arith::ShRUIOp>(top, down);
  return b.create<arith::TruncIOp>(b.getI8Type(), code);
}

static void packNibblesOf(func::FuncOp kernel, ArrayRef<func::CallOp> calls) {
  std::optional<Contraction> contraction = Contraction::find(kernel);
  Operation *dequantize =
      contraction ? contraction->weights.getDefiningOp() : nullptr;
  auto stored = dequantize
                    ? dequantize->getAttrOfType<TypeAttr>(kStoredTypeAttr)
                    : nullptr;
  Value codes = stored ? dequantize->getOperand(0) : nullptr;
  if (!codes || rankOf(codes) != 2 || findConstants(codes, calls).empty())
    return;

  Builder b(kernel);
  auto type = RankedTensorType::get(
      {contraction->filters,
       llvm::divideCeilSigned(contraction->channels, kNibblesPerWord)},
      b.getI32Type());
  AffineMap word = AffineMap::get(
      2, 0,
      {b.getAffineDimExpr(1), b.getAffineDimExpr(0).floorDiv(kNibblesPerWord)},
      b.getContext());
  auto unpack = [&](ImplicitLocOpBuilder &body, Value bits) {
    return unpackNibble(body, bits, stored.getValue().isSignlessInteger());
  };
  packConstants(codes, calls, {type, word, packColumns, unpack});
}

void q::packNibbles(ModuleOp module) {
  for (auto &[kernel, calls] : findCalls(module))
    packNibblesOf(kernel, calls);
}
