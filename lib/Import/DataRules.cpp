//===- DataRules.cpp - Operators that make or move elements ---------------===//

#include "Node.h"

#include "QDialect/Dialect/IR/Nodes.h"

using namespace mlir;
using namespace mlir::q;

static FailureOr<Tensor> readConstantValue(Node &node) {
  using enum ElementType;
  if (node.hasAttr("value"))
    return node.tensorAttr("value");
  if (node.hasAttr("value_int"))
    return Tensor::fromInts(I64, {}, node.intAttr("value_int", 0));
  if (node.hasAttr("value_float"))
    return Tensor::fromFloats(F32, {}, node.floatAttr("value_float", 0));
  if (node.hasAttr("value_ints")) {
    SmallVector<int64_t> values = node.intsAttr("value_ints");
    return Tensor::fromInts(I64, std::ssize(values), values);
  }
  if (node.hasAttr("value_floats")) {
    SmallVector<double> values = node.floatsAttr("value_floats");
    return Tensor::fromFloats(F32, std::ssize(values), values);
  }
  return node.error() << "expected a dense numeric value";
}

static LogicalResult importConstant(Node &node) {
  FailureOr<Tensor> value = readConstantValue(node);
  if (failed(value))
    return failure();
  return node.define(node.builder().constant(*value));
}

static LogicalResult importConstantOfShape(Node &node) {
  FailureOr<SmallVector<Size>> shape = node.sizesInput(0);
  FailureOr<Tensor> value = node.hasAttr("value")
                                ? node.tensorAttr("value")
                                : Tensor::fromFloats(ElementType::F32, {}, 0.0);
  if (failed(shape) || failed(value))
    return failure();
  if (value->size() != 1)
    return node.error() << "expected a value with one element, got "
                        << value->size();
  GraphBuilder &b = node.builder();
  return node.define(b.broadcast(b.constant(value->reshape({})), {}, *shape));
}

static LogicalResult importTranspose(Node &node) {
  int64_t rank = rankOf(node.input(0));
  FailureOr<SmallVector<int64_t>> order = node.normalizeAxes(
      node.intsAttr("perm", llvm::to_vector(llvm::reverse(llvm::seq(rank)))),
      rank);
  if (failed(order))
    return failure();
  if (std::ssize(*order) != rank)
    return node.error() << "expected a permutation of " << rank << " axes, got "
                        << order->size();
  return node.define(node.builder().transpose(node.input(0), *order));
}

static LogicalResult importConcat(Node &node) {
  int64_t rank = rankOf(node.input(0));
  for (Value input : node.inputs())
    if (rankOf(input) != rank)
      return node.error() << "expected inputs of rank " << rank << ", got "
                          << input.getType();
  FailureOr<int64_t> axis = node.axisAttr("axis", 0, rank);
  if (failed(axis))
    return failure();
  return node.define(node.builder().build<ConcatOp>(
      elementTypeOf(node.input(0)), node.inputs(), *axis));
}

namespace {
/// The lists of a `q.slice`, which starts out taking everything.
struct Box {
  explicit Box(ArrayRef<Size> shape)
      : offsets(shape.size(), 0), sizes(shape), strides(shape.size(), 1) {}
  Value take(GraphBuilder &b, Value input) const {
    return b.slice(input, offsets, sizes, strides);
  }

  SmallVector<Size> offsets;
  SmallVector<Size> sizes;
  SmallVector<int64_t> strides;
};
} // namespace

/// A list of sizes that older opsets give as an attribute.
static FailureOr<SmallVector<Size>> readSizes(Node &node, size_t input,
                                              StringRef name) {
  if (node.input(input))
    return node.sizesInput(input);
  return llvm::to_vector_of<Size>(node.intsAttr(name));
}

