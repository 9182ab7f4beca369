//===- UnfuseQuantized.cpp - Writes integer layers as Q/DQ ----------------===//

#include "QDialect/Dialect/Transforms/Passes.h"

#include "QDialect/Evaluator/Evaluator.h"
#include "Rewriting.h"
#include "llvm/ADT/EquivalenceClasses.h"

namespace mlir::q {
#define GEN_PASS_DEF_UNFUSEQUANTIZEDPASS
#include "QDialect/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

namespace {
/// Gives one scale to all the integer tensors that hold the same kind of
/// values.
class ScaleTable {
public:
  explicit ScaleTable(func::FuncOp function);

  /// The scale of `stored`, which becomes `fallback` if it has none yet.
  float get(Value stored, float fallback) {
    return scales
        .try_emplace(relatives.getOrInsertLeaderValue(stored), fallback)
        .first->second;
  }
  void relate(Value a, Value b) { relatives.unionSets(a, b); }

private:
  llvm::EquivalenceClasses<Value> relatives;
  DenseMap<Value, float> scales;
};

/// `sums + bias`, and the operation that scales it.
struct Layer {
  AxisParametersOpInterface scaling;
  /// As it is added, or null.
  Value bias;
};
} // namespace

ScaleTable::ScaleTable(func::FuncOp function) {
  function.walk([&](ShapedOpInterface op) {
    Value result = op->getResult(0);
    if (onlySelects(op))
      for (Value operand : op->getOperands())
        if (getElementTypeOrSelf(operand) == elementTypeOf(result) &&
            rankOf(operand) > 0 && !operand.getDefiningOp<BroadcastOp>())
          relate(result, operand);
  });
  function.walk([&](AxisParametersOpInterface op) {
    std::optional<Tensor> scale = getConstant(op.getScale());
    if (isa<RequantizeOp>(op) || op.getAxis() || !scale)
      return;
    if (auto value = static_cast<float>(scale->getFloat(0));
        std::isnormal(value))
      get(isa<QuantizeOp>(op) ? op->getResult(0) : op.getInput(), value);
  });
}

/// Dequantizes with constant scales, which lie along `axis` unless scalar.
static Value dequantizeAlong(GraphBuilder &b, Value stored,
                             const Tensor &scales, Value zeroPoint,
                             int64_t axis) {
  if (!zeroPoint)
    zeroPoint = b.splat(elementTypeOf(stored), 0, scales.getShape());
  Value scale = b.constant(scales);
  if (rankOf(scale) < rankOf(zeroPoint))
    scale = b.broadcastAlong(scale, 0, zeroPoint);
  if (rankOf(zeroPoint) < rankOf(scale))
    zeroPoint = b.broadcastAlong(zeroPoint, 0, scale);
  return b.build<DequantizeOp>(b.getF32Type(), stored, scale, zeroPoint,
                               rankOf(scale) ? b.getI64IntegerAttr(axis)
                                             : nullptr);
}

static Value dequantizeBias(GraphBuilder &b, Value bias, const Tensor &scales,
                            int64_t channelAxis) {
  auto repeat = bias.getDefiningOp<BroadcastOp>();
  if (!repeat || !repeat.getAxes().equals(channelAxis))
    return dequantizeAlong(b, bias, scales, nullptr, channelAxis);
  return b.rebuild(repeat,
                   dequantizeAlong(b, repeat.getInput(), scales, nullptr, 0),
                   b.getF32Type());
}

/// Quantizes as `op` rounds, per tensor if its zero points are all equal.
static Value quantizeLike(GraphBuilder &b, RequantizeOp op, Value real,
                          float scale) {
  Type type = elementTypeOf(op);
  Value zeroPoint = op.getZeroPoint();
  if (std::optional<Tensor> zeros = evaluateConstant(zeroPoint);
      zeros && zeros->size() > 0 && llvm::all_equal(zeros->getInts()))
    zeroPoint = b.splat(type, zeros->getFloat(0));
  return b.build<QuantizeOp>(
      type, real,
      b.broadcastAlong(b.splat(b.getF32Type(), scale), 0, zeroPoint), zeroPoint,
      rankOf(zeroPoint) ? op.getAxisAttr() : nullptr);
}

static std::optional<Tensor> multiplyScales(const Tensor &scales,
                                            double factor) {
  SmallVector<double> values = scales.getFloats();
  for (double &value : values) {
    value *= factor;
    if (!std::isnormal(static_cast<float>(value)))
      return std::nullopt;
  }
  return Tensor::fromFloats(ElementType::F32, scales.getShape(), values);
}

template <typename OpTy>
static Value unfuse(GraphBuilder &b, OpTy op, Layer layer, ScaleTable &table) {
  int64_t channelAxis = op.getResultChannelAxis();
  std::optional<Tensor> ratios = evaluateConstant(layer.scaling.getScale());
  if (!ratios ||
      std::cmp_not_equal(layer.scaling.getAxis().value_or(channelAxis),
                         channelAxis))
    return nullptr;
  auto requantize = dyn_cast<RequantizeOp>(*layer.scaling);
  float inputScale = table.get(op.getInput(), 1);
  double outputScale = requantize ? table.get(requantize, inputScale) : 1;
  std::optional<Tensor> weightScales =
      multiplyScales(*ratios, outputScale / inputScale);
  std::optional<Tensor> sumScales =
      weightScales ? multiplyScales(*weightScales, inputScale) : std::nullopt;
  if (!sumScales)
    return nullptr;

  b.setLoc(op.getLoc());
  Value input = dequantizeAlong(
      b, op.getInput(), Tensor::fromFloats(ElementType::F32, {}, inputScale),
      op.getInputZeroPoint(), 0);
  Value weights =
      dequantizeAlong(b, op.getWeights(), *weightScales,
                      op.getWeightZeroPoint(), op.getWeightChannelAxis());
  Value real =
      b.rebuild(op, {input, weights}, b.getF32Type(), [](Operation *copy) {
        cast<OpTy>(copy).getInputZeroPointMutable().clear();
        cast<OpTy>(copy).getWeightZeroPointMutable().clear();
      });
  if (layer.bias)
    real = b.elementwise(
        ElementwiseKind::Add,
        {real, dequantizeBias(b, layer.bias, *sumScales, channelAxis)});
  b.setLoc(layer.scaling.getLoc());
  if (!requantize)
    return b.cast(real, elementTypeOf(layer.scaling->getResult(0)));
  Value stored = quantizeLike(b, requantize, real, outputScale);
  table.relate(requantize, stored);
  return stored;
}

static Value unfuseLayer(GraphBuilder &b, Operation *op, ScaleTable &table) {
  Layer layer{dyn_cast<AxisParametersOpInterface>(op), nullptr};
  if (!isa<RequantizeOp, DequantizeOp>(op) || layer.scaling.getBlockSize() ||
      (isa<DequantizeOp>(op) &&
       !isRepeatedConstantWhere(layer.scaling.getZeroPoint(),
                                [](double z) { return z == 0; })))
    return nullptr;
  Value sums = layer.scaling.getInput();
  if (auto sum = sums.getDefiningOp<ElementwiseOp>();
      sum && sum.getKind() == ElementwiseKind::Add) {
    sums = sum.getOperand(0);
    layer.bias = sum.getOperand(1);
  }
  if (auto conv = sums.getDefiningOp<ConvOp>())
    return unfuse(b, conv, layer, table);
  if (auto matmul = sums.getDefiningOp<MatMulOp>())
    return unfuse(b, matmul, layer, table);
  return nullptr;
}

namespace {
struct UnfuseQuantized : q::impl::UnfuseQuantizedPassBase<UnfuseQuantized> {
  void runOnOperation() override {
    ScaleTable table(getOperation());
    replaceEach(getOperation(), [&](GraphBuilder &b, Operation *op) {
      return unfuseLayer(b, op, table);
    });
  }
};
} // namespace
