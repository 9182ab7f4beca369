//===- QuantizationOps.cpp - Between reals and integers -------------------===//

#include "QDialect/Dialect/IR/Ops.h"

using namespace mlir;
using namespace mlir::q;

static LogicalResult verifyParameters(AxisParametersOpInterface op) {
  std::optional<uint64_t> axis = op.getAxis();
  int64_t rank = rankOf(op.getInput());
  if (axis && std::cmp_greater_equal(*axis, rank))
    return op.emitOpError()
           << "expected an axis below " << rank << ", got " << *axis;

  int64_t expected = axis ? 1 : 0;
  if (rankOf(op.getScale()) != expected ||
      rankOf(op.getZeroPoint()) != expected)
    return op.emitOpError()
           << "expected a scale and a zero point of rank " << expected
           << (axis ? " with" : " without") << " an axis, got ranks "
           << rankOf(op.getScale()) << " and " << rankOf(op.getZeroPoint());
  return success();
}

static SmallVector<AffineExpr> inferConverted(AxisParametersOpInterface op,
                                              ShapeRules &rules) {
  SmallVector<AffineExpr> shape = rules.getShape(op.getInput());
  if (std::optional<uint64_t> axis = op.getAxis()) {
    rules.unify(rules.getDim(op.getScale(), 0), shape[*axis],
                "the number of scales for axis " + Twine(*axis));
    rules.unify(rules.getDim(op.getZeroPoint(), 0), shape[*axis],
                "the number of zero points for axis " + Twine(*axis));
  }
  return shape;
}

LogicalResult QuantizeOp::verify() { return verifyParameters(*this); }
LogicalResult DequantizeOp::verify() { return verifyParameters(*this); }
LogicalResult RequantizeOp::verify() { return verifyParameters(*this); }

SmallVector<AffineExpr> QuantizeOp::inferShape(ShapeRules &rules) {
  return inferConverted(*this, rules);
}
SmallVector<AffineExpr> DequantizeOp::inferShape(ShapeRules &rules) {
  return inferConverted(*this, rules);
}
SmallVector<AffineExpr> RequantizeOp::inferShape(ShapeRules &rules) {
  return inferConverted(*this, rules);
}
