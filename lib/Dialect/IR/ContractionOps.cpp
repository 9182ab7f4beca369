//===- ContractionOps.cpp - Sums of products ------------------------------===//

#include "QDialect/Dialect/IR/Ops.h"

#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::q;

Type q::getSumType(Type factor) {
  if (factor.isInteger(8))
    return IntegerType::get(factor.getContext(), 32);
  return isNarrowFloat(factor) ? Float32Type::get(factor.getContext()) : factor;
}

template <typename OpTy>
static LogicalResult verifyFactors(OpTy op) {
  Type input = elementTypeOf(op.getInput());
  Type weights = elementTypeOf(op.getWeights());
  Type result = elementTypeOf(op);
  bool isInteger = input.isInteger() && weights.isInteger();
  if ((!isInteger && input != weights) || result != getSumType(input))
    return op.emitOpError()
           << "expected floats of one type giving that or f32, or bytes giving "
              "i32, got "
           << input << " and " << weights << " giving " << result;

  if (Value zero = op.getInputZeroPoint();
      zero && (elementTypeOf(zero) != input || rankOf(zero) != 0))
    return op.emitOpError()
           << "expected a scalar " << input
           << " as the input's zero point, got " << zero.getType();
  if (Value zero = op.getWeightZeroPoint();
      zero && (elementTypeOf(zero) != weights || rankOf(zero) > 1))
    return op.emitOpError()
           << "expected a scalar or vector of " << weights
           << " as the weights' zero point, got " << zero.getType();
  return success();
}

template <typename OpTy>
static AffineExpr inferOutputChannels(OpTy op, ShapeRules &rules) {
  AffineExpr channels =
      rules.getDim(op.getWeights(), op.getWeightChannelAxis());
  if (Value zero = op.getWeightZeroPoint(); zero && rankOf(zero) == 1)
    rules.unify(rules.getDim(zero, 0), channels,
                "the number of weight zero points");
  return channels;
}

/// Removes zero points that are zero. Exact.
template <typename OpTy>
static LogicalResult dropZeroZeroPoints(OpTy op, PatternRewriter &rewriter) {
  for (MutableOperandRange zero :
       {op.getInputZeroPointMutable(), op.getWeightZeroPointMutable()}) {
    if (!zero.empty() && isConstantZero(zero[0].get())) {
      rewriter.modifyOpInPlace(op, [&] { zero.clear(); });
      return success();
    }
  }
  return rewriter.notifyMatchFailure(op, "no zero point is zero");
}

//===----------------------------------------------------------------------===//
// MatMulOp
//===----------------------------------------------------------------------===//

LogicalResult MatMulOp::verify() {
  int64_t inputRank = rankOf(getInput());
  int64_t weightRank = rankOf(getWeights());
  if (inputRank < 2 || (weightRank != 2 && weightRank != inputRank))
    return emitOpError() << "expected an input of rank 2 or more and weights "
                            "of rank 2 or the input's, got ranks "
                         << inputRank << " and " << weightRank;
  return verifyFactors(*this);
}

SmallVector<AffineExpr> MatMulOp::inferShape(ShapeRules &rules) {
  SmallVector<AffineExpr> shape = rules.getShape(getInput());
  SmallVector<AffineExpr> weights = rules.getShape(getWeights());
  size_t batchRank = weights.size() - 2;
  for (size_t axis = 0; axis < batchRank; ++axis)
    shape[axis] = rules.unify(weights[axis], shape[axis],
                              "axis " + Twine(axis) + " of the weights");
  rules.unify(weights[batchRank], shape.back(),
              "the number of rows in the weights");
  shape.back() = inferOutputChannels(*this, rules);
  return shape;
}

void MatMulOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                           MLIRContext *) {
  patterns.add(dropZeroZeroPoints<MatMulOp>);
}

//===----------------------------------------------------------------------===//
// ConvOp
//===----------------------------------------------------------------------===//

Window ConvOp::getWindow() {
  return {getStrides(), getDilations(), getPads(), getChannelsLast()};
}

LogicalResult ConvOp::verify() {
  int64_t rank = rankOf(getInput());
  if (failed(getWindow().verify(*this, rank)))
    return failure();
  if (rankOf(getWeights()) != rank)
    return emitOpError() << "expected weights of rank " << rank << ", got "
                         << rankOf(getWeights());
  if (getGroups() > 1 && !getWeights().getType().hasStaticShape())
    return emitOpError() << "expected grouped weights of a static shape, got "
                         << getWeights().getType();
  if (getGroups() > 1 && shapeOf(getWeights())[0] % getGroups() != 0)
    return emitOpError() << "expected a multiple of " << getGroups()
                         << " filters, got " << shapeOf(getWeights())[0];
  return verifyFactors(*this);
}

SmallVector<AffineExpr> ConvOp::inferShape(ShapeRules &rules) {
  Window window = getWindow();
  SmallVector<AffineExpr> weights = rules.getShape(getWeights());
  SmallVector<AffineExpr> shape = window.slide(
      rules, getInput(),
      ArrayRef(weights).slice(window.getAxis(0), window.getSpatialRank()));
  int64_t channelAxis = window.getChannelAxis();
  rules.unify(shape[channelAxis],
              weights[channelAxis] * static_cast<int64_t>(getGroups()),
              "the number of input channels");
  shape[channelAxis] = inferOutputChannels(*this, rules);
  return shape;
}

void ConvOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                         MLIRContext *) {
  patterns.add(dropZeroZeroPoints<ConvOp>);
}

LogicalResult BlockMatMulOp::verify() {
  int64_t rank = rankOf(getInput());
  if (rank < 2)
    return emitOpError() << "expected an input of rank 2 or more, got " << rank;
  if (elementTypeOf(getInput()).isF32() == (getInputScale() != nullptr))
    return emitOpError("expected an input scale for bytes, and only for those");
  if (!getWeights().getType().hasStaticShape())
    return emitOpError("expected weights of a static shape");
  return success(
      succeeded(verifyRank(*this, getWeights(), "weights", 2)) &&
      succeeded(verifyRank(*this, getScale(), "scale", 2)) &&
      succeeded(verifyRank(*this, getZeroPoint(), "zero point", 2)) &&
      succeeded(verifyRank(*this, getInputScale(), "input scale", rank)));
}

SmallVector<AffineExpr> BlockMatMulOp::inferShape(ShapeRules &rules) {
  SmallVector<AffineExpr> shape = rules.getShape(getInput());
  AffineExpr depth = rules.unify(shape.back(), rules.getDim(getWeights(), 0),
                                 "the input's depth");
  rules.unify(depth % getBlockSize(), rules.getConstant(0),
              "the remainder after whole blocks");
  AffineExpr blocks = shape.back() = depth.floorDiv(getBlockSize());
  rules.requireShape(getInputScale(), "input scale", shape);
  shape.back() = rules.getDim(getWeights(), 1);
  rules.requireShape(getScale(), "scale", {blocks, shape.back()});
  rules.requireShape(getZeroPoint(), "zero point", {blocks, shape.back()});
  return shape;
}
