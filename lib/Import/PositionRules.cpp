//===- PositionRules.cpp - Results that follow from positions -------------===//

#include "Formula.h"
#include "Inputs.h"
#include "Movement.h"

using namespace mlir;
using namespace mlir::q;

using Requirement = ShapeRules::Requirement;

static LogicalResult importSize(Node &node) {
  return node.define(
      node.builder().fromSize(product(node.sizesOf(node.input(0)))));
}

static LogicalResult importTile(Node &node) {
  SmallVector<Size> shape = node.sizesOf(node.input(0));
  FailureOr<SmallVector<Size>> repeats = node.sizesInput(1);
  if (failed(repeats))
    return failure();
  if (repeats->size() != shape.size())
    return node.error() << "expected " << shape.size() << " repeats, got "
                        << repeats->size();

  // The repeats of each axis are a new axis before it.
  SmallVector<Size> split;
  SmallVector<int64_t> axes;
  for (auto [size, count] : llvm::zip(shape, *repeats)) {
    if (count != 1) {
      if (failed(node.requireSize(count, Requirement::AtLeast, 0,
                                  "the repeats")) ||
          failed(node.requireSize(count, Requirement::AtMost,
                                  kMaxElements / max(size, 1), "the repeats")))
        return failure();
      split.push_back(count);
    }
    axes.push_back(std::ssize(split));
    split.push_back(size);
    size = size * count;
  }
  GraphBuilder &b = node.builder();
  return node.define(b.reshape(b.broadcast(node.input(0), axes, split), shape));
}

/// How far above the main diagonal each element of a matrix lies.
static Term getDiagonals(Node &node, ArrayRef<Size> matrix) {
  Term rows = Term::positions(node, matrix, 0);
  return Term::positions(node, matrix, 1) - rows;
}

static LogicalResult importTrilu(Node &node) {
  GraphBuilder &b = node.builder();
  Term x(node, node.input(0));
  if (failed(requireLeastRank(node, 2)))
    return failure();
  FailureOr<Value> shift =
      node.input(1) ? node.scalarInput(1) : b.splat(b.getI64Type(), 0);
  if (failed(shift))
    return failure();
  Term edge(node, *shift);
  Term diagonal = getDiagonals(node, ArrayRef(node.sizesOf(x)).take_back(2));
  Term isKept = node.intAttr("upper", 1) ? edge <= diagonal : diagonal <= edge;
  return node.define(Value(select(isKept, x, 0)));
}

static LogicalResult importEyeLike(Node &node) {
  Value like = node.input(0);
  if (rankOf(like) != 2)
    return node.error() << "expected a matrix, got " << like.getType();
  FailureOr<Type> type = node.hasAttr("dtype") ? node.resultTypeAttr("dtype")
                                               : elementTypeOf(like);
  if (failed(type))
    return failure();
  Term diagonal = getDiagonals(node, node.sizesOf(like));
  return node.define(Value(
      equal(diagonal, Term::ofSize(node, node.intAttr("k", 0))).cast(*type)));
}

/// A number of elements that a scalar gives, which may follow from any data.
static FailureOr<Size> readCount(Node &node, Value scalar, const Twine &name) {
  GraphBuilder &b = node.builder();
  auto sizes = node.readSizes(b.cast(scalar, b.getI64Type()));
  if (!sizes)
    return failure();
  Size count = sizes->front();
  if (failed(node.requireSize(count, Requirement::AtLeast, 0, name)) ||
      failed(node.requireSize(count, Requirement::AtMost, kMaxElements, name)))
    return failure();
  return count;
}

static LogicalResult importOneHot(Node &node) {
  GraphBuilder &b = node.builder();
  SmallVector<Size> shape = node.sizesOf(node.input(0));
  int64_t rank = std::ssize(shape) + 1;
  FailureOr<int64_t> axis = node.axisAttr("axis", -1, rank);
  FailureOr<Value> given = node.scalarInput(1);
  if (failed(axis) || failed(given))
    return failure();
  FailureOr<Size> depth = readCount(node, *given, "the depth");
  Size count = product(node.sizesOf(node.input(2)));
  if (failed(depth) || failed(node.requireSize(count, Requirement::Equal, 2,
                                               "the number of values")))
    return failure();

  Term index = Term(node, node.input(0)).cast(b.getI64Type());
  index = select(index < 0, index + Term::ofSize(node, *depth), index);
  shape.insert(shape.begin() + *axis, *depth);
  index = {node, b.broadcast(index, getOtherAxes(*axis, rank), shape)};
  Value values = b.reshape(node.input(2), Size(2));
  Term off(node, takeEntry(node, values, 0, 0));
  Term on(node, takeEntry(node, values, 0, 1));
  return node.define(Value(
      select(equal(index, Term::positions(node, shape, *axis)), on, off)));
}

