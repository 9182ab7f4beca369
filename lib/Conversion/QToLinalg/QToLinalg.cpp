//===- QToLinalg.cpp - Lowers the q dialect -------------------------------===//

#include "QDialect/Conversion/Passes.h"

#include "Lowering.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Func/Transforms/FuncConversions.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::q {
#define GEN_PASS_DEF_CONVERTQTOLINALGPASS
#include "QDialect/Conversion/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

namespace {
template <typename OpTy>
struct LowerOp : OpConversionPattern<OpTy> {
  using OpConversionPattern<OpTy>::OpConversionPattern;

  LogicalResult
  matchAndRewrite(OpTy op, typename OpTy::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    if constexpr (llvm::is_one_of<OpTy, ConvOp, MatMulOp>::value)
      if (op.getWeightZeroPoint())
        return rewriter.notifyMatchFailure(
            op, "the weights' zero point must be folded first");
    if constexpr (llvm::is_one_of<OpTy, ReduceOp, PoolOp, SortOp>::value)
      if (isNarrowFloat(elementTypeOf(op.getInput())))
        return rewriter.notifyMatchFailure(op, "sums must be widened first");
    Lowering b(rewriter, op, adaptor.getOperands());
    // Upstream's verifiers refuse most views of an axis of size 0.
    if (isa<ShapedOpInterface>(*op) && !isa<ReshapeOp>(*op) &&
        llvm::is_contained(shapeOf(op), 0))
      rewriter.replaceOpWithNewOp<tensor::EmptyOp>(op, b.getResultSizes(),
                                                   b.getElementType());
    else
      rewriter.replaceOp(op, lower(b, op));
    return success();
  }
};

struct ConvertQToLinalg : q::impl::ConvertQToLinalgPassBase<ConvertQToLinalg> {
  void runOnOperation() override;
};
} // namespace

template <typename... OpTys>
static void addLowerings(RewritePatternSet &patterns,
                         const TypeConverter &types) {
  patterns.add<LowerOp<OpTys>...>(types, patterns.getContext());
}

/// The canonicalizer makes a select of a branch that only picks a tensor, but
/// the memory plan knows branches alone.
static void restoreBranch(arith::SelectOp op) {
  if (!isa<TensorType>(op.getType()) ||
      !op.getCondition().getType().isInteger())
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  auto branch = b.create<scf::IfOp>(op.getType(), op.getCondition(),
                                    /*withElseRegion=*/true);
  b.setInsertionPointToEnd(branch.thenBlock());
  b.create<scf::YieldOp>(op.getTrueValue());
  b.setInsertionPointToEnd(branch.elseBlock());
  b.create<scf::YieldOp>(op.getFalseValue());
  op->replaceAllUsesWith(branch);
  op.erase();
}

void ConvertQToLinalg::runOnOperation() {
  getOperation().walk(restoreBranch);
  TypeConverter types;
  types.addConversion([](Type type) { return type; });
  types.addConversion([](RankedTensorType type) {
    return type.clone(getSignlessType(type.getElementType()));
  });

  RewritePatternSet patterns(&getContext());
  addLowerings<QuantizeOp, DequantizeOp, RequantizeOp, ElementwiseOp, CastOp,
               MatMulOp, ConvOp, BlockMatMulOp, AttentionOp, ReduceOp, PoolOp,
               SortOp, ConstantOp, IotaOp, ToSizeOp, DimOp, FromSizesOp,
               ReshapeOp, TransposeOp, BroadcastOp, SliceOp, PadOp, GatherOp,
               ConcatOp, UpdateOp, BitcastOp, ScanOp, ScatterOp>(patterns,
                                                                 types);
  populateFunctionOpInterfaceTypeConversionPattern<func::FuncOp>(patterns,
                                                                 types);
  populateCallOpTypeConversionPattern(patterns, types);
  populateReturnOpTypeConversionPattern(patterns, types);
  scf::populateSCFStructuralTypeConversions(types, patterns);

  ConversionTarget target(getContext());
  target.addIllegalDialect<QDialect>();
  target.addDynamicallyLegalOp<func::FuncOp>([&](func::FuncOp op) {
    return types.isSignatureLegal(op.getFunctionType());
  });
  target.markUnknownOpDynamicallyLegal(
      [&](Operation *op) { return types.isLegal(op); });
  if (failed(applyFullConversion(getOperation(), target, std::move(patterns))))
    signalPassFailure();
}
