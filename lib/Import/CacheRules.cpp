//===- CacheRules.cpp - Updates of a decoder's caches ---------------------===//

#include "Inputs.h"
#include "Movement.h"

using namespace mlir;
using namespace mlir::q;

static LogicalResult importTensorScatter(Node &node) {
  GraphBuilder &b = node.builder();
  Value cache = node.input(0);
  Value values = node.input(1);
  FailureOr<int64_t> axis = node.axisAttr("axis", -2, rankOf(cache));
  if (failed(axis))
    return failure();
  if (*axis == 0)
    return node.error() << "expected an axis other than the batch's, 0";
  StringRef mode = node.stringAttr("mode", "linear");
  if (mode != "linear" && mode != "circular")
    return node.error() << "expected mode 'linear' or 'circular', got '" << mode
                        << "'";
  if (rankOf(values) != rankOf(cache))
    return node.error() << "expected an update of rank " << rankOf(cache)
                        << ", got " << values.getType();
  if (node.input(2) && rankOf(node.input(2)) != 1)
    return node.error() << "expected write_indices of rank 1, got "
                        << node.input(2).getType();
  Size length = node.sizesOf(cache)[*axis];
  if (failed(node.requireSize(node.sizesOf(values)[*axis],
                              ShapeRules::Requirement::AtMost, length,
                              "the update's length")))
    return failure();

  auto update = [&](Value target, Value start) {
    return b.build<UpdateOp>(elementTypeOf(cache), target, values, start,
                             *axis);
  };
  if (!node.input(2))
    return node.define(update(cache, b.splat(b.getI64Type(), 0)));
  Term start(node, node.input(2));
  if (mode == "linear")
    return node.define(update(cache, start));
  // What the first update drops at the end, the second puts at the front.
  Term period(node, b.fromSize(max(length, 1)));
  start = start - start / period * period;
  start = select(start < 0, start + period, start);
  return node.define(update(update(cache, start), start - period));
}

/// A depthwise convolution, whose state is the inputs that the next step needs.
static LogicalResult importCausalConv(Node &node) {
  GraphBuilder &b = node.builder();
  if (failed(node.checkInputs("rrRR")) ||
      failed(node.requireIntAttr("ndim", 1)) ||
      failed(node.requireIntAttr("channels_last", 0)) ||
      failed(node.requireIntAttr("state_window", 0)) ||
      failed(requireInputShape(node, 1, {kAnySize, 1, kAnySize})))
    return failure();
  int64_t channels = shapeOf(node.input(1))[0];
  int64_t taps = shapeOf(node.input(1))[2];
  int64_t dilation = node.intAttr("dilation", 1);
  if (channels < 1 || taps < 1 || dilation < 1 ||
      dilation > kMaxElements / taps)
    return node.error() << "expected weights of a static shape and a positive "
                           "dilation, got "
                        << node.input(1).getType() << " and " << dilation;
  StringRef activation = node.stringAttr("activation", "none");
  if (!llvm::is_contained({"none", "silu", "swish"}, activation))
    return node.error()
           << "expected activation 'none', 'silu' or 'swish', got '"
           << activation << "'";
  if (failed(requireInputShape(node, 0, {kAnySize, channels, kAnySize})))
    return failure();
  SmallVector<Size> shape = node.sizesOf(node.input(0));
  Size length = std::exchange(shape[2], (taps - 1) * dilation);
  if (failed(requireInputShape(node, 2, Size(channels))) ||
      failed(requireInputShape(node, 3, shape)))
    return failure();

  Type type = b.getF32Type();
  Value past = node.input(3) ? b.reshape(getWideInput(node, 3), shape)
                             : makeZeros(b, type, shape);
  Value all =
      b.build<ConcatOp>(type, ValueRange{past, getWideInput(node, 0)}, 2);
  Value sums = b.build<ConvOp>(
      type, all, getWideInput(node, 1), Value(), Value(), ArrayRef<int64_t>{1},
      ArrayRef(dilation), ArrayRef<int64_t>{0, 0}, channels);
  if (failed(node.track()))
    return failure();
  Term y(node, sums);
  if (Value bias = getWideInput(node, 2))
    y = y + Term(node, b.broadcastAlong(bias, 1, sums));
  if (activation != "none")
    y = y * sigmoid(y);
  return defineRoundedTo(node, elementTypeOf(node.input(0)),
                         {Value(y), sliceAxis(node, all, 2, length, shape[2])});
}

void q::addCacheRules(RuleTable &rules) {
  rules["com.microsoft.CausalConvWithState"] = {
      importCausalConv, isReal,
      "several spatial axes; channels last; windows of states"};
  rules["TensorScatter"] = importTensorScatter;
}
