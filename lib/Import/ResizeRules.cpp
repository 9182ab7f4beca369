//===- ResizeRules.cpp - Resize and Upsample, as gathers ------------------===//

#include "Formula.h"
#include "PartialEvaluator.h"
#include "QDialect/Evaluator/Evaluator.h"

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
  /// Absent if the node gives sizes.
  std::optional<double> scale;
};

/// The sizes of one axis, as `f64` scalars.
struct Extents {
  Term from;
  Term to;
  /// `from` times the scale, of which `to` is the integer part.
  Term exactTo;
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

/// The scales, or else nothing if the node gives sizes.
static FailureOr<SmallVector<double>> readScales(Node &node) {
  size_t position = node.opset() < 11 ? 1 : 2;
  if (!node.input(position))
    return node.floatsAttr("scales");
  FailureOr<Tensor> scales = node.constantInput(position);
  if (failed(scales))
    return failure();
  return scales->getFloats();
}

/// Runtimes multiply in float32, where 10 * 0.7f is 7 and not just under.
static Size scaleSize(GraphBuilder &b, Size size, double scale) {
  if (scale == std::floor(scale))
    return size * static_cast<int64_t>(scale);
  return scaleInFloat32(b, size, scale);
}

/// The axes whose size changes.
static FailureOr<SmallVector<ResizedAxis>> readResizedAxes(Node &node) {
  SmallVector<Size> shape = node.sizesOf(node.input(0));
  int64_t rank = std::ssize(shape);
  auto axes =
      node.normalizeAxes(node.intsAttr("axes", getOtherAxes({}, rank)), rank);
  FailureOr<SmallVector<double>> scales = readScales(node);
  FailureOr<SmallVector<Size>> sizes =
      node.input(3) ? node.sizesInput(3) : SmallVector<Size>();
  if (failed(axes) || failed(scales) || failed(sizes))
    return failure();
  if (scales->size() + sizes->size() != axes->size() ||
      (!scales->empty() && !sizes->empty()))
    return node.error() << "expected " << axes->size()
                        << " scales or else sizes, got " << scales->size()
                        << " and " << sizes->size();

  SmallVector<ResizedAxis> resized;
  for (auto [i, axis] : llvm::enumerate(*axes)) {
    if (sizes->empty() ? (*scales)[i] == 1 : (*sizes)[i] == shape[axis])
      continue;
    ResizedAxis r{axis, shape[axis], 0, std::nullopt};
    if (sizes->empty())
      r.scale = (*scales)[i];
    if (r.scale && !(*r.scale > 0 && *r.scale <= kMaxResizedSize))
      return node.error() << "cannot resize axis " << axis << " by "
                          << *r.scale;
    std::string subject = "the size of axis " + std::to_string(axis);
    auto checkSize = [&](Size size, const Twine &what) {
      using Requirement = ShapeRules::Requirement;
      return succeeded(node.requireSize(size, Requirement::AtLeast, 1, what)) &&
             succeeded(node.requireSize(size, Requirement::AtMost,
                                        kMaxResizedSize, what));
    };
    if (!checkSize(r.from, subject))
      return failure();
    r.to = r.scale ? scaleSize(node.builder(), r.from, *r.scale) : (*sizes)[i];
    if (!checkSize(r.to, subject + " after resizing"))
      return failure();
    resized.push_back(r);
  }
  return resized;
}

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

static LogicalResult importResize(Node &node) {
  // These concern cubic and cropping modes, and windows wider than two.
  node.ignoreAttrs({"cubic_coeff_a", "extrapolation_value", "exclude_outside"});
  if (failed(node.requireIntAttr("antialias", 0)))
    return failure();
  if (StringRef policy = node.stringAttr("keep_aspect_ratio_policy", "stretch");
      policy != "stretch")
    return node.error() << "keep_aspect_ratio_policy '" << policy
                        << "' is not supported";

  Value result = node.input(0);
  StringRef mode = node.stringAttr("mode", "nearest");
  if (mode != "nearest" &&
      (mode != "linear" || elementTypeOf(result).isInteger()))
    return node.error() << "mode '" << mode << "' is not supported for "
                        << elementTypeOf(result);
  if (mode == "linear" && isNarrowFloat(elementTypeOf(result)))
    return node.importInFloat32(importResize);

  bool isOld = node.opset() < 11;
  StringRef transformName = node.stringAttr(
      "coordinate_transformation_mode", isOld ? "asymmetric" : "half_pixel");
  StringRef roundingName =
      node.stringAttr("nearest_mode", isOld ? "floor" : "round_prefer_floor");
  Transform transform = getTransform(transformName);
  if (!transform || !getRounding(roundingName))
    return node.error() << "mode '"
                        << (transform ? roundingName : transformName)
                        << "' is not supported";
  FailureOr<SmallVector<ResizedAxis>> axes = readResizedAxes(node);
  if (failed(axes))
    return failure();

  GraphBuilder &b = node.builder();
  auto toReal = [&](Value integers) {
    return Term(node, b.cast(integers, b.getF64Type()));
  };
  for (const ResizedAxis &r : *axes) {
    Term from = toReal(b.fromSize(r.from));
    Term to = toReal(b.fromSize(r.to));
    Term coordinates =
        clamp(transform({from, to, r.scale ? from * *r.scale : to},
                        toReal(b.iota(r.to))),
              0, from - 1);
    // Opset 10 leaves rounding open. ONNX Runtime rounds up when it shrinks.
    Snap snap = getRounding(isOld && r.scale < 1 ? "ceil" : roundingName);
    result = mode == "linear" ? interpolate(b, result, r.axis, coordinates)
                              : gatherAt(b, result, r.axis, snap(coordinates));
  }
  return node.define(result);
}

void q::addResizeRules(RuleTable &rules) {
  rules["Resize"] = {importResize, isAnyType,
                     "cubic; antialias; cropping; keeping the aspect ratio"};
  rules["Upsample"] = importResize;
}