/// The value of a scalar, if it is an integer, or made from one.
static std::optional<Size> followWhole(Node &node, Value scalar) {
  if (std::optional<Tensor> known = node.lookUpConstant(scalar)) {
    if (known->isFloat())
      known = known->convertExactly(ElementType::I32);
    return known ? std::optional<Size>(known->getInt(0)) : std::nullopt;
  }
  if (auto cast = scalar.getDefiningOp<CastOp>();
      cast && (elementTypeOf(cast).isF32() || elementTypeOf(cast).isF64()))
    scalar = cast.getInput();
  auto followed = node.readSizes(scalar);
  return followed ? std::optional(followed->front()) : std::nullopt;
}

/// The length of a Range as index arithmetic, for a known step.
static std::optional<Size> followRange(Node &node) {
  std::optional<Size> low = followWhole(node, node.input(0));
  std::optional<Size> high = followWhole(node, node.input(1));
  Size step = followWhole(node, node.input(2)).value_or(0).getOr(0);
  if (!low || !high || step == 0)
    return std::nullopt;
  // The span and the step are unsigned, so neither overflows.
  if (step.getOr(0) < 0)
    std::tie(low, high, step) = std::tuple(high, low, 0 - step);
  if (*low == 0 && step == 1)
    return max(*high, 0);
  return ifEqual(min(*low, *high), *high, 0, (*high - *low - 1) / step + 1);
}

/// `ceil((limit - start) / delta)`, and at least 0.
static FailureOr<Size> countRange(Node &node, Term start, Term limit,
                                  Term delta) {
  if (isEverywhere(node.input(2), 0))
    return node.error() << "expected a delta other than 0";
  if (std::optional<Size> count = followRange(node))
    return *count;
  auto countWhole = [&] {
    Type wide = node.builder().getI64Type();
    Term low = select(delta < 0, limit, start).cast(wide);
    Term high = select(delta < 0, start, limit).cast(wide);
    Type natural = node.builder().getIntegerType(64, /*isSigned=*/false);
    Term span = (high - low).cast(natural);
    Term count = (span - 1) / abs(delta.cast(wide)).cast(natural) + 1;
    return select(high <= low, 0, count.cast(wide));
  };
  // As in ONNX Runtime and NumPy, the quotient is not rounded to float32.
  Type f64 = node.builder().getF64Type();
  Term count = elementTypeOf(delta).isInteger()
                   ? countWhole()
                   : max(ceil((limit - start).cast(f64) / delta.cast(f64)), 0);
  return readCount(node, select(equal(delta, 0), -1, count),
                   "the number of steps");
}

static LogicalResult importRange(Node &node) {
  node.ignoreAttrs({"stash_type"});
  SmallVector<Term> scalars;
  for (size_t i : {0, 1, 2}) {
    FailureOr<Value> scalar = node.scalarInput(i);
    if (failed(scalar))
      return failure();
    scalars.emplace_back(node, *scalar);
  }
  auto [start, delta] = std::pair(scalars[0], scalars[2]);
  FailureOr<Size> count = countRange(node, start, scalars[1], delta);
  if (failed(count))
    return failure();
  Term steps(node, node.builder().iota(*count));
  return node.define(Value(steps.cast(elementTypeOf(start)) * delta + start));
}

void q::addPositionRules(RuleTable &rules) {
  rules["EyeLike"] = importEyeLike;
  rules["OneHot"] = Rule(importOneHot).withDataAt(2);
  rules["Range"] = inFloat32<importRange>;
  rules["Size"] = importSize;
  rules["Tile"] = importTile;
  rules["Trilu"] = importTrilu;
}
