//===- Windows.cpp - Writes contractions and pools ------------------------===//

#include "Writer.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::q;

/// The permutation that gives a tensor of this window ONNX's layout.
static SmallVector<int64_t> getChannelsFirst(const Window &window) {
  auto order = llvm::to_vector(llvm::seq(window.getSpatialRank() + 2));
  if (window.channelsLast)
    std::rotate(order.begin() + 1, order.end() - 1, order.end());
  return order;
}

/// Adds a node whose first `count` inputs, and result, have `window`'s layout.
static Wire
addWindowed(Writer &w, const Window &window, size_t count,
            ArrayRef<Wire> inputs, SmallVector<OnnxAttr> attrs,
            function_ref<Wire(ArrayRef<Wire>, ArrayRef<OnnxAttr>)> add) {
  attrs.push_back({"strides", llvm::to_vector(window.strides)});
  attrs.push_back({"pads", llvm::to_vector(window.pads)});
  if (*llvm::max_element(window.dilations) > 1)
    attrs.push_back({"dilations", llvm::to_vector(window.dilations)});
  SmallVector<int64_t> order = getChannelsFirst(window);
  SmallVector<Wire> moved(inputs);
  for (Wire &input : MutableArrayRef(moved).take_front(count))
    input = w.transpose(input, order);
  return w.transpose(add(moved, attrs), invertPermutationVector(order));
}

static Wire addConv(Writer &w, ConvOp op, StringRef opType, Type type,
                    ArrayRef<Wire> inputs) {
  Window window = op.getWindow();
  SmallVector<OnnxAttr> attrs = {
      {"group", static_cast<int64_t>(op.getGroups())}};
  ArrayRef<int64_t> shape =
      shapeOf(op.getWeights())
          .slice(window.getAxis(0), window.getSpatialRank());
  if (countElements(shape))
    attrs.push_back({"kernel_shape", llvm::to_vector(shape)});
  return addWindowed(w, window, 2, inputs, attrs,
                     [&](ArrayRef<Wire> moved, ArrayRef<OnnxAttr> all) {
                       return w.addTyped(type, opType, moved, all);
                     });
}

/// Conv, Gemm or MatMul, with the factors cast to `type`. `bias` may be null.
static Wire addFloatProduct(Writer &w, Operation *op, Type type, Wire bias) {
  SmallVector<Wire> inputs = {w.cast(w.get(op->getOperand(0)), type),
                              w.cast(w.get(op->getOperand(1)), type), bias};
  if (auto conv = dyn_cast<ConvOp>(op))
    return addConv(w, conv, "Conv", type, inputs);
  if (!bias)
    return w.add("MatMul", inputs);
  SmallVector<OnnxAttr> attrs;
  for (auto [i, name] : {std::pair(0, "transA"), std::pair(1, "transB")}) {
    if (auto transpose = op->getOperand(i).getDefiningOp<TransposeOp>();
        transpose && transpose.getPermutation().front() == 1) {
      inputs[i] = w.cast(w.get(transpose.getInput()), type);
      attrs.push_back({name, 1});
    }
  }
  return w.add("Gemm", inputs, attrs);
}

Wire q::writeLayer(Writer &w, Value value, Type type) {
  BroadcastOp bias;
  if (auto sum = value.getDefiningOp<ElementwiseOp>();
      sum && sum.getKind() == ElementwiseKind::Add) {
    value = sum.getOperand(0);
    bias = sum.getOperand(1).getDefiningOp<BroadcastOp>();
    if (!bias)
      return {};
  }
  Operation *op = value.getDefiningOp();
  if (!isa_and_present<ConvOp, MatMulOp>(op) || !op->hasOneUse() ||
      !isa<FloatType>(type) || elementTypeOf(op->getOperand(0)) != type)
    return {};
  if (!bias)
    return addFloatProduct(w, op, type, {});
  auto conv = dyn_cast<ConvOp>(op);
  Wire vector = w.findNarrow(bias.getInput(), type);
  if (!vector || (!conv && rankOf(value) != 2) ||
      !bias.getAxes().equals(conv ? conv.getResultChannelAxis() : 1))
    return {};
  w.nameAfter(op);
  return addFloatProduct(w, op, type, vector);
}

