//===- WindowAttributes.cpp - Of convolutions and pools -------------------===//

#include "WindowAttributes.h"

using namespace mlir;
using namespace mlir::q;

static LogicalResult checkList(Node &node, StringRef name,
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

FailureOr<WindowAttributes>
WindowAttributes::read(Node &node, ArrayRef<int64_t> windowShape) {
  Value input = node.input(0);
  if (rankOf(input) < 3)
    return node.error() << "expected an input of rank 3 or more, got "
                        << input.getType();
  ArrayRef<int64_t> sizes = shapeOf(input).drop_front(2);
  size_t rank = sizes.size();
  SmallVector<int64_t> ones(rank, 1);
  WindowAttributes window{
      llvm::to_vector(windowShape), node.intsAttr("strides", ones),
      node.intsAttr("dilations", ones),
      node.intsAttr("pads", SmallVector<int64_t>(2 * rank, 0))};
  if (failed(checkList(node, "kernel sizes", window.shape, rank, 1)) ||
      failed(checkList(node, "strides", window.strides, rank, 1)) ||
      failed(checkList(node, "dilations", window.dilations, rank, 1)) ||
      failed(checkList(node, "pads", window.pads, 2 * rank, 0)))
    return failure();

  StringRef mode = node.stringAttr("auto_pad", "NOTSET");
  if (mode == "NOTSET" || mode.empty())
    return window;
  if (window.getWindow().isPadded())
    return node.error() << "expected no pads beside auto_pad = " << mode;
  if (mode == "VALID")
    return window;
  if (mode != "SAME_UPPER" && mode != "SAME_LOWER")
    return node.error() << "unknown auto_pad '" << mode << "'";

  for (size_t i = 0; i < rank; ++i) {
    int64_t stride = window.strides[i];
    if (stride > 1 && ShapedType::isDynamic(sizes[i]))
      return node.error() << "auto_pad = " << mode
                          << " with a stride needs a known size on axis "
                          << i + 2;
    // The last window starts this far before the end of the input.
    int64_t rest = stride > 1 ? (sizes[i] - 1) % stride + 1 : 1;
    int64_t total = std::max<int64_t>(window.getSpan(i) - rest, 0);
    window.pads[i] = (total + (mode == "SAME_LOWER")) / 2;
    window.pads[rank + i] = total - window.pads[i];
  }
  return window;
}
