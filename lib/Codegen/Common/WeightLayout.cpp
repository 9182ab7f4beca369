//===- WeightLayout.cpp - Packs a contraction's weights -------------------===//

#include "QDialect/Codegen/Common/WeightLayout.h"

#include "QDialect/Codegen/Common/Kernel.h"
#include "QDialect/Codegen/Common/Loops.h"
#include "QDialect/Support/Marks.h"
#include "QDialect/Support/Tensor.h"
#include "QDialect/Support/Values.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tensor/Utils/Utils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::q;

namespace {
/// Packs the weights of one kernel, at each of its calls.
class Packer {
public:
  Packer(const Contraction &contraction, const WeightLayout &layout)
      : contraction(contraction), packedType(layout.type), map(layout.map),
        inverse(layout.inverse), bias(layout.bias) {}

  void run(func::FuncOp kernel, ArrayRef<func::CallOp> calls,
           SymbolTable &symbols);

private:
  SmallVector<int64_t> getPackedOffsets(ArrayRef<int64_t> box) const;
  Tensor packNow(const Tensor &weights) const;
  Value scatterWeights(ImplicitLocOpBuilder &b, Value weights) const;
  Value gatherWeights(ImplicitLocOpBuilder &b, Value weights) const;
  func::FuncOp makePackingKernel(func::FuncOp user) const;
  Value addBias(ImplicitLocOpBuilder &b, Value weight, int64_t sign) const;
  void unpackIn(func::FuncOp kernel) const;
  /// An empty tensor of `type`, with the dynamic batch sizes of `like`.
  static Value makeEmpty(ImplicitLocOpBuilder &b, RankedTensorType type,
                         Value like);

  const Contraction &contraction;
  RankedTensorType packedType;
  AffineMap map;
  AffineMap inverse;
  int64_t bias;
};
} // namespace

/// The offset in the packed form of each index in `box`, in row-major order.
SmallVector<int64_t> Packer::getPackedOffsets(ArrayRef<int64_t> box) const {
  auto shape = llvm::to_vector_of<Size>(packedType.getShape());
  SmallVector<int64_t> offsets;
  forEachIndex(box, [&](ArrayRef<int64_t> index) {
    auto operands = llvm::to_vector_of<Size>(index);
    auto packed = llvm::map_to_vector(map.getResults(), [&](AffineExpr expr) {
      return evaluate(expr, operands);
    });
    offsets.push_back(*linearize(packed, shape).getConstant());
  });
  return offsets;
}

Tensor Packer::packNow(const Tensor &weights) const {
  // An offset is a filter's part plus the rest's, so two small tables give all.
  int64_t split = contraction.isConvolution() ? 1 : weights.getRank() - 1;
  SmallVector<int64_t> major(weights.getShape());
  SmallVector<int64_t> minor(weights.getShape());
  std::fill(major.begin() + split, major.end(), 1);
  std::fill(minor.begin(), minor.begin() + split, 1);
  SmallVector<int64_t> minorOffsets = getPackedOffsets(minor);

  Tensor packed = Tensor::zeros(*toElementType(packedType.getElementType()),
                                packedType.getShape());
  auto scatter = [&]<typename From, typename To>(From, To) {
    int64_t position = 0;
    for (int64_t first : getPackedOffsets(major))
      for (int64_t second : minorOffsets)
        packed.store(first + second,
                     static_cast<To>(weights.load<From>(position++) + bias));
  };
  if (weights.getElementBytes() == 4)
    scatter(int32_t(), int32_t());
  else if (weights.getElementBytes() == 2)
    scatter(int16_t(), int16_t());
  else if (packed.getElementBytes() == 1)
    scatter(int8_t(), int8_t());
  else if (contraction.weightsAreUnsigned)
    scatter(uint8_t(), int16_t());
  else
    scatter(int8_t(), int16_t());
  return packed;
}

Value Packer::addBias(ImplicitLocOpBuilder &b, Value weight,
                      int64_t sign) const {
  if (bias == 0)
    return weight;
  APInt amount(weight.getType().getIntOrFloatBitWidth(), sign * bias,
               /*isSigned=*/true, /*implicitTrunc=*/true);
  return b.create<arith::AddIOp>(
      weight,
      b.create<arith::ConstantOp>(b.getIntegerAttr(weight.getType(), amount)));
}

Value Packer::makeEmpty(ImplicitLocOpBuilder &b, RankedTensorType type,
                        Value like) {
  return b.create<tensor::EmptyOp>(
      type, tensor::createDynamicDimValues(b, b.getLoc(), like));
}

