//===- PoolRules.cpp - Pools, and MaxPool's inverse -----------------------===//

#include "Inputs.h"
#include "Movement.h"
#include "Sampling.h"
#include "WindowAttributes.h"

using namespace mlir;
using namespace mlir::q;

/// `ceil_mode` adds a last, partial window unless that would start in the
/// padding. More padding at the end does the same for every input size.
static void padForCeilMode(WindowAttributes &window, ArrayRef<int64_t> stated) {
  size_t rank = window.shape.size();
  for (size_t i = 0; i < rank; ++i) {
    int64_t room = window.getSpan(i) - 1 - stated[rank + i];
    window.pads[rank + i] +=
        std::clamp<int64_t>(room, 0, window.strides[i] - 1);
  }
}

/// A pool whose padding is known only at run time.
static Value poolPadded(Node &node, ReductionKind kind, Value input,
                        const WindowAttributes &window) {
  GraphBuilder &b = node.builder();
  Type type = elementTypeOf(input);
  auto pool = [&](ReductionKind step, Value tensor, double fill) {
    Type element = elementTypeOf(tensor);
    return b.build<PoolOp>(
        element, step, window.padDynamically(b, tensor, b.splat(element, fill)),
        window.shape, window.strides, window.dilations, window.pads);
  };
  if (kind == ReductionKind::Max)
    return pool(kind, input,
                type.isInteger() ? static_cast<double>(getRange(type).min)
                                 : -HUGE_VAL);
  if (kind == ReductionKind::Sum || node.intAttr("count_include_pad", 0))
    return pool(kind, input, 0);
  input = b.cast(input, getSumType(type));
  Value sums = pool(ReductionKind::Sum, input, 0);
  Value counts = pool(ReductionKind::Sum, b.fillLike(input, 1), 0);
  return b.cast(b.elementwise(ElementwiseKind::Div, {sums, counts}), type);
}

static Value buildPool(Node &node, ReductionKind kind, Value input,
                       WindowAttributes window) {
  if (window.hasDynamicPads()) {
    node.ignoreAttrs({"ceil_mode"});
    return poolPadded(node, kind, input, window);
  }
  GraphBuilder &b = node.builder();
  SmallVector<int64_t> stated = window.pads;
  if (node.intAttr("count_include_pad", 0)) {
    auto [low, high] = window.getWindow().getTensorPads();
    input = b.pad(input, b.splat(elementTypeOf(input), 0), low, high);
    llvm::fill(window.pads, 0);
  }
  // With auto_pad the specification gives the same sizes in both modes.
  StringRef autoPad = node.stringAttr("auto_pad", "");
  if (node.intAttr("ceil_mode", 0) && (autoPad.empty() || autoPad == "NOTSET"))
    padForCeilMode(window, stated);
  return b.build<PoolOp>(elementTypeOf(input), kind, input, window.shape,
                         window.strides, window.dilations, window.pads);
}

static FailureOr<WindowAttributes> readPoolWindow(Node &node) {
  return WindowAttributes::read(node, node.input(0),
                                node.intsAttr("kernel_shape"));
}

static LogicalResult importAveragePool(Node &node) {
  FailureOr<WindowAttributes> window = readPoolWindow(node);
  if (failed(window))
    return failure();
  return node.define(
      buildPool(node, ReductionKind::Mean, node.input(0), *window));
}

/// The offset in the whole input of each window's first largest element.
static Value findLargest(Node &node, const WindowAttributes &window,
                         Value largest, bool isColumnMajor) {
  GraphBuilder &b = node.builder();
  SmallVector<Size> shape = node.sizesOf(node.input(0));
  SmallVector<Size> pooled = node.sizesOf(largest);
  ArrayRef<Size> extents = ArrayRef(shape).drop_front(2);
  ArrayRef<Size> counts = ArrayRef(pooled).drop_front(2);
  auto sides = llvm::to_vector_of<Size>(window.shape);
  Size planes = shape[0] * shape[1];
  Term offsets(node,
               b.reshape(window.locateWithin(node, sides, counts, extents),
                         {product(sides), product(counts)}));
  Term values(node, b.build<GatherOp>(
                        elementTypeOf(largest),
                        b.reshape(node.input(0), {planes, product(extents)}),
                        offsets, 1));
  Term best(node, b.reshape(largest, {planes, 1, product(counts)}));
  Term area = Term::ofSize(node, product(extents));
  Term candidates = select(
      (0 <= offsets) & (equal(values, best) | isNaN(values)), offsets, area);
  Term first(node, b.reduce(ReductionKind::Min, candidates, 1));
  if (isColumnMajor) {
    SmallVector<Term> coordinates;
    auto reversed = llvm::to_vector(llvm::reverse(extents));
    for (Size extent : reversed) {
      Term rest = first / Term::ofSize(node, extent);
      coordinates.push_back(first - rest * Term::ofSize(node, extent));
      first = rest;
    }
    first = linearize(coordinates, reversed);
  }
  return b.reshape(placeOnAxis({node, b.iota(planes)}, 0, 2) * area + first,
                   pooled);
}

