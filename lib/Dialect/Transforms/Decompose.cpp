//===- Decompose.cpp - Splits operations of several passes ----------------===//

#include "QDialect/Dialect/Transforms/Passes.h"

#include "Rewriting.h"

namespace mlir::q {
#define GEN_PASS_DEF_DECOMPOSEPASS
#include "QDialect/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

static Value decompose(GraphBuilder &b, Operation *op) {
  auto softmax = dyn_cast<SoftmaxOp>(op);
  if (!softmax)
    return nullptr;
  Value input = softmax.getInput();
  SmallVector<int64_t> kept = getOtherAxes(softmax.getAxes(), rankOf(input));
  auto combineWith = [&](ElementwiseKind step, ReductionKind kind, Value x) {
    Value reduced = b.reduce(kind, x, softmax.getAxes());
    return b.elementwise(step, {x, b.broadcast(reduced, kept, b.getShape(x))});
  };
  Value shifted = combineWith(ElementwiseKind::Sub, ReductionKind::Max, input);
  return combineWith(ElementwiseKind::Div, ReductionKind::Sum,
                     b.elementwise(ElementwiseKind::Exp, shifted));
}

namespace {
struct Decompose : q::impl::DecomposePassBase<Decompose> {
  void runOnOperation() override { replaceEach(getOperation(), decompose); }
};
} // namespace
