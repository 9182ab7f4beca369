//===- PartialEvaluator.cpp - Small tensors at import time ----------------===//

#include "PartialEvaluator.h"

#include "QDialect/Evaluator/Evaluator.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::q;

/// Enough for any list of sizes, axes or pads.
static constexpr int64_t kMaxFollowedElements = 256;

Size q::scaleInFloat32(GraphBuilder &b, Size size, double factor) {
  Value integer =
      b.createOrFold<arith::IndexCastOp>(b.getI64Type(), size.materialize(b));
  Value real = b.createOrFold<arith::SIToFPOp>(b.getF32Type(), integer);
  real = b.createOrFold<arith::MulFOp>(
      real, b.create<arith::ConstantOp>(b.getF32FloatAttr(factor)));
  integer = b.createOrFold<arith::FPToSIOp>(b.getI64Type(), real);
  return {b, b.createOrFold<arith::IndexCastOp>(b.getIndexType(), integer)};
}

static bool isSmall(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && type.hasStaticShape() &&
         type.getNumElements() <= kMaxFollowedElements;
}

/// Narrower integers would wrap where index arithmetic does not.
static bool holdsSizes(Value value) {
  Type type = elementTypeOf(value);
  return type.isSignlessInteger(64) || type.isSignlessInteger(32) ||
         type.isInteger(1);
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

static std::optional<Size> applyToSizes(ElementwiseKind kind,
                                        ArrayRef<Size> operands) {
  Size a = operands.front();
  Size b = operands.back();
  switch (kind) {
  case ElementwiseKind::Neg:
    return 0 - a;
  case ElementwiseKind::Abs:
    return max(a, 0 - a);
  case ElementwiseKind::Equal:
    return ifEqual(a, b, 1, 0);
  case ElementwiseKind::Less:
    return ifEqual(min(a, b), b, 0, 1);
  case ElementwiseKind::LessEqual:
    return ifEqual(min(a, b), a, 1, 0);
  case ElementwiseKind::Select:
    return ifNegative(0 - a, operands[1], b);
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

/// Exporters scale a size as Cast(Floor(Cast(size) * factor)), or with no
/// Floor.
std::optional<SmallVector<Size>>
PartialEvaluator::evaluateScaledSizes(Value reals) const {
  auto step = reals.getDefiningOp<ElementwiseOp>();
  if (step && step.getKind() == ElementwiseKind::Floor)
    step = step.getOperand(0).getDefiningOp<ElementwiseOp>();
  if (!step || step.getKind() != ElementwiseKind::Mul)
    return std::nullopt;
  auto widened = step.getOperand(0).getDefiningOp<CastOp>();
  std::optional<Tensor> factors = getConstant(step.getOperand(1));
  if (!widened || !factors || dependsOnInputValues(widened.getInput()))
    return std::nullopt;
  std::optional<SmallVector<Size>> sizes = getElements(widened.getInput());
  if (!sizes)
    return std::nullopt;

  for (auto [size, factor] : llvm::zip_equal(*sizes, factors->getFloats())) {
    if (!(factor >= 0 && factor <= 0x1p14))
      return std::nullopt;
    builder.checkSizes(size, ShapeRules::Requirement::AtLeast, 0,
                       "a size that is scaled is negative");
    size = scaleInFloat32(builder, size, factor);
  }
  return sizes;
}

std::optional<SmallVector<Size>>
PartialEvaluator::evaluateElements(Operation *op) const {
  if (auto sizes = dyn_cast<FromSizesOp>(op))
    return toSizes(builder, getAsOpFoldResult(sizes.getSizes()));
  if (isa<CastOp>(op) && elementTypeOf(op->getOperand(0)).isF32() &&
      !elementTypeOf(op->getResult(0)).isInteger(1))
    return evaluateScaledSizes(op->getOperand(0));
  if (!llvm::all_of(op->getOperands(), isSmall) ||
      !llvm::all_of(op->getOperands(), holdsSizes))
    return std::nullopt;
  // A boolean cannot hold a serial number.
  if (op->hasTrait<MovesData>() &&
      !elementTypeOf(op->getResult(0)).isInteger(1))
    return evaluateMovement(op);
  if (isa<CastOp>(op) && !elementTypeOf(op->getResult(0)).isInteger(1))
    return getElements(op->getOperand(0));

  auto elementwise = dyn_cast<ElementwiseOp>(op);
  if (!elementwise)
    return std::nullopt;
  SmallVector<SmallVector<Size>> operands;
  for (Value operand : op->getOperands()) {
    std::optional<SmallVector<Size>> sizes = getElements(operand);
    if (!sizes)
      return std::nullopt;
    operands.push_back(*sizes);
  }
  SmallVector<Size> results;
  for (size_t i = 0; i < operands.front().size(); ++i) {
    std::optional<Size> result = applyToSizes(
        elementwise.getKind(),
        llvm::map_to_vector(operands, [&](ArrayRef<Size> x) { return x[i]; }));
    if (!result)
      return std::nullopt;
    results.push_back(*result);
  }
  return results;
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
  if (llvm::all_of(*sizes, [](Size size) { return size.getConstant(); })) {
    constants[result] = Tensor::fromInts(
        *toElementType(elementTypeOf(result)), shapeOf(result),
        llvm::map_to_vector(*sizes, [](Size size) { return size.getOr(0); }));
    return;
  }
  elements[result] = *sizes;
  if (llvm::any_of(op->getOperands(),
                   [&](Value operand) { return fromInputs.contains(operand); }))
    fromInputs.insert(result);
}

void PartialEvaluator::visit(BlockArgument input) {
  if (!isSmall(input) || !holdsSizes(input) ||
      elementTypeOf(input).isInteger(1))
    return;
  fromInputs.insert(input);
  elements[input] = llvm::map_to_vector(
      llvm::seq(*countElements(shapeOf(input))), [&](int64_t position) {
        return Size(builder,
                    builder.create<ToSizeOp>(input, position).getResult());
      });
}
