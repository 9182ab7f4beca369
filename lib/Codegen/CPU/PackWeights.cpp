//===- PackWeights.cpp - Lays weights out for register tiles --------------===//

#include "QDialect/Codegen/CPU/Passes.h"

#include "Panels.h"
#include "QDialect/Support/Marks.h"
#include "QDialect/Support/Size.h"
#include "QDialect/Support/Tensor.h"
#include "QDialect/Support/Values.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tensor/Utils/Utils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

namespace mlir::q {
#define GEN_PASS_DEF_PACKWEIGHTSPASS
#include "QDialect/Codegen/CPU/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

namespace {
/// Packs the weights of one kernel, at each of its calls.
class Packer {
public:
  Packer(const Contraction &contraction, const Panels &panels)
      : contraction(contraction), packedType(panels.getPackedType(contraction)),
        map(panels.getPackingMap(contraction)) {}

  void run(func::FuncOp kernel, ArrayRef<func::CallOp> calls,
           SymbolTable &symbols);

private:
  SmallVector<int64_t> getPackedOffsets(ArrayRef<int64_t> box) const;
  Tensor packNow(const Tensor &weights) const;
  func::FuncOp makePackingKernel(func::FuncOp user) const;
  void unpackIn(func::FuncOp kernel) const;
  /// An empty tensor of `type`, with the dynamic batch sizes of `like`.
  static Value makeEmpty(ImplicitLocOpBuilder &b, RankedTensorType type,
                         Value like);

  const Contraction &contraction;
  RankedTensorType packedType;
  AffineMap map;
};

struct PackWeights : q::impl::PackWeightsPassBase<PackWeights> {
  using Base::Base;
  void runOnOperation() override;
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
  int64_t position = 0;
  for (int64_t first : getPackedOffsets(major)) {
    for (int64_t second : minorOffsets) {
      if (weights.isFloat())
        packed.store(first + second, weights.load<float>(position++));
      else if (contraction.weightsAreUnsigned)
        packed.setInt(first + second, weights.load<uint8_t>(position++));
      else
        packed.setInt(first + second, weights.load<int8_t>(position++));
    }
  }
  return packed;
}

Value Packer::makeEmpty(ImplicitLocOpBuilder &b, RankedTensorType type,
                        Value like) {
  return b.create<tensor::EmptyOp>(
      type, tensor::createDynamicDimValues(b, b.getLoc(), like));
}

/// Builds a `linalg.generic` over the weights' indices.
static linalg::GenericOp mapWeights(ImplicitLocOpBuilder &b, Value input,
                                    Value output, ArrayRef<AffineMap> maps,
                                    function_ref<Value(Value, Value)> body) {
  SmallVector iterators(maps.front().getNumDims(),
                        utils::IteratorType::parallel);
  return b.create<linalg::GenericOp>(
      output.getType(), input, output, maps, iterators,
      [&](OpBuilder &nested, Location, ValueRange elements) {
        OpBuilder::InsertionGuard guard(b);
        b.restoreInsertionPoint(nested.saveInsertionPoint());
        b.create<linalg::YieldOp>(body(elements[0], elements[1]));
      });
}

func::FuncOp Packer::makePackingKernel(func::FuncOp user) const {
  ImplicitLocOpBuilder b(user.getLoc(), user.getContext());
  auto kernel = b.create<func::FuncOp>(
      (user.getName() + "_pack").str(),
      b.getFunctionType(contraction.weights.getType(), packedType));
  kernel.setPrivate();
  kernel->setAttr(kKernelAttr, b.getUnitAttr());
  b.setInsertionPointToStart(kernel.addEntryBlock());

  Type element = packedType.getElementType();
  Value weights = kernel.getArgument(0);
  Value zero = b.create<arith::ConstantOp>(b.getZeroAttr(element));
  Value zeros =
      b.create<linalg::FillOp>(zero, makeEmpty(b, packedType, weights))
          .getResult(0);
  // Adding to the zeros, unlike overwriting some, tells that the rest are kept.
  auto add = [&](Value weight, Value old) -> Value {
    if (isa<FloatType>(element))
      return b.create<arith::AddFOp>(old, weight);
    return b.create<arith::AddIOp>(
        old, extend(b, weight, element, contraction.weightsAreUnsigned));
  };
  AffineMap identity = b.getMultiDimIdentityMap(map.getNumDims());
  b.create<func::ReturnOp>(
      mapWeights(b, weights, zeros, {identity, map}, add).getResults());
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

void PackWeights::runOnOperation() {
  ModuleOp module = getOperation();
  FailureOr<CpuTarget> cpu = CpuTarget::get(target, getOperation().getLoc());
  if (failed(cpu))
    return signalPassFailure();

  SymbolTable symbols(module);
  llvm::MapVector<func::FuncOp, SmallVector<func::CallOp>> calls;
  module.walk([&](func::CallOp call) {
    calls[symbols.lookup<func::FuncOp>(call.getCallee())].push_back(call);
  });
  for (auto &[kernel, itsCalls] : calls) {
    std::optional<Contraction> contraction = Contraction::find(kernel);
    if (!contraction || !isa<BlockArgument>(contraction->weights))
      continue;
    if (std::optional<Panels> panels = Panels::choose(*contraction, *cpu->isa))
      Packer(*contraction, *panels).run(kernel, itsCalls, symbols);
  }
  eraseUnusedOps(module);
}
