//===- ShapeRules.cpp - Operators that read or change only shapes ---------===//

#include "Axes.h"
#include "Broadcasts.h"
#include "Inputs.h"
#include "QDialect/Dialect/IR/Nodes.h"
#include "QDialect/Support/SizeAlgebra.h"

using namespace mlir;
using namespace mlir::q;

using Requirement = ShapeRules::Requirement;

static LogicalResult importShape(Node &node) {
  SmallVector<Size> all = node.sizesOf(node.input(0));
  int64_t rank = std::ssize(all);
  auto readEnd = [&](StringRef name, int64_t fallback) {
    int64_t axis = node.intAttr(name, fallback);
    return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  int64_t start = readEnd("start", 0);
  int64_t count = std::max<int64_t>(readEnd("end", rank) - start, 0);

  GraphBuilder &b = node.builder();
  ArrayRef<int64_t> known = shapeOf(node.input(0)).slice(start, count);
  if (!ShapedType::isDynamicShape(known))
    return node.define(
        b.constant(Tensor::fromInts(ElementType::I64, count, known)));
  SmallVector<Value> sizes;
  for (Size size : ArrayRef(all).slice(start, count)) {
    // What the model computes from a size can rely on this.
    if (failed(node.requireSize(size, Requirement::AtLeast, 0,
                                "the input's size")))
      return failure();
    sizes.push_back(size.materialize(b));
  }
  return node.define(b.build<FromSizesOp>(b.getI64Type(), sizes));
}

/// The size that gives `others` as many elements as `source`. Factors that both
/// have cancel, which often leaves a static result.
static Size inferMissingSize(GraphBuilder &b, ArrayRef<Size> source,
                             ArrayRef<Size> others) {
  Size count = product(source);
  Size divisor = 1;
  for (Size size : others) {
    if (std::optional<Size> quotient = cancelFactor(b, count, size))
      count = *quotient;
    else
      divisor = divisor * size;
  }
  return count / max(divisor, 1);
}

static LogicalResult importReshape(Node &node) {
  GraphBuilder &b = node.builder();
  SmallVector<Size> source = node.sizesOf(node.input(0));
  FailureOr<SmallVector<Size>> shape = node.sizesInput(1);
  if (failed(shape))
    return failure();

  bool zeroCopies = !node.intAttr("allowzero", 0);
  bool statesMissing = llvm::is_contained(*shape, -1);
  // For each axis, -1 if its size is the missing one, and else 0.
  SmallVector<Size> marks;
  Size missing = 0;
  for (auto [axis, size] : llvm::enumerate(*shape)) {
    // A size that comes from another tensor's stands for itself, even if 0.
    bool mayCopy = size.getConstant() || dependsOnElements(b, size);
    bool canCopy = zeroCopies && axis < source.size();
    if (size.getOr(1) < (missing == 1 ? 0 : -1) ||
        (size == 0 && zeroCopies && !canCopy))
      return node.error() << "invalid size " << *size.getConstant()
                          << " for axis " << axis;
    marks.push_back(mayCopy || !statesMissing ? min(size, 0) : 0);
    if (failed(
            node.requireSize(marks.back(), Requirement::AtLeast, -1, "a size")))
      return failure();
    missing = missing - marks.back();
    if (mayCopy && canCopy)
      size = ifEqual(size, 0, source[axis], size);
    size = ifNegative(marks.back(), 1, size);
  }
  if (failed(node.requireSize(missing, Requirement::AtMost, 1,
                              "the number of -1s")) ||
      failed(node.requireShape(*shape)))
    return failure();
  if (statesMissing && llvm::is_contained(*shape, 0))
    return node.error()
           << "cannot infer a size beside sizes whose product is 0";

  Size inferred = missing == 0 ? 0 : inferMissingSize(b, source, *shape);
  for (auto [size, mark] : llvm::zip_equal(*shape, marks))
    size = ifNegative(mark, inferred, size);
  return node.define(*shape == source ? node.input(0)
                                      : b.reshape(node.input(0), *shape));
}

static LogicalResult importFlatten(Node &node) {
  SmallVector<Size> shape = node.sizesOf(node.input(0));
  // The axis may also be the rank itself.
  int64_t rank = std::ssize(shape);
  FailureOr<int64_t> axis =
      node.intAttr("axis", 1) == rank ? rank : node.axisAttr("axis", 1, rank);
  if (failed(axis))
    return failure();
  return node.define(node.builder().reshape(
      node.input(0), {product(ArrayRef(shape).take_front(*axis)),
                      product(ArrayRef(shape).drop_front(*axis))}));
}

/// For each axis below `rank`, its position among those that `axes` lacks, or
/// else -1.
static SmallVector<Size> numberOtherAxes(ArrayRef<Size> axes, int64_t rank) {
  return llvm::map_to_vector(llvm::seq(rank), [&](int64_t axis) {
    Size position = axis;
    for (Size given : axes)
      position = position - ifNegative(given - axis, 1, 0);
    for (Size given : axes)
      position = ifEqual(given, axis, -1, position);
    return position;
  });
}

static LogicalResult importSqueeze(Node &node) {
  SmallVector<Size> shape = node.sizesOf(node.input(0));
  int64_t rank = std::ssize(shape);
  FailureOr<SmallVector<Size>> axes = readAxes(node, 1, rank);
  if (failed(axes))
    return failure();
  if (axes->empty()) {
    for (auto [axis, size] : llvm::enumerate(shape)) {
      // The result's rank is fixed now, so an unknown size must stay.
      if (!size.getConstant() && !isKnownAtMost(node.builder(), 2, size))
        node.builder().checkSizes(ifEqual(size, 1, 1, 0), Requirement::Equal, 0,
                                  describeLocation(node.builder().getLoc()) +
                                      ": axis " + Twine(axis) +
                                      " has size 1 only at run time; give the "
                                      "axes, or fix that size");
      if (size == 1)
        axes->push_back(static_cast<int64_t>(axis));
    }
  }

  SmallVector<Size> kept(rank - axes->size(), 1);
  for (auto [axis, size, position] :
       llvm::enumerate(shape, numberOtherAxes(*axes, rank))) {
    Size dropped = ifNegative(position, size, 1);
    if (dropped.getOr(1) != 1)
      return node.error() << "expected axis " << axis << " to have size 1, got "
                          << *size.getConstant();
    if (failed(node.requireSize(dropped, Requirement::Equal, 1,
                                "a size that is squeezed")))
      return failure();
    for (int64_t i : llvm::seq(std::ssize(kept)))
      kept[i] = ifEqual(position, i, size, kept[i]);
  }
  return node.define(node.builder().reshape(node.input(0), kept));
}

static LogicalResult importUnsqueeze(Node &node) {
  SmallVector<Size> source = node.sizesOf(node.input(0));
  FailureOr<SmallVector<Size>> axes = readList(node, 1, "axes");
  if (failed(axes))
    return failure();
  int64_t rank = std::ssize(source) + std::ssize(*axes);
  SmallVector<Size> shape(rank, 1);
  if (failed(node.requireShape(shape)))
    return failure();
  if (axes = readAxes(node, 1, rank); failed(axes))
    return failure();

  for (auto [size, position] : llvm::zip(shape, numberOtherAxes(*axes, rank)))
    for (int64_t i : llvm::seq(std::ssize(source)))
      size = ifEqual(position, i, source[i], size);
  return node.define(node.builder().reshape(node.input(0), shape));
}

static LogicalResult importExpand(Node &node) {
  FailureOr<SmallVector<Size>> wanted = node.sizesInput(1);
  if (failed(wanted))
    return failure();
  FailureOr<SmallVector<Size>> shape =
      node.broadcastShapes({node.sizesOf(node.input(0)), *wanted});
  if (failed(shape) || failed(node.requireShape(*shape)))
    return failure();
  for (auto [size, target] :
       llvm::zip(llvm::reverse(*wanted), llvm::reverse(*shape)))
    if (failed(requireStretches(node, size, target)))
      return failure();
  // A broadcast even of equal shapes states, and so checks, the unknown sizes.
  Value result = *node.broadcastTo(node.input(0), *shape);
  if (result == node.input(0) && node.sizesOf(result) != *shape)
    result = node.builder().broadcast(result, getOtherAxes({}, rankOf(result)),
                                      *shape);
  return node.define(result);
}

void q::addShapeRules(RuleTable &rules) {
  rules["Expand"] = importExpand;
  rules["Flatten"] = importFlatten;
  rules["Reshape"] = importReshape;
  rules["Shape"] = importShape;
  rules["Squeeze"] = importSqueeze;
  rules["Unsqueeze"] = importUnsqueeze;
}
