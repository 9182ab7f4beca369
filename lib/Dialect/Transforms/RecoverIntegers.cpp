//===- RecoverIntegers.cpp - Finds integers held in floats ----------------===//

#include "QDialect/Dialect/Transforms/Passes.h"

#include "Rewriting.h"

namespace mlir::q {
#define GEN_PASS_DEF_RECOVERINTEGERSPASS
#include "QDialect/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

static DequantizeOp matchDequantizedBytes(Value value) {
  auto op = value.getDefiningOp<DequantizeOp>();
  bool matches = op && !op.getAxis() && elementTypeOf(op).isF32() &&
                 elementTypeOf(op.getInput()).isInteger(8);
  return matches ? op : nullptr;
}

/// dequantize(x, 1, z) + c -> dequantize(x, 1, z - c), likewise for a
/// difference, and dequantize(x, 1, z) * c -> dequantize(x, c, z).
static LogicalResult absorbScalar(ElementwiseOp op, PatternRewriter &rewriter) {
  using enum ElementwiseKind;
  if (!llvm::is_contained({Add, Sub, Mul}, op.getKind()))
    return rewriter.notifyMatchFailure(op, "neither an offset nor a scale");
  bool isSwapped =
      op.getKind() != Sub && op.getOperand(0).getDefiningOp<BroadcastOp>();
  DequantizeOp source = matchDequantizedBytes(op.getOperand(isSwapped));
  auto repeat = op.getOperand(!isSwapped).getDefiningOp<BroadcastOp>();
  if (!source || !repeat || source.getType() != op.getType() ||
      !isConstantWhere(source.getScale(), [](double s) { return s == 1; }))
    return rewriter.notifyMatchFailure(op, "not whole numbers and a scalar");
  std::optional<Tensor> scalar = getConstant(repeat.getInput());
  std::optional<Tensor> zero = getConstant(source.getZeroPoint());
  if (!scalar || scalar->getRank() != 0 || !zero)
    return rewriter.notifyMatchFailure(op, "not a constant scalar");

  GraphBuilder b(rewriter, op);
  if (op.getKind() == Mul) {
    rewriter.replaceOp(op,
                       b.rebuild(source, {source.getInput(), repeat.getInput()},
                                 b.getF32Type()));
    return success();
  }
  double shift =
      op.getKind() == Add ? -scalar->getFloat(0) : scalar->getFloat(0);
  zero = Tensor::fromFloats(ElementType::F64, {}, zero->getFloat(0) + shift)
             .convertExactly(zero->getElementType());
  if (!zero || shift != std::floor(shift))
    return rewriter.notifyMatchFailure(op, "the offset is no zero point");
  rewriter.replaceOp(
      op, b.rebuild(source,
                    {source.getInput(), source.getScale(), b.constant(*zero)},
                    b.getF32Type()));
  return success();
}

/// contract(dequantize(x), w) -> contract(dequantize(x), dequantize(w, 1, 0)),
/// where bytes hold the constant w.
template <typename OpTy>
static LogicalResult storeWholeWeights(OpTy op, PatternRewriter &rewriter) {
  std::optional<Tensor> weights = getConstant(op.getWeights());
  if (!weights || !matchDequantizedBytes(op.getInput()))
    return rewriter.notifyMatchFailure(op, "not bytes times constant floats");
  std::optional<Tensor> bytes = weights->convertExactly(ElementType::I8);
  if (!bytes)
    bytes = weights->convertExactly(ElementType::U8);
  if (!bytes)
    return rewriter.notifyMatchFailure(op, "bytes cannot hold the weights");

  GraphBuilder b(rewriter, op);
  Value stored = b.constant(*bytes);
  Value scale = b.splat(b.getF32Type(), 1);
  Value real =
      b.build<DequantizeOp>(b.getF32Type(), stored, scale,
                            b.splat(elementTypeOf(stored), 0), nullptr);
  rewriter.modifyOpInPlace(op, [&] { op.getWeightsMutable().assign(real); });
  return success();
}

namespace {
struct RecoverIntegers : q::impl::RecoverIntegersPassBase<RecoverIntegers> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    patterns.add(absorbScalar);
    patterns.add(storeWholeWeights<ConvOp>).add(storeWholeWeights<MatMulOp>);
    if (failed(rewriteTopDown(getOperation(), std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace
