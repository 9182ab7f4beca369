//===- Broadcasts.cpp - NumPy's rule, for known and unknown sizes ---------===//

#include "Broadcasts.h"

#include "QDialect/Dialect/IR/Nodes.h"
#include "QDialect/Support/SizeAlgebra.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::q;

/// Of two different sizes, one of them unknown and neither known to be 1.
static Size findCommonSize(GraphBuilder &b, Size x, Size y) {
  if (x.getConstant() || y.getConstant())
    return x.getConstant() ? x : y;
  // A table that is cut to the sequence's length is no longer than that.
  for (auto [size, other] : {std::pair(x, y), std::pair(y, x)})
    if (isKnownAtMost(b, other, size) || isKnownAtMost(b, other, 1))
      return size;
  if (isKnownAtMost(b, 2, x) || isKnownAtMost(b, 2, y))
    return isKnownAtMost(b, 2, x) ? x : y;
  return getBroadcastSize(b, x, y);
}

/// Whether `size` may be 1 while `target` is not.
static bool mayStretch(GraphBuilder &b, Size size, Size target) {
  return !size.getConstant() &&
         (target == 0 || !isKnownAtMost(b, min(target, 2), size));
}

LogicalResult q::requireStretches(const Node &node, Size size, Size target) {
  if (size == target)
    return success();
  return node.requireSize(ifEqual(size, 1, target, size),
                          ShapeRules::Requirement::Equal, target,
                          "a size that is broadcast");
}

FailureOr<SmallVector<Size>>
Node::broadcastShapes(ArrayRef<SmallVector<Size>> shapes) const {
  SmallVector<Size> common;
  for (ArrayRef<Size> shape : shapes) {
    if (shape.size() > common.size())
      common.insert(common.begin(), shape.size() - common.size(), Size(1));
    for (auto [size, other] :
         llvm::zip(llvm::reverse(common), llvm::reverse(shape))) {
      if (other == 1 || other == size)
        continue;
      if (size != 1 && size.getConstant() && other.getConstant())
        return error() << "cannot broadcast sizes " << *size.getConstant()
                       << " and " << *other.getConstant() << " together";
      size = size == 1 ? other : findCommonSize(builder(), size, other);
    }
  }
  return common;
}

FailureOr<Value> Node::broadcastTo(Value tensor, ArrayRef<Size> shape) const {
  GraphBuilder &b = builder();
  int64_t added = std::ssize(shape) - rankOf(tensor);
  if (added < 0)
    return error() << "cannot broadcast " << tensor.getType() << " to rank "
                   << shape.size();
  SmallVector<Size> keptSizes;
  SmallVector<int64_t> keptAxes;
  bool needsBroadcast = added > 0;
  for (auto [i, size] : llvm::enumerate(sizesOf(tensor))) {
    int64_t axis = added + static_cast<int64_t>(i);
    Size target = shape[axis];
    if (size == 1) {
      needsBroadcast |= target != 1;
      continue;
    }
    if (size.getConstant() && target.getConstant() && size != target)
      return error() << "cannot broadcast size " << size.getOr(0) << " of "
                     << tensor.getType() << " to " << target.getOr(0);
    if (size != target && mayStretch(b, size, target)) {
      if (failed(requireStretches(*this, size, target)))
        return failure();
      tensor =
          b.build<GatherOp>(elementTypeOf(tensor), tensor, b.iota(target), i);
      size = target;
    }
    // Unknown sizes that must be equal go on as one value.
    needsBroadcast |=
        size != target && !size.getConstant() && !target.getConstant();
    keptSizes.push_back(size);
    keptAxes.push_back(axis);
  }
  if (!needsBroadcast)
    return tensor;
  if (std::ssize(keptAxes) < rankOf(tensor))
    tensor = b.reshape(tensor, keptSizes);
  return b.broadcast(tensor, keptAxes, shape);
}

FailureOr<SmallVector<Value>>
Node::broadcastTogether(ValueRange tensors) const {
  FailureOr<SmallVector<Size>> shape = broadcastShapes(llvm::map_to_vector(
      tensors, [&](Value tensor) { return sizesOf(tensor); }));
  if (failed(shape))
    return failure();
  // Each tensor suits the common shape, so this cannot fail.
  return llvm::to_vector_of<Value>(llvm::map_range(
      tensors, [&](Value tensor) { return *broadcastTo(tensor, *shape); }));
}

//===----------------------------------------------------------------------===//
// Stretches that cannot happen
//===----------------------------------------------------------------------===//

namespace {
/// What a common size must be, and the operation that says so.
struct RequiredSize {
  Value size;
  Operation *cause;
};
using RequiredSizes = llvm::MapVector<Value, RequiredSize>;
} // namespace

static void findRequiredSizes(Operation *op, GraphBuilder &b,
                              SizeTracker &sizes, RequiredSizes &required) {
  b.setInsertionPoint(op);
  ShapeRules rules(op);
  SmallVector<Size> symbols = sizes.bind(rules);
  for (const ShapeRules::Requirement &rule : rules.getRequirements()) {
    if (rule.relation != ShapeRules::Requirement::Equal ||
        !isa<AffineSymbolExpr>(rule.actual) ||
        !isa<AffineSymbolExpr>(rule.bound))
      continue;
    OpFoldResult x = evaluate(rule.actual, symbols).getFoldResult(b);
    OpFoldResult y = evaluate(rule.bound, symbols).getFoldResult(b);
    for (auto [common, part] : {std::pair(x, y), std::pair(y, x)})
      if (isBroadcastSizeOf(common, part) &&
          cast<Value>(common).getParentBlock() == op->getBlock())
        required.insert({cast<Value>(common), {cast<Value>(part), op}});
  }
}

void q::dropImpossibleStretches(Operation *function, GraphBuilder &b,
                                SizeTracker &sizes) {
  RequiredSizes required;
  SmallVector<GatherOp> stretches;
  function->walk([&](GatherOp op) {
    if (op.getIndices().getDefiningOp<IotaOp>() &&
        !op.getType().hasStaticShape())
      stretches.push_back(op);
  });
  if (stretches.empty())
    return;
  function->walk([&](ShapedOpInterface op) {
    if (!op->use_empty())
      findRequiredSizes(op, b, sizes, required);
  });

  auto settle = [&](Size size) {
    auto value = dyn_cast<Value>(size.getFoldResult(b));
    while (required.contains(value))
      value = required[value].size;
    return value;
  };
  for (GatherOp op : stretches) {
    int64_t axis = op.getAxisAttr().getInt();
    Value size = settle(sizes.getDim(op.getInput(), axis));
    if (size && size == settle(sizes.getDim(op, axis)) &&
        op.getType() == op.getInput().getType())
      op.replaceAllUsesWith(op.getInput());
  }
  for (auto [common, requirement] : required) {
    Value size = settle({b, common});
    common.replaceAllUsesWith(size);
    b.setInsertionPointAfterValue(common);
    b.setLoc(requirement.cause->getLoc());
    b.checkSizes({b, common}, ShapeRules::Requirement::Equal, {b, size},
                 describeOrigin(requirement.cause) +
                     ": the inputs do not suit a size that is broadcast");
  }
}
