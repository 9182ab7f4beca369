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
WindowAttributes::read(Node &node, Value input, ArrayRef<int64_t> windowShape) {
  if (rankOf(input) < 3)
    return node.error() << "expected an input of rank 3 or more, got "
                        << input.getType();
  size_t rank = rankOf(input) - 2;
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

  SmallVector<Size> sizes = node.sizesOf(input);
  SmallVector<Size> low(rank + 2, 0);
  SmallVector<Size> high = low;
  for (size_t i = 0; i < rank; ++i) {
    // The last window starts this far before the end of the input.
    Size rest = max(sizes[i + 2] - 1, 0) % window.strides[i] + 1;
    Size total = max(window.getSpan(i) - rest, 0);
    low[i + 2] = (total + (mode == "SAME_LOWER" ? 1 : 0)) / 2;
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
