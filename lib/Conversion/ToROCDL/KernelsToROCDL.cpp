//===- KernelsToROCDL.cpp - Lowers device code to ROCDL -------------------===//

#include "QDialect/Conversion/Passes.h"

#include "QDialect/Conversion/Arithmetic.h"
#include "QDialect/Target/Gpu.h"
#include "Transcendentals.h"
#include "mlir/Conversion/GPUToROCDL/GPUToROCDLPass.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::q {
#define GEN_PASS_DEF_CONVERTKERNELSTOROCDLPASS
#include "QDialect/Conversion/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

/// Upstream takes these intrinsics for ones that need the device libraries, but
/// the back end has them.
template <typename OpTy>
static LogicalResult callIntrinsic(OpTy op, PatternRewriter &rewriter) {
  if (std::is_same_v<OpTy, math::LogOp> && !getElementTypeOrSelf(op).isF32())
    return rewriter.notifyMatchFailure(op, "needs a series");
  rewriter.replaceOpWithNewOp<LLVM::CallIntrinsicOp>(
      op, op.getType(),
      rewriter.getStringAttr("llvm." + op->getName().stripDialect()),
      op.getOperand());
  return success();
}

/// Keeps the back end from fusing a product into its rounding to f16, which
/// would round once and not twice, and lose the sign of a zero.
static LogicalResult fenceProduct(arith::TruncFOp op,
                                  PatternRewriter &rewriter) {
  auto product = op.getIn().getDefiningOp<arith::MulFOp>();
  if (!product || !getElementTypeOrSelf(op).isF16())
    return rewriter.notifyMatchFailure(op, "not a product rounded to f16");
  auto fence = rewriter.create<LLVM::CallIntrinsicOp>(
      op.getLoc(), product.getType(),
      rewriter.getStringAttr("llvm.arithmetic.fence"), op.getIn());
  rewriter.modifyOpInPlace(
      op, [&] { op.getInMutable().assign(fence.getResult(0)); });
  return success();
}

/// An index has 32 bits here. A larger number must stay out of range, so that a
/// gather clamps it to the right end.
static void saturateIndex(arith::IndexCastOp op) {
  Type type = op.getIn().getType();
  if (!getElementTypeOrSelf(type).isInteger(64))
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  auto getLimit = [&](int64_t limit) {
    return createScalarOrSplatConstant(b, b.getLoc(), type, limit);
  };
  Value bounded =
      b.create<arith::MinSIOp>(op.getIn(), getLimit(llvm::maxIntN(32)));
  op.setOperand(b.create<arith::MaxSIOp>(bounded, getLimit(llvm::minIntN(32))));
}

/// Likewise where such a cast has been folded.
static void saturateConstant(arith::ConstantIndexOp op) {
  op.setValueAttr(
      IntegerAttr::get(op.getType(), std::clamp(op.value(), llvm::minIntN(32),
                                                llvm::maxIntN(32))));
}

static void addUpstreamConversions(OpPassManager &pm, const std::string &chip) {
  pm.addPass(createSCFToControlFlowPass());
  // Math goes first, since the next pass would call the device libraries for
  // it.
  pm.addPass(createConvertMathToLLVMPass());
  pm.addPass(createLowerGpuOpsToROCDLOpsPass(chip, /*indexBitwidth=*/32,
                                             /*useBarePtrCallConv=*/true));
  pm.addPass(createReconcileUnrealizedCastsPass());
}

namespace {
struct ConvertKernelsToROCDL
    : q::impl::ConvertKernelsToROCDLPassBase<ConvertKernelsToROCDL> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    OpPassManager pm;
    addUpstreamConversions(pm, chip);
    pm.getDependentDialects(registry);
  }

  void runOnOperation() override {
    auto module = cast<gpu::GPUModuleOp>(getOperation());
    module.walk(saturateIndex);
    module.walk(saturateConstant);
    RewritePatternSet patterns(&getContext());
    populateArithmeticPatterns(patterns);
    populateTranscendentalPatterns(patterns);
    patterns.add(callIntrinsic<math::CeilOp>).add(callIntrinsic<math::FloorOp>);
    patterns.add(callIntrinsic<math::LogOp>).add(fenceProduct);
    OpPassManager pm(module.getOperationName());
    addUpstreamConversions(pm, chip);
    if (failed(GpuTarget::get(chip, module.getLoc())) ||
        failed(applyPatternsGreedily(module, std::move(patterns))) ||
        failed(runPipeline(pm, module)))
      return signalPassFailure();
    auto target =
        ROCDL::ROCDLTargetAttr::get(&getContext(), /*optLevel=*/3,
                                    "amdgcn-amd-amdhsa", chip, /*features=*/"",
                                    /*abiVersion=*/"500");
    module.setTargetsAttr(ArrayAttr::get(&getContext(), {target}));
  }

  bool canScheduleOn(RegisteredOperationName name) const override {
    return name.getStringRef() == gpu::GPUModuleOp::getOperationName();
  }
};
} // namespace
