//===- FuseFloat8.cpp - Contracts float8 values as stored -----------------===//

#include "QDialect/Dialect/Transforms/Passes.h"

#include "Rewriting.h"

namespace mlir::q {
#define GEN_PASS_DEF_FUSEFLOAT8PASS
#include "QDialect/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

static DequantizeOp matchFloat8(Value value) {
  auto op = value.getDefiningOp<DequantizeOp>();
  bool matches =
      op && !op.getBlockSize() &&
      isa<FloatType>(elementTypeOf(op.getInput())) &&
      // Beyond this, the product of two scales may leave the normal floats.
      isConstantWhere(op.getScale(), [](double s) {
        return std::fabs(s) > 0x1p-60 && std::fabs(s) < 0x1p60;
      });
  return matches ? op : nullptr;
}

/// contract(dequantize(x), dequantize(w)) -> contract(x, w) * scales. Rounding.
template <typename OpTy>
static Value contractFloat8(GraphBuilder &b, OpTy op) {
  DequantizeOp input = matchFloat8(op.getInput());
  DequantizeOp weights = matchFloat8(op.getWeights());
  if (!input || !weights || input.getAxis() ||
      std::cmp_not_equal(weights.getAxis().value_or(op.getWeightChannelAxis()),
                         op.getWeightChannelAxis()))
    return nullptr;
  SmallVector<Value> factors = {input.getInput(), weights.getInput()};
  // bf16 holds each of these types exactly, and with no subnormals.
  if (Type type = elementTypeOf(factors[0]);
      type != elementTypeOf(factors[1]) || !canSaturate(type))
    for (Value &factor : factors)
      factor = b.cast(factor, b.getBF16Type());

  Type f32 = b.getF32Type();
  Value sums = b.rebuild(op, factors, f32);
  Value scales = b.cast(weights.getScale(), f32);
  scales = b.elementwise(
      ElementwiseKind::Mul,
      {b.broadcastAlong(b.cast(input.getScale(), f32), 0, scales), scales});
  return b.elementwise(
      ElementwiseKind::Mul,
      {sums, b.broadcastAlong(scales, op.getResultChannelAxis(), sums)});
}

namespace {
struct FuseFloat8 : q::impl::FuseFloat8PassBase<FuseFloat8> {
  void runOnOperation() override {
    replaceEach(getOperation(), [](GraphBuilder &b, Operation *op) -> Value {
      if (auto conv = dyn_cast<ConvOp>(op))
        return contractFloat8(b, conv);
      if (auto matmul = dyn_cast<MatMulOp>(op))
        return contractFloat8(b, matmul);
      return nullptr;
    });
  }
};
} // namespace
