//===- PartialEvaluator.cpp - Small tensors at import time ----------------===//

#include "PartialEvaluator.h"

#include "QDialect/Evaluator/Evaluator.h"
#include "QDialect/Support/SizeAlgebra.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::q;

/// Enough for any list of sizes, axes or pads.
static constexpr int64_t kMaxFollowedElements = 256;
/// How many operations `readElements` looks back.
static constexpr int kMaxFollowedDepth = 64;

Size q::scaleInFloat32(GraphBuilder &b, Size size, double factor) {
  // Below 2^24 these products are exact, and other sizes can be equal to them.
  if (factor == std::floor(factor))
    return size * static_cast<int64_t>(factor);
  if (int exponent = 0; std::frexp(factor, &exponent) == 0.5 && exponent > -24)
    return size / (int64_t{1} << (1 - exponent));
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
  if (!isSmall(value))
    return false;
  Type type = elementTypeOf(value);
  return type.isSignlessInteger(64) || type.isSignlessInteger(32) ||
         type.isInteger(1);
}

//===----------------------------------------------------------------------===//
// Functions of sizes
//===----------------------------------------------------------------------===//

static Size getMagnitude(Size size) { return ifNegative(size, 0 - size, size); }

/// Truncates, and gives 0 for a divisor of 0.
static Size divideSizes(GraphBuilder &builder, Size a, Size b) {
  if (std::optional<Size> quotient = cancelFactor(builder, a, b);
      quotient && !dependsOnElements(builder, a))
    return *quotient;
  Size magnitude = getMagnitude(a) / max(getMagnitude(b), 1);
  Size quotient = ifNegative(a, 0 - magnitude, magnitude);
  return ifEqual(b, 0, 0, ifNegative(b, 0 - quotient, quotient));
}

static std::optional<Size> applyToSizes(GraphBuilder &builder,
                                        ElementwiseKind kind,
                                        ArrayRef<Size> operands, bool isBool) {
  Size a = operands.front();
  Size b = operands.back();
  switch (kind) {
  case ElementwiseKind::Neg:
    return 0 - a;
  case ElementwiseKind::Abs:
    return getMagnitude(a);
  case ElementwiseKind::Equal:
    // Exporters compare sizes with -1.
    if (min(a, b).getOr(0) < 0 && isKnownAtMost(builder, 0, max(a, b)))
      return 0;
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
    return divideSizes(builder, a, b);
  case ElementwiseKind::Rem: {
    Size rest = getMagnitude(a) % max(getMagnitude(b), 1);
    return ifNegative(a, 0 - rest, rest);
  }
  case ElementwiseKind::And:
    return isBool ? std::optional(min(a, b)) : std::nullopt;
  case ElementwiseKind::Or:
    return isBool ? std::optional(max(a, b)) : std::nullopt;
  case ElementwiseKind::Xor:
    return isBool ? std::optional(ifEqual(a, b, 0, 1)) : std::nullopt;
  default:
    return std::nullopt;
  }
}

static std::optional<SmallVector<Size>> reduceSizes(ReduceOp op,
                                                    ArrayRef<Size> sizes) {
  if (sizes.empty())
    return std::nullopt;
  ArrayRef<int64_t> shape = shapeOf(op.getInput());
  SmallVector<int64_t> kept = getOtherAxes(op.getAxes(), std::ssize(shape));
  SmallVector<Size> results;
  forEachIndex(shape, [&](ArrayRef<int64_t> index) {
    Size next = sizes.consume_front();
    size_t position = 0;
    for (int64_t axis : kept)
      position = position * shape[axis] + index[axis];
    if (position == results.size())
      return results.push_back(next);
    Size &total = results[position];
    if (op.getKind() == ReductionKind::Sum)
      total = total + next;
    else if (op.getKind() == ReductionKind::Product)
      total = total * next;
    else
      total = op.getKind() == ReductionKind::Max ? max(total, next)
                                                 : min(total, next);
  });
  return results;
}

