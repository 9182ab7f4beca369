//===- LayerNormRules.cpp - Layer and RMS normalization -------------------===//

#include "Inputs.h"
#include "Movement.h"

using namespace mlir;
using namespace mlir::q;

namespace {
struct Normalization {
  /// The normalized input, times input `gain`, plus input `bias` if it is
  /// centered.
  FailureOr<Value> build(size_t gain, size_t bias) const;
  /// The mean and the inverse of the deviation, with the axes kept.
  std::pair<Value, Value> buildStatistics() const;

  Node &node;
  Value input;
  int64_t firstAxis;
  double epsilon;
  bool isCentered;
  SmallVector<int64_t> axes =
      llvm::to_vector(llvm::seq(firstAxis, rankOf(input)));
};
} // namespace

FailureOr<Value> Normalization::build(size_t gain, size_t bias) const {
  Value normal = node.builder().build<NormOp>(
      elementTypeOf(input), input, axes, APFloat(static_cast<float>(epsilon)),
      isCentered);
  FailureOr<Value> scaled =
      applyInput(node, ElementwiseKind::Mul, normal, gain);
  return isCentered ? applyInput(node, ElementwiseKind::Add, scaled, bias)
                    : scaled;
}

std::pair<Value, Value> Normalization::buildStatistics() const {
  GraphBuilder &b = node.builder();
  SmallVector<Size> shape = node.sizesOf(input);
  Value mean = b.reduce(ReductionKind::Mean, input, axes);
  Value x = input;
  if (isCentered)
    x = b.elementwise(
        ElementwiseKind::Sub,
        {x, b.broadcast(mean, getOtherAxes(axes, rankOf(x)), shape)});
  Term variance(node,
                b.reduce(ReductionKind::Mean,
                         b.elementwise(ElementwiseKind::Mul, {x, x}), axes));
  Value inverse = 1 / sqrt(variance + epsilon);
  llvm::fill(llvm::drop_begin(shape, firstAxis), Size(1));
  Value keptMean = b.reshape(mean, shape);
  return {keptMean, b.reshape(inverse, shape)};
}

template <bool IsCentered>
static LogicalResult importLayerNormalization(Node &node) {
  FailureOr<int64_t> axis = node.axisAttr("axis", -1, rankOf(node.input(0)));
  // The statistics have this type. They are never computed in less than `f32`.
  node.setDefault("stash_type", getInfo(ElementType::F32).onnxCode);
  FailureOr<Type> stashType = node.typeAttr("stash_type");
  if (failed(axis) || failed(stashType))
    return failure();
  if (!isFloat(*stashType))
    return node.error() << "expected a stash_type that is a float of 16 bits "
                           "or more, got "
                        << *stashType;
  Normalization norm{node, getWideInput(node, 0), *axis,
                     node.floatAttr("epsilon", 1e-5F), IsCentered};
  FailureOr<Value> result = norm.build(1, 2);
  if (failed(result))
    return failure();

  GraphBuilder &b = node.builder();
  SmallVector<Value> outputs = {b.cast(*result, elementTypeOf(node.input(1)))};
  if (node.getNumOutputs() > 1) {
    auto [mean, inverse] = norm.buildStatistics();
    if (IsCentered)
      outputs.push_back(b.cast(mean, *stashType));
    outputs.push_back(b.cast(inverse, *stashType));
  }
  return node.define(outputs);
}

static LogicalResult importSimplifiedLayerNormalization(Node &node) {
  if (failed(node.checkInputs("aa")))
    return failure();
  if (!isFloat(elementTypeOf(node.input(1))))
    return node.error() << "input 1 cannot be " << elementTypeOf(node.input(1));
  return importLayerNormalization</*IsCentered=*/false>(node);
}