static LogicalResult importMaxPool(Node &node) {
  bool isColumnMajor = node.intAttr("storage_order", 0);
  FailureOr<WindowAttributes> window = readPoolWindow(node);
  if (failed(window))
    return failure();
  Value largest = buildPool(node, ReductionKind::Max, node.input(0), *window);
  if (node.getNumOutputs() < 2)
    return node.define(largest);
  if (failed(node.track()))
    return failure();
  return node.define(
      {largest, findLargest(node, *window, largest, isColumnMajor)});
}

static LogicalResult importMaxUnpool(Node &node) {
  Value input = node.input(0);
  SmallVector<Size> shape = node.sizesOf(input);
  FailureOr<WindowAttributes> window = readPoolWindow(node);
  if (failed(window) || failed(requireInputShape(node, 1, shape)))
    return failure();
  Size count = product(shape);
  size_t rank = window->shape.size();
  for (size_t i = 0; i < rank; ++i) {
    Size &size = shape[i + 2];
    size = (size - 1) * window->strides[i] + window->shape[i] -
           window->pads[i] - window->pads[rank + i];
    if (failed(node.requireSize(size, ShapeRules::Requirement::AtLeast, 0,
                                "the result's size")))
      return failure();
  }
  FailureOr<SmallVector<Size>> wanted =
      node.input(2) ? node.sizesInput(2) : shape;
  if (failed(wanted) || failed(node.requireShape(*wanted)))
    return failure();
  if (wanted->size() != shape.size())
    return node.error() << "expected " << shape.size() << " sizes, got "
                        << wanted->size();

  GraphBuilder &b = node.builder();
  Type type = elementTypeOf(input);
  Value flat = b.build<ScatterOp>(
      type, ReductionKindAttr(), makeZeros(b, type, product(shape)),
      b.reshape(node.input(1), count), b.reshape(input, count));
  return node.define(cropOrPad(node, b.reshape(flat, shape),
                               SmallVector<Size>(shape.size(), 0), *wanted));
}

static Value poolGlobally(Node &node, ReductionKind kind, Value input) {
  GraphBuilder &b = node.builder();
  SmallVector<int64_t> axes = getOtherAxes({0, 1}, rankOf(input));
  SmallVector<Size> shape = node.sizesOf(input);
  for (int64_t axis : axes)
    shape[axis] = 1;
  return b.reshape(b.reduce(kind, input, axes), shape);
}

template <ReductionKind Kind>
static LogicalResult importGlobalPool(Node &node) {
  return node.define(poolGlobally(node, Kind, node.input(0)));
}

template <bool IsGlobal>
static LogicalResult importLpPool(Node &node) {
  auto p = static_cast<double>(node.intAttr("p", 2));
  if (p < 1)
    return node.error() << "expected p to be at least 1, got "
                        << node.intAttr("p", 2);
  Term x(node, node.input(0));
  Value powers = p == 2 ? x * x : pow(abs(x), p);
  Value sums;
  if (IsGlobal) {
    sums = poolGlobally(node, ReductionKind::Sum, powers);
  } else {
    FailureOr<WindowAttributes> window = readPoolWindow(node);
    if (failed(window))
      return failure();
    sums = buildPool(node, ReductionKind::Sum, powers, *window);
  }
  Term total(node, sums);
  return node.define(Value(p == 2 ? sqrt(total) : pow(total, 1 / p)));
}

void q::addPoolRules(RuleTable &rules) {
  rules["AveragePool"] = importAveragePool;
  rules["GlobalAveragePool"] = importGlobalPool<ReductionKind::Mean>;
  rules["GlobalLpPool"] = inFloat32<importLpPool</*IsGlobal=*/true>>;
  rules["GlobalMaxPool"] = importGlobalPool<ReductionKind::Max>;
  rules["LpPool"] = inFloat32<importLpPool</*IsGlobal=*/false>>;
  rules["MaxPool"] = importMaxPool;
  rules["MaxUnpool"] = importMaxUnpool;
}