template <typename OpTy>
static SmallVector<Wire> getIntegerFactors(Writer &w, OpTy op) {
  return {w.get(op.getInput()), w.get(op.getWeights()),
          w.get(op.getInputZeroPoint()), w.get(op.getWeightZeroPoint())};
}

Wire q::write(Writer &w, MatMulOp op) {
  Type type = elementTypeOf(op);
  return type.isInteger()
             ? w.addTyped(type, "MatMulInteger", getIntegerFactors(w, op))
             : addFloatProduct(w, op, type, {});
}

Wire q::write(Writer &w, ConvOp op) {
  Type type = elementTypeOf(op);
  return type.isInteger()
             ? addConv(w, op, "ConvInteger", type, getIntegerFactors(w, op))
             : addFloatProduct(w, op, type, {});
}

/// Runtimes refuse padding as long as the kernel, so that is made explicit.
static Wire writePaddedPool(Writer &w, PoolOp op,
                            function_ref<Wire(Wire, const Window &)> pool) {
  Window window = op.getWindow();
  auto [pads, high] = window.getTensorPads();
  pads.append(high);
  SmallVector<int64_t> none(window.pads.size(), 0);
  window.pads = none;
  auto poolWith = [&](Wire input, double fill) {
    if (w.opset() < 11)
      return pool(
          w.addSelecting("Pad", input,
                         {{"pads", pads}, {"value", static_cast<float>(fill)}}),
          window);
    return pool(w.add("Pad", {input, w.ints(pads), w.splat(input.type, fill)}),
                window);
  };
  Wire input = w.get(op.getInput());
  if (op.getKind() == ReductionKind::Max)
    return poolWith(input, input.type.isInteger(8)
                               ? static_cast<double>(getRange(input.type).min)
                               : -HUGE_VAL);
  Wire ones = w.add("Expand", {w.splat(input.type, 1),
                               w.addTyped(w.getI64Type(), "Shape", input)});
  return w.add("Div", {poolWith(input, 0), poolWith(ones, 0)});
}

Wire q::write(Writer &w, PoolOp op) {
  Window window = op.getWindow();
  ReductionKind kind = op.getKind();
  int64_t channels = shapeOf(op)[window.getChannelAxis()];
  if (kind == ReductionKind::Min ||
      (kind == ReductionKind::Sum && ShapedType::isDynamic(channels)))
    return w.refuse(op, "this kind of pool has no form in ONNX");
  auto add = [&](ArrayRef<Wire> inputs, ArrayRef<OnnxAttr> attrs) {
    if (kind == ReductionKind::Max)
      return w.addSelecting("MaxPool", inputs, attrs);
    return w.add(kind == ReductionKind::Mean ? "AveragePool" : "Conv", inputs,
                 attrs);
  };
  SmallVector<Wire> inputs = {w.get(op.getInput())};
  SmallVector<OnnxAttr> attrs = {
      {"kernel_shape", llvm::to_vector(op.getWindowShape())}};
  if (kind == ReductionKind::Sum) {
    SmallVector<int64_t> shape = {channels, 1};
    llvm::append_range(shape, op.getWindowShape());
    inputs.push_back(
        w.add("Expand", {w.splat(elementTypeOf(op), 1), w.ints(shape)}));
    attrs.push_back({"group", channels});
  }
  auto pool = [&](Wire input, const Window &sliding) {
    inputs.front() = input;
    return addWindowed(w, sliding, 1, inputs, attrs, add);
  };
  bool hasLongPads =
      llvm::any_of(llvm::seq(window.getSpatialRank()), [&](int64_t i) {
        return std::max(window.getPadBefore(i), window.getPadAfter(i)) >=
               op.getWindowShape()[i];
      });
  Type type = elementTypeOf(op);
  if (hasLongPads && kind != ReductionKind::Sum &&
      (!type.isInteger() || type.isInteger(8)))
    return writePaddedPool(w, op, pool);
  return pool(inputs.front(), window);
}
