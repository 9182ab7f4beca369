//===- PartialEvaluator.cpp - Small tensors at import time ----------------===//

#include "PartialEvaluator.h"

#include "QDialect/Evaluator/Evaluator.h"

using namespace mlir;
using namespace mlir::q;

/// Enough for any list of sizes, axes or pads.
static constexpr int64_t kMaxFollowedElements = 256;

static bool isSmall(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && type.hasStaticShape() &&
         type.getNumElements() <= kMaxFollowedElements;
}

/// Narrower integers would wrap where index arithmetic does not.
static bool holdsSizes(Value value) {
  Type type = elementTypeOf(value);
  return type.isSignlessInteger(64) || type.isSignlessInteger(32);
}

std::optional<Tensor> PartialEvaluator::getConstant(Value value) const {
  if (auto known = constants.find(value); known != constants.end())
    return known->second;
  return q::getConstant(value);
}

std::optional<SmallVector<Size>>
PartialEvaluator::getElements(Value value) const {
  if (auto known = elements.find(value); known != elements.end())
    return known->second;
  std::optional<Tensor> constant = getConstant(value);
  if (!constant || constant->isFloat())
    return std::nullopt;
  return llvm::to_vector_of<Size>(constant->getInts());
}

std::optional<Tensor> PartialEvaluator::evaluateConstant(Operation *op) const {
  SmallVector<Tensor> operands;
  for (Value operand : op->getOperands()) {
    std::optional<Tensor> constant = getConstant(operand);
    if (!constant)
      return std::nullopt;
    operands.push_back(*constant);
  }
  return llvm::expectedToOptional(evaluateOp(op, operands));
}

/// The evaluator moves the elements' serial numbers in their place.
std::optional<SmallVector<Size>>
PartialEvaluator::evaluateMovement(Operation *op) const {
  SmallVector<Size> pool;
  SmallVector<Tensor> operands;
  for (Value operand : getDataOperands(op)) {
    std::optional<SmallVector<Size>> sizes = getElements(operand);
    if (!sizes)
      return std::nullopt;
    int64_t first = std::ssize(pool);
    pool.append(*sizes);
    operands.push_back(Tensor::fromInts(
        *toElementType(elementTypeOf(operand)), shapeOf(operand),
        llvm::to_vector(llvm::seq<int64_t>(first, std::ssize(pool)))));
  }
  for (Value operand : op->getOperands().drop_front(operands.size())) {
    std::optional<Tensor> constant = getConstant(operand);
    if (!constant)
      return std::nullopt;
    operands.push_back(*constant);
  }
  std::optional<Tensor> moved =
      llvm::expectedToOptional(evaluateOp(op, operands));
  if (!moved)
    return std::nullopt;
  return llvm::map_to_vector(moved->getInts(),
                             [&](int64_t number) { return pool[number]; });
}

static std::optional<Size> applyToSizes(ElementwiseKind kind, Size a, Size b) {
  switch (kind) {
  case ElementwiseKind::Add:
    return a + b;
  case ElementwiseKind::Sub:
    return a - b;
  case ElementwiseKind::Mul:
    return a * b;
  case ElementwiseKind::Max:
    return max(a, b);
  case ElementwiseKind::Min:
    return min(a, b);
  case ElementwiseKind::Div:
    if (b.getOr(0) <= 0)
      return std::nullopt;
    return ifNegative(a, 0 - (0 - a) / b, a / b);
  default:
    return std::nullopt;
  }
}

std::optional<SmallVector<Size>>
PartialEvaluator::evaluateElements(Operation *op) const {
  if (auto sizes = dyn_cast<FromSizesOp>(op))
    return toSizes(builder, getAsOpFoldResult(sizes.getSizes()));
  if (!llvm::all_of(op->getOperands(), isSmall) ||
      !llvm::all_of(op->getOperands(), holdsSizes))
    return std::nullopt;
  if (op->hasTrait<MovesData>())
    return evaluateMovement(op);
  if (isa<CastOp>(op))
    return getElements(op->getOperand(0));

  auto elementwise = dyn_cast<ElementwiseOp>(op);
  if (!elementwise)
    return std::nullopt;
  std::optional<SmallVector<Size>> lhs = getElements(op->getOperands().front());
  std::optional<SmallVector<Size>> rhs = getElements(op->getOperands().back());
  if (!lhs || !rhs)
    return std::nullopt;
  for (auto [a, b] : llvm::zip_equal(*lhs, *rhs)) {
    std::optional<Size> combined = applyToSizes(elementwise.getKind(), a, b);
    if (!combined)
      return std::nullopt;
    a = *combined;
  }
  return lhs;
}

void PartialEvaluator::visit(ShapedOpInterface op) {
  Value result = op->getResult(0);
  if (!isSmall(result))
    return;
  if (std::optional<Tensor> constant = evaluateConstant(op)) {
    constants[result] = *constant;
    return;
  }
  std::optional<SmallVector<Size>> sizes =
      holdsSizes(result) ? evaluateElements(op) : std::nullopt;
  if (!sizes)
    return;
  if (llvm::all_of(*sizes, [](Size size) { return size.getConstant(); }))
    constants[result] = Tensor::fromInts(
        *toElementType(elementTypeOf(result)), shapeOf(result),
        llvm::map_to_vector(*sizes, [](Size size) { return size.getOr(0); }));
  else
    elements[result] = *sizes;
}
