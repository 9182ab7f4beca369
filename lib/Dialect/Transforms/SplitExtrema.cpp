//===- SplitExtrema.cpp - A tensor's range, in parallel -------------------===//

#include "QDialect/Dialect/Transforms/Passes.h"

#include "Rewriting.h"

namespace mlir::q {
#define GEN_PASS_DEF_SPLITEXTREMAPASS
#include "QDialect/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

/// Enough to outweigh the reduction across lanes that ends each row.
static constexpr int64_t kMinRowElements = 256;

static Value splitExtremum(GraphBuilder &b, Operation *op) {
  auto reduce = dyn_cast<ReduceOp>(op);
  if (!reduce || rankOf(reduce) != 0 ||
      (reduce.getKind() != ReductionKind::Max &&
       reduce.getKind() != ReductionKind::Min))
    return nullptr;
  ArrayRef<int64_t> shape = shapeOf(reduce.getInput());
  int64_t split = std::ssize(shape) - 1;
  while (split > 0 &&
         countElements(shape.drop_front(split)).value_or(kMinRowElements) <
             kMinRowElements)
    --split;
  if (countElements(shape.take_front(split)) == 1)
    return nullptr;
  Value rows = b.reduce(reduce.getKind(), reduce.getInput(),
                        reduce.getAxes().drop_front(split));
  return b.reduce(reduce.getKind(), rows, reduce.getAxes().take_front(split));
}

namespace {
struct SplitExtrema : q::impl::SplitExtremaPassBase<SplitExtrema> {
  void runOnOperation() override { replaceEach(getOperation(), splitExtremum); }
};
} // namespace
