//===- UpdateOps.cpp - Replacing some elements ----------------------------===//

#include "QDialect/Dialect/IR/Ops.h"

using namespace mlir;
using namespace mlir::q;

LogicalResult ScatterOp::verify() {
  if (rankOf(getInput()) == 0)
    return emitOpError("expected an input of rank 1 or more");
  if (getKind() == ReductionKind::Mean)
    return emitOpError("expected a kind other than mean");
  if (Type type = elementTypeOf(*this);
      getKind() && (type.isInteger(1) || isStorageOnly(type)))
    return emitOpError() << "cannot reduce " << type;
  return success(
      succeeded(verifyRank(*this, getIndices(), "indices", 1)) &&
      succeeded(verifyRank(*this, getValues(), "values", rankOf(getInput()))));
}

SmallVector<AffineExpr> ScatterOp::inferShape(ShapeRules &rules) {
  SmallVector<AffineExpr> shape = rules.getShape(getInput());
  shape.front() = rules.getDim(getIndices(), 0);
  rules.requireShape(getValues(), "values", shape);
  return rules.getShape(getInput());
}

LogicalResult UpdateOp::verify() {
  int64_t rank = rankOf(getInput());
  if (failed(verifyAxes(*this, static_cast<int64_t>(getAxis()), rank)) ||
      failed(verifyRank(*this, getValues(), "values", rank)))
    return failure();
  if (rankOf(getStart()) == 0)
    return success();
  return verifyRank(*this, getStart(), "start", getAxis() == 0 ? 0 : 1);
}

SmallVector<AffineExpr> UpdateOp::inferShape(ShapeRules &rules) {
  SmallVector<AffineExpr> shape = rules.getShape(getInput());
  shape[getAxis()] = rules.getShape(getValues())[getAxis()];
  rules.requireShape(getValues(), "values", shape);
  rules.requireShape(getStart(), "start",
                     ArrayRef(shape).take_front(rankOf(getStart())));
  return rules.getShape(getInput());
}
