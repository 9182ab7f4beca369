//===- AxisRules.cpp - Reductions and normalizations along axes -----------===//

#include "Axes.h"
#include "Formula.h"
#include "Inputs.h"
#include "Movement.h"

using namespace mlir;
using namespace mlir::q;

using Kind = ReductionKind;

namespace {
/// Reduces the tensors of one shape along the same axes.
struct Reducer {
  Term reduce(Kind kind, Term x) const {
    return {x.getNode(), x.getNode().builder().reduce(kind, x, axes)};
  }
  /// Repeats what was reduced along the axes again.
  Term spread(Term x) const {
    return {x.getNode(), x.getNode().builder().broadcast(
                             x, getOtherAxes(axes, std::ssize(shape)), shape)};
  }
  SmallVector<Size> getKeptShape(bool keepsAxes) const {
    SmallVector<Size> kept;
    for (auto [axis, size] : llvm::enumerate(shape))
      if (bool isReduced = llvm::is_contained(axes, axis);
          keepsAxes || !isReduced)
        kept.push_back(isReduced ? 1 : size);
    return kept;
  }
  Term count(Node &node) const {
    return Term::ofSize(node, product(llvm::map_to_vector(
                                  axes, [&](int64_t i) { return shape[i]; })));
  }

  SmallVector<Size> shape;
  /// Sorted.
  SmallVector<int64_t> axes;
};
} // namespace

//===----------------------------------------------------------------------===//
// Reduce*
//===----------------------------------------------------------------------===//

using ReductionFormula = Term (*)(const Reducer &, Term);

template <Kind Plain>
static Term reducePlainly(const Reducer &r, Term x) {
  Type type = elementTypeOf(x);
  if (type.isInteger(1))
    return r
        .reduce(Plain, x.cast(IntegerType::get(type.getContext(), 8,
                                               IntegerType::Unsigned)))
        .cast(type);
  if (Plain != Kind::Mean || !type.isInteger())
    return r.reduce(Plain, x);
  Type wide = IntegerType::get(type.getContext(), 64,
                               cast<IntegerType>(type).getSignedness());
  Term sums = r.reduce(Kind::Sum, x.cast(wide));
  return (sums / r.count(x.getNode()).cast(wide)).cast(type);
}

static Term sumMagnitudes(const Reducer &r, Term x) {
  return r.reduce(Kind::Sum, abs(x));
}
static Term sumSquares(const Reducer &r, Term x) {
  return r.reduce(Kind::Sum, x * x);
}
static Term measureLength(const Reducer &r, Term x) {
  return sqrt(sumSquares(r, x));
}
static Term logOfSum(const Reducer &r, Term x) {
  return log(r.reduce(Kind::Sum, x));
}
static Term logOfSumOfExp(const Reducer &r, Term x) {
  Term largest = r.reduce(Kind::Max, x);
  Term shift = select(abs(largest) < HUGE_VAL, largest, 0);
  return logOfSum(r, exp(x - r.spread(shift))) + shift;
}

/// A formula that needs floats, and truncates for integers.
template <ReductionFormula Formula>
static Term inFloats(const Reducer &r, Term x) {
  Type type = elementTypeOf(x);
  Type real = type.isInteger() ? x.getNode().builder().getF64Type() : type;
  return Formula(r, x.cast(real)).cast(type);
}

/// Each axis becomes two, of which the second is reduced. One of them has the
/// axis's size, and the other has size 1.
static Value reduceUnknownAxes(Node &node, ReductionFormula formula,
                               ArrayRef<Size> axes, bool keepsAxes) {
  SmallVector<Size> shape = node.sizesOf(node.input(0));
  Reducer reducer;
  SmallVector<Size> kept;
  SmallVector<Size> packed(shape.size() - axes.size(), 0);
  Size keptSoFar = 0;
  for (int64_t i : llvm::seq(std::ssize(shape))) {
    Size isKept = 1;
    for (Size axis : axes)
      isKept = ifEqual(axis, i, 0, isKept);
    kept.push_back(ifEqual(isKept, 1, shape[i], 1));
    reducer.shape.append({kept.back(), ifEqual(isKept, 1, 1, shape[i])});
    reducer.axes.push_back(2 * i + 1);
    // A reduced axis holds a place only until the next kept one takes it.
    for (int64_t place : llvm::seq(std::ssize(packed)))
      packed[place] = ifEqual(keptSoFar, place, shape[i], packed[place]);
    keptSoFar = keptSoFar + isKept;
  }
  GraphBuilder &b = node.builder();
  Term split(node, b.reshape(node.input(0), reducer.shape));
  return b.reshape(formula(reducer, split), keepsAxes ? kept : packed);
}

