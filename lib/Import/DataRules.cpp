//===- DataRules.cpp - Operators that make or move elements ---------------===//

#include "Node.h"

#include "QDialect/Dialect/IR/Nodes.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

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
    return node.runTimeSizesInput(input);
  return llvm::to_vector_of<Size>(node.intsAttr(name));
}

static LogicalResult importSplit(Node &node) {
  Value input = node.input(0);
  auto count = static_cast<int64_t>(node.getNumOutputs());
  FailureOr<int64_t> axis = node.axisAttr("axis", 0, rankOf(input));
  FailureOr<SmallVector<Size>> lengths =
      node.input(1) ? node.sizesInput(1) : readSizes(node, 1, "split");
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

/// Moves blocks of channels into space or, unless `ToSpace`, back.
template <bool ToSpace>
static LogicalResult importBlockMove(Node &node) {
  Value input = node.input(0);
  int64_t side = node.intAttr("blocksize", 0);
  StringRef mode = node.stringAttr("mode", "DCR");
  if (rankOf(input) != 4 || side < 1 || !llvm::isInt<24>(side))
    return node.error()
           << "expected an input of rank 4 and a block size from 1 "
              "to 2^23 - 1, got "
           << input.getType() << " and " << side;
  if (mode != "DCR" && mode != "CRD")
    return node.error() << "unknown mode '" << mode << "'";

  SmallVector<Size> shape = node.sizesOf(input);
  auto [batch, channels, rows, columns] =
      std::tuple(shape[0], shape[1], shape[2], shape[3]);
  for (auto [size, divisor] : {std::pair(&channels, ToSpace ? side * side : 1),
                               std::pair(&rows, ToSpace ? 1 : side),
                               std::pair(&columns, ToSpace ? 1 : side)}) {
    if (failed(node.requireSize(*size % divisor, ShapeRules::Requirement::Equal,
                                0, "the remainder after whole blocks")))
      return failure();
    *size = *size / divisor;
  }

  // The axes of the spatial form, and the order that the deep form has them in.
  SmallVector<Size> spatial = {batch, channels, rows, side, columns, side};
  SmallVector<int64_t> order = {0, 3, 5, 1, 2, 4};
  if (mode == "CRD")
    order = {0, 1, 3, 5, 2, 4};
  GraphBuilder &b = node.builder();
  if (!ToSpace)
    return node.define(
        b.reshape(b.transpose(b.reshape(input, spatial), order),
                  {batch, channels * (side * side), rows, columns}));
  Value deep = b.reshape(input, applyPermutation(spatial, order));
  return node.define(
      b.reshape(b.transpose(deep, invertPermutationVector(order)),
                {batch, channels, rows * side, columns * side}));
}

void q::addDataRules(RuleTable &rules) {
  rules["Concat"] = importConcat;
  rules["Constant"] = importConstant;
  rules["ConstantOfShape"] = importConstantOfShape;
  rules["DepthToSpace"] = importBlockMove<true>;
  rules["Slice"] = importSlice;
  rules["SpaceToDepth"] = importBlockMove<false>;
  rules["Split"] = importSplit;
  rules["Transpose"] = importTranspose;
}
