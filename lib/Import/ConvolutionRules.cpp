//===- ConvolutionRules.cpp - Transposed and deformed windows -------------===//

#include "Inputs.h"
#include "Movement.h"
#include "Sampling.h"
#include "WindowAttributes.h"

using namespace mlir;
using namespace mlir::q;

using Requirement = ShapeRules::Requirement;

/// Checks the weights, which are input 1, and reads the window that they have.
static FailureOr<WindowAttributes> readFilterWindow(Node &node) {
  Value weights = node.input(1);
  FailureOr<ArrayRef<int64_t>> shape =
      readKernelShape(node, node.input(0), weights);
  if (failed(shape))
    return failure();
  if (countElements(shapeOf(weights)) == 0)
    return node.error() << "expected weights that are not empty, got "
                        << weights.getType();
  return WindowAttributes::readStated(node, shape->size(), *shape);
}

static FailureOr<int64_t> readGroups(Node &node, StringRef name,
                                     int64_t total) {
  int64_t groups = node.intAttr(name, 1);
  if (groups < 1 || total % groups != 0)
    return node.error() << "expected " << name << " to divide " << total
                        << ", got " << groups;
  return groups;
}

/// Adds the bias, which is input `i`, and rounds to the type of the data.
static LogicalResult defineFiltered(Node &node, Value sums, size_t i) {
  GraphBuilder &b = node.builder();
  if (failed(requireInputShape(node, i, Size(shapeOf(sums)[1]))))
    return failure();
  if (node.input(i))
    sums = b.elementwise(
        ElementwiseKind::Add,
        {sums, b.broadcastAlong(b.cast(node.input(i), elementTypeOf(sums)), 1,
                                sums)});
  return node.define(b.cast(sums, elementTypeOf(node.input(0))));
}

//===----------------------------------------------------------------------===//
// ConvTranspose
//===----------------------------------------------------------------------===//

namespace {
/// With a stride `s`, `y[q * s + r]` is the sum over `t` of `x[q - t] *
/// w[t * s + r]`. So each phase `r` is a filter of a plain convolution, and no
/// zeros go between the input's elements.
struct Phases {
  /// Makes the filters of a tensor that has the weights' shape.
  Value arrange(Value weights) const;
  Value buildFilters() const;
  Value convolve() const;
  /// How many elements each filter has on spatial axis `i`.
  int64_t getLength(size_t i) const {
    return window.strides[i] == 1
               ? window.shape[i]
               : llvm::divideCeilSigned(window.getSpan(i), window.strides[i]);
  }

  Node &node;
  const WindowAttributes &window;
  int64_t groups;
};
} // namespace

/// Follows each entry of `axis` with `gap` zeros.
static Value spreadOut(Node &node, Value tensor, int64_t axis, int64_t gap) {
  if (gap == 0)
    return tensor;
  GraphBuilder &b = node.builder();
  SmallVector<Size> shape = node.sizesOf(tensor);
  Size inner = product(ArrayRef(shape).drop_front(axis + 1));
  Size outer = product(ArrayRef(shape).take_front(axis + 1));
  tensor = cropOrPad(node, b.reshape(tensor, {outer, 1, inner}), {0, 0, 0},
                     {outer, gap + 1, inner});
  shape[axis] = shape[axis] * (gap + 1);
  return b.reshape(tensor, shape);
}

Value Phases::arrange(Value weights) const {
  GraphBuilder &b = node.builder();
  int64_t rank = std::ssize(window.shape);
  SmallVector<Size> whole = node.sizesOf(weights);
  Size depth = whole[0] / groups;
  SmallVector<Size> split = {groups, depth, whole[1]};
  SmallVector<Size> offsets(3, 0);
  SmallVector<int64_t> steps(3, 1);
  SmallVector<Size> filters = {whole[1] * groups, depth};
  for (int64_t i : llvm::seq(rank)) {
    int64_t stride = window.strides[i];
    if (stride > 1)
      weights = spreadOut(node, weights, i + 2, window.dilations[i] - 1);
    whole[i + 2] = getLength(i) * stride;
    split.append({getLength(i), stride});
    offsets.append({getLength(i) - 1, 0});
    steps.append({-1, 1});
    filters.front() = filters.front() * stride;
    filters.push_back(getLength(i));
  }
  weights = cropOrPad(node, weights, SmallVector<Size>(rank + 2, 0), whole);
  weights = b.slice(b.reshape(weights, split), offsets, split, steps);

  // To [group, filter, phases..., channel, window...].
  SmallVector<int64_t> order = {0, 2};
  for (int64_t i : llvm::seq(rank))
    order.push_back(4 + 2 * i);
  llvm::append_range(order, getOtherAxes(order, rankOf(weights)));
  return b.reshape(b.transpose(weights, order), filters);
}

