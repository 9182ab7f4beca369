//===- Scatter.cpp - Writes scatters and scans ----------------------------===//

#include "Writer.h"

using namespace mlir;
using namespace mlir::q;

Wire q::write(Writer &w, ScanOp op) {
  bool isSum = op.getKind() == ReductionKind::Sum;
  if (!isSum && op.getKind() != ReductionKind::Product)
    return w.refuse(op, "ONNX has no running " + stringifyEnum(op.getKind()));
  return w.add(isSum ? "CumSum" : "CumProd",
               {w.get(op.getInput()), w.splat(w.getI64Type(), -1)});
}

Wire q::write(Writer &w, ScatterOp op) {
  static constexpr StringRef kReductions[] = {"add", "", "max", "min", "mul"};
  SmallVector<OnnxAttr> attrs;
  if (std::optional<ReductionKind> kind = op.getKind()) {
    bool isExtreme = kind == ReductionKind::Max || kind == ReductionKind::Min;
    if (isExtreme && w.opset() < 18)
      return w.refuse(op, "a scatter's " + stringifyEnum(*kind) +
                              " needs opset 18");
    attrs.push_back({"reduction", kReductions[llvm::to_underlying(*kind)]});
  }

  // ONNX refuses an index outside the axis, so those go to a spare entry.
  Wire input = w.get(op.getInput());
  Wire size = w.add("Gather", {w.addTyped(w.getI64Type(), "Shape", input),
                               w.ints(int64_t{0})});
  Wire indices = w.unsqueeze(op.getIndices(), 1);
  auto isLess = [&](Wire bound) {
    return w.addTyped(w.getI1Type(), "Less", {indices, bound});
  };
  indices =
      w.addTyped(indices.type, "Where",
                 {w.add("Xor", {isLess(w.ints(int64_t{0})), isLess(size)}),
                  indices, size});
  SmallVector<int64_t> pads(2 * rankOf(op), 0);
  pads[rankOf(op)] = 1;
  Wire longer = w.addSelecting("Pad", {input, w.ints(pads)});
  longer = w.addSelecting("ScatterND", {longer, indices, w.get(op.getValues())},
                          attrs);
  return w.addSelecting("Slice", {longer, w.ints(int64_t{0}), size});
}
