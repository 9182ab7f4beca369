//===- PointwiseOps.cpp - Arithmetic on each element ----------------------===//

#include "QDialect/Dialect/IR/Builder.h"

#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::q;

namespace {
struct Signature {
  enum Domain : uint8_t { Any, Numbers, Floats, Integers };
  /// Which value is an `i1`, whatever type the others share.
  enum Boolean : uint8_t { None, Result, FirstOperand };

  unsigned arity;
  Domain domain;
  Boolean boolean = None;
};
} // namespace

static Signature getSignature(ElementwiseKind kind) {
  using enum ElementwiseKind;
  switch (kind) {
  case Abs:
  case Neg:
    return {1, Signature::Numbers};
  case Ceil:
  case Floor:
  case Round:
  case Erf:
  case Exp:
  case Log:
  case Sigmoid:
  case Sqrt:
  case Tanh:
  case Sin:
  case Cos:
  case Atan:
  case ExpM1:
  case Log1p:
  case Gelu:
    return {1, Signature::Floats};
  case Add:
  case Sub:
  case Mul:
  case Div:
  case Max:
  case Min:
  case Rem:
    return {2, Signature::Numbers};
  case Pow:
    return {2, Signature::Floats};
  case And:
  case Or:
  case Xor:
  case ShiftLeft:
  case ShiftRight:
    return {2, Signature::Integers};
  case Equal:
  case Less:
  case LessEqual:
    return {2, Signature::Any, Signature::Result};
  case Select:
    return {3, Signature::Any, Signature::FirstOperand};
  }
  llvm_unreachable("unknown elementwise kind");
}

LogicalResult ElementwiseOp::verify() {
  Signature signature = getSignature(getKind());
  StringRef name = stringifyEnum(getKind());
  if (getNumOperands() != signature.arity)
    return emitOpError() << "expected " << signature.arity << " operands for "
                         << name << ", got " << getNumOperands();

  Type type = elementTypeOf(getInputs().back());
  bool isFloat = isa<FloatType>(type);
  if ((signature.domain == Signature::Floats && !isFloat) ||
      (signature.domain == Signature::Integers && isFloat) ||
      (signature.domain == Signature::Numbers && type.isInteger(1)) ||
      (type.isInteger(1) && (getKind() == ElementwiseKind::ShiftLeft ||
                             getKind() == ElementwiseKind::ShiftRight)) ||
      (isStorageOnly(type) && getKind() != ElementwiseKind::Select))
    return emitOpError() << "cannot apply " << name << " to " << type;

  Type boolean = IntegerType::get(getContext(), 1);
  for (auto [i, input] : llvm::enumerate(getInputs())) {
    bool isCondition = i == 0 && signature.boolean == Signature::FirstOperand;
    Type expected = isCondition ? boolean : type;
    if (elementTypeOf(input) != expected)
      return emitOpError() << "expected operand " << i << " to hold "
                           << expected << ", got " << elementTypeOf(input);
    if (rankOf(input) != rankOf(getOperand(0)))
      return emitOpError() << "expected operand " << i << " to have rank "
                           << rankOf(getOperand(0)) << ", got "
                           << rankOf(input);
  }
  Type expected = signature.boolean == Signature::Result ? boolean : type;
  if (getType().getElementType() != expected)
    return emitOpError() << "expected the result to hold " << expected
                         << ", got " << getType().getElementType();
  return success();
}

SmallVector<AffineExpr> ElementwiseOp::inferShape(ShapeRules &rules) {
  SmallVector<AffineExpr> shape = rules.getShape(getOperand(0));
  for (unsigned i = 1; i < getNumOperands(); ++i)
    for (int64_t axis : llvm::seq(rankOf(getOperand(i))))
      shape[axis] =
          rules.unify(rules.getDim(getOperand(i), axis), shape[axis],
                      "axis " + Twine(axis) + " of operand " + Twine(i));
  return shape;
}

