//===- WindowAttributes.cpp - Of convolutions and pools -------------------===//

#include "WindowAttributes.h"

#include "Sampling.h"

using namespace mlir;
using namespace mlir::q;

LogicalResult q::checkWindowList(Node &node, StringRef name,
                                 ArrayRef<int64_t> list, size_t length,
                                 int64_t lowest) {
  if (list.size() != length)
    return node.error() << "expected " << length << " " << name << ", got "
                        << list.size();
  for (int64_t value : list)
    if (value < lowest || !llvm::isInt<32>(value))
      return node.error() << "expected " << name << " from " << lowest
                          << " to 2^31 - 1, got " << value;
  return success();
}

FailureOr<ArrayRef<int64_t>> q::readKernelShape(Node &node, Value input,
                                                Value weights) {
  if (rankOf(weights) != rankOf(input) || rankOf(input) < 3 ||
      !countElements(shapeOf(weights)))
    return node.error() << "expected weights of a static shape and of the "
                           "input's rank, 3 or more, got "
                        << weights.getType() << " for " << input.getType();
  ArrayRef<int64_t> shape = shapeOf(weights).drop_front(2);
  if (SmallVector<int64_t> stated = node.intsAttr("kernel_shape", shape);
      !shape.equals(stated))
    return node.error() << "kernel_shape is [" << ArrayRef(stated)
                        << "], but the weights are " << weights.getType();
  return shape;
}

FailureOr<WindowAttributes>
WindowAttributes::readStated(Node &node, size_t rank,
                             ArrayRef<int64_t> windowShape) {
  SmallVector<int64_t> ones(rank, 1);
  WindowAttributes window{
      llvm::to_vector(windowShape), node.intsAttr("strides", ones),
      node.intsAttr("dilations", ones),
      node.intsAttr("pads", SmallVector<int64_t>(2 * rank, 0))};
  if (failed(checkWindowList(node, "kernel sizes", window.shape, rank, 1)) ||
      failed(checkWindowList(node, "strides", window.strides, rank, 1)) ||
      failed(checkWindowList(node, "dilations", window.dilations, rank, 1)) ||
      failed(checkWindowList(node, "pads", window.pads, 2 * rank, 0)))
    return failure();
  return window;
}

FailureOr<AutoPad> WindowAttributes::readAutoPad(Node &node) const {
  StringRef mode = node.stringAttr("auto_pad", "NOTSET");
  if (mode == "NOTSET" || mode.empty())
    return AutoPad::None;
  if (getWindow().isPadded())
    return node.error() << "expected no pads beside auto_pad = " << mode;
  if (mode == "VALID")
    return AutoPad::None;
  if (mode != "SAME_UPPER" && mode != "SAME_LOWER")
    return node.error() << "unknown auto_pad '" << mode << "'";
  return mode == "SAME_UPPER" ? AutoPad::Upper : AutoPad::Lower;
}

FailureOr<WindowAttributes>
WindowAttributes::read(Node &node, Value input, ArrayRef<int64_t> windowShape) {
  if (rankOf(input) < 3)
    return node.error() << "expected an input of rank 3 or more, got "
                        << input.getType();
  size_t rank = rankOf(input) - 2;
  FailureOr<WindowAttributes> stated = readStated(node, rank, windowShape);
  if (failed(stated))
    return failure();
  WindowAttributes window = *stated;
  FailureOr<AutoPad> mode = window.readAutoPad(node);
  if (failed(mode))
    return failure();
  if (*mode == AutoPad::None)
    return window;

  SmallVector<Size> sizes = node.sizesOf(input);
  SmallVector<Size> low(rank + 2, 0);
  SmallVector<Size> high = low;
  for (size_t i = 0; i < rank; ++i) {
    // The last window starts this far before the end of the input.
    Size rest = max(sizes[i + 2] - 1, 0) % window.strides[i] + 1;
    Size total = max(window.getSpan(i) - rest, 0);
    low[i + 2] = (total + (*mode == AutoPad::Lower ? 1 : 0)) / 2;
    high[i + 2] = total - low[i + 2];
  }
  if (!llvm::all_of(llvm::concat<Size>(low, high),
                    [](Size size) { return size.getConstant(); })) {
    window.dynamicLow = low;
    window.dynamicHigh = high;
    return window;
  }
  for (size_t i = 0; i < rank; ++i) {
    window.pads[i] = low[i + 2].getOr(0);
    window.pads[rank + i] = high[i + 2].getOr(0);
  }
  return window;
}

FailureOr<SmallVector<Size>>
WindowAttributes::countPositions(Node &node, ArrayRef<Size> sides,
                                 ArrayRef<Size> extents) const {
  using enum ShapeRules::Requirement::Relation;
  SmallVector<Size> counts;
  for (auto [i, side, extent] : llvm::enumerate(sides, extents)) {
    Size padded = extent + pads[i] + pads[sides.size() + i];
    Size span = (side - 1) * dilations[i] + 1;
    if (failed(node.requireSize(side, AtLeast, 1, "the window's size")) ||
        failed(
            node.requireSize(side, AtMost, INT32_MAX, "the window's size")) ||
        failed(node.requireSize(padded, AtLeast, span,
                                "the padded size of axis " + Twine(i + 2))))
      return failure();
    counts.push_back((padded - span) / strides[i] + 1);
  }
  return counts;
}

SmallVector<Term> WindowAttributes::locate(Node &node, ArrayRef<Size> sides,
                                           ArrayRef<Size> counts) const {
  int64_t rank = std::ssize(sides);
  auto count = [&](Size length, int64_t step, int64_t axis) {
    Term steps(node, node.builder().iota(length));
    return placeOnAxis(steps * Term::ofSize(node, step), axis, 2 * rank);
  };
  return llvm::map_to_vector(llvm::seq(rank), [&](int64_t i) {
    Size before = hasDynamicPads() ? dynamicLow[i + 2] : pads[i];
    Term starts =
        count(counts[i], strides[i], rank + i) - Term::ofSize(node, before);
    return starts + count(sides[i], dilations[i], i);
  });
}

Term WindowAttributes::locateWithin(Node &node, ArrayRef<Size> sides,
                                    ArrayRef<Size> counts,
                                    ArrayRef<Size> extents) const {
  SmallVector<Term> coordinates = locate(node, sides, counts);
  Term offsets = linearize(coordinates, extents);
  for (auto [x, extent] : llvm::zip_equal(coordinates, extents))
    offsets = select((0 <= x) & (x < Term::ofSize(node, extent)), offsets, -1);
  return offsets;
}