//===----------------------------------------------------------------------===//
// Operations
//===----------------------------------------------------------------------===//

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
PartialEvaluator::evaluateMovement(Operation *op, Lookup lookUp) const {
  SmallVector<Size> pool;
  SmallVector<Tensor> operands;
  for (Value operand : getDataOperands(op)) {
    std::optional<SmallVector<Size>> sizes = lookUp(operand);
    if (!sizes)
      return std::nullopt;
    int64_t first = std::ssize(pool);
    pool.append(*sizes);
    operands.push_back(Tensor::fromInts(
        ElementType::I64, shapeOf(operand),
        llvm::to_vector(llvm::seq<int64_t>(first, std::ssize(pool)))));
  }
  for (Value operand : op->getOperands().drop_front(operands.size())) {
    std::optional<Tensor> constant = getConstant(operand);
    if (!constant)
      return std::nullopt;
    operands.push_back(*constant);
  }
  OwningOpRef<Operation *> wide = op->clone();
  Value result = wide.get()->getResult(0);
  result.setType(RankedTensorType::get(shapeOf(result), builder.getI64Type()));
  std::optional<Tensor> moved =
      llvm::expectedToOptional(evaluateOp(wide.get(), operands));
  if (!moved)
    return std::nullopt;
  return llvm::map_to_vector(moved->getInts(),
                             [&](int64_t number) { return pool[number]; });
}

/// Exporters scale a size as Cast(Floor(Cast(size) * factor)), or with no
/// Floor, or divide it likewise.
std::optional<SmallVector<Size>>
PartialEvaluator::evaluateScaledSizes(Value reals) const {
  using enum ElementwiseKind;
  auto step = reals.getDefiningOp<ElementwiseOp>();
  bool roundsUp = step && step.getKind() == Ceil;
  if (roundsUp || (step && step.getKind() == Floor))
    step = step.getOperand(0).getDefiningOp<ElementwiseOp>();
  bool divides = step && step.getKind() == Div;
  if (!divides && (!step || step.getKind() != Mul || roundsUp))
    return std::nullopt;
  auto widened = step.getOperand(0).getDefiningOp<CastOp>();
  std::optional<Tensor> factors = getConstant(step.getOperand(1));
  std::optional<SmallVector<Size>> sizes =
      widened ? getElements(widened.getInput()) : std::nullopt;
  if (!sizes || !factors)
    return std::nullopt;

  for (auto [size, factor] : llvm::zip_equal(*sizes, factors->getFloats())) {
    if (!(factor > 0 && factor <= 0x1p14) ||
        (divides && factor != std::floor(factor)))
      return std::nullopt;
    builder.checkSizes(size, ShapeRules::Requirement::AtLeast, 0,
                       "a size that is scaled is negative");
    auto divisor = static_cast<int64_t>(factor);
    if (divides)
      size = roundsUp ? ceilDiv(size, divisor) : size / divisor;
    else
      size = scaleInFloat32(builder, size, factor);
  }
  return sizes;
}

