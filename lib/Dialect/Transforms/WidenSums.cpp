//===- WidenSums.cpp - Reduces 16-bit floats in f32 -----------------------===//

#include "QDialect/Dialect/Transforms/Passes.h"

#include "Rewriting.h"

namespace mlir::q {
#define GEN_PASS_DEF_WIDENSUMSPASS
#include "QDialect/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

static Value widenOperands(GraphBuilder &b, Operation *op) {
  if (!isa<ConvOp, MatMulOp, PoolOp, ReduceOp, SoftmaxOp, SortOp>(op) ||
      !isNarrowFloat(elementTypeOf(op->getOperand(0))))
    return nullptr;
  Type f32 = b.getF32Type();
  auto operands = llvm::map_to_vector(
      op->getOperands().take_front(isa<ConvOp, MatMulOp>(op) ? 2 : 1),
      [&](Value operand) { return b.cast(operand, f32); });
  Type type = elementTypeOf(op->getResult(0));
  return b.cast(b.rebuild(op, operands, isNarrowFloat(type) ? f32 : type),
                type);
}

namespace {
struct WidenSums : q::impl::WidenSumsPassBase<WidenSums> {
  void runOnOperation() override { replaceEach(getOperation(), widenOperands); }
};
} // namespace
