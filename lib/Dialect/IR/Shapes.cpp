//===- Shapes.cpp - Shape inference for q operations ----------------------===//

#include "QDialect/Dialect/IR/Ops.h"

#include "QDialect/Support/SizeAlgebra.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::q;

//===----------------------------------------------------------------------===//
// ShapeRules
//===----------------------------------------------------------------------===//

bool ShapeRules::Requirement::holds(int64_t actualSize,
                                    int64_t boundSize) const {
  if (actualSize == boundSize)
    return true;
  return relation == (actualSize > boundSize ? AtLeast : AtMost);
}

std::string ShapeRules::Requirement::explain(int64_t actualSize,
                                             int64_t boundSize) const {
  static constexpr StringRef kWords[] = {"", "at least ", "at most "};
  return llvm::formatv("expected {0} to be {1}{2}, got {3}", subject,
                       kWords[relation], boundSize, actualSize);
}

ShapeRules::ShapeRules(Operation *op) : context(op->getContext()) {
  resultShape = cast<ShapedOpInterface>(op).inferShape(*this);
}

SmallVector<int64_t> ShapeRules::getStaticResultShape() const {
  return llvm::map_to_vector(resultShape, [](AffineExpr size) {
    // A negative size breaks a requirement, which the verifier reports.
    auto constant = dyn_cast<AffineConstantExpr>(size);
    return constant ? std::max<int64_t>(constant.getValue(), 0)
                    : ShapedType::kDynamic;
  });
}

SmallVector<Size>
ShapeRules::bind(function_ref<Size(const Unknown &)> lookUp) const {
  return llvm::map_to_vector(unknowns, lookUp);
}

AffineExpr ShapeRules::getSymbol(Unknown unknown) {
  const Unknown *known = llvm::find_if(unknowns, [&](const Unknown &other) {
    return other.value == unknown.value && other.axis == unknown.axis;
  });
  unsigned position = known - unknowns.begin();
  if (position == unknowns.size())
    unknowns.push_back(unknown);
  return getAffineSymbolExpr(position, context);
}

AffineExpr ShapeRules::getConstant(int64_t size) const {
  return getAffineConstantExpr(size, context);
}

AffineExpr ShapeRules::getDim(Value tensor, int64_t axis) {
  int64_t size = shapeOf(tensor)[axis];
  return ShapedType::isDynamic(size) ? getSymbol({tensor, axis})
                                     : getConstant(size);
}

SmallVector<AffineExpr> ShapeRules::getShape(Value tensor) {
  return llvm::map_to_vector(llvm::seq(rankOf(tensor)), [&](int64_t axis) {
    return getDim(tensor, axis);
  });
}

SmallVector<AffineExpr> ShapeRules::getSizes(ArrayRef<OpFoldResult> sizes) {
  return llvm::map_to_vector(sizes, [&](OpFoldResult size) {
    if (auto value = dyn_cast<Value>(size))
      return getSymbol({value, std::nullopt});
    return getConstant(*getConstantIntValue(size));
  });
}

void ShapeRules::require(AffineExpr actual, Requirement::Relation relation,
                         AffineExpr bound, const Twine &subject) {
  if (actual != bound)
    requirements.push_back({actual, relation, bound, subject.str()});
}

void ShapeRules::requireShape(Value operand, StringRef name,
                              ArrayRef<AffineExpr> shape) {
  if (!operand)
    return;
  for (int64_t axis : llvm::seq(std::ssize(shape)))
    unify(getDim(operand, axis), shape[axis],
          "axis " + Twine(axis) + " of the " + name);
}

AffineExpr ShapeRules::unify(AffineExpr actual, AffineExpr bound,
                             const Twine &subject) {
  require(actual, Requirement::Equal, bound, subject);
  return isa<AffineConstantExpr>(actual) ? actual : bound;
}

LogicalResult q::verifyShape(Operation *op) {
  for (Type operand : op->getOperandTypes())
    if (auto tensor = dyn_cast<RankedTensorType>(operand);
        tensor && tensor.getEncoding())
      return op->emitOpError() << "expected no encoding, got " << operand;

  ShapeRules rules(op);
  for (const ShapeRules::Requirement &requirement : rules.getRequirements()) {
    auto actual = dyn_cast<AffineConstantExpr>(requirement.actual);
    auto bound = dyn_cast<AffineConstantExpr>(requirement.bound);
    if (actual && bound &&
        !requirement.holds(actual.getValue(), bound.getValue()))
      return op->emitOpError(
          requirement.explain(actual.getValue(), bound.getValue()));
  }

  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  auto inferred = RankedTensorType::get(rules.getStaticResultShape(),
                                        type.getElementType());
  if (type != inferred)
    return op->emitOpError()
           << "expected a result of type " << inferred << ", got " << type;
  if (!countElements(llvm::filter_to_vector(type.getShape(), [](int64_t size) {
        return !ShapedType::isDynamic(size);
      })))
    return op->emitOpError()
           << "expected at most " << kMaxElements << " elements, got " << type;
  return success();
}

void q::inferResultShape(Operation *op) {
  Value result = op->getResult(0);
  result.setType(RankedTensorType::get(ShapeRules(op).getStaticResultShape(),
                                       elementTypeOf(result)));
}

