//===- Loops.cpp - Builds a loop that carries and stacks tensors ----------===//

#include "Movement.h"
#include "Regions.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::q;

namespace {
/// Collects one tensor from each iteration.
struct Stack {
  Type element;
  /// Of one entry. The sizes that only the body knows are carried beside it.
  PartialShape shape;
  /// Whether it is a flat buffer that doubles when it is full, since its size
  /// is not known before the loop.
  bool grows;
};

class LoopBuilder {
public:
  LoopBuilder(Node &node, Size limit, ValueRange initial)
      : node(node), b(node.builder()), limit(limit), initial(initial) {
    for (Value tensor : initial)
      shapes.emplace_back(
          llvm::to_vector_of<std::optional<Size>>(node.sizesOf(tensor)));
  }

  FailureOr<SmallVector<Value>> run(LoopBody body);

private:
  FailureOr<bool> forgetChangedSizes(ValueRange state);
  Value grow(Value buffer, Size needed);
  LogicalResult push(const Draft &draft, Size i, Value entry, bool isCounted);
  SmallVector<Value> makeStarts(TypeRange types);
  SmallVector<Value> finishFor(const Draft &draft);
  SmallVector<Value> finishWhile(const Draft &draft, Size continues);
  SmallVector<Value> collect(Size count, ValueRange results);

  Node &node;
  GraphBuilder &b;
  Size limit;
  ValueRange initial;
  /// Of the state, as far as no iteration has been seen to change them.
  SmallVector<PartialShape> shapes;
  SmallVector<Stack> stacks;
  SmallVector<Value> yielded;
};
} // namespace

/// Returns whether there were any.
FailureOr<bool> LoopBuilder::forgetChangedSizes(ValueRange state) {
  bool hasChanged = false;
  for (auto [before, after, shape] : llvm::zip_equal(initial, state, shapes)) {
    if (rankOf(before) != rankOf(after) ||
        elementTypeOf(before) != elementTypeOf(after))
      return node.error() << "expected a carried " << before.getType()
                          << " to keep its rank and element type, got "
                          << after.getType();
    for (auto [assumed, size] : llvm::zip_equal(shape, node.sizesOf(after))) {
      if (assumed && assumed != size) {
        assumed.reset();
        hasChanged = true;
      }
    }
  }
  return hasChanged;
}

/// A loop of at most one iteration passes the buffer on, where a branch would
/// copy it.
Value LoopBuilder::grow(Value buffer, Size needed) {
  Value zero = b.splat(elementTypeOf(buffer), 0);
  Value first = Size(0).materialize(b);
  Value times =
      ifNegative(node.sizesOf(buffer).front() - needed, 1, 0).materialize(b);
  auto loop =
      b.create<scf::ForOp>(first, times, Size(1).materialize(b), buffer);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(loop.getBody());
  b.create<scf::YieldOp>(
      b.pad(loop.getRegionIterArg(0), zero, Size(0), needed));
  return loop.getResult(0);
}

LogicalResult LoopBuilder::push(const Draft &draft, Size i, Value entry,
                                bool isCounted) {
  SmallVector<Size> shape = node.sizesOf(entry);
  Stack &stack =
      stacks.emplace_back(elementTypeOf(entry), PartialShape(), !isCounted);
  for (Size size : shape) {
    if (draft.isKnownOutside(size)) {
      stack.shape.push_back(size);
      continue;
    }
    Size previous(b, draft.addArgument(b.getIndexType()));
    if (failed(node.requireSize(size, ShapeRules::Requirement::Equal,
                                ifEqual(i, 0, size, previous),
                                "a stacked output, whose size may not change")))
      return failure();
    yielded.push_back(size.materialize(b));
    stack.shape.emplace_back();
    stack.grows = true;
  }

  Value buffer;
  if (stack.grows) {
    Size count = product(shape);
    buffer = draft.addArgument(getTensorType(stack.element, PartialShape(1)));
    buffer = grow(buffer, (i + 1) * count);
    shape = {count};
  } else {
    PartialShape whole = stack.shape;
    whole.insert(whole.begin(), limit);
    buffer = draft.addArgument(getTensorType(stack.element, whole));
    setSizes(node, buffer, whole);
    shape.insert(shape.begin(), 1);
  }
  entry = b.reshape(entry, shape);
  yielded.push_back(b.build<UpdateOp>(stack.element, buffer, entry,
                                      b.fromSize(i * shape.front()), 0));
  return success();
}

