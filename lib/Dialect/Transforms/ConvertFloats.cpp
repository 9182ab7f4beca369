//===- ConvertFloats.cpp - Converts a model to 16-bit floats --------------===//

#include "QDialect/Dialect/Transforms/Passes.h"

#include "QDialect/Support/Marks.h"
#include "Rewriting.h"

namespace mlir::q {
#define GEN_PASS_DEF_CONVERTFLOATSPASS
#include "QDialect/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

//===----------------------------------------------------------------------===//
// What keeps its type
//===----------------------------------------------------------------------===//

static bool isCastInteger(Value value) {
  auto op = value.getDefiningOp<CastOp>();
  return op && elementTypeOf(op.getInput()).isInteger() &&
         !elementTypeOf(op.getInput()).isInteger(1);
}

/// The scales, and what they are computed from, as far back as a reduction of
/// the data.
static DenseSet<Value> findScales(func::FuncOp function) {
  SmallVector<Value> worklist;
  function.walk([&](Operation *op) {
    if (auto conversion = dyn_cast<AxisParametersOpInterface>(op))
      worklist.append({conversion.getScale(), conversion.getZeroPoint()});
    // A product with cast integers is a dequantize that is spelled out.
    auto product = dyn_cast<ElementwiseOp>(op);
    if (product && product.getKind() == ElementwiseKind::Mul)
      for (unsigned i : {0, 1})
        if (isCastInteger(op->getOperand(i)))
          worklist.push_back(op->getOperand(1 - i));
  });

  DenseSet<Value> scales;
  while (!worklist.empty()) {
    Value value = worklist.pop_back_val();
    Operation *op = value.getDefiningOp();
    if (scales.insert(value).second && op &&
        (op->hasTrait<Pointwise>() || op->hasTrait<MovesData>()))
      llvm::append_range(worklist, op->getOperands());
  }
  return scales;
}

/// Whether `op` adds a bias to sums that nothing else reads, as ONNX's Conv and
/// Gemm do.
static bool addsBias(Operation *op) {
  auto sum = dyn_cast<ElementwiseOp>(op);
  if (!sum || sum.getKind() != ElementwiseKind::Add)
    return false;
  Operation *source = sum.getOperand(0).getDefiningOp();
  auto bias = sum.getOperand(1).getDefiningOp<BroadcastOp>();
  if (!source || !source->hasOneUse() || !bias || !elementTypeOf(sum).isF32())
    return false;
  if (auto conv = dyn_cast<ConvOp>(source))
    return bias.getAxes().equals(conv.getResultChannelAxis());
  return isa<MatMulOp>(source) && rankOf(sum) == 2 && bias.getAxes().equals(1);
}

/// Whether `value` is dequantized integers, which may have been moved since.
static bool holdsIntegers(Value value) {
  Operation *op = value.getDefiningOp();
  while (op && onlySelects(op) && !isa<ElementwiseOp>(op))
    op = op->getOperand(0).getDefiningOp();
  return isa_and_present<DequantizeOp>(op) &&
         elementTypeOf(op->getOperand(0)).isInteger();
}

/// Whether `op` belongs to a layer that can run in integers, given the values
/// that do so far.
static bool isInQuantizedLayer(Operation *op, const DenseSet<Value> &layers) {
  if (isa<ConvOp, MatMulOp>(op))
    return llvm::all_of(op->getOperands(), holdsIntegers);
  if (isa<PoolOp>(op))
    return holdsIntegers(op->getResult(0));
  return isa<ElementwiseOp>(op) && (addsBias(op) || onlySelects(op)) &&
         layers.contains(op->getOperand(0)) &&
         op->getOperand(1).getDefiningOp<BroadcastOp>();
}

static DenseSet<Value> findKeptValues(func::FuncOp function) {
  DenseSet<Value> kept = findScales(function);
  // What follows from constants and sizes is rounded once, where it is used.
  DenseSet<Value> fixed;
  DenseSet<Value> layers;
  function.walk([&](Operation *op) {
    if (op->getNumResults() != 1)
      return;
    Value result = op->getResult(0);
    if (llvm::all_of(op->getOperands(), [&](Value operand) {
          return fixed.contains(operand) || !isa<TensorType>(operand.getType());
        }))
      fixed.insert(result);
    if (isInQuantizedLayer(op, layers))
      layers.insert(result);
    auto product = dyn_cast<ElementwiseOp>(op);
    if (fixed.contains(result) || layers.contains(result) ||
        isa<AxisParametersOpInterface, BitcastOp>(op) ||
        op->hasAttr(kQuantizerAttr) || isCastInteger(result) ||
        (product && product.getKind() == ElementwiseKind::Mul &&
         llvm::any_of(op->getOperands(), isCastInteger)))
      kept.insert(result);
  });
  return kept;
}

//===----------------------------------------------------------------------===//
// Conversion
//===----------------------------------------------------------------------===//

namespace {
/// Replaces each result by its rounded value in the old type, so that users
/// need not be converted. Those that are find the narrow value behind it.
class FloatConverter {
public:
  FloatConverter(func::FuncOp function, Type target, bool usesCasts)
      : function(function), target(target), usesCasts(usesCasts),
        kept(findKeptValues(function)) {}

