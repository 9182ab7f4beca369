//===- IndexRules.cpp - Operators that take or give indices ---------------===//

#include "Axes.h"
#include "Formula.h"
#include "Movement.h"

#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::q;

/// Adds `extent` to the negative indices.
static Value countFromEnd(GraphBuilder &b, Value indices, Size extent) {
  if (isConstantWhere(indices, [](double index) { return index >= 0; }))
    return indices;
  Value size = b.broadcastAlong(
      b.cast(b.fromSize(extent), elementTypeOf(indices)), 0, indices);
  return b.elementwise(ElementwiseKind::Select,
                       {b.elementwise(ElementwiseKind::Less, indices, 0),
                        b.elementwise(ElementwiseKind::Add, {indices, size}),
                        indices});
}

/// Refuses constants that are out of range. The extents take turns.
static LogicalResult checkKnownIndices(Node &node, Value indices,
                                       ArrayRef<Size> extents) {
  std::optional<Tensor> known = getConstant(indices);
  for (int64_t i = 0; known && i < known->size(); ++i) {
    int64_t index = known->getInt(i);
    std::optional<int64_t> extent = extents[i % extents.size()].getConstant();
    if (extent && (index < -*extent || index >= *extent))
      return node.error() << "index " << index << " is out of range for size "
                          << *extent;
  }
  return success();
}

static LogicalResult importGather(Node &node) {
  GraphBuilder &b = node.builder();
  Value input = node.input(0);
  Value indices = node.input(1);
  FailureOr<int64_t> axis = node.axisAttr("axis", 0, rankOf(input));
  if (failed(axis))
    return failure();

  Size extent = node.sizesOf(input)[*axis];
  if (failed(checkKnownIndices(node, indices, extent)))
    return failure();
  indices = countFromEnd(b, indices, extent);
  return node.define(
      b.build<GatherOp>(elementTypeOf(input), input, indices, *axis));
}

static Value gatherInRows(GraphBuilder &b, Value rows, Value indices) {
  int64_t last = rankOf(rows) - 1;
  return b.build<GatherOp>(elementTypeOf(rows), rows, indices, last,
                           /*batched=*/last > 0);
}

static LogicalResult importGatherElements(Node &node) {
  Value input = node.input(0);
  Value indices = node.input(1);
  int64_t rank = rankOf(input);
  FailureOr<int64_t> axis = node.axisAttr("axis", 0, rank);
  if (failed(axis))
    return failure();
  if (rankOf(indices) != rank)
    return node.error() << "expected indices of rank " << rank << ", got "
                        << indices.getType();

  // The indices may be shorter than the data on the other axes.
  GraphBuilder &b = node.builder();
  SmallVector<Size> shape = node.sizesOf(indices);
  shape[*axis] = node.sizesOf(input)[*axis];
  if (shape != node.sizesOf(input))
    input = b.slice(input, SmallVector<Size>(rank, 0), shape,
                    SmallVector<int64_t>(rank, 1));
  if (failed(checkKnownIndices(node, indices, shape[*axis])))
    return failure();
  RowView view(b, shape, *axis);
  indices = view.toRows(countFromEnd(b, indices, shape[*axis]));
  return node.define(
      view.fromRows(gatherInRows(b, view.toRows(input), indices)));
}

namespace {
/// Builds row-major offsets, one axis after the other.
class Offsets {
public:
  explicit Offsets(Node &node) : node(node) {}

  /// Takes indices that are known to be in range.
  void addPositions(Term index, Size extent) {
    offsets = offsets ? *offsets * Term::ofSize(node, extent) + index : index;
  }
  /// Takes any indices, of which the negative ones count from the end.
  void addIndices(Value given, Size extent) {
    GraphBuilder &b = node.builder();
    Term index(node, countFromEnd(b, b.cast(given, b.getI64Type()), extent));
    Term isInside = (0 <= index) & (index < Term::ofSize(node, extent));
    isValid = isValid ? *isValid & isInside : isInside;
    addPositions(index, extent);
  }
  /// -1 where any index is out of range.
  Value get() const { return select(*isValid, *offsets, -1); }

private:
  Node &node;
  std::optional<Term> offsets;
  std::optional<Term> isValid;
};

/// What the index tuples of GatherND and ScatterND address.
struct Entries {
  /// The data, with one axis for all that the tuples and the batch address.
  Value table;
  /// An index into that axis for each tuple.
  Value offsets;
};
} // namespace