SmallVector<Value> LoopBuilder::makeStarts(TypeRange types) {
  SmallVector<Value> starts(initial);
  for (const Stack &stack : stacks) {
    SmallVector<Size> whole = {limit};
    for (std::optional<Size> size : stack.shape) {
      whole.push_back(size.value_or(0));
      if (!size)
        starts.push_back(Size(0).materialize(b));
    }
    starts.push_back(makeZeros(b, stack.element,
                               stack.grows ? SmallVector<Size>{0} : whole));
  }
  for (auto [start, type] : llvm::zip_equal(starts, types))
    start = retype(node, start, type);
  return starts;
}

SmallVector<Value> LoopBuilder::finishFor(const Draft &draft) {
  b.create<scf::YieldOp>(yielded);
  draft.leave();
  SmallVector<Value> starts = makeStarts(ValueRange(yielded).getTypes());
  Value first = Size(0).materialize(b);
  Value end = limit.materialize(b);
  auto loop = b.create<scf::ForOp>(first, end, Size(1).materialize(b), starts);
  draft.moveTo(loop.getRegion());
  return collect(limit, loop.getResults());
}

SmallVector<Value> LoopBuilder::finishWhile(const Draft &draft,
                                            Size continues) {
  Size next = Size(b, draft.getBlock().getArgument(0)) + 1;
  SmallVector<Value> state = {continues.materialize(b), next.materialize(b)};
  state.append(yielded);
  b.create<scf::YieldOp>(state);
  draft.leave();

  SmallVector<Value> starts = {Size(1).materialize(b), Size(0).materialize(b)};
  starts.append(makeStarts(ValueRange(yielded).getTypes()));
  auto loop = b.create<scf::WhileOp>(draft.getBlock().getArgumentTypes(),
                                     starts, nullptr, nullptr);
  draft.moveTo(loop.getAfter());
  ValueRange before = loop.getBeforeArguments();
  b.setInsertionPointToEnd(loop.getBeforeBody());
  Value isWanted = isNonZero(b, {b, before[0]});
  Value isAllowed = b.create<arith::CmpIOp>(arith::CmpIPredicate::slt,
                                            before[1], limit.materialize(b));
  b.create<scf::ConditionOp>(b.create<arith::AndIOp>(isWanted, isAllowed),
                             before.drop_front());
  draft.leave();
  return collect({b, loop.getResult(0)}, loop.getResults().drop_front());
}

SmallVector<Value> LoopBuilder::collect(Size count, ValueRange results) {
  SmallVector<Value> outputs(results.take_front(initial.size()));
  for (auto [output, shape] : llvm::zip_equal(outputs, shapes))
    setSizes(node, output, shape);
  auto rest = results.drop_front(initial.size()).begin();
  for (const Stack &stack : stacks) {
    SmallVector<Size> whole = {count};
    for (std::optional<Size> size : stack.shape)
      whole.push_back(size ? *size : Size(b, *rest++));
    Value buffer = *rest++;
    if (stack.grows)
      buffer = b.reshape(sliceAxis(node, buffer, 0, 0, product(whole)), whole);
    else
      setSizes(node, buffer, {whole.begin(), whole.end()});
    outputs.push_back(buffer);
  }
  return outputs;
}

/// Assumes that the state keeps its sizes, and starts again with those fewer
/// that an iteration then changes.
FailureOr<SmallVector<Value>> LoopBuilder::run(LoopBody body) {
  while (succeeded(node.track())) {
    Draft draft(node);
    Size i(b, draft.addArgument(b.getIndexType()));
    SmallVector<Value> state;
    for (auto [tensor, shape] : llvm::zip_equal(initial, shapes)) {
      state.push_back(
          draft.addArgument(getTensorType(elementTypeOf(tensor), shape)));
      setSizes(node, state.back(), shape);
    }
    FailureOr<Iteration> iteration = body(i, state);
    if (failed(iteration) || failed(node.track()))
      return failure();
    FailureOr<bool> hasChanged = forgetChangedSizes(iteration->state);
    if (failed(hasChanged))
      return failure();
    if (*hasChanged) {
      draft.leave();
      continue;
    }

    for (auto [before, after] : llvm::zip_equal(state, iteration->state))
      yielded.push_back(retype(node, after, before.getType()));
    bool isCounted = iteration->continues == 1;
    for (Value entry : iteration->entries)
      if (failed(push(draft, i, entry, isCounted)))
        return failure();
    return isCounted ? finishFor(draft)
                     : finishWhile(draft, iteration->continues);
  }
  return failure();
}

FailureOr<SmallVector<Value>> q::buildLoop(Node &node, Size limit,
                                           ValueRange initial, LoopBody body) {
  if (failed(node.track()))
    return failure();
  return LoopBuilder(node, limit, initial).run(body);
}
