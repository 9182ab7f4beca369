//===- ResizeRules.cpp - Resize and Upsample, as gathers ------------------===//

#include "Inputs.h"
#include "Movement.h"
#include "PartialEvaluator.h"
#include "QDialect/Evaluator/Evaluator.h"
#include "Sampling.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::q;

/// The index tables may be constants, which this keeps small.
static constexpr int64_t kMaxResizedSize = 1 << 24;

namespace {
struct ResizedAxis {
  int64_t axis;
  Size from;
  Size to;
  /// `from` times the scale, as an `f64` scalar. `to` is a whole number near
  /// it.
  Term exactTo;
};

/// The sizes of one axis and the part of it that is kept, as `f64` scalars.
struct Extents {
  Term from;
  Term to;
  Term exactTo;
  Term start = 0;
  Term end = 1;
};

/// Maps indices of the result to coordinates in the input.
using Transform = Term (*)(const Extents &, Term);
using Snap = Term (*)(Term);
} // namespace

static Term asymmetric(const Extents &r, Term i) {
  return i * r.from / r.exactTo;
}

static Term halfPixel(const Extents &r, Term i) {
  return asymmetric(r, i + 0.5) - 0.5;
}

static Term crop(const Extents &r, Term i) {
  Term length = (r.end - r.start) * (r.from - 1);
  return r.start * (r.from - 1) +
         select(r.to <= 1, length / 2, i * length / (r.exactTo - 1));
}

static Transform getTransform(StringRef name) {
  return llvm::StringSwitch<Transform>(name)
      .Case("asymmetric", asymmetric)
      .Case("half_pixel", halfPixel)
      .Case("pytorch_half_pixel",
            [](const Extents &r, Term i) {
              return select(r.to <= 1, 0, halfPixel(r, i));
            })
      .Case("half_pixel_symmetric",
            [](const Extents &r, Term i) {
              return halfPixel(r, i + (r.exactTo - r.to) / 2);
            })
      .Case("tf_half_pixel_for_nn",
            [](const Extents &r, Term i) { return asymmetric(r, i + 0.5); })
      .Case("align_corners",
            [](const Extents &r, Term i) {
              return select(r.to <= 1, 0, i * (r.from - 1) / (r.exactTo - 1));
            })
      .Case("tf_crop_and_resize", crop)
      .Default(nullptr);
}

static Snap getRounding(StringRef name) {
  return llvm::StringSwitch<Snap>(name)
      .Case("floor", [](Term x) { return floor(x); })
      .Case("ceil", [](Term x) { return ceil(x); })
      .Case("round_prefer_floor", [](Term x) { return ceil(x - 0.5); })
      .Case("round_prefer_ceil", [](Term x) { return floor(x + 0.5); })
      .Default(nullptr);
}

//===----------------------------------------------------------------------===//
// Sizes
//===----------------------------------------------------------------------===//

static Term toReal(Node &node, Size size) {
  return Term::ofSize(node, size).cast(node.builder().getF64Type());
}

/// Entry `i` of a vector, as a scalar. It is a constant even if exporters have
/// joined it to others that are not.
static Value takeScalar(Node &node, Value vector, int64_t i) {
  GraphBuilder &b = node.builder();
  if (std::optional<Tensor> known = node.lookUpConstant(vector))
    return b.splat(elementTypeOf(vector), known->getFloat(i));
  if (auto joined = vector.getDefiningOp<ConcatOp>();
      joined && countElements(shapeOf(vector)))
    for (Value part : joined.getInputs()) {
      if (i < shapeOf(part).front())
        return takeScalar(node, part, i);
      i -= shapeOf(part).front();
    }
  return takeEntry(node, vector, 0, i);
}

static LogicalResult checkResizedSize(Node &node, Size size, int64_t axis,
                                      StringRef when = "") {
  using enum ShapeRules::Requirement::Relation;
  std::string subject = ("the size of axis " + Twine(axis) + when).str();
  return success(
      succeeded(node.requireSize(size, AtLeast, 0, subject)) &&
      succeeded(node.requireSize(size, AtMost, kMaxResizedSize, subject)));
}

/// Runtimes multiply in float32, where 10 * 0.7f is 7 and not just under.
static LogicalResult applyScale(Node &node, ResizedAxis &r, Term scale) {
  GraphBuilder &b = node.builder();
  r.exactTo = toReal(node, r.from) * scale.cast(b.getF64Type());
  if (std::optional<Tensor> known = getConstant(scale)) {
    double factor = known->getFloat(0);
    if (!(factor > 0 && factor <= kMaxResizedSize))
      return node.error() << "cannot resize axis " << r.axis << " by "
                          << factor;
    r.to = scaleInFloat32(b, r.from, factor);
    return success();
  }
  Term size = select(0 < scale, r.exactTo.cast(b.getF32Type()), -1);
  std::optional<SmallVector<Size>> sizes =
      node.readSizes(size.cast(b.getI64Type()));
  if (sizes)
    r.to = sizes->front();
  return success(sizes.has_value());
}

