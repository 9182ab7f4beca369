//===- WidenSums.cpp - Reduces 16-bit floats in f32 -----------------------===//

#include "QDialect/Dialect/Transforms/Passes.h"

#include "Rewriting.h"

namespace mlir::q {
#define GEN_PASS_DEF_WIDENSUMSPASS
#include "QDialect/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

static Value widenOperands(GraphBuilder &b, Operation *op,
                           ArrayRef<std::string> kept) {
  if (!isa<ConvOp, MatMulOp, NormOp, PoolOp, ReduceOp, ScanOp, SoftmaxOp,
           SortOp>(op) ||
      !isNarrowFloat(elementTypeOf(op->getOperand(0))))
    return nullptr;
  Type f32 = b.getF32Type();
  Type narrow = elementTypeOf(op->getOperand(0));
  bool contracts = isa<ConvOp, MatMulOp>(op);
  if (contracts && llvm::is_contained(kept, getTypeName(narrow)))
    return nullptr;
  bool fitsHalf =
      contracts && isStorageOnly(narrow) && llvm::is_contained(kept, "bf16");
  auto operands = llvm::map_to_vector(
      op->getOperands().take_front(contracts ? 2 : 1), [&](Value operand) {
        return b.cast(operand, fitsHalf ? b.getBF16Type() : f32);
      });
  Type type = elementTypeOf(op->getResult(0));
  return b.cast(b.rebuild(op, operands, isNarrowFloat(type) ? f32 : type),
                type);
}

namespace {
struct WidenSums : q::impl::WidenSumsPassBase<WidenSums> {
  using Base::Base;

  void runOnOperation() override {
    replaceEach(getOperation(), [&](GraphBuilder &b, Operation *op) {
      return widenOperands(b, op, *keep);
    });
  }
};
} // namespace