static LogicalResult importSplit(Node &node) {
  Value input = node.input(0);
  auto count = static_cast<int64_t>(node.getNumOutputs());
  FailureOr<int64_t> axis = node.axisAttr("axis", 0, rankOf(input));
  FailureOr<SmallVector<Size>> lengths = readSizes(node, 1, "split");
  if (failed(axis) || failed(lengths))
    return failure();
  Box box(node.sizesOf(input));
  Size total = box.sizes[*axis];
  if (lengths->empty()) {
    Size length = ceilDiv(total, count);
    lengths->assign(count - 1, length);
    lengths->push_back(total - length * (count - 1));
    if (lengths->back().getOr(0) < 0)
      return node.error() << "cannot split size " << total.getOr(0) << " into "
                          << count << " parts of " << length.getOr(0);
  }
  if (std::ssize(*lengths) != count ||
      node.intAttr("num_outputs", count) != count)
    return node.error() << "expected " << count << " parts, one per output";

  SmallVector<Value> parts;
  for (Size length : *lengths) {
    box.sizes[*axis] = length;
    parts.push_back(box.take(node.builder(), input));
    box.offsets[*axis] = box.offsets[*axis] + length;
  }
  Size rest = total - box.offsets[*axis];
  if (!rest.getConstant())
    node.builder().checkSizes(
        box.offsets[*axis], ShapeRules::Requirement::Equal, total,
        describeLocation(node.builder().getLoc()) +
            ": the parts do not add up to the input's size");
  else if (rest != 0)
    return node.error() << "expected parts that add up to " << total.getOr(0)
                        << ", got " << box.offsets[*axis].getOr(0);
  return node.define(parts);
}

/// Counts a negative index from the end, and clamps it to
/// `[low, extent - highGap]`. The special cases keep a whole axis recognizable.
static Size clampIndex(Size index, Size extent, int64_t low, int64_t highGap) {
  if (index.getOr(0) >= kMaxElements)
    return extent - highGap;
  if (index.getOr(0) <= -kMaxElements)
    return min(low, extent - highGap);
  if (index == 0 && highGap == 0)
    return 0;
  return min(max(ifNegative(index, index + extent, index), low),
             extent - highGap);
}

static LogicalResult importSlice(Node &node) {
  Value input = node.input(0);
  FailureOr<SmallVector<Size>> starts = readSizes(node, 1, "starts");
  FailureOr<SmallVector<Size>> ends = readSizes(node, 2, "ends");
  FailureOr<SmallVector<int64_t>> axes = node.axesInputOrAttr(3, rankOf(input));
  FailureOr<SmallVector<int64_t>> steps = node.intsInputOrAttr(4, "steps");
  if (failed(starts) || failed(ends) || failed(axes) || failed(steps))
    return failure();
  size_t count = starts->size();
  if (axes->empty())
    axes = getOtherAxes({}, std::min(std::ssize(*starts), rankOf(input)));
  if (steps->empty())
    steps->assign(count, 1);
  if (ends->size() != count || axes->size() != count || steps->size() != count)
    return node.error() << "expected as many ends, axes and steps as starts, "
                        << count << ", got " << ends->size() << ", "
                        << axes->size() << " and " << steps->size();

  Box box(node.sizesOf(input));
  for (auto [axis, start, end, step] :
       llvm::zip(*axes, *starts, *ends, *steps)) {
    if (step == 0)
      return node.error() << "expected a step other than 0 on axis " << axis;
    step = std::clamp(step, -kMaxElements, kMaxElements);
    Size extent = box.sizes[axis];
    int64_t back = step < 0 ? 1 : 0;
    Size first = clampIndex(start, extent, 0, back);
    Size last = clampIndex(end, extent, -back, back);
    Size span = step < 0 ? first - last : last - first;
    box.offsets[axis] = first;
    box.sizes[axis] =
        ceilDiv(span == extent ? span : max(span, 0), std::abs(step));
    box.strides[axis] = step;
  }
  return node.define(box.take(node.builder(), input));
}