/// Gives all axes the smallest or the largest of their scales.
static void keepAspectRatio(Node &node, MutableArrayRef<ResizedAxis> axes,
                            bool takesSmallest) {
  Size to = axes.front().to;
  Size from = axes.front().from;
  for (const ResizedAxis &r : axes.drop_front()) {
    Size excess = (r.to * from - to * r.from) * (takesSmallest ? 1 : -1);
    to = ifNegative(excess, r.to, to);
    from = ifNegative(excess, r.from, from);
  }
  from = max(from, 1);
  for (ResizedAxis &r : axes) {
    r.to = (r.from * to * 2 + from) / (from * 2);
    r.exactTo = toReal(node, r.from * to) / toReal(node, from);
  }
}

/// Leaves out the axes that are known to stay as they are, unless `keepsAll`.
static FailureOr<SmallVector<ResizedAxis>> readResizedAxes(Node &node,
                                                           bool keepsAll) {
  GraphBuilder &b = node.builder();
  SmallVector<Size> shape = node.sizesOf(node.input(0));
  int64_t rank = std::ssize(shape);
  auto axes =
      node.normalizeAxes(node.intsAttr("axes", getOtherAxes({}, rank)), rank);
  Value scales = node.input(node.opset() < 11 ? 1 : 2);
  if (!scales) {
    SmallVector<double> stated = node.floatsAttr("scales");
    scales = b.constant(
        Tensor::fromFloats(ElementType::F32, std::ssize(stated), stated));
  }
  if (rankOf(scales) != 1 || !countElements(shapeOf(scales)))
    return node.error() << "expected a list of scales of a known length, got "
                        << scales.getType();
  FailureOr<SmallVector<Size>> sizes =
      node.input(3) ? node.sizesInput(3) : SmallVector<Size>();
  if (failed(axes) || failed(sizes))
    return failure();
  size_t numScales = shapeOf(scales).front();
  if (numScales + sizes->size() != axes->size() ||
      (numScales != 0 && !sizes->empty()))
    return node.error() << "expected " << axes->size()
                        << " scales or else sizes, got " << numScales << " and "
                        << sizes->size();
  StringRef policy = node.stringAttr("keep_aspect_ratio_policy", "stretch");
  if (!llvm::is_contained({"stretch", "not_larger", "not_smaller"}, policy))
    return node.error() << "unknown keep_aspect_ratio_policy '" << policy
                        << "'";
  bool keepsRatio = policy != "stretch" && !sizes->empty();

  SmallVector<ResizedAxis> resized;
  for (auto [i, axis] : llvm::enumerate(*axes)) {
    Value scale = sizes->empty()
                      ? takeScalar(node, scales, static_cast<int64_t>(i))
                      : nullptr;
    if (!keepsAll && !keepsRatio &&
        (scale ? isEverywhere(scale, 1) : (*sizes)[i] == shape[axis]))
      continue;
    Size to = scale ? 0 : (*sizes)[i];
    ResizedAxis r{axis, shape[axis], to, toReal(node, to)};
    if (failed(checkResizedSize(node, r.from, axis)) ||
        (scale && failed(applyScale(node, r, {node, scale}))) ||
        failed(checkResizedSize(node, r.to, axis, " after resizing")))
      return failure();
    resized.push_back(r);
  }
  if (keepsRatio)
    keepAspectRatio(node, resized, policy == "not_larger");
  return resized;
}

//===----------------------------------------------------------------------===//
// Elements
//===----------------------------------------------------------------------===//

/// Converts a table, and makes it a constant if the sizes are known.
static Value finishTable(GraphBuilder &b, Value table, Type type) {
  table = b.cast(table, type);
  std::optional<Tensor> known = evaluateConstant(table);
  return known ? b.constant(*known) : table;
}

static Value gatherAt(GraphBuilder &b, Value input, int64_t axis,
                      Value indices) {
  return b.build<GatherOp>(elementTypeOf(input), input,
                           finishTable(b, indices, b.getI64Type()), axis);
}

static Value interpolate(GraphBuilder &b, Value input, int64_t axis,
                         Term coordinates) {
  auto weigh = [&](Value indices, Value weights) {
    Value side = gatherAt(b, input, axis, indices);
    weights = finishTable(b, weights, elementTypeOf(input));
    return b.elementwise(ElementwiseKind::Mul,
                         {side, b.broadcastAlong(weights, axis, side)});
  };
  Term fraction = coordinates - floor(coordinates);
  Value below = weigh(floor(coordinates), 1 - fraction);
  Value above = weigh(ceil(coordinates), fraction);
  return b.elementwise(ElementwiseKind::Add, {below, above});
}

