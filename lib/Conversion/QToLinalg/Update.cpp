//===- Update.cpp - Lowers an update to a loop over its window ------------===//

#include "Rows.h"

#include "QDialect/Support/Marks.h"

using namespace mlir;
using namespace mlir::q;

static Size clampToIndex(Lowering &b, Value integer, Size low, Size high) {
  Size index(b, b.createOrFold<arith::IndexCastOp>(b.getIndexType(), integer));
  return min(max(index, low), high);
}

/// A negative index wraps around, and so compares as too large.
static Value isWithin(Lowering &b, Size index, Size length) {
  Value entry = index.materialize(b);
  return b.create<arith::CmpIOp>(arith::CmpIPredicate::ult, entry,
                                 length.materialize(b));
}

/// Fills a result of its own, element by element.
static Value lowerAsCopy(Lowering &b, UpdateOp op) {
  Value values = b.convert(op.getValues());
  Value starts = b.convert(op.getStart());
  int64_t axis = op.getAxisAttr().getInt();
  SmallVector<Size> shape = toSizes(b, b.getResultSizes());
  Size count(b, b.getSize(values, axis));
  return fillRows(b, product(shape), [&](Size i, Value result) {
    SmallVector<Size> index = delinearize(i, shape);
    Value start =
        readElement(b, starts, ArrayRef(index).take_front(rankOf(starts)));
    SmallVector<Size> source = index;
    source[axis] = index[axis] - clampToIndex(b, start, 0 - count, shape[axis]);
    result = writeElement(b, result, index,
                          readElement(b, b.convert(op.getInput()), index));
    return changeIf(b, isWithin(b, source[axis], count), result, [&] {
      return writeElement(b, result, index, readElement(b, values, source));
    });
  });
}

Value q::lower(Lowering &b, UpdateOp op) {
  Value input = b.convert(op.getInput());
  Value values = b.convert(op.getValues());
  Value starts = b.convert(op.getStart());
  if (llvm::is_contained(shapeOf(values), 0))
    return input;
  // The window is written in place, which only a kernel's caller can arrange,
  // and only if nothing else is read from there.
  if (!op->getParentOp()->hasAttr(kKernelAttr) || !isa<BlockArgument>(input) ||
      input == values || input == starts)
    return lowerAsCopy(b, op);
  int64_t axis = op.getAxisAttr().getInt();
  SmallVector<Size> shape =
      toSizes(b, tensor::getMixedSizes(b, b.getLoc(), values));
  Size length(b, b.getSize(input, axis));

  Value result =
      repeat(b, 0, product(shape), input, [&](Size i, Value current) {
        SmallVector<Size> index = delinearize(i, shape);
        Value start =
            readElement(b, starts, ArrayRef(index).take_front(rankOf(starts)));
        Value element = readElement(b, values, index);
        index[axis] =
            index[axis] + clampToIndex(b, start, 0 - shape[axis], length);
        return changeIf(b, isWithin(b, index[axis], length), current, [&] {
          return writeElement(b, current, index, element);
        });
      });
  result.getDefiningOp()->setAttr(kRowsAttr, b.getUnitAttr());
  result.getDefiningOp()->setAttr(kUpdateAttr, op.getAxisAttr());
  return result;
}
