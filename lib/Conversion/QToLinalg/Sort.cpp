//===- Sort.cpp - Lowers a sort to loops over a heap ----------------------===//

#include "Rows.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::q;

namespace {
/// Sorts one row. The heap holds positions in the row, with the one that comes
/// last in the order at its root, so each other element costs one comparison
/// unless it belongs to the result.
class RowSorter {
public:
  RowSorter(Lowering &b, SortOp op, ArrayRef<Size> row)
      : b(b), op(op), input(b.convert(op.getInput())), row(row) {}

  /// Fills the row in `heaps` with the first `count` positions in order.
  Value sort(Value heaps, Size count);

private:
  SmallVector<Size> at(Size position) {
    SmallVector<Size> index = row;
    index.push_back(position);
    return index;
  }
  Size read(Value heaps, Size slot) {
    Value entry = readElement(b, heaps, at(slot));
    return {b, b.createOrFold<arith::IndexCastOp>(b.getIndexType(), entry)};
  }
  Value write(Value heaps, Size slot, Size position) {
    Value entry =
        b.create<arith::IndexCastOp>(b.getI64Type(), position.materialize(b));
    return writeElement(b, heaps, at(slot), entry);
  }
  Value isBelow(Size x, Size y) {
    Value lhs = x.materialize(b);
    return b.create<arith::CmpIOp>(arith::CmpIPredicate::slt, lhs,
                                   y.materialize(b));
  }
  Size choose(Value condition, Size x, Size y) {
    Value onTrue = x.materialize(b);
    return {b, b.createOrFold<arith::SelectOp>(condition, onTrue,
                                               y.materialize(b))};
  }

  Value isSmaller(Value x, Value y);
  Value comesBefore(Size i, Size j);
  /// Puts `position` at or below `slot` in a heap of `size` entries.
  Value siftDown(Value heaps, Size slot, Size position, Size size);

  Lowering &b;
  SortOp op;
  Value input;
  SmallVector<Size> row;
};
} // namespace

Value RowSorter::isSmaller(Value x, Value y) {
  if (!isa<FloatType>(x.getType()))
    return b.create<arith::CmpIOp>(isUnsigned(elementTypeOf(op.getInput()))
                                       ? arith::CmpIPredicate::ult
                                       : arith::CmpIPredicate::slt,
                                   x, y);
  Value isNumber = b.create<arith::CmpFOp>(arith::CmpFPredicate::ORD, x, x);
  return b.create<arith::AndIOp>(
      isNumber, b.create<arith::CmpFOp>(arith::CmpFPredicate::ULT, x, y));
}

Value RowSorter::comesBefore(Size i, Size j) {
  Value x = readElement(b, input, at(i));
  Value y = readElement(b, input, at(j));
  if (op.getDescending())
    std::swap(x, y);
  Value isAhead = isSmaller(x, y);
  Value isBehind = isSmaller(y, x);
  return b.create<arith::SelectOp>(b.create<arith::OrIOp>(isAhead, isBehind),
                                   isAhead, isBelow(i, j));
}

Value RowSorter::siftDown(Value heaps, Size slot, Size position, Size size) {
  Type index = b.getIndexType();
  auto loop = b.create<scf::WhileOp>(TypeRange{heaps.getType(), index, index},
                                     ValueRange{heaps, slot.materialize(b)},
                                     nullptr, nullptr);
  {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(loop.getBeforeBody());
    ValueRange state = loop.getBeforeArguments();
    // Children beyond the end are read as the last entry, and then not taken.
    Size first = Size(b, state[1]) * 2 + 1;
    Size left = min(first, size - 1);
    Size right = min(first + 1, size - 1);
    Size leftEntry = read(state[0], left);
    Size child =
        choose(comesBefore(leftEntry, read(state[0], right)), right, left);
    Value exists = isBelow(first, size);
    Value sinks = b.create<arith::AndIOp>(
        exists, comesBefore(position, read(state[0], child)));
    b.create<scf::ConditionOp>(
        sinks, ValueRange{state[0], state[1], child.materialize(b)});

    b.setInsertionPointToStart(loop.getAfterBody());
    state = loop.getAfterArguments();
    Value raised =
        write(state[0], {b, state[1]}, read(state[0], {b, state[2]}));
    b.create<scf::YieldOp>(ValueRange{raised, state[2]});
  }
  return write(loop.getResult(0), {b, loop.getResult(1)}, position);
}

Value RowSorter::sort(Value heaps, Size count) {
  heaps = repeat(b, 0, count, heaps,
                 [&](Size i, Value current) { return write(current, i, i); });
  heaps = repeat(b, 0, count / 2, heaps, [&](Size i, Value current) {
    Size slot = count / 2 - 1 - i;
    return siftDown(current, slot, slot, count);
  });

  Size length(b, b.getSize(input, rankOf(input) - 1));
  heaps =
      repeat(b, count, ifNegative(count - 1, 0, length), heaps,
             [&](Size i, Value current) {
               return changeIf(b, comesBefore(i, read(current, 0)), current,
                               [&] { return siftDown(current, 0, i, count); });
             });

  return repeat(b, 1, count, heaps, [&](Size i, Value current) {
    Size end = count - i;
    Size displaced = read(current, end);
    return siftDown(write(current, end, read(current, 0)), 0, displaced, end);
  });
}

Value q::lower(Lowering &b, SortOp op) {
  SmallVector<Size> shape = toSizes(b, b.getResultSizes());
  ArrayRef<Size> rows = ArrayRef(shape).drop_back();
  return fillRows(b, product(rows), [&](Size row, Value heaps) {
    return RowSorter(b, op, delinearize(row, rows)).sort(heaps, shape.back());
  });
}
