//===- Rewriting.cpp - Drivers that the q passes share --------------------===//

#include "Rewriting.h"

#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::q;

LogicalResult q::rewriteTopDown(func::FuncOp function,
                                RewritePatternSet &&patterns) {
  // The driver would move constants to the front too, but erase their names.
  for (auto op : llvm::to_vector(function.getOps<ConstantOp>()))
    op->moveBefore(op->getBlock(), op->getBlock()->begin());
  return applyPatternsGreedily(
      function, std::move(patterns),
      GreedyRewriteConfig().setUseTopDownTraversal().setMaxIterations(
          GreedyRewriteConfig::kNoLimit));
}

void q::replaceEach(func::FuncOp function,
                    function_ref<Value(GraphBuilder &, Operation *)> convert) {
  function.walk([&](ShapedOpInterface op) {
    GraphBuilder b(op);
    if (Value replacement = convert(b, op))
      op->getResult(0).replaceAllUsesWith(replacement);
  });
  eraseUnusedOps(function);
}

static bool isKnownWithin(Value value, unsigned depth) {
  Operation *op = value.getDefiningOp();
  if (!op || op->hasTrait<OpTrait::ConstantLike>())
    return op != nullptr;
  return depth > 0 && op->getNumRegions() == 0 &&
         llvm::all_of(op->getOperands(), [&](Value operand) {
           return isKnownWithin(operand, depth - 1);
         });
}

bool q::isKnownAtCompileTime(Value value) { return isKnownWithin(value, 4); }

bool q::onlySelects(Operation *op) {
  if (auto pool = dyn_cast<PoolOp>(op))
    return pool.getKind() == ReductionKind::Max ||
           pool.getKind() == ReductionKind::Min;
  if (auto elementwise = dyn_cast<ElementwiseOp>(op))
    return elementwise.getKind() == ElementwiseKind::Max ||
           elementwise.getKind() == ElementwiseKind::Min;
  return op->hasTrait<MovesData>();
}
