//===- Scatter.cpp - Lowers scatters and scans to ordered loops -----------===//

#include "Rows.h"

using namespace mlir;
using namespace mlir::q;

/// Of the last axis, in one task: some cache lines for a CPU, and still many
/// threads for a GPU.
static constexpr int64_t kScatteredColumns = 64;

Value q::lower(Lowering &b, ScanOp op) {
  Value input = b.convert(op.getInput());
  SmallVector<Size> shape = toSizes(b, b.getResultSizes());
  Size length = shape.pop_back_val();
  Size rows = product(shape) * min(length, 1);
  return fillRows(b, rows, [&](Size row, Value result) {
    SmallVector<Size> index = delinearize(row, shape);
    index.push_back(0);
    result = writeElement(b, result, index, readElement(b, input, index));
    return repeat(b, 1, length, result, [&](Size i, Value current) {
      index.back() = i - 1;
      Value before = readElement(b, current, index);
      index.back() = i;
      return writeElement(
          b, current, index,
          applyToElements(b, getStep(op.getKind()), elementTypeOf(op),
                          {before, readElement(b, input, index)}));
    });
  });
}

/// Each task owns a box of the result. It copies the box and then goes through
/// all the indices in order, so no two tasks write one element. A box has at
/// least as many entries as there are indices, so the search costs no more than
/// the copy.
Value q::lower(Lowering &b, ScatterOp op) {
  Value input = b.convert(op.getInput());
  Value indices = b.convert(op.getIndices());
  Value values = b.convert(op.getValues());
  SmallVector<Size> shape = toSizes(b, b.getResultSizes());
  bool hasColumns = shape.size() > 1;
  Size count(b, b.getSize(indices, 0));
  Size height = max(count, 1);
  SmallVector<Size> boxes = shape;
  boxes.front() = ceilDiv(shape.front(), height);
  if (hasColumns)
    boxes.back() = ceilDiv(shape.back(), kScatteredColumns);

  return fillRows(b, product(boxes), [&](Size task, Value result) {
    SmallVector<Size> corner = delinearize(task, boxes);
    Size first = corner.front() * height;
    Size end = min(first + height, shape.front());
    // Moves the box's part of an entry of `source` to an entry of `target`.
    auto move = [&](Value source, Size from, Value target, Size to,
                    std::optional<ReductionKind> kind) {
      SmallVector<Size> index = corner;
      auto moveElement = [&](Size column, Value current) {
        index.back() = column;
        index.front() = from;
        Value element = readElement(b, source, index);
        index.front() = to;
        if (kind)
          element = applyToElements(b, getStep(*kind), elementTypeOf(op),
                                    {readElement(b, current, index), element});
        return writeElement(b, current, index, element);
      };
      if (!hasColumns)
        return moveElement(0, target);
      Size left = corner.back() * kScatteredColumns;
      return repeat(b, left, min(left + kScatteredColumns, shape.back()),
                    target, moveElement);
    };

    result = repeat(b, first, end, result, [&](Size entry, Value current) {
      return move(input, entry, current, entry, std::nullopt);
    });
    return repeat(b, 0, count, result, [&](Size i, Value current) {
      Size entry(b, b.createOrFold<arith::IndexCastOp>(
                        b.getIndexType(), readElement(b, indices, i)));
      // An entry before the box wraps around, and so compares as too large.
      Value offset = (entry - first).materialize(b);
      Value isInside = b.create<arith::CmpIOp>(
          arith::CmpIPredicate::ult, offset, (end - first).materialize(b));
      return changeIf(b, isInside, current, [&] {
        return move(values, i, current, entry, op.getKind());
      });
    });
  });
}
