//===- SliceRules.cpp - Operators that take parts of a tensor -------------===//

#include "Axes.h"
#include "Formula.h"
#include "Inputs.h"
#include "QDialect/Support/SizeAlgebra.h"

using namespace mlir;
using namespace mlir::q;

using Requirement = ShapeRules::Requirement;

namespace {
/// The lists of a `q.slice`, which starts out taking everything.
struct Box {
  explicit Box(ArrayRef<Size> shape)
      : offsets(shape.size(), 0), sizes(shape), strides(shape.size(), 1) {}
  bool operator==(const Box &) const = default;
  Value take(Node &node, Value input) const {
    if (*this == Box(node.sizesOf(input)))
      return input;
    return node.builder().slice(input, offsets, sizes, strides);
  }

  SmallVector<Size> offsets;
  SmallVector<Size> sizes;
  SmallVector<int64_t> strides;
};

/// Where a slice starts on an axis, and how far it is from there to its end.
struct Run {
  Size first;
  Size distance;
};
} // namespace

static LogicalResult importSplit(Node &node) {
  Value input = node.input(0);
  auto count = static_cast<int64_t>(node.getNumOutputs());
  FailureOr<int64_t> axis = node.axisAttr("axis", 0, rankOf(input));
  FailureOr<SmallVector<Size>> lengths = readList(node, 1, "split");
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

  Size sum = 0;
  for (Size length : *lengths) {
    if (failed(node.requireShape(length)))
      return failure();
    sum = sum + length;
  }
  if (sum.getConstant() && total.getConstant() && sum != total)
    return node.error() << "expected parts that add up to " << total.getOr(0)
                        << ", got " << sum.getOr(0);
  if (failed(node.requireSize(sum, Requirement::Equal, total,
                              "the sum of the parts")))
    return failure();

  SmallVector<Value> parts;
  for (Size length : *lengths) {
    box.sizes[*axis] = length;
    parts.push_back(box.take(node, input));
    box.offsets[*axis] = box.offsets[*axis] + length;
  }
  return node.define(parts);
}

/// Counts a negative index from the end, and clamps it to `[0, extent]`. In
/// this form the sizes of `x[:1]` and `x[1:]` add up to that of `x`.
static Size clampIndex(Size index, Size extent) {
  if (index.getOr(0) >= kMaxElements || index.getOr(0) <= -kMaxElements)
    return index.getOr(0) > 0 ? extent : 0;
  return ifNegative(index, extent - min(0 - max(index, -kMaxElements), extent),
                    min(index, extent));
}

static Run goForward(GraphBuilder &b, Size start, Size end, Size extent) {
  Size first = clampIndex(start, extent);
  Size last = clampIndex(end, extent);
  // This keeps `x[past : past + n]` known to be no longer than `n`.
  if (!start.getConstant() && !end.getConstant() &&
      isKnownAtMost(b, 0, start) && isKnownAtMost(b, 0, end))
    return {first, max(min(end - start, extent - start), 0)};
  return {first,
          isKnownAtMost(b, first, last) ? last - first : max(last - first, 0)};
}

static Run goBackward(Size start, Size end, Size extent) {
  auto clamp = [&](Size index, int64_t low) {
    if (index.getOr(0) >= kMaxElements || index.getOr(0) <= -kMaxElements)
      return index.getOr(0) > 0 ? extent - 1 : min(low, extent - 1);
    return min(max(ifNegative(index, index + extent, index), low), extent - 1);
  };
  Size first = clamp(start, 0);
  return {first, max(first - clamp(end, -1), 0)};
}

/// A step that is known only at run time needs a list of indices.
static Value gatherEvery(Node &node, Value input, int64_t axis, Size first,
                         Size count, Size step) {
  GraphBuilder &b = node.builder();
  Term indices = Term(node, b.iota(count)) * Term(node, b.fromSize(step)) +
                 Term(node, b.fromSize(first));
  return b.build<GatherOp>(elementTypeOf(input), input, Value(indices), axis);
}