/// A filter of any width, which `stretches` when the axis shrinks.
static Value applyFilter(Node &node, Value input, const ResizedAxis &r,
                         Term coordinates, Filter filter, bool stretches) {
  Size reach = filter.getRadius();
  if (stretches)
    reach = max(reach, ceilDiv(reach * r.from * 2, max(r.to * 2 - 1, 1)));
  Term scale = stretches ? min(r.exactTo / toReal(node, r.from), 1) : 1;
  Taps taps = Taps::around(coordinates, reach, [&](Term distance) {
    return filter.weigh(distance * scale);
  });
  if (node.intAttr("exclude_outside", 0))
    taps.dropOutside(r.from);
  GraphBuilder &b = node.builder();
  Term total(node, b.reduce(ReductionKind::Sum, taps.weights, 0));
  Value weights =
      finishTable(b, taps.weights / select(equal(total, 0), 1, total),
                  elementTypeOf(input));
  Value values = gatherAt(b, input, r.axis, taps.indices);
  weights = b.broadcast(weights, {r.axis, r.axis + 1}, node.sizesOf(values));
  return b.reduce(ReductionKind::Sum,
                  b.elementwise(ElementwiseKind::Mul, {values, weights}),
                  r.axis);
}

static LogicalResult importResize(Node &node) {
  node.ignoreAttrs({"extrapolation_value", "exclude_outside"});
  bool isOld = node.opset() < 11;
  StringRef mode = node.stringAttr("mode", "nearest");
  StringRef transformName = node.stringAttr(
      "coordinate_transformation_mode", isOld ? "asymmetric" : "half_pixel");
  StringRef roundingName =
      node.stringAttr("nearest_mode", isOld ? "floor" : "round_prefer_floor");
  std::optional<Filter::Kind> kind = Filter::parse(mode);
  Transform transform = getTransform(transformName);
  for (auto [isKnown, name] :
       {std::pair(kind.has_value(), mode),
        std::pair(!!transform, transformName),
        std::pair(!!getRounding(roundingName), roundingName)})
    if (!isKnown)
      return node.error() << "unknown mode '" << name << "'";
  Filter filter{*kind, node.floatAttr("cubic_coeff_a", -0.75)};
  bool antialiases = node.intAttr("antialias", 0);
  bool crops = transform == crop && node.input(1);
  FailureOr<SmallVector<ResizedAxis>> axes = readResizedAxes(node, crops);
  if (failed(axes) || (crops && failed(requireInputShape(
                                    node, 1, Size(2 * std::ssize(*axes))))))
    return failure();

  GraphBuilder &b = node.builder();
  Type f64 = b.getF64Type();
  Type type = elementTypeOf(node.input(0));
  Type real =
      type.getIntOrFloatBitWidth() <= 16 || type.isF32() ? b.getF32Type() : f64;
  Value result = b.cast(node.input(0), *kind == Filter::Nearest ? type : real);
  SmallVector<std::pair<int64_t, Value>> outside;
  for (auto [i, r] : llvm::enumerate(*axes)) {
    Extents extents{toReal(node, r.from), toReal(node, r.to), r.exactTo};
    if (transform == crop) {
      auto readEdge = [&](size_t entry, double whole) {
        return crops ? b.cast(takeScalar(node, node.input(1),
                                         static_cast<int64_t>(entry)),
                              f64)
                     : b.splat(f64, whole);
      };
      extents.start = {node, readEdge(i, 0)};
      extents.end = {node, readEdge(i + axes->size(), 1)};
      if (r.from == r.to && isEverywhere(extents.start, 0) &&
          isEverywhere(extents.end, 1))
        continue;
    }
    Term x = transform(extents, Term(node, b.iota(r.to)).cast(f64));
    Term inside = clamp(x, 0, extents.from - 1);
    // Opset 10 leaves rounding open. ONNX Runtime rounds up when it shrinks.
    if (*kind == Filter::Nearest && node.opset() == 10)
      result = gatherAt(
          b, result, r.axis,
          select(r.exactTo < extents.from, ceil(inside), floor(inside)));
    else if (*kind == Filter::Nearest)
      result = gatherAt(b, result, r.axis, getRounding(roundingName)(inside));
    else if (*kind == Filter::Linear && !antialiases)
      result = interpolate(b, result, r.axis, inside);
    else
      result = applyFilter(node, result, r, x, filter, antialiases);
    if (crops)
      outside.emplace_back(r.axis, 0 < abs(x - inside));
  }

  for (auto [axis, mask] : outside)
    result = b.elementwise(
        ElementwiseKind::Select,
        {b.broadcastAlong(finishTable(b, mask, b.getI1Type()), axis, result),
         b.fillLike(result, node.floatAttr("extrapolation_value", 0)), result});
  if (type.isInteger() && *kind != Filter::Nearest) {
    result = roundToInteger({node, result}, Rounding::TiesToEven);
    // A cast to a wider integer saturates.
    if (real.isF32())
      result =
          clamp(Term(node, result), static_cast<double>(getRange(type).min),
                static_cast<double>(getRange(type).max));
  }
  return node.define(b.cast(result, type));
}

void q::addResizeRules(RuleTable &rules) {
  rules["Resize"] = importResize;
  rules["Upsample"] = importResize;
}
