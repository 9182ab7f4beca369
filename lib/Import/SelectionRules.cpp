//===- SelectionRules.cpp - Operators whose data decide their shapes ------===//
//
// Kernels count what is selected, and the host reads that count as a size.
//
//===----------------------------------------------------------------------===//

#include "Formula.h"
#include "Movement.h"
#include "Regions.h"

using namespace mlir;
using namespace mlir::q;

static Term flattenTerm(Term x) {
  Node &node = x.getNode();
  return {node, node.builder().reshape(x, product(node.sizesOf(x)))};
}

static Term pick(Term table, Value indices, int64_t axis = 0,
                 bool isBatched = false) {
  Node &node = table.getNode();
  return {node, node.builder().build<GatherOp>(elementTypeOf(table), table,
                                               indices, axis, isBatched)};
}

/// A list of `count` zeros, but with `values[i]` at `indices[i]`.
static Term place(Size count, Term indices, Value values) {
  GraphBuilder &b = indices.getNode().builder();
  return {indices.getNode(),
          b.build<ScatterOp>(b.getI64Type(), ReductionKindAttr(),
                             makeZeros(b, b.getI64Type(), count), indices,
                             values)};
}

/// The number of elements that are set along `axes`.
static Term countSet(Term mask, ArrayRef<int64_t> axes) {
  GraphBuilder &b = mask.getNode().builder();
  return {mask.getNode(),
          b.reduce(ReductionKind::Sum, mask.cast(b.getI64Type()), axes)};
}

/// For each element of a list, the number that are set up to there, less one.
static Term numberSet(Term mask) {
  GraphBuilder &b = mask.getNode().builder();
  return Term(mask.getNode(),
              b.build<ScanOp>(b.getI64Type(), ReductionKind::Sum,
                              mask.cast(b.getI64Type()))) -
         1;
}

/// The row-major positions of the elements that are set.
static Term findSet(Term mask) {
  Node &node = mask.getNode();
  mask = flattenTerm(mask);
  Size total = node.sizesOf(mask).front();
  Size count = min(max(readSize(node, countSet(mask, 0)), 0), total);
  return place(count, select(mask, numberSet(mask), -1),
               node.builder().iota(total));
}

/// The index on each axis of row-major `positions` in `shape`.
static SmallVector<Term> splitPositions(Term positions, ArrayRef<Size> shape) {
  SmallVector<Term> index;
  for (Size size : llvm::reverse(shape)) {
    Term divisor = Term::ofSize(positions.getNode(), size);
    index.insert(index.begin(),
                 Term::apply(ElementwiseKind::Rem, {positions, divisor}));
    positions = positions / divisor;
  }
  return index;
}

/// Joins lists of one length along a new `axis`.
static Value stackLists(Node &node, ArrayRef<Term> lists, int64_t axis) {
  GraphBuilder &b = node.builder();
  SmallVector<Size> shape = node.sizesOf(lists.front());
  shape.insert(shape.begin() + axis, 1);
  auto parts = llvm::map_to_vector(
      lists, [&](Value list) { return b.reshape(list, shape); });
  return b.build<ConcatOp>(b.getI64Type(), parts, axis);
}

static LogicalResult importNonZero(Node &node) {
  GraphBuilder &b = node.builder();
  Term x(node, node.input(0));
  Term positions = findSet(x.cast(b.getI1Type()));
  if (rankOf(x) == 0)
    return node.define(
        makeZeros(b, b.getI64Type(), {0, node.sizesOf(positions)[0]}));
  return node.define(
      stackLists(node, splitPositions(positions, node.sizesOf(x)), 0));
}

/// Input 0 with its `axis`, or flat if the node has none.
static FailureOr<std::pair<Term, int64_t>> readDataAndAxis(Node &node) {
  Term x(node, node.input(0));
  if (!node.hasAttr("axis"))
    return std::pair(flattenTerm(x), int64_t{0});
  FailureOr<int64_t> axis = node.axisAttr("axis", 0, rankOf(x));
  if (failed(axis))
    return failure();
  return std::pair(x, *axis);
}