/// Weights with a scale for each filter stay behind a `q.dequantize`, so that
/// the sums can be taken in integers. One with a single scale sinks by itself.
Value Phases::buildFilters() const {
  Value weights = node.input(1);
  auto source = weights.getDefiningOp<DequantizeOp>();
  if (!source || source.getAxis() != 1U || source.getBlockSize() ||
      !isByte(elementTypeOf(source.getInput())) ||
      !isEverywhere(source.getZeroPoint(), 0))
    return arrange(weights);

  GraphBuilder &b = node.builder();
  Value codes = arrange(source.getInput());
  int64_t filters = shapeOf(codes).front();
  int64_t channels = shapeOf(weights)[1];
  Value scales = b.broadcast(source.getScale(), 1,
                             {groups, channels, filters / groups / channels});
  scales = b.reshape(scales, Size(filters));
  Value zeros = b.splat(elementTypeOf(codes), 0, filters);
  return b.build<DequantizeOp>(elementTypeOf(weights), codes, scales, zeros,
                               b.getI64IntegerAttr(0));
}

Value Phases::convolve() const {
  GraphBuilder &b = node.builder();
  int64_t rank = std::ssize(window.shape);
  SmallVector<int64_t> dilations;
  SmallVector<int64_t> pads(2 * rank);
  for (int64_t i : llvm::seq(rank)) {
    dilations.push_back(window.strides[i] == 1 ? window.dilations[i] : 1);
    pads[i] = pads[rank + i] = (getLength(i) - 1) * dilations[i];
  }
  Value input = node.input(0);
  Value sums = b.build<ConvOp>(
      getSumType(elementTypeOf(input)), input, buildFilters(), nullptr, nullptr,
      SmallVector<int64_t>(rank, 1), dilations, pads, groups);

  SmallVector<Size> shape = node.sizesOf(sums);
  shape[1] = shapeOf(node.input(1))[1] * groups;
  SmallVector<Size> split = shape;
  split.insert(split.begin() + 2, window.strides.begin(), window.strides.end());
  SmallVector<int64_t> order = {0, 1};
  for (int64_t i : llvm::seq(rank)) {
    order.append({2 + rank + i, 2 + i});
    shape[i + 2] = shape[i + 2] * window.strides[i];
  }
  return b.reshape(b.transpose(b.reshape(sums, split), order), shape);
}

static LogicalResult importConvTranspose(Node &node) {
  FailureOr<WindowAttributes> window = readFilterWindow(node);
  if (failed(window))
    return failure();
  size_t rank = window->shape.size();
  FailureOr<int64_t> groups =
      readGroups(node, "group", shapeOf(node.input(1)).front());
  FailureOr<AutoPad> autoPad = window->readAutoPad(node);
  SmallVector<int64_t> extra =
      node.intsAttr("output_padding", SmallVector<int64_t>(rank, 0));
  SmallVector<int64_t> wanted = node.intsAttr("output_shape");
  if (wanted.size() == rank + 2)
    wanted.erase(wanted.begin(), wanted.begin() + 2);
  if (failed(groups) || failed(autoPad) ||
      failed(checkWindowList(node, "output paddings", extra, rank, 0)) ||
      (!wanted.empty() &&
       failed(checkWindowList(node, "output sizes", wanted, rank, 1))))
    return failure();

  SmallVector<Size> shape = node.sizesOf(node.input(0));
  SmallVector<Size> starts(rank + 2, 0);
  shape[1] = shapeOf(node.input(1))[1] * *groups;
  Size weights = 1;
  for (size_t i = 0; i < rank; ++i) {
    Size &size = shape[i + 2];
    int64_t stride = window->strides[i];
    weights = weights * min(window->getSpan(i) + stride, INT32_MAX);
    if (failed(node.requireSize(weights, Requirement::AtMost, 1 << 24,
                                "the window's size")) ||
        failed(node.requireSize(size, Requirement::AtLeast, 1,
                                "the input's size")))
      return failure();
    Size full = (size - 1) * stride + window->getSpan(i) + extra[i];
    if (wanted.empty() && *autoPad == AutoPad::None) {
      starts[i + 2] = window->pads[i];
      size = full - window->pads[i] - window->pads[rank + i];
    } else {
      size = wanted.empty() ? size * stride : wanted[i];
      starts[i + 2] =
          (max(full - size, 0) + (*autoPad == AutoPad::Upper ? 0 : 1)) / 2;
    }
    if (failed(node.requireSize(size, Requirement::AtLeast, 0,
                                "the result's size")))
      return failure();
  }
  Value sums = Phases{node, *window, *groups}.convolve();
  return defineFiltered(node, cropOrPad(node, sums, starts, shape), 2);
}

//===----------------------------------------------------------------------===//
// Columns
//===----------------------------------------------------------------------===//