static FailureOr<Entries> addressTuples(Node &node, int64_t batchRank) {
  Value indices = node.input(1);
  SmallVector<Size> shape = node.sizesOf(node.input(0));
  SmallVector<Size> tuples = node.sizesOf(indices);
  int64_t rank = std::ssize(shape);
  if (batchRank < 0 || batchRank >= std::min(rank, rankOf(indices)))
    return node.error() << "expected data and indices of a rank above "
                        << batchRank << ", which is at least 0, got " << rank
                        << " and " << rankOf(indices);
  int64_t length = shapeOf(indices).back();
  if (length < 1 || length > rank - batchRank)
    return node.error() << "expected index tuples of a known length from 1 to "
                        << rank - batchRank << ", got " << indices.getType();
  ArrayRef<Size> extents = ArrayRef(shape).slice(batchRank, length);
  if (failed(checkKnownIndices(node, indices, extents)))
    return failure();

  Offsets offsets(node);
  tuples.back() = 1;
  for (int64_t axis : llvm::seq(batchRank)) {
    if (failed(node.requireSize(tuples[axis], ShapeRules::Requirement::Equal,
                                shape[axis],
                                "axis " + Twine(axis) + " of the indices")))
      return failure();
    offsets.addPositions(Term::positions(node, tuples, axis), shape[axis]);
  }
  for (int64_t i : llvm::seq(length))
    offsets.addIndices(sliceLast(node, indices, i, 1), extents[i]);

  SmallVector<Size> table = {
      product(ArrayRef(shape).take_front(batchRank + length))};
  llvm::append_range(table, ArrayRef(shape).drop_front(batchRank + length));
  GraphBuilder &b = node.builder();
  return Entries{b.reshape(node.input(0), table),
                 b.reshape(offsets.get(), ArrayRef(tuples).drop_back())};
}

static LogicalResult importGatherND(Node &node) {
  FailureOr<Entries> entries =
      addressTuples(node, node.intAttr("batch_dims", 0));
  if (failed(entries))
    return failure();
  return node.define(node.builder().build<GatherOp>(
      elementTypeOf(entries->table), entries->table, entries->offsets, 0));
}

/// Scatters the node's updates, which must have `shape`.
static LogicalResult defineScatter(Node &node, Entries entries,
                                   ArrayRef<Size> shape) {
  SmallVector<Size> actual = node.sizesOf(node.input(2));
  if (actual.size() != shape.size())
    return node.error() << "expected updates of rank " << shape.size()
                        << ", got " << node.input(2).getType();
  for (size_t axis : llvm::seq(shape.size()))
    if (failed(node.requireSize(actual[axis], ShapeRules::Requirement::Equal,
                                shape[axis],
                                "axis " + Twine(axis) + " of the updates")))
      return failure();

  using enum ReductionKind;
  Type type = elementTypeOf(node.input(0));
  bool isLogical = type.isInteger(1);
  StringRef name = node.stringAttr("reduction", "none");
  auto kind = llvm::StringSwitch<std::optional<ReductionKind>>(name)
                  .Case("add", isLogical ? Max : Sum)
                  .Case("mul", Product)
                  .Case("max", Max)
                  .Case("min", Min)
                  .Default(std::nullopt);
  if (!kind && name != "none")
    return node.error() << "unknown reduction '" << name << "'";

  GraphBuilder &b = node.builder();
  Type carrier = kind && isLogical ? b.getI8Type() : type;
  SmallVector<Size> rows = node.sizesOf(entries.table);
  rows.front() = product(shape.take_front(rankOf(entries.offsets)));
  Value table = b.cast(entries.table, carrier);
  Value offsets = b.reshape(entries.offsets, rows.front());
  Value result = b.build<ScatterOp>(
      carrier, kind ? ReductionKindAttr::get(b.getContext(), *kind) : nullptr,
      table, offsets, b.cast(b.reshape(node.input(2), rows), carrier));
  return node.define(
      b.reshape(b.cast(result, type), node.sizesOf(node.input(0))));
}

static LogicalResult importScatterND(Node &node) {
  FailureOr<Entries> entries = addressTuples(node, /*batchRank=*/0);
  if (failed(entries))
    return failure();
  SmallVector<Size> shape = node.sizesOf(node.input(1));
  int64_t length = shape.pop_back_val().getOr(0);
  shape.append(llvm::to_vector(
      ArrayRef(node.sizesOf(node.input(0))).drop_front(length)));
  return defineScatter(node, *entries, shape);
}

