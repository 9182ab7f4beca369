//===- NormalizationRules.cpp - Normalizations of images' channels --------===//

#include "Inputs.h"

using namespace mlir;
using namespace mlir::q;

/// Applies `kind` to `x` and to a vector that runs along axis 1.
static Value applyPerChannel(GraphBuilder &b, ElementwiseKind kind, Value x,
                             Value vector) {
  vector = b.cast(vector, elementTypeOf(x));
  return b.elementwise(kind, {x, b.broadcastAlong(vector, 1, x)});
}

/// Over all axes from the third on.
static Value normalizePlanes(Node &node, Value x) {
  return node.builder().build<NormOp>(
      elementTypeOf(x), x, getOtherAxes({0, 1}, rankOf(x)),
      APFloat(static_cast<float>(node.floatAttr("epsilon", 1e-5F))),
      /*centered=*/true);
}

static FailureOr<Value> applyGainAndBias(Node &node, Value x) {
  Size channels = node.sizesOf(x)[1];
  if (failed(requireInputShape(node, 1, channels)) ||
      failed(requireInputShape(node, 2, channels)))
    return failure();
  GraphBuilder &b = node.builder();
  x = applyPerChannel(b, ElementwiseKind::Mul, x, node.input(1));
  return applyPerChannel(b, ElementwiseKind::Add, x, node.input(2));
}

static LogicalResult importInstanceNormalization(Node &node) {
  if (failed(requireLeastRank(node, 3)))
    return failure();
  return node.defineOrFail(
      applyGainAndBias(node, normalizePlanes(node, node.input(0))));
}

static LogicalResult importGroupNormalization(Node &node) {
  // The statistics are never computed in less than `f32`.
  node.ignoreAttrs({"stash_type"});
  int64_t groups = node.intAttr("num_groups", 0);
  if (groups < 1)
    return node.error() << "expected num_groups to be at least 1, got "
                        << groups;
  SmallVector<Size> shape = node.sizesOf(node.input(0));
  if (failed(requireLeastRank(node, 2)) ||
      failed(node.requireSize(shape[1] % groups, ShapeRules::Requirement::Equal,
                              0, "the remainder after whole groups")))
    return failure();
  GraphBuilder &b = node.builder();
  Size length = shape[1] / groups * product(ArrayRef(shape).drop_front(2));
  Value normal = normalizePlanes(
      node, b.reshape(node.input(0), {shape[0], groups, length}));
  // Before opset 21 each group has a gain and a bias, not each channel.
  bool isPerGroup = node.opset() < 21;
  FailureOr<Value> result =
      applyGainAndBias(node, isPerGroup ? normal : b.reshape(normal, shape));
  if (failed(result))
    return failure();
  return node.define(isPerGroup ? b.reshape(*result, shape) : *result);
}

static LogicalResult importLRN(Node &node) {
  int64_t size = node.intAttr("size", 0);
  if (size < 1 || !llvm::isInt<32>(size))
    return node.error() << "expected a size from 1 to 2^31 - 1, got " << size;
  if (failed(requireLeastRank(node, 2)))
    return failure();

  // A pool slides over the channels, and takes the pixels for its own channels.
  GraphBuilder &b = node.builder();
  Term x(node, node.input(0));
  SmallVector<Size> shape = node.sizesOf(x);
  Value squares = b.reshape(
      x * x, {shape[0], shape[1], product(ArrayRef(shape).drop_front(2))});
  SmallVector<int64_t> one = {1};
  SmallVector<int64_t> pads = {(size - 1) / 2, size / 2};
  Value sums = b.build<PoolOp>(elementTypeOf(x), ReductionKind::Sum,
                               b.transpose(squares, {0, 2, 1}), ArrayRef(size),
                               one, one, pads);
  Term energy(node, b.reshape(b.transpose(sums, {0, 2, 1}), shape));
  double alpha = node.floatAttr("alpha", 1e-4F) / static_cast<double>(size);
  return node.define(Value(x / pow(node.floatAttr("bias", 1) + alpha * energy,
                                   node.floatAttr("beta", 0.75))));
}

void q::addNormalizationRules(RuleTable &rules) {
  rules["GroupNormalization"] = inFloat32<importGroupNormalization>;
  rules["InstanceNormalization"] = inFloat32<importInstanceNormalization>;
  rules["LRN"] = inFloat32<importLRN>;
}
