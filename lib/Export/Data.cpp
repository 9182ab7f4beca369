//===- Data.cpp - Writes constants and data movement ----------------------===//

#include "Writer.h"

using namespace mlir;
using namespace mlir::q;

Wire q::write(Writer &w, ConstantOp op) {
  return w.constantFor(op, Tensor::fromAttr(op.getValue()));
}

/// The axes of `wide` that `narrow` lacks, if they all have size 1 and
/// `isSame(i, j)` holds for the others.
static std::optional<SmallVector<int64_t>>
findUnitAxes(ArrayRef<int64_t> wide, ArrayRef<int64_t> narrow,
             function_ref<bool(int64_t, int64_t)> isSame) {
  SmallVector<int64_t> units;
  int64_t next = 0;
  for (int64_t axis : llvm::seq(std::ssize(wide))) {
    if (next < std::ssize(narrow) && wide[axis] == narrow[next] &&
        isSame(axis, next))
      ++next;
    else if (wide[axis] == 1)
      units.push_back(axis);
    else
      return std::nullopt;
  }
  if (next < std::ssize(narrow) || units.empty())
    return std::nullopt;
  return units;
}

/// Squeeze, Unsqueeze or a reduction that keeps its axes, if `op` is one.
/// Unlike Reshape, they need no sizes.
static Wire writeUnitAxes(Writer &w, ReshapeOp op) {
  Value input = op.getInput();
  SmallVector<OpFoldResult> sizes = op.getMixedSizes();
  auto isKept = [&](int64_t resultAxis, int64_t inputAxis) {
    auto size = dyn_cast<Value>(sizes[resultAxis]);
    return !size || isSizeOf(size, input, inputAxis);
  };
  auto added = findUnitAxes(shapeOf(op), shapeOf(input), isKept);
  if (auto reduction = input.getDefiningOp<ReduceOp>();
      added && reduction && reduction.getAxes().equals(*added))
    return writeReduction(w, reduction, /*keepsAxes=*/true);
  if (op.getType().hasStaticShape())
    return {};
  if (added)
    return w.addWithAxes("Unsqueeze", w.get(input), *added, 13);
  auto dropped =
      findUnitAxes(shapeOf(input), shapeOf(op),
                   [&](int64_t i, int64_t j) { return isKept(j, i); });
  return dropped ? w.addWithAxes("Squeeze", w.get(input), *dropped, 13)
                 : Wire();
}

Wire q::write(Writer &w, ReshapeOp op) {
  if (std::optional<Tensor> known = getConstant(op.getInput());
      known && op.getType().hasStaticShape())
    return w.constantFor(op.getInput(), known->reshape(shapeOf(op)));
  if (Wire simpler = writeUnitAxes(w, op))
    return simpler;
  // A shape with -1 is a constant, which other tools can follow.
  SmallVector<int64_t> shape(op.getStaticSizes());
  bool hasZero = llvm::is_contained(shape, 0);
  if (op.getSizes().size() <= 1 && !hasZero) {
    std::ranges::replace(shape, ShapedType::kDynamic, -1);
    return w.add("Reshape", {w.get(op.getInput()), w.ints(shape)});
  }
  SmallVector<OnnxAttr> attrs;
  if (hasZero || w.opset() >= 14)
    attrs.push_back({"allowzero", 1});
  return w.add("Reshape", {w.get(op.getInput()), w.sizes(op.getMixedSizes())},
               attrs);
}

Wire q::write(Writer &w, TransposeOp op) {
  return w.transpose(w.get(op.getInput()), op.getPermutation());
}

Wire q::write(Writer &w, BroadcastOp op) {
  return w.addSelecting("Expand", {w.align(op), w.sizes(op.getMixedSizes())});
}

Wire q::write(Writer &w, SliceOp op) {
  SmallVector<int64_t> axes;
  SmallVector<int64_t> steps;
  SmallVector<OpFoldResult> starts;
  SmallVector<OpFoldResult> sizes;
  for (auto [i, start, size, step] : llvm::enumerate(
           op.getMixedOffsets(), op.getMixedSizes(), op.getStrides())) {
    auto axis = static_cast<int64_t>(i);
    auto unknown = dyn_cast<Value>(size);
    if (step == 1 &&
        (unknown ? isSizeOf(unknown, op.getInput(), axis)
                 : getConstantIntValue(size) == shapeOf(op.getInput())[axis]))
      continue;
    axes.push_back(axis);
    steps.push_back(step);
    starts.push_back(start);
    sizes.push_back(size);
  }
  Wire input = w.get(op.getInput());
  if (axes.empty())
    return input;

  // A negative end would count from the back, unless it is far out.
  constexpr int64_t kBeforeFirst = std::numeric_limits<int64_t>::min();
  std::optional<SmallVector<int64_t>> firsts = getConstantIntValues(starts);
  std::optional<SmallVector<int64_t>> ends = getConstantIntValues(sizes);
  if (!firsts || !ends) {
    Wire start = w.sizes(starts);
    Wire end =
        w.add("Add", {start, w.add("Mul", {w.sizes(sizes), w.ints(steps)})});
    if (*llvm::min_element(steps) < 0)
      end = w.addTyped(end.type, "Where",
                       {w.addTyped(w.getI1Type(), "Less", {end, w.ints(0)}),
                        w.ints(kBeforeFirst), end});
    return w.addSelecting("Slice",
                          {input, start, end, w.ints(axes), w.ints(steps)});
  }
  for (auto [end, first, step] : llvm::zip(*ends, *firsts, steps)) {
    if (end == 0)
      first = 0;
    end = first + end * step < 0 ? kBeforeFirst : first + end * step;
  }
  if (w.opset() < 10 && llvm::all_of(steps, [](int64_t s) { return s == 1; }))
    return w.addSelecting(
        "Slice", input, {{"starts", *firsts}, {"ends", *ends}, {"axes", axes}});
  return w.addSelecting("Slice", {input, w.ints(*firsts), w.ints(*ends),
                                  w.ints(axes), w.ints(steps)});
}

Wire q::write(Writer &w, PadOp op) {
  if (op.getMode() == PadMode::Wrap && w.opset() < 19)
    return w.refuse(op, "Pad cannot wrap in opset " + Twine(w.opset()));
  SmallVector<OpFoldResult> pads = op.getMixedLow();
  pads.append(op.getMixedHigh());
  SmallVector<OnnxAttr> attrs;
  if (op.getMode())
    attrs.push_back({"mode", stringifyEnum(*op.getMode())});
  Wire input = w.get(op.getInput());
  if (w.opset() >= 11)
    return w.addSelecting("Pad", {input, w.sizes(pads), w.get(op.getValue())},
                          attrs);

  std::optional<SmallVector<int64_t>> amounts = getConstantIntValues(pads);
  std::optional<Tensor> fill =
      op.getValue() ? getConstant(op.getValue()) : std::nullopt;
  if (fill)
    fill = fill->convertExactly(ElementType::F32);
  if (!amounts || (op.getValue() && !fill))
    return w.refuse(op, "Pad needs constant amounts and a constant float32 "
                        "value in opset " +
                            Twine(w.opset()));
  attrs.push_back({"pads", *amounts});
  if (fill)
    attrs.push_back({"value", fill->load<float>(0)});
  return w.addSelecting("Pad", input, attrs);
}

Wire q::write(Writer &w, ConcatOp op) {
  return w.addSelecting(
      "Concat",
      llvm::map_to_vector(op.getInputs(), [&](Value x) { return w.get(x); }),
      {{"axis", op.getAxisAttr().getInt()}});
}