template <ReductionFormula Formula>
static LogicalResult importReduction(Node &node) {
  Term x(node, node.input(0));
  int64_t rank = rankOf(x);
  bool keepsAxes = node.intAttr("keepdims", 1);
  bool emptyMeansNone = node.intAttr("noop_with_empty_axes", 0);
  FailureOr<SmallVector<Size>> axes = readAxes(node, 1, rank);
  if (failed(axes))
    return failure();

  Reducer reducer{node.sizesOf(x), {}};
  if (std::ssize(*axes) == rank || (axes->empty() && !emptyMeansNone))
    reducer.axes = getOtherAxes({}, rank);
  else if (llvm::all_of(*axes, [](Size axis) { return axis.getConstant(); }))
    reducer.axes =
        llvm::map_to_vector(*axes, [](Size axis) { return axis.getOr(0); });
  else
    return node.define(reduceUnknownAxes(node, Formula, *axes, keepsAxes));
  llvm::sort(reducer.axes);
  Value result = Formula(reducer, x);
  return node.define(
      keepsAxes ? node.builder().reshape(result, reducer.getKeptShape(true))
                : result);
}

//===----------------------------------------------------------------------===//
// Positions of extremes, and running reductions
//===----------------------------------------------------------------------===//

/// The first or last position of the extreme, on the one axis. NaN is both
/// extremes, as in NumPy.
static Term findExtreme(const Reducer &r, Kind kind, Term x, bool takesLast) {
  Node &node = x.getNode();
  Term isExtreme = equal(x, r.spread(r.reduce(kind, x)));
  if (!elementTypeOf(x).isInteger())
    isExtreme = isExtreme | isNaN(x);
  Term positions = Term::positions(node, r.shape, r.axes.front());
  return r.reduce(takesLast ? Kind::Max : Kind::Min,
                  select(isExtreme, positions, takesLast ? 0 : kMaxElements));
}

template <Kind Extreme>
static LogicalResult importArgExtreme(Node &node) {
  Term x(node, node.input(0));
  FailureOr<int64_t> axis = node.axisAttr("axis", 0, rankOf(x));
  if (failed(axis))
    return failure();
  Reducer reducer{node.sizesOf(x), {*axis}};
  if (failed(node.requireSize(reducer.shape[*axis],
                              ShapeRules::Requirement::AtLeast, 1,
                              "the size of axis " + Twine(*axis))))
    return failure();
  Term positions =
      findExtreme(reducer, Extreme, x, node.intAttr("select_last_index", 0));
  return node.define(node.builder().reshape(
      positions, reducer.getKeptShape(node.intAttr("keepdims", 1))));
}

template <Kind Running>
static LogicalResult importCumulative(Node &node) {
  Value x = node.input(0);
  FailureOr<Size> axis = readAxis(node, 1, rankOf(x));
  if (failed(axis))
    return failure();
  GraphBuilder &b = node.builder();
  RowView view(b, node.sizesOf(x), *axis);
  Size length = view.getLength();
  auto orient = [&, reverses = node.intAttr("reverse", 0)](Value rows) {
    return reverses ? reverseAxis(node, rows, rankOf(rows) - 1) : rows;
  };
  Value rows = orient(view.toRows(x));
  Type type = elementTypeOf(x);
  if (node.intAttr("exclusive", 0)) {
    SmallVector<int64_t> none(rankOf(rows), 0);
    SmallVector<int64_t> low = none;
    low.back() = 1;
    rows = b.pad(rows, b.splat(type, Running == Kind::Product), low, none);
    rows = sliceLast(node, rows, 0, length);
  }
  return node.define(
      view.fromRows(orient(b.build<ScanOp>(type, Running, rows))));
}

//===----------------------------------------------------------------------===//
// Normalizations
//===----------------------------------------------------------------------===//

/// Before opset 13, the softmax family works on `axis` and every axis after it.
static FailureOr<Reducer> readSoftmaxAxes(Node &node) {
  bool spansTail = node.opset() < 13;
  int64_t rank = rankOf(node.input(0));
  FailureOr<int64_t> first = node.axisAttr("axis", spansTail ? 1 : -1, rank);
  if (failed(first))
    return failure();
  return Reducer{
      node.sizesOf(node.input(0)),
      llvm::to_vector(llvm::seq(*first, spansTail ? rank : *first + 1))};
}

static LogicalResult importSoftmax(Node &node) {
  FailureOr<Reducer> r = readSoftmaxAxes(node);
  if (failed(r))
    return failure();
  Value x = node.input(0);
  return node.define(
      node.builder().build<SoftmaxOp>(elementTypeOf(x), x, r->axes));
}

static LogicalResult importLogSoftmax(Node &node) {
  FailureOr<Reducer> r = readSoftmaxAxes(node);
  if (failed(r))
    return failure();
  Term x(node, node.input(0));
  x = x - r->spread(r->reduce(Kind::Max, x));
  return node.define(Value(x - r->spread(logOfSum(*r, exp(x)))));
}

static LogicalResult importHardmax(Node &node) {
  FailureOr<Reducer> given = readSoftmaxAxes(node);
  if (failed(given))
    return failure();
  int64_t axis = given->axes.front();
  Reducer r{given->getKeptShape(/*keepsAxes=*/false), {axis}};
  r.shape.insert(
      r.shape.begin() + axis,
      product(ArrayRef(given->shape).slice(axis, given->axes.size())));
  GraphBuilder &b = node.builder();
  Term x(node, b.reshape(node.input(0), r.shape));
  Term first = r.spread(findExtreme(r, Kind::Max, x, /*takesLast=*/false));
  Term isFirst = equal(first, Term::positions(node, r.shape, axis));
  return node.define(b.reshape(isFirst.cast(elementTypeOf(x)), given->shape));
}