  void convertArguments();
  void convertOperation(Operation *op);
  void convertResults();

private:
  bool isConverted(Value value) const {
    Type type = getElementTypeOrSelf(value);
    return isa<TensorType>(value.getType()) && type != target &&
           (type.isF32() || type.isF16());
  }
  GraphBuilder buildAfter(Value value) const {
    GraphBuilder b(value.getLoc(), value.getContext());
    b.setInsertionPointAfterValue(value);
    return b;
  }

  /// `value` rounded to the target type, and held in it if `isNarrow`.
  Value getRounded(Value value, bool isNarrow);
  Value roundAnew(Value value, bool isNarrow);
  Value roundConstant(GraphBuilder &b, const Tensor &tensor) const;
  Value widen(GraphBuilder &b, Value narrow, Type type);

  func::FuncOp function;
  Type target;
  bool usesCasts;
  DenseSet<Value> kept;
  /// By `isNarrow`.
  DenseMap<Value, Value> rounded[2];
};
} // namespace

Value FloatConverter::roundConstant(GraphBuilder &b,
                                    const Tensor &tensor) const {
  Tensor result = Tensor::zeros(*toElementType(target), tensor.getShape());
  double largest = APFloat::getLargest(getSemantics(result.getElementType()))
                       .convertToDouble();
  bool hasClamped = false;
  for (int64_t i = 0; i < tensor.size(); ++i) {
    double value = tensor.getFloat(i);
    result.setFloat(i, value);
    if (std::isinf(result.getFloat(i)) && std::isfinite(value)) {
      result.setFloat(i, std::copysign(largest, value));
      hasClamped = true;
    }
  }
  if (hasClamped)
    mlir::emitWarning(b.getLoc())
        << "clamping a constant to the range of " << target;
  return b.constant(result);
}

Value FloatConverter::widen(GraphBuilder &b, Value narrow, Type type) {
  Value wide = b.cast(narrow, type);
  rounded[true][wide] = narrow;
  rounded[false][wide] = wide;
  return wide;
}

Value FloatConverter::roundAnew(Value value, bool isNarrow) {
  Operation *op = value.getDefiningOp();
  if (op && op->hasTrait<MovesData>()) {
    auto operands =
        llvm::map_to_vector(getDataOperands(op), [&](Value operand) {
          return getRounded(operand, isNarrow);
        });
    if (llvm::equal(operands, getDataOperands(op)))
      return value;
    return buildAfter(value).rebuild(op, operands, elementTypeOf(operands[0]));
  }
  if (auto widened = dyn_cast_if_present<CastOp>(op);
      widened && isNarrow && elementTypeOf(value).isF32() &&
      (elementTypeOf(widened.getInput()).isF16() ||
       elementTypeOf(widened.getInput()) == target))
    return getRounded(widened.getInput(), isNarrow);
  // A limit such as Relu's stays a plain constant, which tools look for.
  if (std::optional<Tensor> scalar = getConstant(value);
      !isNarrow && scalar && scalar->getRank() == 0 &&
      scalar->convertExactly(*toElementType(target)))
    return value;
  if (!isNarrow) {
    Value narrow = getRounded(value, /*isNarrow=*/true);
    GraphBuilder b = buildAfter(narrow);
    return widen(b, narrow, elementTypeOf(value));
  }
  GraphBuilder b = buildAfter(value);
  std::optional<Tensor> constant = getConstant(value);
  return constant ? roundConstant(b, *constant) : b.cast(value, target);
}

Value FloatConverter::getRounded(Value value, bool isNarrow) {
  if (!isConverted(value))
    return value;
  if (Value known = rounded[isNarrow].lookup(value))
    return known;
  Value result = roundAnew(value, isNarrow);
  return rounded[isNarrow][value] = result;
}

void FloatConverter::convertOperation(Operation *op) {
  Value result = op->getResult(0);
  if (op->hasTrait<MovesData>() || kept.contains(result) ||
      (!isConverted(result) && llvm::none_of(op->getOperands(), [&](Value x) {
        return isConverted(x);
      })))
    return;
  GraphBuilder b(op);
  Type type = elementTypeOf(result);
  bool isBias = addsBias(op);
  SmallVector<Value> operands;
  if (isBias) {
    auto bias = op->getOperand(1).getDefiningOp<BroadcastOp>();
    Value vector = b.cast(getRounded(bias.getInput(), /*isNarrow=*/true), type);
    operands = {op->getOperand(0), b.rebuild(bias, vector, type)};
  } else {
    bool takesNarrow = !usesCasts && !isa<AttentionOp>(op);
    for (Value operand : op->getOperands())
      operands.push_back(getRounded(operand, takesNarrow));
  }

  bool isSum = isBias || isa<AttentionOp, ConvOp, MatMulOp>(op);
  bool narrows = isConverted(result) && !isSum && !usesCasts;
  Value replacement = isa<CastOp>(op) && isConverted(result)
                          ? b.cast(operands.front(), target)
                          : b.rebuild(op, operands, narrows ? target : type);
  bool awaitsBias = result.hasOneUse() && addsBias(*result.user_begin()) &&
                    result.use_begin()->getOperandNumber() == 0 &&
                    !kept.contains(result.user_begin()->getResult(0));
  if (usesCasts && onlySelects(op))
    rounded[false][replacement] = replacement;
  else if (isConverted(result) && !awaitsBias)
    replacement = widen(b, b.cast(replacement, target), type);
  result.replaceAllUsesWith(replacement);
}

void FloatConverter::convertArguments() {
  for (BlockArgument argument : function.getArguments()) {
    if (!isConverted(argument) || kept.contains(argument))
      continue;
    Type type = elementTypeOf(argument);
    argument.setType(RankedTensorType::get(shapeOf(argument), target));
    GraphBuilder b = buildAfter(argument);
    Value wide = widen(b, argument, type);
    argument.replaceAllUsesExcept(wide, wide.getDefiningOp());
  }
}

void FloatConverter::convertResults() {
  Operation *terminator = function.front().getTerminator();
  DenseSet<Value> scales = findScales(function);
  for (OpOperand &result : terminator->getOpOperands())
    if (!scales.contains(result.get()))
      result.set(getRounded(result.get(), /*isNarrow=*/true));
  function.setType(FunctionType::get(function.getContext(),
                                     function.front().getArgumentTypes(),
                                     terminator->getOperandTypes()));
}

namespace {
struct ConvertFloats : q::impl::ConvertFloatsPassBase<ConvertFloats> {
  using Base::Base;

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (to != "bf16" && to != "f16") {
      emitError(function.getLoc())
          << "expected to=bf16 or to=f16, got '" << to << "'";
      return signalPassFailure();
    }
    if (!function.getBody().hasOneBlock())
      return;
    Builder b(function);
    FloatConverter converter(
        function, to == "f16" ? b.getF16Type() : b.getBF16Type(), casts);
    auto ops = llvm::to_vector(function.getOps<ShapedOpInterface>());
    if (!keepIo)
      converter.convertArguments();
    for (Operation *op : ops)
      converter.convertOperation(op);
    if (!keepIo)
      converter.convertResults();
    eraseUnusedOps(function);
  }
};
} // namespace
