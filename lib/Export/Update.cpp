//===- Update.cpp - Writes an update as a gather --------------------------===//

#include "Writer.h"

using namespace mlir;
using namespace mlir::q;

/// TensorScatter takes neither axis 0 nor a window that overhangs. So each
/// element picks its source from the input, joined to the values.
Wire q::write(Writer &w, UpdateOp op) {
  int64_t axis = op.getAxisAttr().getInt();
  int64_t rank = rankOf(op);
  Type i64 = w.getI64Type();
  Wire input = w.get(op.getInput());
  Wire values = w.get(op.getValues());
  Wire shape = w.addTyped(i64, "Shape", input);
  Wire which = w.splat(i64, static_cast<double>(axis));
  Wire length = w.add("Gather", {shape, which});
  Wire count = w.add("Gather", {w.addTyped(i64, "Shape", values), which});
  auto layAlong = [&](Wire list, int64_t along) {
    SmallVector<int64_t> sizes(rank, 1);
    sizes[along] = -1;
    return w.add("Reshape", {list, w.ints(sizes)});
  };
  auto isLess = [&](Wire x, Wire y) {
    return w.addTyped(w.getI1Type(), "Less", {x, y});
  };

  Wire zero = w.splat(i64, 0);
  Wire own = layAlong(w.add("Range", {zero, length, w.splat(i64, 1)}), axis);
  Wire start = layAlong(w.get(op.getStart()), 0);
  Wire offset = w.add("Sub", {own, start});
  Wire isInside = w.add("And", {w.add("Not", isLess(own, start)),
                                isLess(own, w.add("Add", {start, count}))});
  Wire source =
      w.addTyped(i64, "Where", {isInside, w.add("Add", {length, offset}), own});
  return w.addSelecting(
      "GatherElements",
      {w.addSelecting("Concat", {input, values}, {{"axis", axis}}),
       w.add("Expand", {source, shape})},
      {{"axis", axis}});
}
