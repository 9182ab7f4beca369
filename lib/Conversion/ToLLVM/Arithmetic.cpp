//===- Arithmetic.cpp - Patterns that every target needs ------------------===//

#include "QDialect/Conversion/Arithmetic.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"

using namespace mlir;
using namespace mlir::q;

/// extend(trunci(x)) -> x, where the truncation is flagged as losing nothing.
template <typename ExtendOp, arith::IntegerOverflowFlags Flag>
static LogicalResult skipNarrowing(ExtendOp op, PatternRewriter &rewriter) {
  auto narrowed = op.getIn().template getDefiningOp<arith::TruncIOp>();
  if (!narrowed || narrowed.getIn().getType() != op.getType() ||
      !bitEnumContainsAll(narrowed.getOverflowFlags(), Flag))
    return rewriter.notifyMatchFailure(op, "not the inverse of a truncation");
  rewriter.replaceOp(op, narrowed.getIn());
  return success();
}

void q::populateArithmeticPatterns(RewritePatternSet &patterns) {
  // The polynomial for `log` is wrong on subnormals, and those for `sin` and
  // `cos` on large angles, so they stay calls.
  populateMathPolynomialApproximationPatterns(patterns, [](StringRef name) {
    return llvm::is_contained(
        {math::AtanOp::getOperationName(), math::ErfOp::getOperationName(),
         math::ExpM1Op::getOperationName(), math::Log1pOp::getOperationName(),
         math::ExpOp::getOperationName(), math::TanhOp::getOperationName()},
        name);
  });
  vector::populateVectorBroadcastLoweringPatterns(patterns);
  patterns.add(skipNarrowing<arith::ExtUIOp, arith::IntegerOverflowFlags::nuw>);
  patterns.add(skipNarrowing<arith::ExtSIOp, arith::IntegerOverflowFlags::nsw>);
}