/// (x + broadcast(a)) + broadcast(b) -> x + broadcast(a + b) for integers.
/// Exact, since they wrap.
static LogicalResult mergeIntegerOffsets(ElementwiseOp op,
                                         PatternRewriter &rewriter) {
  auto inner = op.getOperand(0).getDefiningOp<ElementwiseOp>();
  if (op.getKind() != ElementwiseKind::Add || !inner ||
      inner.getKind() != ElementwiseKind::Add || !inner->hasOneUse() ||
      isa<FloatType>(elementTypeOf(op)))
    return rewriter.notifyMatchFailure(op, "not a chain of integer sums");
  auto a = inner.getOperand(1).getDefiningOp<BroadcastOp>();
  auto b = op.getOperand(1).getDefiningOp<BroadcastOp>();
  if (!a || !b || a.getAxes() != b.getAxes() || a.getType() != b.getType())
    return rewriter.notifyMatchFailure(op, "offsets are not broadcast alike");

  GraphBuilder builder(rewriter, op);
  Value sum =
      builder.elementwise(ElementwiseKind::Add, {a.getInput(), b.getInput()});
  Value offset = builder.rebuild(b, sum, elementTypeOf(sum));
  rewriter.replaceOp(op, builder.elementwise(ElementwiseKind::Add,
                                             {inner.getOperand(0), offset}));
  return success();
}

/// max(x, lowest) -> x and min(x, highest) -> x for integers. Exact.
static LogicalResult dropIdleClamp(ElementwiseOp op,
                                   PatternRewriter &rewriter) {
  bool isMax = op.getKind() == ElementwiseKind::Max;
  Type type = elementTypeOf(op);
  if ((!isMax && op.getKind() != ElementwiseKind::Min) || !type.isInteger(8))
    return rewriter.notifyMatchFailure(op, "not a clamp of bytes");
  auto end =
      static_cast<double>(isMax ? getRange(type).min : getRange(type).max);
  if (op.getOperand(0).getType() != op.getType() ||
      !isRepeatedConstantWhere(op.getOperand(1),
                               [&](double x) { return x == end; }))
    return rewriter.notifyMatchFailure(op, "the limit may take effect");
  rewriter.replaceOp(op, op.getOperand(0));
  return success();
}

void ElementwiseOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                                MLIRContext *) {
  patterns.add(mergeIntegerOffsets).add(dropIdleClamp);
}

bool q::canSaturate(Type type) {
  return isa<FloatType>(type) && type.getIntOrFloatBitWidth() == 8;
}

LogicalResult CastOp::verify() {
  Type type = getType().getElementType();
  if (getSaturate() && !canSaturate(type))
    return emitOpError() << "expected an 8-bit float to saturate to, got "
                         << type;
  if (getRounding().has_value() != isa<Float8E8M0FNUType>(type))
    return emitOpError("expected a rounding for f8E8M0FNU, and only for that");
  return success();
}

Narrowing CastOp::getNarrowing() {
  static constexpr llvm::RoundingMode kModes[] = {APFloat::rmTowardPositive,
                                                  APFloat::rmTowardZero,
                                                  APFloat::rmNearestTiesToAway};
  Narrowing narrowing{getSaturate()};
  if (std::optional<ExponentRounding> rounding = getRounding())
    narrowing.exponentRounding = kModes[llvm::to_underlying(*rounding)];
  return narrowing;
}

SmallVector<AffineExpr> CastOp::inferShape(ShapeRules &rules) {
  return rules.getShape(getInput());
}

OpFoldResult CastOp::fold(FoldAdaptor) {
  return getInput().getType() == getType() && !getSaturate() ? getInput()
                                                             : Value();
}

LogicalResult BitcastOp::verify() {
  auto getWidth = [](Value tensor) {
    Type type = elementTypeOf(tensor);
    return type.isInteger(1) ? 8 : type.getIntOrFloatBitWidth();
  };
  if (getWidth(getInput()) != getWidth(*this))
    return emitOpError() << "expected types of one width, got "
                         << elementTypeOf(getInput()) << " and "
                         << elementTypeOf(*this);
  return success();
}

SmallVector<AffineExpr> BitcastOp::inferShape(ShapeRules &rules) {
  return rules.getShape(getInput());
}