static LogicalResult importSlice(Node &node) {
  Value input = node.input(0);
  int64_t rank = rankOf(input);
  FailureOr<SmallVector<Size>> starts = readList(node, 1, "starts");
  FailureOr<SmallVector<Size>> ends = readList(node, 2, "ends");
  FailureOr<SmallVector<Size>> axes = readAxes(node, 3, rank);
  FailureOr<SmallVector<Size>> steps = readList(node, 4, "steps");
  if (failed(starts) || failed(ends) || failed(axes) || failed(steps))
    return failure();
  size_t count = starts->size();
  if (axes->empty())
    llvm::append_range(*axes, llvm::seq(std::min(std::ssize(*starts), rank)));
  if (steps->empty())
    steps->assign(count, 1);
  if (ends->size() != count || axes->size() != count || steps->size() != count)
    return node.error() << "expected as many ends, axes and steps as starts, "
                        << count << ", got " << ends->size() << ", "
                        << axes->size() << " and " << steps->size();

  GraphBuilder &b = node.builder();
  Box box(node.sizesOf(input));
  for (int64_t axis : llvm::seq(rank)) {
    auto pick = [&](ArrayRef<Size> list, Size choice) {
      for (auto [given, entry] : llvm::zip_equal(*axes, list))
        choice = ifEqual(given, axis, entry, choice);
      return choice;
    };
    Size start = pick(*starts, 0);
    Size end = pick(*ends, INT64_MAX);
    Size step = min(max(pick(*steps, 1), -kMaxElements), kMaxElements);
    if (start == 0 && end.getOr(0) >= kMaxElements && step == 1)
      continue;
    if (step == 0)
      return node.error() << "expected a step other than 0 on axis " << axis;
    Size extent = box.sizes[axis];
    Size pace = max(step, 0 - step);
    if (failed(node.requireSize(pace, Requirement::AtLeast, 1,
                                "the length of a step")) ||
        failed(node.requireSize(extent, Requirement::AtLeast, 0,
                                "the input's size")))
      return failure();

    Run forward = goForward(b, start, end, extent);
    Run backward = goBackward(start, end, extent);
    Size first = ifNegative(step, backward.first, forward.first);
    box.sizes[axis] =
        ceilDiv(ifNegative(step, backward.distance, forward.distance), pace);
    if (step.getConstant()) {
      box.offsets[axis] = first;
      box.strides[axis] = step.getOr(1);
    } else {
      input = gatherEvery(node, input, axis, first, box.sizes[axis], step);
    }
  }
  return node.define(box.take(node, input));
}

static LogicalResult importCenterCropPad(Node &node) {
  Value input = node.input(0);
  int64_t rank = rankOf(input);
  FailureOr<SmallVector<int64_t>> axes =
      node.normalizeAxes(node.intsAttr("axes", getOtherAxes({}, rank)), rank);
  FailureOr<SmallVector<Size>> wanted = node.sizesInput(1);
  if (failed(axes) || failed(wanted) || failed(node.requireShape(*wanted)))
    return failure();
  if (wanted->size() != axes->size())
    return node.error() << "expected " << axes->size() << " sizes, got "
                        << wanted->size();

  Box box(node.sizesOf(input));
  SmallVector<Size> low(rank, 0);
  SmallVector<Size> high(rank, 0);
  for (auto [axis, size] : llvm::zip_equal(*axes, *wanted)) {
    Size kept = min(box.sizes[axis], size);
    box.offsets[axis] = (box.sizes[axis] - kept) / 2;
    box.sizes[axis] = kept;
    low[axis] = (size - kept) / 2;
    high[axis] = size - kept - low[axis];
  }
  GraphBuilder &b = node.builder();
  Value zero =
      b.constant(Tensor::zeros(*toElementType(elementTypeOf(input)), {}));
  Value result = b.pad(box.take(node, input), zero, low, high);
  // The result's type should say the sizes that are known.
  return node.define(ShapedType::isDynamicShape(shapeOf(result))
                         ? b.reshape(result, node.sizesOf(result))
                         : result);
}

void q::addSliceRules(RuleTable &rules) {
  rules["CenterCropPad"] = importCenterCropPad;
  rules["Slice"] = importSlice;
  rules["Split"] = importSplit;
}
