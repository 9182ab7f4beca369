//===- Sort.cpp - Lowers a sort to loops over a heap ----------------------===//

#include "Lowering.h"

#include "QDialect/Support/Marks.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::q;

namespace {
/// Sorts one row. The heap holds positions in the row, with the one that comes
/// last in the order at its root, so each other element costs one comparison
/// unless it belongs to the result.
class RowSorter {
public:
  RowSorter(Lowering &b, SortOp op, ValueRange row)
      : b(b), op(op), input(b.convert(op.getInput())), row(row) {}

  /// Fills the row in `heaps` with the first `count` positions in order.
  Value sort(Value heaps, Size count);

private:
  SmallVector<Value> at(Size position) {
    SmallVector<Value> index = row;
    index.push_back(position.materialize(b));
    return index;
  }
  Size read(Value heaps, Size slot) {
    Value entry = b.create<tensor::ExtractOp>(heaps, at(slot));
    return {b, b.createOrFold<arith::IndexCastOp>(b.getIndexType(), entry)};
  }
  Value write(Value heaps, Size slot, Size position) {
    Value entry =
        b.create<arith::IndexCastOp>(b.getI64Type(), position.materialize(b));
    return b.create<tensor::InsertOp>(entry, heaps, at(slot));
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
  Value repeat(Size begin, Size end, Value heaps,
               function_ref<Value(Size, Value)> body);
  /// Puts `position` at or below `slot` in a heap of `size` entries.
  Value siftDown(Value heaps, Size slot, Size position, Size size);

  Lowering &b;
  SortOp op;
  Value input;
  SmallVector<Value> row;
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
  Value x = b.create<tensor::ExtractOp>(input, at(i));
  Value y = b.create<tensor::ExtractOp>(input, at(j));
  if (op.getDescending())
    std::swap(x, y);
  Value isAhead = isSmaller(x, y);
  Value isBehind = isSmaller(y, x);
  return b.create<arith::SelectOp>(b.create<arith::OrIOp>(isAhead, isBehind),
                                   isAhead, isBelow(i, j));
}

Value RowSorter::repeat(Size begin, Size end, Value heaps,
                        function_ref<Value(Size, Value)> body) {
  Value lower = begin.materialize(b);
  Value upper = end.materialize(b);
  auto loop = b.create<scf::ForOp>(lower, upper, Size(1).materialize(b), heaps);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  b.create<scf::YieldOp>(
      body({b, loop.getInductionVar()}, loop.getRegionIterArg(0)));
  return loop.getResult(0);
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
  heaps = repeat(0, count, heaps,
                 [&](Size i, Value current) { return write(current, i, i); });
  heaps = repeat(0, count / 2, heaps, [&](Size i, Value current) {
    Size slot = count / 2 - 1 - i;
    return siftDown(current, slot, slot, count);
  });

  Size length(b, b.getSize(input, rankOf(input) - 1));
  heaps = repeat(count, ifNegative(count - 1, 0, length), heaps,
                 [&](Size i, Value current) {
                   auto branch = b.create<scf::IfOp>(
                       current.getType(), comesBefore(i, read(current, 0)),
                       /*withElseRegion=*/true);
                   OpBuilder::InsertionGuard guard(b);
                   b.setInsertionPointToStart(branch.thenBlock());
                   b.create<scf::YieldOp>(siftDown(current, 0, i, count));
                   b.setInsertionPointToStart(branch.elseBlock());
                   b.create<scf::YieldOp>(current);
                   return branch.getResult(0);
                 });

  return repeat(1, count, heaps, [&](Size i, Value current) {
    Size end = count - i;
    Size displaced = read(current, end);
    return siftDown(write(current, end, read(current, 0)), 0, displaced, end);
  });
}

Value q::lower(Lowering &b, SortOp op) {
  SmallVector<Size> shape = toSizes(b, b.getResultSizes());
  ArrayRef<Size> rows = ArrayRef(shape).drop_back();
  Value empty = b.create<tensor::EmptyOp>(b.getResultSizes(), b.getI64Type());
  Value first = Size(0).materialize(b);
  Value end = product(rows).materialize(b);
  auto loop = b.create<scf::ForOp>(first, end, Size(1).materialize(b), empty);
  loop->setAttr(kRowsAttr, b.getUnitAttr());

  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  auto row = llvm::map_to_vector(delinearize({b, loop.getInductionVar()}, rows),
                                 [&](Size i) { return i.materialize(b); });
  b.create<scf::YieldOp>(
      RowSorter(b, op, row).sort(loop.getRegionIterArg(0), shape.back()));
  return loop.getResult(0);
}
