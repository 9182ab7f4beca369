//===- PadRules.cpp - Pad -------------------------------------------------===//

#include "Axes.h"
#include "Inputs.h"

using namespace mlir;
using namespace mlir::q;

using Requirement = ShapeRules::Requirement;

static FailureOr<Value> readFill(Node &node) {
  if (node.input(2))
    return node.scalarInput(2);
  GraphBuilder &b = node.builder();
  Type type = elementTypeOf(node.input(0));
  if (node.hasAttr("value"))
    return b.splat(type, node.floatAttr("value", 0));
  return b.constant(Tensor::zeros(*toElementType(type), {}));
}

static LogicalResult importPad(Node &node) {
  // PyTorch writes `wrap` before opset 19 has it, so any opset takes any mode.
  StringRef modeName = node.stringAttr("mode", "constant");
  std::optional<PadMode> mode = symbolizePadMode(modeName);
  if (!mode && modeName != "constant")
    return node.error() << "unknown mode '" << modeName << "'";

  Value input = node.input(0);
  int64_t rank = rankOf(input);
  FailureOr<SmallVector<Size>> pads = readList(node, 1, "pads");
  FailureOr<SmallVector<Size>> axes =
      node.input(3) ? readAxes(node, 3, rank)
                    : llvm::to_vector_of<Size>(llvm::seq(rank));
  FailureOr<Value> value = readFill(node);
  if (failed(pads) || failed(value) || failed(axes))
    return failure();
  if (pads->size() != 2 * axes->size())
    return node.error() << "expected " << 2 * axes->size() << " pads, got "
                        << pads->size();
  for (Size amount : *pads)
    if (failed(node.requireSize(amount, Requirement::AtLeast, -kMaxElements,
                                "a pad")) ||
        failed(node.requireSize(amount, Requirement::AtMost, kMaxElements,
                                "a pad")))
      return failure();

  // Negative pads crop first, and the modes then repeat only what is left.
  SmallVector<Size> shape = node.sizesOf(input);
  SmallVector<Size> offsets;
  SmallVector<Size> low;
  SmallVector<Size> high;
  for (int64_t axis : llvm::seq(rank)) {
    Size before = 0;
    Size after = 0;
    for (auto [i, given] : llvm::enumerate(*axes)) {
      before = before + ifEqual(given, axis, (*pads)[i], 0);
      after = after + ifEqual(given, axis, (*pads)[i + axes->size()], 0);
    }
    low.push_back(max(before, 0));
    high.push_back(max(after, 0));
    offsets.push_back(low.back() - before);
    Size cropped = offsets.back() + (high.back() - after);
    if (cropped != 0 &&
        failed(node.requireSize(cropped, Requirement::AtMost, shape[axis],
                                "what the pads crop from axis " + Twine(axis))))
      return failure();
    shape[axis] = shape[axis] - cropped;
  }
  GraphBuilder &b = node.builder();
  if (shape != node.sizesOf(input))
    input = b.slice(input, offsets, shape, SmallVector<int64_t>(rank, 1));
  return node.define(b.pad(input, mode ? nullptr : *value, low, high, mode));
}

void q::addPadRules(RuleTable &rules) { rules["Pad"] = importPad; }