/// Builds a `linalg.generic` over the weights' indices.
static linalg::GenericOp mapWeights(ImplicitLocOpBuilder &b, ValueRange input,
                                    Value output, ArrayRef<AffineMap> maps,
                                    function_ref<Value(Value, Value)> body) {
  SmallVector iterators(maps.front().getNumDims(),
                        utils::IteratorType::parallel);
  return b.create<linalg::GenericOp>(
      output.getType(), input, output, maps, iterators,
      [&](OpBuilder &nested, Location, ValueRange elements) {
        OpBuilder::InsertionGuard guard(b);
        b.restoreInsertionPoint(nested.saveInsertionPoint());
        b.create<linalg::YieldOp>(body(elements.front(), elements.back()));
      });
}

Value Packer::scatterWeights(ImplicitLocOpBuilder &b, Value weights) const {
  Type element = packedType.getElementType();
  Value zero = b.create<arith::ConstantOp>(b.getZeroAttr(element));
  Value zeros =
      b.create<linalg::FillOp>(zero, makeEmpty(b, packedType, weights))
          .getResult(0);
  // Adding to the zeros, unlike overwriting some, tells that the rest are kept.
  auto add = [&](Value weight, Value old) -> Value {
    if (isa<FloatType>(element))
      return b.create<arith::AddFOp>(old, weight);
    if (weight.getType() != element)
      weight = contraction.weightsAreUnsigned
                   ? Value(b.create<arith::ExtUIOp>(element, weight))
                   : b.create<arith::ExtSIOp>(element, weight);
    return b.create<arith::AddIOp>(old, addBias(b, weight, 1));
  };
  AffineMap identity = b.getMultiDimIdentityMap(map.getNumDims());
  linalg::GenericOp scatter =
      mapWeights(b, weights, zeros, {identity, map}, add);
  if (!contraction.isConvolution())
    scatter->setAttr(kPackAttr, b.getUnitAttr());
  return scatter.getResult(0);
}

Value Packer::gatherWeights(ImplicitLocOpBuilder &b, Value weights) const {
  auto read = [&](Value, Value) -> Value {
    auto loops =
        llvm::map_to_vector(llvm::seq(packedType.getRank()), [&](int64_t i) {
          return Size(b, b.create<linalg::IndexOp>(i).getResult());
        });
    Size excess = 0;
    SmallVector<Value> index;
    for (auto [formula, size] :
         llvm::zip_equal(inverse.getResults(), shapeOf(weights))) {
      Size position = evaluate(formula, loops);
      Size inside =
          ShapedType::isDynamic(size) ? position : min(position, size - 1);
      excess = excess + (position - inside);
      index.push_back(inside.materialize(b));
    }
    Value weight = b.create<tensor::ExtractOp>(weights, index);
    Value zero = b.create<arith::ConstantOp>(b.getZeroAttr(weight.getType()));
    return b.create<arith::SelectOp>(emitLess(b, excess, 1), weight, zero);
  };
  return mapWeights(b, {}, makeEmpty(b, packedType, weights),
                    b.getMultiDimIdentityMap(packedType.getRank()), read)
      .getResult(0);
}

func::FuncOp Packer::makePackingKernel(func::FuncOp user) const {
  ImplicitLocOpBuilder b(user.getLoc(), user.getContext());
  auto kernel = b.create<func::FuncOp>(
      (user.getName() + "_pack").str(),
      b.getFunctionType(contraction.weights.getType(), packedType));
  kernel.setPrivate();
  kernel->setAttr(kKernelAttr, b.getUnitAttr());
  b.setInsertionPointToStart(kernel.addEntryBlock());

  Value weights = kernel.getArgument(0);
  b.create<func::ReturnOp>(inverse ? gatherWeights(b, weights)
                                   : scatterWeights(b, weights));
  return kernel;
}

void Packer::unpackIn(func::FuncOp kernel) const {
  linalg::GenericOp op = contraction.op;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  (void)kernel.insertArgument(kernel.getNumArguments(), packedType, nullptr,
                              b.getLoc());
  Value packed = kernel.getArguments().back();
  auto type = cast<RankedTensorType>(contraction.weights.getType());
  linalg::GenericOp unpack = mapWeights(
      b, packed, makeEmpty(b, type, packed),
      {map, b.getMultiDimIdentityMap(map.getNumDims())},
      [&](Value weight, Value) {
        weight = addBias(b, weight, -1);
        if (weight.getType() != type.getElementType())
          weight = b.create<arith::TruncIOp>(type.getElementType(), weight);
        return weight;
      });
  unpack->setAttr(kUnpackAttr, b.getUnitAttr());
  op.setOperand(1, unpack.getResult(0));
}

