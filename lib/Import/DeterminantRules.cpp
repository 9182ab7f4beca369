//===- DeterminantRules.cpp - Determinants, by Gaussian elimination -------===//

#include "Formula.h"
#include "Inputs.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::q;

/// Up to here the steps are unrolled, so that they can be folded and exported.
static constexpr int64_t kLargestUnrolledSide = 8;

namespace {
struct Elimination {
  /// Clears column `k` with the row that has the largest entry there.
  void step(Size k);
  /// Takes all the steps in a loop.
  void repeat();

  Node &node;
  Size count;
  Size side;
  Term matrices;
  /// Of the pivots so far, with the sign of the swaps.
  Term products;
};
} // namespace

void Elimination::step(Size k) {
  GraphBuilder &b = node.builder();
  Type type = elementTypeOf(matrices);
  SmallVector<Size> shape = {count, side, side};
  Term current = Term::ofSize(node, k);
  auto pick = [&](Value tensor, int64_t axis) {
    return Term(node, b.build<GatherOp>(type, tensor, current, axis));
  };
  auto spread = [&](Value tensor, ArrayRef<int64_t> axes, size_t rank) {
    return Term(node,
                b.broadcast(tensor, axes, ArrayRef(shape).take_front(rank)));
  };

  // Earlier pivots' rows have been cleared too, so they need no mask.
  Term best(node, b.reshape(b.sort(abs(pick(matrices, 2)), 1,
                                   /*descending=*/true),
                            count));
  Term row = Term::positions(node, {count, side}, 1);
  Term other = spread(best, 0, 2);
  row = select(equal(row, current), other,
               select(equal(row, other), current, row));
  row =
      row + Term::positions(node, {count, side}, 0) * Term::ofSize(node, side);
  Term swapped(
      node, b.build<GatherOp>(type, b.reshape(matrices, {count * side, side}),
                              row, 0));

  Term top = pick(swapped, 1);
  Term pivot = pick(top, 1);
  Term factors =
      pick(swapped, 2) / spread(select(equal(pivot, 0), 1, pivot), 0, 2);
  matrices = swapped - spread(factors, {0, 1}, 3) * spread(top, {0, 2}, 3);
  products = products * select(equal(best, current), pivot, -pivot);
}

void Elimination::repeat() {
  GraphBuilder &b = node.builder();
  Value first = Size(0).materialize(b);
  Value end = side.materialize(b);
  auto loop = b.create<scf::ForOp>(first, end, Size(1).materialize(b),
                                   ValueRange{matrices, products});
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(loop.getBody());
  matrices = {node, b.reshape(loop.getRegionIterArg(0), {count, side, side})};
  products = {node, b.reshape(loop.getRegionIterArg(1), count)};
  step({b, loop.getInductionVar()});
  b.create<scf::YieldOp>(ValueRange{matrices, products});
  products = {node, loop.getResult(1)};
}

static LogicalResult importDet(Node &node) {
  Value input = node.input(0);
  SmallVector<Size> batch = node.sizesOf(input);
  if (failed(requireLeastRank(node, 2)))
    return failure();
  Size side = batch.pop_back_val();
  if (failed(node.requireSize(batch.pop_back_val(),
                              ShapeRules::Requirement::Equal, side,
                              "the height of a square matrix")))
    return failure();

  GraphBuilder &b = node.builder();
  Size count = product(batch);
  Value ones = b.broadcast(b.splat(elementTypeOf(input), 1), {}, count);
  Elimination elimination{node,
                          count,
                          side,
                          {node, b.reshape(input, {count, side, side})},
                          {node, ones}};
  if (side.getOr(kMaxElements) > kLargestUnrolledSide)
    elimination.repeat();
  else
    for (int64_t k : llvm::seq(side.getOr(0)))
      elimination.step(k);
  return node.define(b.reshape(elimination.products, batch));
}

void q::addDeterminantRules(RuleTable &rules) {
  rules["Det"] = inFloat32<importDet>;
}
