//===- TransformerOps.cpp - Layers of transformers ------------------------===//

#include "QDialect/Dialect/IR/Ops.h"

using namespace mlir;
using namespace mlir::q;

LogicalResult NormOp::verify() {
  if (getAxes().empty())
    return emitOpError("expected at least one axis");
  return verifyAxes(*this, getAxes(), rankOf(getInput()));
}

SmallVector<AffineExpr> NormOp::inferShape(ShapeRules &rules) {
  return rules.getShape(getInput());
}

LogicalResult RotaryOp::verify() {
  int64_t rank = rankOf(getInput());
  if (rank == 0)
    return emitOpError("expected an input of rank 1 or more");
  return success(succeeded(verifyRank(*this, getCos(), "cosines", rank)) &&
                 succeeded(verifyRank(*this, getSin(), "sines", rank)));
}

SmallVector<AffineExpr> RotaryOp::inferShape(ShapeRules &rules) {
  SmallVector<AffineExpr> shape = rules.getShape(getInput());
  rules.unify(shape.back() % 2, rules.getConstant(0),
              "the remainder after whole pairs");
  rules.requireShape(getCos(), "cosines", shape);
  rules.requireShape(getSin(), "sines", shape);
  return shape;
}

LogicalResult AttentionOp::verify() {
  for (auto [operand, name, rank] :
       std::initializer_list<std::tuple<Value, StringRef, int64_t>>{
           {getQuery(), "query", 4},
           {getKey(), "keys", 4},
           {getValue(), "values", 4},
           {getBias(), "bias", 4},
           {getBegin(), "begin", 2},
           {getEnd(), "end", 2},
           {getSink(), "sink", 1}})
    if (failed(verifyRank(*this, operand, name, rank)))
      return failure();
  int64_t heads = shapeOf(getQuery())[2];
  int64_t groups = shapeOf(getKey())[1];
  // An unknown size is negative.
  if (std::min({heads, groups, shapeOf(getValue())[1], shapeOf(getQuery())[3],
                shapeOf(getKey())[3], shapeOf(getValue())[3]}) < 1)
    return emitOpError("expected static heads, groups and depths above 0");
  if (heads % groups != 0)
    return emitOpError() << "expected a number of groups that divides " << heads
                         << " heads, got " << groups;
  return success();
}

SmallVector<AffineExpr> AttentionOp::inferShape(ShapeRules &rules) {
  SmallVector<AffineExpr> shape = rules.getShape(getQuery());
  auto [batch, queries, heads] = std::tuple(shape[0], shape[1], shape[2]);
  AffineExpr groups = rules.getDim(getKey(), 1);
  AffineExpr keys = rules.getDim(getKey(), 2);
  rules.requireShape(getKey(), "keys", {batch, groups, keys, shape[3]});
  shape[3] = rules.getDim(getValue(), 3);
  rules.requireShape(getValue(), "values", {batch, groups, keys});
  rules.requireShape(getBias(), "bias", {batch, heads, queries, keys});
  rules.requireShape(getBegin(), "begin", {batch, queries});
  rules.requireShape(getEnd(), "end", {batch, queries});
  rules.requireShape(getSink(), "sink", heads);
  return shape;
}