static LogicalResult importGather(Node &node) {
  GraphBuilder &b = node.builder();
  Value input = node.input(0);
  Value indices = node.input(1);
  FailureOr<int64_t> axis = node.axisAttr("axis", 0, rankOf(input));
  if (failed(axis))
    return failure();

  Size extent = node.sizesOf(input)[*axis];
  if (std::optional<Tensor> known = getConstant(indices);
      known && extent.getConstant())
    for (int64_t index : known->getInts())
      if (index < -extent.getOr(0) || index >= extent.getOr(0))
        return node.error() << "index " << index << " is out of range for size "
                            << extent.getOr(0);

  if (!isConstantWhere(indices, [](double index) { return index >= 0; })) {
    Value size = b.reshape(
        b.build<FromSizesOp>(b.getI64Type(), extent.materialize(b)), {});
    size = b.broadcastAlong(b.cast(size, elementTypeOf(indices)), 0, indices);
    indices = b.elementwise(
        ElementwiseKind::Select,
        {b.elementwise(ElementwiseKind::Less, indices, 0),
         b.elementwise(ElementwiseKind::Add, {indices, size}), indices});
  }
  return node.define(
      b.build<GatherOp>(elementTypeOf(input), input, indices, *axis));
}

static LogicalResult importPad(Node &node) {
  // PyTorch writes `wrap` before opset 19 has it, so every opset takes all
  // modes.
  StringRef modeName = node.stringAttr("mode", "constant");
  std::optional<PadMode> mode = symbolizePadMode(modeName);
  if (!mode && modeName != "constant")
    return node.error() << "unknown mode '" << modeName << "'";
  GraphBuilder &b = node.builder();
  Value input = node.input(0);
  int64_t rank = rankOf(input);
  FailureOr<SmallVector<int64_t>> pads = node.intsInputOrAttr(1, "pads");
  FailureOr<SmallVector<int64_t>> axes =
      node.input(3) ? node.axesInputOrAttr(3, rank) : getOtherAxes({}, rank);
  FailureOr<Value> value =
      node.input(2) ? node.scalarInput(2)
                    : b.splat(elementTypeOf(input), node.floatAttr("value", 0));
  if (failed(pads) || failed(value) || failed(axes))
    return failure();
  if (pads->size() != 2 * axes->size())
    return node.error() << "expected " << 2 * axes->size() << " pads, got "
                        << pads->size();

  for (int64_t amount : *pads)
    if (amount < -kMaxElements || amount > kMaxElements)
      return node.error() << "a pad of " << amount << " is too large";

  // Negative pads crop first, and the modes then repeat only what is left.
  Box box(node.sizesOf(input));
  SmallVector<int64_t> low(rank, 0);
  SmallVector<int64_t> high(rank, 0);
  for (auto [i, axis] : llvm::enumerate(*axes)) {
    int64_t before = (*pads)[i];
    int64_t after = (*pads)[i + axes->size()];
    low[axis] = std::max<int64_t>(before, 0);
    high[axis] = std::max<int64_t>(after, 0);
    box.offsets[axis] = low[axis] - before;
    box.sizes[axis] =
        box.sizes[axis] - (low[axis] - before + high[axis] - after);
    if (box.sizes[axis].getOr(0) < 0)
      return node.error() << "pads " << before << " and " << after
                          << " crop more than all of axis " << axis;
  }
  if (llvm::any_of(*pads, [](int64_t amount) { return amount < 0; }))
    input = box.take(b, input);
  return node.define(b.pad(input, mode ? nullptr : *value, low, high, mode));
}

void q::addDataRules(RuleTable &rules) {
  rules["Concat"] = importConcat;
  rules["Constant"] = importConstant;
  rules["ConstantOfShape"] = importConstantOfShape;
  rules["Gather"] = importGather;
  rules["Pad"] = importPad;
  rules["Slice"] = importSlice;
  rules["Split"] = importSplit;
  rules["Transpose"] = importTranspose;
}