template <bool IsCentered>
static LogicalResult importSkipLayerNormalization(Node &node) {
  if (failed(node.checkInputs(IsCentered ? "rrrRR" : "rrrR")))
    return failure();
  FailureOr<SmallVector<int64_t>> axis =
      node.normalizeAxes(-1, rankOf(node.input(0)));
  if (failed(axis))
    return failure();
  FailureOr<Value> sum =
      applyInput(node, ElementwiseKind::Add, getWideInput(node, 0), 1);
  sum = applyInput(node, ElementwiseKind::Add, sum, IsCentered ? 4 : 3);
  if (failed(sum))
    return failure();
  Normalization norm{node, *sum, axis->front(),
                     node.floatAttr("epsilon", 1e-12F), IsCentered};
  FailureOr<Value> result = norm.build(2, 3);
  if (failed(result))
    return failure();
  GraphBuilder &b = node.builder();
  Type type = elementTypeOf(node.input(0));
  auto [mean, inverse] = norm.buildStatistics();
  return node.define(
      {b.cast(*result, type), mean, inverse, b.cast(*sum, type)});
}

static LogicalResult importEmbedLayerNormalization(Node &node) {
  enum : uint8_t {
    kWordIds,
    kSegmentIds,
    kWords,
    kPositions,
    kSegments,
    kGain,
    kBias,
    kMask,
    kPositionIds
  };
  // It says only whether the mask's length is read.
  node.ignoreAttrs({"mask_index_type"});
  if (failed(node.checkInputs("iIrrRrrII")) ||
      failed(requireInputShape(node, kWordIds, {kAnySize, kAnySize})) ||
      failed(requireInputShape(node, kWords, {kAnySize, kAnySize})))
    return failure();
  if (!node.input(kSegmentIds) != !node.input(kSegments))
    return node.error() << "expected both segment_ids and their embedding, or "
                           "neither";
  SmallVector<Size> tokens = node.sizesOf(node.input(kWordIds));
  Size width = node.sizesOf(node.input(kWords)).back();
  if (failed(requireInputShape(node, kSegmentIds, tokens)) ||
      failed(requireInputShape(node, kMask, tokens)) ||
      failed(requireInputShape(node, kPositions, {kAnySize, width})) ||
      failed(requireInputShape(node, kSegments, {kAnySize, width})))
    return failure();

  GraphBuilder &b = node.builder();
  Value positions = node.input(kPositionIds);
  if (!positions &&
      failed(node.requireSize(tokens[1], ShapeRules::Requirement::AtMost,
                              node.sizesOf(node.input(kPositions)).front(),
                              "the number of positions")))
    return failure();
  FailureOr<Value> positionIds =
      node.broadcastTo(positions ? positions : b.iota(tokens[1]), tokens);
  if (failed(positionIds))
    return failure();
  auto lookUp = [&](size_t i, Value ids) {
    Value table = node.input(i);
    return b.cast(b.build<GatherOp>(elementTypeOf(table), table, ids, 0),
                  b.getF32Type());
  };
  Value sum =
      b.elementwise(ElementwiseKind::Add, {lookUp(kWords, node.input(kWordIds)),
                                           lookUp(kPositions, *positionIds)});
  if (node.input(kSegments))
    sum = b.elementwise(ElementwiseKind::Add,
                        {sum, lookUp(kSegments, node.input(kSegmentIds))});
  FailureOr<Value> result =
      Normalization{node, sum, 2, node.floatAttr("epsilon", 1e-12F),
                    /*isCentered=*/true}
          .build(kGain, kBias);
  if (failed(result))
    return failure();

  Type i32 = b.getI32Type();
  Value mask = node.input(kMask);
  Value lengths =
      mask ? b.reduce(
                 ReductionKind::Sum,
                 b.cast(b.elementwise(ElementwiseKind::Equal, mask, 1), i32), 1)
           : makeZeros(b, i32, tokens.front());
  Type type = elementTypeOf(node.input(kWords));
  return node.define({b.cast(*result, type), lengths, b.cast(sum, type)});
}

void q::addLayerNormRules(RuleTable &rules) {
  rules["LayerNormalization"] = importLayerNormalization<true>;
  rules["RMSNormalization"] = importLayerNormalization<false>;
  rules["SimplifiedLayerNormalization"] =
      Rule(importSimplifiedLayerNormalization, isFloat).withoutSchema();
  rules["com.microsoft.EmbedLayerNormalization"] =
      Rule(importEmbedLayerNormalization, isReal).withDataAt(2);
  rules["com.microsoft.SkipLayerNormalization"] = {
      importSkipLayerNormalization<true>, isReal};
  rules["com.microsoft.SkipSimplifiedLayerNormalization"] = {
      importSkipLayerNormalization<false>, isReal};
}
