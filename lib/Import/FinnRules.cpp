//===- FinnRules.cpp - FINN's operators, and channels last ----------------===//

#include "IntegerCodes.h"

#include "Parameters.h"

using namespace mlir;
using namespace mlir::q;

/// The axis that a `data_layout` such as "NHWC" gives the channels.
static int64_t findChannelAxis(Node &node, int64_t rank) {
  StringRef layout = node.stringAttr("data_layout", "");
  bool isLast = layout.empty() ? rank == 3 : layout.ends_with("C");
  return isLast || rank < 2 ? rank - 1 : 1;
}

static LogicalResult importMultiThreshold(Node &node) {
  // It only describes the values.
  node.ignoreAttrs({"out_dtype"});
  if (failed(node.checkInputs("fa")))
    return failure();
  GraphBuilder &b = node.builder();
  Value input = node.input(0);
  Value thresholds = b.cast(node.input(1), b.getF32Type());
  int64_t rank = rankOf(input);
  if (rank == 0 || rankOf(thresholds) != 2 ||
      !countElements(shapeOf(thresholds)))
    return node.error() << "expected an input of rank 1 or more and a matrix "
                           "of thresholds, got "
                        << input.getType() << " and " << thresholds.getType();

  // The thresholds come first, so that vectors run along the input.
  int64_t steps = shapeOf(thresholds)[1];
  SmallVector<Size> shape = node.sizesOf(input);
  shape.insert(shape.begin(), steps);
  SmallVector<Size> aligned(rank + 1, 1);
  aligned.front() = steps;
  aligned[findChannelAxis(node, rank) + 1] = shapeOf(thresholds)[0];
  FailureOr<Value> levels = node.broadcastTo(
      b.reshape(b.transpose(thresholds, {1, 0}), aligned), shape);
  if (failed(levels))
    return failure();
  Value isReached = b.elementwise(
      ElementwiseKind::LessEqual,
      {*levels, b.broadcast(input, getOtherAxes(0L, rank + 1), shape)});
  Term count(node, b.reduce(ReductionKind::Sum,
                            b.cast(isReached, b.getF32Type()), 0L));

  double scale = node.floatAttr("out_scale", 1);
  double bias = node.floatAttr("out_bias", 0);
  Term zero = Term::constant(node, 0);
  Term one = Term::constant(node, 1);
  Term last = Term::constant(node, static_cast<double>(steps));
  auto finish = [&](Term x) {
    x = scale == 1 ? x : x * scale;
    return bias == 0 ? x : x + bias;
  };
  if (scale == std::floor(scale) && findByteType(finish(zero), finish(last)))
    return node.define(
        scaleCodes(finish(count), finish(zero), finish(last), one, zero));
  return node.define(
      Value(finish({node, scaleCodes(count, zero, last, one, zero)})));
}

static LogicalResult importQuantAvgPool2d(Node &node) {
  node.ignoreAttrs({"signed"});
  if (failed(node.checkInputs("f")))
    return failure();
  int64_t kernel = node.intAttr("kernel", 0);
  int64_t stride = node.intAttr("stride", 0);
  int64_t inputBits = node.intAttr("ibits", 0);
  int64_t outputBits = node.intAttr("obits", 0);
  if (rankOf(node.input(0)) != 4 || std::min(kernel, stride) < 1 ||
      kernel > 1 << 15 || std::min(inputBits, outputBits) < 1 || inputBits > 32)
    return node.error() << "expected an input of rank 4, a positive kernel, "
                           "stride and obits, and ibits from 1 to 32";

  GraphBuilder &b = node.builder();
  bool isLast = node.stringAttr("data_layout", "NCHW").ends_with("C");
  Value input = node.input(0);
  Value sums =
      b.build<PoolOp>(b.getF32Type(), ReductionKind::Sum,
                      isLast ? moveChannels(b, input, /*toFirst=*/true) : input,
                      ArrayRef{kernel, kernel}, ArrayRef{stride, stride},
                      ArrayRef<int64_t>{1, 1}, ArrayRef<int64_t>{0, 0, 0, 0});
  int sumBits = llvm::bit_width(llvm::maxUIntN(inputBits) * kernel * kernel);
  Term shifted = floor(roundToInteger({node, sums}, Rounding::TiesToEven) /
                       std::exp2(std::max<int64_t>(sumBits - outputBits, 0)));
  return node.define(isLast ? moveChannels(b, shifted, /*toFirst=*/false)
                            : shifted);
}

/// The operator `name`, whose first `count` inputs have channels last.
static LogicalResult importChannelsLast(Node &node, StringRef name,
                                        StringRef letters, size_t count) {
  if (failed(node.checkInputs(letters)))
    return failure();
  GraphBuilder &b = node.builder();
  SmallVector<Value> inputs(node.inputs());
  for (Value &input : MutableArrayRef(inputs).take_front(count))
    input = moveChannels(b, input, /*toFirst=*/true);
  FailureOr<Value> result = node.importAs(name, inputs, kBorrowedOpset);
  if (failed(result))
    return failure();
  return node.define(moveChannels(b, *result, /*toFirst=*/false));
}

void q::addFinnRules(RuleTable &rules) {
  rules[getRuleName(kQonnxDomain, "MultiThreshold")] =
      Rule::forQuantizer(importMultiThreshold);
  rules[getRuleName(kQonnxDomain, "QuantAvgPool2d")] =
      Rule::forQuantizer(importQuantAvgPool2d);

  auto add = [&](StringRef name, ImportFunction import) {
    rules[getRuleName("qonnx.custom_op.channels_last", name)] = {import,
                                                                 isReal};
  };
  add("BatchNormalization", [](Node &node) {
    return importChannelsLast(node, "BatchNormalization", "rrrrr", 1);
  });
  add("Conv",
      [](Node &node) { return importChannelsLast(node, "Conv", "rrR", 2); });
  add("MaxPool",
      [](Node &node) { return importChannelsLast(node, "MaxPool", "r", 1); });
}
