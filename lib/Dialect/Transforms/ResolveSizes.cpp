//===- ResolveSizes.cpp - Computes and checks dynamic sizes ---------------===//

#include "QDialect/Dialect/Transforms/Passes.h"

#include "QDialect/Dialect/IR/Builder.h"
#include "QDialect/Dialect/IR/Nodes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::q {
#define GEN_PASS_DEF_RESOLVESIZESPASS
#include "QDialect/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

using Requirement = ShapeRules::Requirement;

/// Checks a requirement now if its sizes are known, and else at run time.
static LogicalResult check(GraphBuilder &b, Operation *op,
                           const Requirement &requirement,
                           ArrayRef<Size> symbols) {
  Size actual = evaluate(requirement.actual, symbols);
  Size bound = evaluate(requirement.bound, symbols);
  if (actual == bound)
    return success();
  if (auto x = actual.getConstant(), y = bound.getConstant(); x && y) {
    if (requirement.holds(*x, *y))
      return success();
    return op->emitOpError(requirement.explain(*x, *y));
  }

  b.checkSizes(actual, requirement.relation, bound,
               describeOrigin(op) + ": the inputs' sizes do not suit " +
                   requirement.subject);
  return success();
}

static bool mayGrow(Operation *op) {
  return !op->hasTrait<Pointwise>() &&
         !isa<ReduceOp, ReshapeOp, SliceOp, TransposeOp>(op);
}

/// `count` saturates, so that it cannot wrap around to below the limit.
static LogicalResult checkCount(GraphBuilder &b, Operation *op, Size count,
                                int64_t limit) {
  std::string problem = "a tensor has too many elements for the target, "
                        "which takes at most " +
                        std::to_string(limit - 1);
  if (count.getOr(0) >= limit)
    return op->emitError(problem);
  if (!count.getConstant())
    b.checkSizes(count, Requirement::AtMost, limit - 1,
                 describeOrigin(op) + ": " + problem);
  return success();
}

namespace {
struct ResolveSizes : q::impl::ResolveSizesPassBase<ResolveSizes> {
  using Base::Base;
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    GraphBuilder b(function);
    SizeTracker sizes(b);
    DenseSet<std::pair<Block *, Value>> checkedCounts;
    WalkResult result = function.walk([&](Operation *op) -> WalkResult {
      b.setInsertionPoint(op);
      b.setLoc(op->getLoc());
      sizes.visit(op);
      if (!isa<ShapedOpInterface>(op))
        return success();
      ShapeRules rules(op);
      SmallVector<Size> symbols = sizes.bind(rules);
      for (const Requirement &requirement : rules.getRequirements())
        if (failed(check(b, op, requirement, symbols)))
          return failure();
      if (elementLimit == 0 || !mayGrow(op))
        return success();
      Size count =
          getAlignedBytes(b.getI8Type(), sizes.getShape(op->getResult(0)));
      if (!count.getConstant() &&
          !checkedCounts.insert({op->getBlock(), count.materialize(b)}).second)
        return success();
      return checkCount(b, op, count, elementLimit);
    });
    if (result.wasInterrupted())
      return signalPassFailure();
    eraseUnusedOps(function);
  }
};
} // namespace