static LogicalResult importDeformConv(Node &node) {
  enum : uint8_t { kImages, kWeights, kOffsets, kBias, kMask };
  FailureOr<WindowAttributes> window = readFilterWindow(node);
  if (failed(window))
    return failure();
  ArrayRef<int64_t> filters = shapeOf(node.input(kWeights));
  FailureOr<int64_t> groups = readGroups(node, "group", filters[0]);
  if (failed(groups))
    return failure();
  int64_t channels = filters[1] * *groups;
  FailureOr<int64_t> parts = readGroups(node, "offset_group", channels);
  SmallVector<Size> shape = node.sizesOf(node.input(kImages));
  auto extents = llvm::to_vector(ArrayRef(shape).drop_front(2));
  auto sides = llvm::to_vector_of<Size>(window->shape);
  FailureOr<SmallVector<Size>> counts =
      window->countPositions(node, sides, extents);
  if (failed(parts) || failed(counts))
    return failure();
  int64_t rank = std::ssize(sides);
  auto join = [](ArrayRef<Size> first, ArrayRef<Size> second) {
    return llvm::to_vector_of<Size>(llvm::concat<const Size>(first, second));
  };
  Size area = product(sides);
  if (failed(requireInputShape(node, kImages,
                               join({shape[0], channels}, extents))) ||
      failed(requireInputShape(
          node, kOffsets, join({shape[0], area * *parts * rank}, *counts))) ||
      failed(requireInputShape(node, kMask,
                               join({shape[0], area * *parts}, *counts))))
    return failure();

  // The channels that share offsets count as an image of their own.
  GraphBuilder &b = node.builder();
  Size images = shape[0] * *parts;
  SmallVector<Size> points = join(images, join(sides, *counts));
  Value offsets =
      b.reshape(node.input(kOffsets), {images * area, rank, product(*counts)});
  SmallVector<Taps> taps;
  for (auto [axis, base] :
       llvm::enumerate(window->locate(node, sides, *counts))) {
    Value moves = sliceAxis(node, offsets, 1, static_cast<int64_t>(axis), 1);
    Term x =
        base.cast(elementTypeOf(moves)) + Term(node, b.reshape(moves, points));
    taps.push_back(Taps::around(x, {}));
    taps.back().dropOutside(extents[axis]);
  }
  if (node.input(kMask))
    taps.front().weights =
        taps.front().weights * Term(node, b.reshape(node.input(kMask), points));
  Value split = b.reshape(node.input(kImages),
                          join({images, channels / *parts}, extents));
  Term batch = placeOnAxis({node, b.iota(images)}, 0, 2 * rank + 1);
  Value samples =
      b.reduce(ReductionKind::Sum, weighTaps(node, split, batch, taps), 0);

  Value columns = b.reshape(moveAxis(b, samples, 2 * rank + 1, 1),
                            join({shape[0], area * channels}, *counts));
  Value weights =
      b.reshape(node.input(kWeights), join({filters[0], area * filters[1]},
                                           SmallVector<Size>(rank, 1)));
  SmallVector<int64_t> ones(rank, 1);
  return defineFiltered(node,
                        b.build<ConvOp>(elementTypeOf(columns), columns,
                                        weights, nullptr, nullptr, ones, ones,
                                        SmallVector<int64_t>(2 * rank, 0),
                                        *groups),
                        kBias);
}

static LogicalResult importCol2Im(Node &node) {
  FailureOr<SmallVector<Size>> extents = node.sizesInput(1);
  FailureOr<SmallVector<Size>> sides = node.sizesInput(2);
  if (failed(extents) || failed(sides) || failed(node.requireShape(*extents)) ||
      failed(node.requireShape(*sides)))
    return failure();
  size_t rank = extents->size();
  if (rank == 0 || sides->size() != rank)
    return node.error() << "expected as many block sizes as image sizes, got "
                        << sides->size() << " and " << rank;
  FailureOr<WindowAttributes> window =
      WindowAttributes::readStated(node, rank, SmallVector<int64_t>(rank, 1));
  if (failed(window))
    return failure();
  FailureOr<SmallVector<Size>> counts =
      window->countPositions(node, *sides, *extents);
  if (failed(counts) || failed(node.requireShape(*counts)) ||
      failed(
          requireInputShape(node, 0, {kAnySize, kAnySize, product(*counts)})))
    return failure();
  SmallVector<Size> shape = node.sizesOf(node.input(0));
  Size area = product(*sides);
  if (failed(node.requireSize(shape[1] % area, Requirement::Equal, 0,
                              "the remainder after whole blocks")))
    return failure();

  GraphBuilder &b = node.builder();
  Size planes = shape[0] * (shape[1] / area);
  Size entries = area * shape[2];
  Value values =
      b.transpose(b.reshape(node.input(0), {planes, entries}), {1, 0});
  Type type = elementTypeOf(values);
  Value sums = b.build<ScatterOp>(
      type, ReductionKindAttr::get(b.getContext(), ReductionKind::Sum),
      makeZeros(b, type, {product(*extents), planes}),
      b.reshape(window->locateWithin(node, *sides, *counts, *extents), entries),
      values);
  extents->insert(extents->begin(), {shape[0], shape[1] / area});
  return node.define(b.reshape(b.transpose(sums, {1, 0}), *extents));
}

void q::addConvolutionRules(RuleTable &rules) {
  rules["Col2Im"] = {inFloat32<importCol2Im>, isNumber};
  rules["ConvTranspose"] = {importConvTranspose, isFloat,
                            "weights of unknown shape"};
  rules["DeformConv"] = {inFloat32<importDeformConv>, isFloat,
                         "weights of unknown shape"};
}