void Packer::run(func::FuncOp kernel, ArrayRef<func::CallOp> calls,
                 SymbolTable &symbols) {
  unpackIn(kernel);
  unsigned position = cast<BlockArgument>(contraction.weights).getArgNumber();
  bool dropsOriginal = contraction.weights.use_empty();
  func::FuncOp packingKernel;
  DenseMap<Attribute, TypedAttr> packedConstants;
  for (func::CallOp call : calls) {
    ImplicitLocOpBuilder b(call.getLoc(), call);
    Value weights = call.getOperand(position);
    Value packed;
    // A constant that cannot be read is for `--q-gather-weights` to report.
    if (ElementsAttr constant;
        matchPattern(weights, m_Constant(&constant)) &&
        !llvm::errorToBool(Tensor::checkAttr(constant))) {
      TypedAttr &value = packedConstants[constant];
      if (!value)
        value = packNow(Tensor::fromAttr(constant)).toAttr(b.getContext());
      packed = b.create<arith::ConstantOp>(value);
    } else {
      if (!packingKernel)
        symbols.insert(packingKernel = makePackingKernel(kernel));
      packed = b.create<func::CallOp>(packingKernel, weights).getResult(0);
    }
    call.getOperandsMutable().append(packed);
    if (dropsOriginal)
      call.getOperandsMutable().erase(position);
  }
  if (dropsOriginal)
    (void)kernel.eraseArgument(position);
}

llvm::MapVector<func::FuncOp, SmallVector<func::CallOp>>
q::findCalls(ModuleOp module) {
  SymbolTable symbols(module);
  llvm::MapVector<func::FuncOp, SmallVector<func::CallOp>> calls;
  module.walk([&](func::CallOp call) {
    calls[symbols.lookup<func::FuncOp>(call.getCallee())].push_back(call);
  });
  return calls;
}

void q::packWeights(
    ModuleOp module,
    function_ref<std::optional<WeightLayout>(const Contraction &)> choose) {
  SymbolTable symbols(module);
  for (auto &[kernel, calls] : findCalls(module)) {
    std::optional<Contraction> contraction = Contraction::findCentered(kernel);
    if (!contraction || !isa<BlockArgument>(contraction->weights))
      continue;
    if (std::optional<WeightLayout> layout = choose(*contraction))
      Packer(*contraction, *layout).run(kernel, calls, symbols);
  }
  eraseUnusedOps(module);
}

SmallVector<ElementsAttr> q::findConstants(Value argument,
                                           ArrayRef<func::CallOp> calls) {
  auto given = dyn_cast<BlockArgument>(argument);
  SmallVector<ElementsAttr> constants;
  for (func::CallOp call : calls)
    if (!given ||
        !matchPattern(call.getOperand(given.getArgNumber()),
                      m_Constant(&constants.emplace_back())) ||
        llvm::errorToBool(Tensor::checkAttr(constants.back())))
      return {};
  return constants;
}

void q::packConstants(Value argument, ArrayRef<func::CallOp> calls,
                      const ConstantLayout &layout) {
  Block *body = argument.getParentBlock();
  auto b = ImplicitLocOpBuilder::atBlockBegin(argument.getLoc(), body);
  DenseMap<Attribute, TypedAttr> packedConstants;
  for (auto [call, constant] :
       llvm::zip_equal(calls, findConstants(argument, calls))) {
    TypedAttr &value = packedConstants[constant];
    if (!value) {
      Tensor packed = Tensor::zeros(
          *toElementType(layout.type.getElementType()), layout.type.getShape());
      layout.pack(Tensor::fromAttr(constant), packed);
      value = packed.toAttr(b.getContext());
    }
    call->setOperand(
        cast<BlockArgument>(argument).getArgNumber(),
        OpBuilder(call).create<arith::ConstantOp>(call->getLoc(), value));
  }

  Value empty = b.create<tensor::EmptyOp>(argument.getType(), ValueRange());
  argument.setType(layout.type);
  linalg::GenericOp unpack = mapWeights(
      b, argument, empty, {layout.map, b.getMultiDimIdentityMap(rankOf(empty))},
      [&](Value word, Value) {
        return layout.unpack ? layout.unpack(b, word) : word;
      });
  unpack->setAttr(kUnpackAttr, b.getUnitAttr());
  argument.replaceAllUsesExcept(unpack.getResult(0), unpack);
  auto kernel = cast<func::FuncOp>(body->getParentOp());
  kernel.setType(
      b.getFunctionType(body->getArgumentTypes(), kernel.getResultTypes()));
}

Value q::findPacked(Value tensor, RankedTensorType type) {
  auto unpack = tensor.getDefiningOp<linalg::GenericOp>();
  if (!unpack || !unpack->hasAttr(kUnpackAttr) ||
      unpack.getOperand(0).getType() != type)
    return nullptr;
  return getArgumentBuffer(unpack.getOperand(0));
}

Value q::findPackedWeights(const Contraction &contraction,
                           RankedTensorType type) {
  return findPacked(contraction.weights, type);
}