LogicalResult q::verifyAxes(Operation *op, ArrayRef<int64_t> axes,
                            int64_t rank) {
  int64_t previous = -1;
  for (int64_t axis : axes) {
    if (axis <= previous || axis >= rank)
      return op->emitOpError() << "expected increasing axes below " << rank
                               << ", got [" << axes << "]";
    previous = axis;
  }
  return success();
}

//===----------------------------------------------------------------------===//
// SizeTracker
//===----------------------------------------------------------------------===//

Size SizeTracker::getDim(Value tensor, int64_t axis) {
  if (int64_t size = shapeOf(tensor)[axis]; !ShapedType::isDynamic(size))
    return size;
  // A tensor may be asked about as soon as it is built.
  if (auto producer = tensor.getDefiningOp<ShapedOpInterface>();
      producer && !dims.contains({tensor, axis})) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPoint(producer);
    visit(producer);
  }
  auto [entry, isNew] = dims.try_emplace({tensor, axis});
  if (isNew) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointAfterValue(tensor);
    entry->second = {builder, builder.create<DimOp>(tensor, axis).getResult()};
  }
  return entry->second;
}

SmallVector<Size> SizeTracker::getShape(Value tensor) {
  return llvm::map_to_vector(llvm::seq(rankOf(tensor)), [&](int64_t axis) {
    return getDim(tensor, axis);
  });
}

void SizeTracker::setDim(Value tensor, int64_t axis, Size size) {
  dims[{tensor, axis}] = size;
}

SmallVector<Size> SizeTracker::bind(const ShapeRules &rules) {
  return rules.bind([&](const ShapeRules::Unknown &size) {
    if (size.axis)
      return getDim(size.value, *size.axis);
    if (auto dim = size.value.getDefiningOp<DimOp>())
      return getDim(dim.getInput(), dim.getAxisAttr().getInt());
    return normalizeSize(builder, {builder, size.value});
  });
}

void SizeTracker::visit(Operation *op) {
  if (auto dim = dyn_cast<DimOp>(op)) {
    Value size =
        getDim(dim.getInput(), dim.getAxisAttr().getInt()).materialize(builder);
    if (size != dim)
      dim.replaceAllUsesWith(size);
  } else if (isa<ShapedOpInterface>(op)) {
    ShapeRules rules(op);
    SmallVector<Size> symbols = bind(rules);
    for (auto [axis, size] : llvm::enumerate(rules.getResultShape()))
      if (!isa<AffineConstantExpr>(size))
        setDim(op->getResult(0), static_cast<int64_t>(axis),
               evaluate(size, symbols));
  }
}

//===----------------------------------------------------------------------===//
// Window
//===----------------------------------------------------------------------===//

LogicalResult q::verifyRank(Operation *op, Value operand, StringRef name,
                            int64_t rank) {
  if (operand && rankOf(operand) != rank)
    return op->emitOpError() << "expected the " << name << " to have rank "
                             << rank << ", got " << rankOf(operand);
  return success();
}

bool q::hasPadding(ArrayRef<int64_t> low, ArrayRef<int64_t> high) {
  return llvm::any_of(llvm::concat<const int64_t>(low, high),
                      [](int64_t amount) { return amount != 0; });
}

std::pair<SmallVector<int64_t>, SmallVector<int64_t>>
Window::getTensorPads() const {
  SmallVector<int64_t> low(getSpatialRank() + 2, 0);
  SmallVector<int64_t> high = low;
  for (int64_t i : llvm::seq(getSpatialRank())) {
    low[getAxis(i)] = getPadBefore(i);
    high[getAxis(i)] = getPadAfter(i);
  }
  return {low, high};
}

LogicalResult Window::verify(Operation *op, int64_t inputRank) const {
  if (inputRank < 3)
    return op->emitOpError()
           << "expected an input of rank 3 or more, got " << inputRank;
  size_t rank = inputRank - 2;
  if (strides.size() != rank || dilations.size() != rank ||
      pads.size() != 2 * rank)
    return op->emitOpError()
           << "expected " << rank << " strides, " << rank << " dilations and "
           << 2 * rank << " pads, got " << strides.size() << ", "
           << dilations.size() << " and " << pads.size();
  for (int64_t amount : llvm::concat<const int64_t>(strides, dilations, pads))
    if (!llvm::isInt<32>(amount))
      return op->emitOpError()
             << "expected strides, dilations and pads below 2^31, got "
             << amount;
  return success();
}

SmallVector<AffineExpr> Window::slide(ShapeRules &rules, Value input,
                                      ArrayRef<AffineExpr> windowShape) const {
  SmallVector<AffineExpr> shape = rules.getShape(input);
  for (int64_t i : llvm::seq(getSpatialRank())) {
    AffineExpr &size = shape[getAxis(i)];
    AffineExpr padded = size + (getPadBefore(i) + getPadAfter(i));
    AffineExpr span = (windowShape[i] - 1) * dilations[i] + 1;
    rules.require(windowShape[i], ShapeRules::Requirement::AtLeast,
                  rules.getConstant(1), "the window's size");
    rules.require(padded, ShapeRules::Requirement::AtLeast, span,
                  "the padded size of axis " + Twine(getAxis(i)));
    size = (padded - span).floorDiv(strides[i]) + 1;
  }
  return shape;
}