static LogicalResult importScatterElements(Node &node) {
  Value indices = node.input(1);
  SmallVector<Size> extents = node.sizesOf(node.input(0));
  SmallVector<Size> shape = node.sizesOf(indices);
  FailureOr<int64_t> axis = node.axisAttr("axis", 0, std::ssize(extents));
  if (failed(axis) || failed(checkKnownIndices(node, indices, extents[*axis])))
    return failure();
  if (shape.size() != extents.size())
    return node.error() << "expected indices of rank " << extents.size()
                        << ", got " << indices.getType();

  Offsets offsets(node);
  for (int64_t i : llvm::seq(std::ssize(shape))) {
    if (i == *axis)
      offsets.addIndices(indices, extents[i]);
    else if (failed(node.requireSize(shape[i], ShapeRules::Requirement::AtMost,
                                     extents[i],
                                     "axis " + Twine(i) + " of the indices")))
      return failure();
    else
      offsets.addPositions(Term::positions(node, shape, i), extents[i]);
  }
  Value table = node.builder().reshape(node.input(0), product(extents));
  return defineScatter(node, {table, offsets.get()}, shape);
}

static LogicalResult importReverseSequence(Node &node) {
  SmallVector<Size> shape = node.sizesOf(node.input(0));
  int64_t batchAxis = node.intAttr("batch_axis", 1);
  int64_t timeAxis = node.intAttr("time_axis", 0);
  if (std::minmax({batchAxis, timeAxis}) != std::pair<int64_t, int64_t>(0, 1))
    return node.error()
           << "expected the batch and time axes to be 0 and 1, got "
           << batchAxis << " and " << timeAxis;
  if (shape.size() < 2 || rankOf(node.input(1)) != 1)
    return node.error()
           << "expected an input of rank 2 or more and lengths of rank 1, got "
           << node.input(0).getType() << " and " << node.input(1).getType();

  GraphBuilder &b = node.builder();
  ArrayRef<Size> plane = ArrayRef(shape).take_front(2);
  Term lengths = min(Term(node, b.broadcast(node.input(1), batchAxis, plane)),
                     Term::ofSize(node, shape[timeAxis]));
  Term index[] = {Term::positions(node, plane, 0),
                  Term::positions(node, plane, 1)};
  Term &time = index[timeAxis];
  time = select(time < lengths, lengths - 1 - time, time);
  SmallVector<Size> table(llvm::drop_begin(shape));
  table.front() = product(plane);
  Value entries = b.reshape(node.input(0), table);
  return node.define(
      b.build<GatherOp>(elementTypeOf(entries), entries,
                        index[0] * Term::ofSize(node, shape[1]) + index[1], 0));
}

static LogicalResult importTopK(Node &node) {
  // A sorted result serves those who ask for any order.
  node.ignoreAttrs({"sorted"});
  FailureOr<int64_t> axis = node.axisAttr("axis", -1, rankOf(node.input(0)));
  FailureOr<SmallVector<Size>> count =
      node.input(1) ? node.sizesInput(1)
                    : SmallVector<Size>{node.intAttr("k", 0)};
  if (failed(axis) || failed(count))
    return failure();
  if (count->size() != 1)
    return node.error() << "expected one value for K, got " << count->size();
  if (failed(node.requireSize(count->front(), ShapeRules::Requirement::AtLeast,
                              0, "K")))
    return failure();

  GraphBuilder &b = node.builder();
  RowView view(b, node.sizesOf(node.input(0)), *axis);
  Value rows = view.toRows(node.input(0));
  Value indices = b.sort(rows, count->front(), node.intAttr("largest", 1));
  Value values = view.fromRows(gatherInRows(b, rows, indices));
  return node.define({values, view.fromRows(indices)});
}

void q::addIndexRules(RuleTable &rules) {
  rules["Gather"] = importGather;
  rules["GatherElements"] = importGatherElements;
  rules["GatherND"] = importGatherND;
  rules["ReverseSequence"] = importReverseSequence;
  rules["Scatter"] = importScatterElements;
  rules["ScatterElements"] = importScatterElements;
  rules["ScatterND"] = importScatterND;
  rules["TopK"] = importTopK;
}
