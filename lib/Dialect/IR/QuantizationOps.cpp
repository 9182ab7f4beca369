//===- QuantizationOps.cpp - Between reals and integers -------------------===//

#include "QDialect/Dialect/IR/Builder.h"

#include "mlir/IR/PatternMatch.h"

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
  std::string blocks;
  if (std::optional<uint64_t> blockSize = op.getBlockSize()) {
    blocks = " (block_size " + std::to_string(*blockSize) + ")";
    expected = shape;
    expected[*axis] = shape[*axis].ceilDiv(*blockSize);
  }
  for (auto [parameter, name] : {std::pair(op.getScale(), "scales"),
                                 std::pair(op.getZeroPoint(), "zero points")})
    for (auto [i, size] : llvm::enumerate(rules.getShape(parameter)))
      rules.unify(size, expected[i],
                  "the number of " + Twine(name) + " for axis " +
                      Twine(op.getBlockSize() ? i : *axis) +
                      (i == *axis ? blocks : ""));
  return shape;
}

LogicalResult QuantizeOp::verify() {
  if (getSaturate() && !canSaturate(getType().getElementType()))
    return emitOpError() << "expected an 8-bit float to saturate to, got "
                         << getType().getElementType();
  return verifyParameters(*this);
}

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

/// Parameters for one block along the axis serve the whole tensor, or the one
/// other axis that they vary on. Exact.
template <typename OpTy>
static LogicalResult dropSingleBlock(OpTy op, PatternRewriter &rewriter) {
  ArrayRef<int64_t> shape = shapeOf(op.getScale());
  if (!op.getBlockSize() || shape[*op.getAxis()] != 1)
    return rewriter.notifyMatchFailure(op, "not a single block");
  auto varies = [](int64_t size) { return size != 1; };
  if (!op.getType().hasStaticShape() || !countElements(shape) ||
      shapeOf(op.getZeroPoint()) != shape || llvm::count_if(shape, varies) > 1)
    return rewriter.notifyMatchFailure(op, "unknown sizes, or several axes");

  std::optional<uint64_t> axis;
  SmallVector<Size> kept;
  if (const int64_t *size = llvm::find_if(shape, varies); size != shape.end()) {
    axis = size - shape.begin();
    kept.push_back(*size);
  }
  GraphBuilder b(rewriter, op);
  rewriter.modifyOpInPlace(op, [&] {
    op.getScaleMutable().assign(b.reshape(op.getScale(), kept));
    op.getZeroPointMutable().assign(b.reshape(op.getZeroPoint(), kept));
    op.setAxis(axis);
    op.removeBlockSizeAttr();
  });
  return success();
}

void QuantizeOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                             MLIRContext *) {
  patterns.add(dropSingleBlock<QuantizeOp>);
}

void DequantizeOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                               MLIRContext *) {
  patterns.add(dropSingleBlock<DequantizeOp>);
}

void RequantizeOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                               MLIRContext *) {
  patterns.add(dropSingleBlock<RequantizeOp>);
}
