//===- Gather.cpp - Writes gathers, and what they stand for ---------------===//

#include "Matchers.h"
#include "QDialect/Evaluator/Evaluator.h"
#include "Writer.h"

using namespace mlir;
using namespace mlir::q;

/// How often `op` repeats each entry of its axis, if that is all it does.
static std::optional<int64_t> getRepeats(GatherOp op) {
  std::optional<Tensor> indices = getConstant(op.getIndices());
  int64_t size = shapeOf(op.getInput())[op.getAxis()];
  if (!indices || indices->getRank() != 1 || size < 1 ||
      indices->size() <= size || indices->size() % size != 0)
    return std::nullopt;
  int64_t repeats = indices->size() / size;
  for (int64_t i = 0; i < indices->size(); ++i)
    if (indices->getInt(i) != i / repeats)
      return std::nullopt;
  return repeats;
}

/// One Resize, if `op` ends a run of gathers that repeat pixels. Else null.
static Wire writeUpsampling(Writer &w, GatherOp op) {
  Value input = op;
  SmallVector<double> scales(rankOf(op), 1);
  for (GatherOp step = op; step; step = input.getDefiningOp<GatherOp>()) {
    // Runtimes find the source in float32, which is exact for a power of two.
    std::optional<int64_t> repeats = getRepeats(step);
    if (!repeats || !llvm::isPowerOf2_64(*repeats) || step.getAxis() < 2)
      break;
    scales[step.getAxis()] *= static_cast<double>(*repeats);
    input = step.getInput();
  }
  Type type = elementTypeOf(op);
  if (input == op || w.opset() < 13 || (!type.isF32() && !type.isInteger(8)))
    return {};
  return w.add(
      "Resize",
      {w.get(input), Wire(),
       w.constant(Tensor::fromFloats(ElementType::F32, rankOf(op), scales))},
      {{"coordinate_transformation_mode", "asymmetric"},
       {"nearest_mode", "floor"}});
}

/// `i` for select(i < 0, i + size, i), where `size` is that of the gathered
/// axis.
static Value matchCountedFromEnd(GatherOp op) {
  ElementwiseOp choice = matchKind(op.getIndices(), ElementwiseKind::Select);
  if (!choice)
    return nullptr;
  Value indices = choice.getOperand(2);
  Value compared = choice.getOperand(0);
  Value zero = peelScalar(compared, ElementwiseKind::Less);
  ElementwiseOp sum = matchKind(choice.getOperand(1), ElementwiseKind::Add);
  auto size = sum ? sum.getOperand(1).getDefiningOp<BroadcastOp>() : nullptr;
  std::optional<Tensor> known =
      size ? evaluateConstant(size.getInput()) : std::nullopt;
  bool matches = zero && isConstantZero(zero) && compared == indices && known &&
                 sum.getOperand(0) == indices && known->getRank() == 0 &&
                 known->getInt(0) == shapeOf(op.getInput())[op.getAxis()];
  return matches ? indices : Value();
}

/// Whether `op` may repeat an axis of size 1, as a broadcast does.
static bool stretchesAxis(GatherOp op) {
  if (!op.getInput().getType().isDynamicDim(op.getAxis()) ||
      !elementTypeOf(op.getIndices()).isInteger(64))
    return false;
  std::optional<Tensor> known = getConstant(op.getIndices());
  return op.getIndices().getDefiningOp<IotaOp>() ||
         (known && known->size() > 1 &&
          llvm::equal(known->getInts(), llvm::seq(known->size())));
}

Wire q::write(Writer &w, GatherOp op) {
  if (auto sort = op.getIndices().getDefiningOp<SortOp>();
      sort && sort.getInput() == op.getInput() && rankOf(op) == rankOf(sort))
    return w.sortedValues(sort);
  if (Wire resized = writeUpsampling(w, op))
    return resized;
  // ONNX counts a negative index from the end, and refuses one beyond it.
  Value signedIndices = w.opset() >= 11 ? matchCountedFromEnd(op) : Value();
  Wire indices = w.get(signedIndices ? signedIndices : op.getIndices());
  int64_t size = shapeOf(op.getInput())[op.getAxis()];
  int64_t last = ShapedType::isDynamic(size) ? kMaxElements : size - 1;
  if (std::optional<Tensor> known = getConstant(op.getIndices())) {
    SmallVector<int64_t> entries = known->getInts();
    for (int64_t &entry : entries)
      entry = std::clamp<int64_t>(entry, 0, last);
    if (entries != known->getInts())
      indices = w.constant(Tensor::fromInts(known->getElementType(),
                                            known->getShape(), entries));
  }
  if (stretchesAxis(op)) {
    Wire shape = w.addTyped(w.getI64Type(), "Shape", w.get(op.getInput()));
    Wire extent = w.add("Gather", {shape, w.ints(op.getAxisAttr().getInt())});
    indices = w.addTyped(w.getI64Type(), "Where",
                         {w.addTyped(w.getI1Type(), "Less", {indices, extent}),
                          indices, w.add("Sub", {extent, w.ints(1)})});
  }
  return w.addSelecting(op.getBatched() ? "GatherElements" : "Gather",
                        {w.get(op.getInput()), indices},
                        {{"axis", op.getAxisAttr().getInt()}});
}