static LogicalResult importCompress(Node &node) {
  Value condition = node.input(1);
  if (rankOf(condition) != 1)
    return node.error() << "expected a condition of rank 1, got "
                        << condition.getType();
  FailureOr<std::pair<Term, int64_t>> input = readDataAndAxis(node);
  if (failed(input))
    return failure();
  auto [x, axis] = *input;
  Size length = min(node.sizesOf(x)[axis], node.sizesOf(condition).front());
  Term mask(node, sliceAxis(node, condition, 0, 0, length));
  return node.define(Value(pick(x, findSet(mask), axis)));
}

//===----------------------------------------------------------------------===//
// Unique
//===----------------------------------------------------------------------===//

static Term sortList(Term list) {
  Node &node = list.getNode();
  return {node, node.builder().sort(list, node.sizesOf(list).front(),
                                    /*descending=*/false)};
}

/// The lexicographic order: stable sorts by each column, from the last.
static FailureOr<Term> sortRows(Term rows) {
  Node &node = rows.getNode();
  SmallVector<Size> shape = node.sizesOf(rows);
  if (shape[1] == 1)
    return sortList(flattenTerm(rows));
  FailureOr<SmallVector<Value>> results =
      buildLoop(node, shape[1], node.builder().iota(shape[0]),
                [&](Size i, ValueRange state) {
                  Term column(node, takeEntry(node, rows, 1, shape[1] - 1 - i));
                  return Iteration{{pick({node, state[0]},
                                         sortList(pick(column, state[0])))}};
                });
  if (failed(results))
    return failure();
  return Term(node, results->front());
}

static LogicalResult importUnique(Node &node) {
  GraphBuilder &b = node.builder();
  FailureOr<std::pair<Term, int64_t>> input = readDataAndAxis(node);
  if (failed(input))
    return failure();
  auto [x, axis] = *input;
  SmallVector<Size> others = node.sizesOf(x);
  Size length = others[axis];
  others.erase(others.begin() + axis);
  Term rows(node,
            b.reshape(moveAxis(b, x, axis, 0), {length, product(others)}));
  if (elementTypeOf(x).isInteger(1))
    rows = rows.cast(b.getI8Type());
  FailureOr<Term> order = sortRows(rows);
  if (failed(order))
    return failure();

  // A run of equal rows starts with the one that came first.
  Term slots(node, b.iota(length));
  Term current = pick(rows, *order);
  Term previous = pick(rows, pick(*order, slots - 1));
  Term isSame = equal(current, previous) | (isNaN(current) & isNaN(previous));
  Term isStart = equal(slots, 0) | (0 < countSet(equal(isSame, 0), 1));
  Term starts = findSet(isStart);
  Size count = node.sizesOf(starts).front();
  Term runs(node, b.iota(count));
  Term ends = select(runs + 1 < Term::ofSize(node, count),
                     pick(starts, runs + 1), Term::ofSize(node, length));
  Term firsts = pick(*order, starts);
  Term inverse = place(length, *order, numberSet(isStart));
  Term counts = ends - starts;
  if (node.intAttr("sorted", 1) == 0) {
    Term byArrival = sortList(firsts);
    firsts = pick(firsts, byArrival);
    inverse = pick(place(count, byArrival, runs), inverse);
    counts = pick(counts, byArrival);
  }
  return node.define({pick(x, firsts, axis), firsts, inverse, counts});
}

//===----------------------------------------------------------------------===//
// NonMaxSuppression
//===----------------------------------------------------------------------===//

namespace {
/// The extent of boxes along one axis of the image.
struct Extent {
  Term low, high;
};
} // namespace

/// Of the boxes that `order`, of shape [batch, classes, candidates], lists.
static Extent readExtent(Term boxes, Term order, int64_t axis,
                         bool isCentered) {
  Node &node = boxes.getNode();
  GraphBuilder &b = node.builder();
  SmallVector<Size> shape = node.sizesOf(order);
  auto read = [&](int64_t field) {
    Term all = pick({node, takeEntry(node, boxes, 2, field)},
                    b.reshape(order, {shape[0], shape[1] * shape[2]}), 1,
                    /*isBatched=*/true);
    return Term(node, b.reshape(all, shape));
  };
  Term x = read(axis);
  Term y = read(axis + 2);
  return isCentered ? Extent{x - y / 2, x + y / 2}
                    : Extent{min(x, y), max(x, y)};
}