static LogicalResult importLpNormalization(Node &node) {
  Term x(node, node.input(0));
  FailureOr<int64_t> axis = node.axisAttr("axis", -1, rankOf(x));
  if (failed(axis))
    return failure();
  int64_t order = node.intAttr("p", 2);
  if (order != 1 && order != 2)
    return node.error() << "expected p to be 1 or 2, got " << order;
  Reducer r{node.sizesOf(x), {*axis}};
  Term norm = order == 1 ? sumMagnitudes(r, x) : measureLength(r, x);
  return node.define(
      Value(x / r.spread(select(equal(norm, 0), HUGE_VAL, norm))));
}

static LogicalResult importMeanVarianceNormalization(Node &node) {
  Term x(node, node.input(0));
  FailureOr<SmallVector<int64_t>> axes =
      node.normalizeAxes(node.intsAttr("axes", {0, 2, 3}), rankOf(x));
  if (failed(axes))
    return failure();
  llvm::sort(*axes);
  Reducer r{node.sizesOf(x),
            axes->empty() ? getOtherAxes({}, rankOf(x)) : *axes};
  x = x - r.spread(r.reduce(Kind::Mean, x));
  return node.define(
      Value(x / r.spread(sqrt(r.reduce(Kind::Mean, x * x)) + 1e-9F)));
}

/// In training mode the statistics are the batch's, and move the given ones.
static LogicalResult importBatchNormalization(Node &node) {
  if (failed(node.requireIntAttr("spatial", 1)))
    return failure();
  GraphBuilder &b = node.builder();
  Value input = node.input(0);
  if (failed(requireLeastRank(node, 2)))
    return failure();
  Type type = getSumType(elementTypeOf(input));
  Term x = Term(node, input).cast(type);
  Reducer r{node.sizesOf(x), getOtherAxes(1, rankOf(x))};
  SmallVector<Term> given;
  for (Value parameter : node.inputs().drop_front()) {
    if (rankOf(parameter) != 1)
      return node.error() << "expected parameters of rank 1, got "
                          << parameter.getType();
    if (failed(node.requireSize(node.sizesOf(parameter).front(),
                                ShapeRules::Requirement::Equal, r.shape[1],
                                "a parameter's size")))
      return failure();
    given.emplace_back(node, b.cast(parameter, type));
  }

  // Before opset 14, a node trains if it asks for the statistics.
  bool trains =
      node.intAttr("training_mode", node.opset() < 14 && node.hasOutput(1));
  double momentum = node.floatAttr("momentum", 0.9F);
  Term mean = trains ? r.reduce(Kind::Mean, x) : given[2];
  x = x - r.spread(mean);
  Term variance = trains ? r.reduce(Kind::Mean, x * x) : given[3];
  Term factor = given[0] / sqrt(variance + node.floatAttr("epsilon", 1e-5F));
  x = x * r.spread(factor);
  Value y = (x + r.spread(given[1])).cast(elementTypeOf(input));
  if (!trains)
    return node.define(y);
  auto move = [&](Term running, Term current) -> Value {
    Term kept = running * momentum;
    return (kept + current * (1 - momentum)).cast(elementTypeOf(node.input(3)));
  };
  return node.define({y, move(given[2], mean), move(given[3], variance)});
}

void q::addAxisRules(RuleTable &rules) {
  rules["ArgMax"] = importArgExtreme<Kind::Max>;
  rules["ArgMin"] = importArgExtreme<Kind::Min>;
  rules["BatchNormalization"] = importBatchNormalization;
  rules["CumProd"] = importCumulative<Kind::Product>;
  rules["CumSum"] = importCumulative<Kind::Sum>;
  rules["Hardmax"] = importHardmax;
  rules["LogSoftmax"] = inFloat32<importLogSoftmax>;
  rules["LpNormalization"] = inFloat32<importLpNormalization>;
  rules["MeanVarianceNormalization"] =
      inFloat32<importMeanVarianceNormalization>;
  rules["ReduceL1"] = importReduction<sumMagnitudes>;
  rules["ReduceL2"] = inFloat32<importReduction<inFloats<measureLength>>>;
  rules["ReduceLogSum"] = inFloat32<importReduction<inFloats<logOfSum>>>;
  rules["ReduceLogSumExp"] =
      inFloat32<importReduction<inFloats<logOfSumOfExp>>>;
  rules["ReduceMax"] = importReduction<reducePlainly<Kind::Max>>;
  rules["ReduceMean"] = importReduction<reducePlainly<Kind::Mean>>;
  rules["ReduceMin"] = importReduction<reducePlainly<Kind::Min>>;
  rules["ReduceProd"] = importReduction<reducePlainly<Kind::Product>>;
  rules["ReduceSum"] = importReduction<reducePlainly<Kind::Sum>>;
  rules["ReduceSumSquare"] = inFloat32<importReduction<sumSquares>>;
  rules["Softmax"] = importSoftmax;
}
