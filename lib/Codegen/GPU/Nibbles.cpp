//===- Nibbles.cpp - Keeps 4-bit weights packed ---------------------------===//

#include "Nibbles.h"

#include "Dialects.h"
#include "QDialect/Codegen/Common/WeightLayout.h"
#include "QDialect/Support/Marks.h"
#include "QDialect/Support/Tensor.h"
#include "QDialect/Support/Values.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::q;

static constexpr int64_t kNibblesPerWord = 8;

/// `[columns, words]` from `[depth, columns]`. The first code has the low bits.
static Tensor packColumns(const Tensor &codes, RankedTensorType type) {
  Tensor packed = Tensor::zeros(ElementType::I32, type.getShape());
  int64_t columns = type.getDimSize(0);
  for (int64_t i = 0; i < codes.size(); ++i) {
    int64_t k = i / columns;
    int64_t word = i % columns * type.getDimSize(1) + k / kNibblesPerWord;
    uint32_t code = codes.load<uint8_t>(i) & 15U;
    packed.store(word, packed.load<uint32_t>(word) |
                           code << (k % kNibblesPerWord * 4));
  }
  return packed;
}

/// Makes `codes`, a kernel's argument, the packed form, and unpacks it.
static void unpackNibbles(BlockArgument codes, RankedTensorType packedType,
                          bool isSigned) {
  auto b = ImplicitLocOpBuilder::atBlockBegin(codes.getLoc(), codes.getOwner());
  Value empty = b.create<tensor::EmptyOp>(codes.getType(), ValueRange());
  codes.setType(packedType);
  AffineMap word = AffineMap::get(
      2, 0,
      {b.getAffineDimExpr(1), b.getAffineDimExpr(0).floorDiv(kNibblesPerWord)},
      b.getContext());
  auto unpack = b.create<linalg::GenericOp>(
      empty.getType(), codes, empty,
      ArrayRef{word, b.getMultiDimIdentityMap(2)},
      SmallVector(2, utils::IteratorType::parallel),
      [&](OpBuilder &nested, Location, ValueRange elements) {
        OpBuilder::InsertionGuard guard(b);
        b.restoreInsertionPoint(nested.saveInsertionPoint());
        // Up to the top and down again, which extends the sign.
        Size k(b, b.create<linalg::IndexOp>(0).getResult());
        Value up = b.create<arith::IndexCastOp>(
            b.getI32Type(), (28 - k % kNibblesPerWord * 4).materialize(b));
        Value top = b.create<arith::ShLIOp>(elements[0], up);
        Value down = b.create<arith::ConstantIntOp>(28, /*width=*/32);
        Value code = isSigned ? Value(b.create<arith::ShRSIOp>(top, down))
                              : b.create<arith::ShRUIOp>(top, down);
        b.create<linalg::YieldOp>(
            b.create<arith::TruncIOp>(b.getI8Type(), code).getResult());
      });
  codes.replaceAllUsesExcept(unpack.getResult(0), unpack);
}

static void packNibblesOf(func::FuncOp kernel, ArrayRef<func::CallOp> calls) {
  std::optional<Contraction> contraction = Contraction::find(kernel);
  Operation *dequantize =
      contraction ? contraction->weights.getDefiningOp() : nullptr;
  auto stored = dequantize
                    ? dequantize->getAttrOfType<TypeAttr>(kStoredTypeAttr)
                    : nullptr;
  auto codes =
      stored ? dyn_cast<BlockArgument>(dequantize->getOperand(0)) : nullptr;
  if (!codes || rankOf(codes) != 2)
    return;
  SmallVector<ElementsAttr> constants;
  for (func::CallOp call : calls)
    if (!matchPattern(call.getOperand(codes.getArgNumber()),
                      m_Constant(&constants.emplace_back())) ||
        llvm::errorToBool(Tensor::checkAttr(constants.back())))
      return;

  auto type = RankedTensorType::get(
      {contraction->filters,
       llvm::divideCeilSigned(contraction->channels, kNibblesPerWord)},
      IntegerType::get(kernel.getContext(), 32));
  DenseMap<Attribute, TypedAttr> packed;
  for (auto [call, constant] : llvm::zip_equal(calls, constants)) {
    TypedAttr &value = packed[constant];
    if (!value)
      value = packColumns(Tensor::fromAttr(constant), type)
                  .toAttr(kernel.getContext());
    call->setOperand(
        codes.getArgNumber(),
        OpBuilder(call).create<arith::ConstantOp>(call->getLoc(), value));
  }
  unpackNibbles(codes, type, stored.getValue().isSignlessInteger());
  kernel.setType(FunctionType::get(kernel.getContext(),
                                   kernel.front().getArgumentTypes(),
                                   kernel.getResultTypes()));
}

void q::packNibbles(ModuleOp module) {
  for (auto &[kernel, calls] : findCalls(module))
    packNibblesOf(kernel, calls);
}
