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

  if (op.getBlockSize() && !axis)
    return op.emitOpError("expected an axis for the blocks");

  if (op.getBlockSize() > static_cast<uint64_t>(kMaxElements))
    return op.emitOpError() << "expected a block size of at most 2^48, got "
                            << *op.getBlockSize();

  int64_t expected = op.getBlockSize() ? rank : axis.has_value();
  if (rankOf(op.getScale()) != expected ||
      rankOf(op.getZeroPoint()) != expected)
    return op.emitOpError()
           << "expected a scale and a zero point of rank " << expected
           << (axis ? " with " : " without ")
           << (op.getBlockSize() ? "blocks" : "an axis") << ", got ranks "
           << rankOf(op.getScale()) << " and " << rankOf(op.getZeroPoint());
  return success();
}

static SmallVector<AffineExpr> inferConverted(AxisParametersOpInterface op,
                                              ShapeRules &rules) {
  SmallVector<AffineExpr> shape = rules.getShape(op.getInput());
  std::optional<uint64_t> axis = op.getAxis();
  if (!axis)
    return shape;
  SmallVector<AffineExpr> expected = {shape[*axis]};
  if (std::optional<uint64_t> blockSize = op.getBlockSize()) {
    expected = shape;
    expected[*axis] = shape[*axis].ceilDiv(*blockSize);
  }
  for (auto [parameter, name] : {std::pair(op.getScale(), "scales"),
                                 std::pair(op.getZeroPoint(), "zero points")})
    for (auto [i, size] : llvm::enumerate(rules.getShape(parameter)))
      rules.unify(size, expected[i],
                  "the number of " + Twine(name) + " for axis " +
                      Twine(op.getBlockSize() ? i : *axis));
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
