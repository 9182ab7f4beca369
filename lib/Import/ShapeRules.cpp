//===- ShapeRules.cpp - Operators that read or change only shapes ---------===//

#include "Node.h"

using namespace mlir;
using namespace mlir::q;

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
  auto sizes =
      llvm::map_to_vector(ArrayRef(all).slice(start, count),
                          [&](Size size) { return size.materialize(b); });
  return node.define(b.build<FromSizesOp>(b.getI64Type(), sizes));
}

/// The size that gives `others` as many elements as `source`. Unknown sizes
/// that both have cancel, which often leaves a static result.
static FailureOr<Size> inferMissingSize(Node &node, SmallVector<Size> source,
                                        SmallVector<Size> others) {
  llvm::erase_if(others, [&](Size size) {
    auto *twin = llvm::find(source, size);
    if (size.getConstant() || twin == source.end())
      return false;
    source.erase(twin);
    return true;
  });
  Size divisor = product(others);
  if (divisor.getOr(1) <= 0)
    return node.error() << "cannot infer a size beside sizes whose product is "
                        << *divisor.getConstant();

  // Dividing the known factors first keeps `n * 8 / 8` the same size as `n`.
  auto *unknown =
      llvm::partition(source, [](Size s) { return s.getConstant(); });
  Size known = product(ArrayRef(source.begin(), unknown));
  if (divisor.getConstant() && known % divisor == 0)
    return product(ArrayRef(unknown, source.end())) * (known / divisor);
  return product(source) / max(divisor, 1);
}

static LogicalResult importReshape(Node &node) {
  SmallVector<Size> source = node.sizesOf(node.input(0));
  FailureOr<SmallVector<Size>> shape = node.sizesInput(1);
  if (failed(shape))
    return failure();

  bool zeroCopies = !node.intAttr("allowzero", 0);
  Size *missing = nullptr;
  SmallVector<Size> others;
  for (auto [axis, size] : llvm::enumerate(*shape)) {
    if (size == -1 && !missing) {
      missing = &size;
      continue;
    }
    if (size == 0 && zeroCopies && axis < source.size())
      size = source[axis];
    else if (size.getOr(1) < (zeroCopies ? 1 : 0))
      return node.error() << "invalid size " << *size.getConstant()
                          << " for axis " << axis;
    others.push_back(size);
  }
  if (missing) {
    FailureOr<Size> size = inferMissingSize(node, source, others);
    if (failed(size))
      return failure();
    *missing = *size;
  }
  return node.define(node.builder().reshape(node.input(0), *shape));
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

static LogicalResult importSqueeze(Node &node) {
  SmallVector<Size> shape = node.sizesOf(node.input(0));
  FailureOr<SmallVector<int64_t>> axes =
      node.axesInputOrAttr(1, std::ssize(shape));
  if (failed(axes))
    return failure();

  SmallVector<Size> kept;
  for (auto [axis, size] : llvm::enumerate(shape)) {
    if (axes->empty() && !size.getConstant())
      return node.error() << "expected axes, since axis " << axis
                          << " may or may not have size 1";
    if (axes->empty() ? size != 1 : !llvm::is_contained(*axes, axis))
      kept.push_back(size);
    else if (size.getOr(1) != 1)
      return node.error() << "expected axis " << axis << " to have size 1, got "
                          << *size.getConstant();
  }
  return node.define(node.builder().reshape(node.input(0), kept));
}

static LogicalResult importUnsqueeze(Node &node) {
  SmallVector<Size> shape = node.sizesOf(node.input(0));
  FailureOr<SmallVector<int64_t>> axes = node.intsInputOrAttr(1, "axes");
  if (succeeded(axes))
    axes = node.normalizeAxes(*axes, std::ssize(shape) + std::ssize(*axes));
  if (failed(axes))
    return failure();
  llvm::sort(*axes);
  for (int64_t axis : *axes)
    shape.insert(shape.begin() + axis, 1);
  return node.define(node.builder().reshape(node.input(0), shape));
}

static LogicalResult importExpand(Node &node) {
  FailureOr<SmallVector<Size>> shape = node.sizesInput(1);
  if (succeeded(shape))
    shape = node.broadcastShapes({node.sizesOf(node.input(0)), *shape});
  if (failed(shape))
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
