//===- ResizeRules.cpp - Resize and Upsample, as gathers ------------------===//

#include "Node.h"

#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::q;

/// The index tables are constants, which this keeps small.
static constexpr int64_t kMaxResizedSize = 1 << 24;

namespace {
struct ResizedAxis {
  int64_t axis;
  int64_t from;
  int64_t to;
  /// `from` times the scale, of which `to` is the integer part.
  double exactTo;
};

/// Maps an index of the result to a coordinate in the input.
using Transform = double (*)(const ResizedAxis &, double);
using Rounding = double (*)(double);
} // namespace

static double asymmetric(const ResizedAxis &r, double i) {
  return i * static_cast<double>(r.from) / r.exactTo;
}

static double halfPixel(const ResizedAxis &r, double i) {
  return asymmetric(r, i + 0.5) - 0.5;
}

static Transform getTransform(StringRef name) {
  return llvm::StringSwitch<Transform>(name)
      .Case("asymmetric", asymmetric)
      .Case("half_pixel", halfPixel)
      .Case("pytorch_half_pixel",
            [](const ResizedAxis &r, double i) {
              return r.to > 1 ? halfPixel(r, i) : 0;
            })
      .Case("half_pixel_symmetric",
            [](const ResizedAxis &r, double i) {
              return halfPixel(r,
                               i + (r.exactTo - static_cast<double>(r.to)) / 2);
            })
      .Case(
          "tf_half_pixel_for_nn",
          [](const ResizedAxis &r, double i) { return asymmetric(r, i + 0.5); })
      .Case("align_corners",
            [](const ResizedAxis &r, double i) {
              return r.to > 1
                         ? i * static_cast<double>(r.from - 1) / (r.exactTo - 1)
                         : 0;
            })
      .Default(nullptr);
}

static Rounding getRounding(StringRef name) {
  return llvm::StringSwitch<Rounding>(name)
      .Case("floor", [](double x) { return std::floor(x); })
      .Case("ceil", [](double x) { return std::ceil(x); })
      .Case("round_prefer_floor", [](double x) { return std::ceil(x - 0.5); })
      .Case("round_prefer_ceil", [](double x) { return std::floor(x + 0.5); })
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
    std::optional<int64_t> from = shape[axis].getConstant();
    if (!from || (!sizes->empty() && !(*sizes)[i].getConstant()))
      return node.error() << "resizing axis " << axis << " needs known sizes";
    double exact = sizes->empty() ? static_cast<double>(*from) * (*scales)[i]
                                  : static_cast<double>((*sizes)[i].getOr(0));
    // Runtimes multiply in float32, where 10 * 0.7f is 7 and not just under.
    float to = std::floor(static_cast<float>(exact));
    if (!(to >= 1 && to <= kMaxResizedSize) || *from == 0)
      return node.error() << "cannot resize axis " << axis << " from " << *from
                          << " to " << exact;
    resized.push_back({axis, *from, static_cast<int64_t>(to), exact});
  }
  return resized;
}

static Value gatherAt(GraphBuilder &b, Value input, const ResizedAxis &r,
                      ArrayRef<double> coordinates, Rounding rounding) {
  auto indices = llvm::map_to_vector(coordinates, rounding);
  return b.build<GatherOp>(
      elementTypeOf(input), input,
      b.constant(Tensor::fromFloats(ElementType::I64, r.to, indices)), r.axis);
}

static Value interpolate(GraphBuilder &b, Value input, const ResizedAxis &r,
                         ArrayRef<double> coordinates) {
  auto weigh = [&](StringRef rounding, auto getWeight) {
    Value side = gatherAt(b, input, r, coordinates, getRounding(rounding));
    Value weights = b.constant(
        Tensor::fromFloats(*toElementType(elementTypeOf(input)), r.to,
                           llvm::map_to_vector(coordinates, getWeight)));
    return b.elementwise(ElementwiseKind::Mul,
                         {side, b.broadcastAlong(weights, r.axis, side)});
  };
  Value below =
      weigh("floor", [](double x) { return 1 - (x - std::floor(x)); });
  Value above = weigh("ceil", [](double x) { return x - std::floor(x); });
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

  for (const ResizedAxis &r : *axes) {
    auto coordinates = llvm::map_to_vector(llvm::seq(r.to), [&](int64_t i) {
      return std::clamp(transform(r, static_cast<double>(i)), 0.0,
                        static_cast<double>(r.from - 1));
    });
    // Opset 10 leaves rounding open. ONNX Runtime rounds up when it shrinks.
    Rounding rounding =
        getRounding(isOld && r.to < r.from ? "ceil" : roundingName);
    result = mode == "linear"
                 ? interpolate(node.builder(), result, r, coordinates)
                 : gatherAt(node.builder(), result, r, coordinates, rounding);
  }
  return node.define(result);
}

void q::addResizeRules(RuleTable &rules) {
  rules["Resize"] = importResize;
  rules["Upsample"] = importResize;
}