std::optional<SmallVector<Size>>
PartialEvaluator::evaluateElements(Operation *op, Lookup lookUp) const {
  bool isBool = elementTypeOf(op->getResult(0)).isInteger(1);
  if (auto sizes = dyn_cast<FromSizesOp>(op))
    return toSizes(builder, getAsOpFoldResult(sizes.getSizes()));
  if (isa<CastOp>(op) && elementTypeOf(op->getOperand(0)).isF32() && !isBool)
    return evaluateScaledSizes(op->getOperand(0));
  if (!llvm::all_of(op->getOperands(), holdsSizes))
    return std::nullopt;
  if (op->hasTrait<MovesData>())
    return evaluateMovement(op, lookUp);
  if (!isa<CastOp, ReduceOp, ElementwiseOp>(op))
    return std::nullopt;

  SmallVector<SmallVector<Size>> operands;
  for (Value operand : op->getOperands()) {
    std::optional<SmallVector<Size>> sizes = lookUp(operand);
    if (!sizes)
      return std::nullopt;
    operands.push_back(*sizes);
  }
  if (auto reduction = dyn_cast<ReduceOp>(op))
    return reduceSizes(reduction, operands.front());
  SmallVector<Size> results = operands.front();
  for (size_t i = 0; i < results.size(); ++i) {
    std::optional<Size> result = results[i];
    if (auto elementwise = dyn_cast<ElementwiseOp>(op))
      result = applyToSizes(
          builder, elementwise.getKind(),
          llvm::map_to_vector(operands, [&](ArrayRef<Size> x) { return x[i]; }),
          isBool);
    else if (isBool)
      result = ifEqual(results[i], 0, 0, 1);
    if (!result)
      return std::nullopt;
    results[i] = *result;
  }
  return results;
}

//===----------------------------------------------------------------------===//
// Tensors
//===----------------------------------------------------------------------===//

void PartialEvaluator::visit(ShapedOpInterface op) {
  Value result = op->getResult(0);
  if (!isSmall(result))
    return;
  if (std::optional<Tensor> constant = evaluateConstant(op)) {
    constants[result] = *constant;
    return;
  }
  if (!holdsSizes(result))
    return;
  std::optional<SmallVector<Size>> sizes =
      evaluateElements(op, [&](Value value) { return getElements(value); });
  if (!sizes)
    return;
  elements[result] = *sizes;
  if (llvm::all_of(*sizes, [](Size size) { return size.getConstant(); }))
    constants[result] = Tensor::fromInts(
        *toElementType(elementTypeOf(result)), shapeOf(result),
        llvm::map_to_vector(*sizes, [](Size size) { return size.getOr(0); }));
}

std::optional<Tensor> PartialEvaluator::getConstant(Value value) const {
  if (auto known = constants.find(value); known != constants.end())
    return known->second;
  return q::getConstant(value);
}

std::optional<SmallVector<Size>>
PartialEvaluator::getElements(Value value) const {
  if (std::optional<Tensor> constant = getConstant(value);
      constant && !constant->isFloat())
    return llvm::to_vector_of<Size>(constant->getInts());
  if (const auto *known = elements.find(value); known != elements.end())
    return known->second;
  return std::nullopt;
}

std::optional<SmallVector<Size>> PartialEvaluator::readElements(Value value,
                                                                int depth) {
  std::optional<SmallVector<Size>> sizes = getElements(value);
  if (sizes || !holdsSizes(value))
    return sizes;
  if (auto known = readings.find(value); known != readings.end())
    return known->second;

  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointAfterValue(value);
  if (auto op = value.getDefiningOp<ShapedOpInterface>();
      op && depth < kMaxFollowedDepth)
    sizes = evaluateElements(
        op, [&](Value operand) { return readElements(operand, depth + 1); });
  if (!sizes) {
    Value source = elementTypeOf(value).isInteger(1)
                       ? builder.cast(value, builder.getI64Type())
                       : value;
    sizes = llvm::map_to_vector(
        llvm::seq(*countElements(shapeOf(value))), [&](int64_t position) {
          return Size(builder,
                      builder.create<ToSizeOp>(source, position).getResult());
        });
  }
  return readings[value] = *sizes;
}

void PartialEvaluator::replaceChains() {
  for (auto &[value, sizes] : elements) {
    GraphBuilder b(value.getDefiningOp());
    if (auto known = constants.find(value); known != constants.end()) {
      value.replaceAllUsesWith(b.constant(known->second));
      continue;
    }
    Value list = b.build<FromSizesOp>(
        b.getI64Type(), llvm::map_to_vector(sizes, [&](Size size) {
          return size.materialize(b);
        }));
    value.replaceAllUsesWith(
        b.cast(b.reshape(list, b.getShape(value)), elementTypeOf(value)));
  }
}