/// Whether each box overlaps the `chosen` one of its class by more than
/// `limit`.
static Term overlapsChosen(ArrayRef<Extent> extents, Term chosen, Term limit) {
  auto ofChosen = [&](Term all) {
    return pick(all, chosen, 2, /*isBatched=*/true);
  };
  auto getOverlap = [&](const Extent &x) {
    return max(min(x.high, ofChosen(x.high)) - max(x.low, ofChosen(x.low)), 0);
  };
  Term area =
      (extents[0].high - extents[0].low) * (extents[1].high - extents[1].low);
  Term shared = getOverlap(extents[0]) * getOverlap(extents[1]);
  return (0 < shared) & (limit < shared / (area + ofChosen(area) - shared));
}

/// All classes advance together. In each round every one keeps its best box
/// that is left, and drops those that overlap it.
static LogicalResult importNonMaxSuppression(Node &node) {
  GraphBuilder &b = node.builder();
  Term boxes(node, node.input(0));
  Term scores(node, node.input(1));
  if (rankOf(boxes) != 3 || rankOf(scores) != 3)
    return node.error() << "expected boxes and scores of rank 3, got "
                        << node.input(0).getType() << " and "
                        << node.input(1).getType();
  int64_t format = node.intAttr("center_point_box", 0);
  if (format != 0 && format != 1)
    return node.error() << "expected center_point_box 0 or 1, got " << format;
  SmallVector<Size> shape = node.sizesOf(scores);
  SmallVector<Size> wanted = {shape[0], shape[2], 4};
  for (auto [size, bound] : llvm::zip_equal(node.sizesOf(boxes), wanted))
    if (failed(node.requireSize(size, ShapeRules::Requirement::Equal, bound,
                                "a size of the boxes")))
      return failure();
  boxes = {node, b.reshape(boxes, wanted)};
  auto readOr = [&](size_t i, Type type) {
    return node.input(i) ? node.scalarInput(i) : b.splat(type, 0);
  };
  FailureOr<Value> most = readOr(2, b.getI64Type());
  FailureOr<Value> overlapLimit = readOr(3, b.getF32Type());
  FailureOr<Value> scoreLimit = readOr(4, b.getF32Type());
  if (failed(most) || failed(overlapLimit) || failed(scoreLimit))
    return failure();

  if (llvm::is_contained(shape, 0))
    return node.define(makeZeros(b, b.getI64Type(), {0, 3}));

  // Only as many boxes as pass in the fullest class take part.
  Term passes =
      node.input(4) ? Term(node, *scoreLimit) < scores : equal(scores, scores);
  Size fullest =
      readSize(node, b.reduce(ReductionKind::Max, countSet(passes, 2), {0, 1}));
  shape[2] = min(max(fullest, 0), shape[2]);
  Term order(node, b.sort(select(passes, scores, -HUGE_VAL), shape[2],
                          /*descending=*/true));
  Extent extents[] = {readExtent(boxes, order, 0, format == 1),
                      readExtent(boxes, order, 1, format == 1)};

  auto iterate = [&](Size, ValueRange state) {
    Term isLeft(node, state[0]);
    Term places = Term::positions(node, shape, 2);
    Value best =
        b.reduce(ReductionKind::Min,
                 select(isLeft, places, Term::ofSize(node, shape[2])), 2);
    Term chosen(node, b.reshape(best, {shape[0], shape[1], 1}));
    Term isChosen = equal(places, chosen);
    isLeft = isLeft & equal(isChosen | overlapsChosen(extents, chosen,
                                                      {node, *overlapLimit}),
                            0);
    return Iteration{{isLeft, Term(node, state[1]) | isChosen},
                     {},
                     readSize(node, countSet(isLeft, {0, 1, 2}))};
  };
  FailureOr<SmallVector<Value>> results =
      buildLoop(node, min(max(readSize(node, *most), 0), shape[2]),
                {pick(passes, order, 2, /*isBatched=*/true),
                 makeZeros(b, b.getI1Type(), shape)},
                iterate);
  if (failed(results))
    return failure();
  Term kept = findSet({node, results->back()});
  SmallVector<Term> index = splitPositions(kept, shape);
  index.back() = pick(flattenTerm(order), kept);
  return node.define(stackLists(node, index, 1));
}

void q::addSelectionRules(RuleTable &rules) {
  rules["Compress"] = importCompress;
  rules["NonMaxSuppression"] = importNonMaxSuppression;
  rules["NonZero"] = importNonZero;
  rules["Unique"] = importUnique;
}
