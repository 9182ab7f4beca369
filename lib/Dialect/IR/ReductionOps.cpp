//===- ReductionOps.cpp - From many elements to one -----------------------===//

#include "QDialect/Dialect/IR/Builder.h"

#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace mlir::q;

template <typename OpTy>
static LogicalResult verifyReductionKind(OpTy op) {
  if (op.getKind() == ReductionKind::Mean && elementTypeOf(op).isInteger())
    return op.emitOpError()
           << "expected floats for a mean, got " << elementTypeOf(op);
  return success();
}

/// A reduction over no axis would be a second spelling of something simpler.
template <typename OpTy>
static LogicalResult verifyReducedAxes(OpTy op) {
  if (op.getAxes().empty())
    return op.emitOpError("expected at least one axis");
  return verifyAxes(op, op.getAxes(), rankOf(op.getInput()));
}

LogicalResult ReduceOp::verify() {
  return success(succeeded(verifyReducedAxes(*this)) &&
                 succeeded(verifyReductionKind(*this)));
}

SmallVector<AffineExpr> ReduceOp::inferShape(ShapeRules &rules) {
  return llvm::map_to_vector(
      getOtherAxes(getAxes(), rankOf(getInput())),
      [&](int64_t axis) { return rules.getDim(getInput(), axis); });
}

Window PoolOp::getWindow() {
  return {getStrides(), getDilations(), getPads(), getChannelsLast()};
}

LogicalResult PoolOp::verify() {
  if (failed(getWindow().verify(*this, rankOf(getInput()))))
    return failure();
  if (getWindowShape().size() != getStrides().size())
    return emitOpError() << "expected a window of " << getStrides().size()
                         << " sizes, got " << getWindowShape().size();
  if (!llvm::all_of(getWindowShape(), llvm::isInt<32>))
    return emitOpError() << "expected window sizes below 2^31, got ["
                         << getWindowShape() << "]";
  return verifyReductionKind(*this);
}

SmallVector<AffineExpr> PoolOp::inferShape(ShapeRules &rules) {
  for (int64_t i : llvm::seq(getWindow().getSpatialRank())) {
    int64_t axis = getWindow().getAxis(i);
    rules.require(rules.getDim(getInput(), axis),
                  ShapeRules::Requirement::AtLeast, rules.getConstant(1),
                  "the size of axis " + Twine(axis));
  }
  return getWindow().slide(
      rules, getInput(),
      getAffineConstantExprs(getWindowShape(), getContext()));
}

LogicalResult SoftmaxOp::verify() { return verifyReducedAxes(*this); }

SmallVector<AffineExpr> SoftmaxOp::inferShape(ShapeRules &rules) {
  return rules.getShape(getInput());
}

LogicalResult SortOp::verify() {
  if (rankOf(getInput()) == 0)
    return emitOpError("expected an input of rank 1 or more");
  return verifyListOfOperandsOrIntegers(*this, "size", 1, getStaticSizes(),
                                        getSizes());
}

SmallVector<AffineExpr> SortOp::inferShape(ShapeRules &rules) {
  SmallVector<AffineExpr> shape = rules.getShape(getInput());
  AffineExpr count =
      rules.getSizes(getMixedValues(getStaticSizes(), getSizes(), getContext()))
          .front();
  StringRef subject = "the number of elements to take";
  rules.require(count, ShapeRules::Requirement::AtLeast, rules.getConstant(0),
                subject);
  rules.require(count, ShapeRules::Requirement::AtMost, shape.back(), subject);
  shape.back() = count;
  return shape;
}

LogicalResult ScanOp::verify() {
  if (rankOf(getInput()) == 0)
    return emitOpError("expected an input of rank 1 or more");
  if (getKind() == ReductionKind::Mean)
    return emitOpError("expected a kind other than mean");
  return success();
}

SmallVector<AffineExpr> ScanOp::inferShape(ShapeRules &rules) {
  return rules.getShape(getInput());
}
