//===- KernelsToLLVM.cpp - The last lowering ------------------------------===//

#include "QDialect/Conversion/Passes.h"

#include "QDialect/Conversion/Arithmetic.h"
#include "QDialect/Support/NarrowFloat.h"
#include "QDialect/Target/Cpu.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::q {
#define GEN_PASS_DEF_CONVERTKERNELSTOLLVMPASS
#include "QDialect/Conversion/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

/// fptosi(roundeven(x)) -> lrint(x): one instruction even on baseline x86-64,
/// which rounds only through the C library. Exact in the default rounding mode.
static LogicalResult roundWhileConverting(arith::FPToSIOp op,
                                          PatternRewriter &rewriter) {
  auto rounded = op.getIn().getDefiningOp<math::RoundEvenOp>();
  if (!rounded || !getElementTypeOrSelf(op.getType()).isInteger(32))
    return rewriter.notifyMatchFailure(op, "not a rounded float to i32");
  rewriter.replaceOpWithNewOp<LLVM::CallIntrinsicOp>(
      op, op.getType(), rewriter.getStringAttr("llvm.lrint"),
      rounded.getOperand());
  return success();
}

/// The polynomials do not depend on fusing, which is slow where it is emulated.
static LogicalResult fuseOnlyInHardware(math::FmaOp op,
                                        PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<LLVM::FMulAddOp>(op, op.getA(), op.getB(),
                                               op.getC());
  return success();
}

/// `type`, a scalar or a vector, with `element` in each lane.
static Type withElement(Type type, Type element) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.clone(element) : element;
}

// Without instructions for f16, LLVM would call a library for each lane.

static LogicalResult expandFromHalf(arith::ExtFOp op,
                                    PatternRewriter &rewriter) {
  if (!getElementTypeOrSelf(op.getIn()).isF16() ||
      !getElementTypeOrSelf(op).isF32())
    return rewriter.notifyMatchFailure(op, "not from f16 to f32");
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Value bits = b.create<arith::BitcastOp>(
      withElement(op.getType(), b.getI16Type()), op.getIn());
  rewriter.replaceOp(op, emitDecodeNarrow(b, ElementType::F16, bits));
  return success();
}

static LogicalResult expandToHalf(arith::TruncFOp op,
                                  PatternRewriter &rewriter) {
  if (!getElementTypeOrSelf(op.getIn()).isF32() ||
      !getElementTypeOrSelf(op).isF16())
    return rewriter.notifyMatchFailure(op, "not from f32 to f16");
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  rewriter.replaceOpWithNewOp<arith::BitcastOp>(
      op, op.getType(), emitEncodeNarrow(b, ElementType::F16, op.getIn()));
  return success();
}

/// Rewrites the operations that have no direct, fast form in LLVM.
static LogicalResult prepare(ModuleOp module, const CpuTarget &cpu) {
  RewritePatternSet patterns(module.getContext());
  populateArithmeticPatterns(patterns);
  patterns.add(roundWhileConverting).add(fuseOnlyInHardware);
  if (!cpu.convertsHalves)
    patterns.add(expandFromHalf).add(expandToHalf);
  if (failed(applyPatternsGreedily(module, std::move(patterns))))
    return failure();

  // LLVM lacks these, so what is left of them, on f64, calls the C library.
  RewritePatternSet calls(module.getContext());
  populateMathToLibmConversionPatterns(calls);
  ConversionTarget target(*module.getContext());
  target
      .addIllegalOp<math::AtanOp, math::ErfOp, math::ExpM1Op, math::Log1pOp>();
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  return applyPartialConversion(module, target, std::move(calls));
}

static LogicalResult convert(ModuleOp module) {
  LLVMTypeConverter types(module.getContext());
  RewritePatternSet patterns(module.getContext());
  populateSCFToControlFlowConversionPatterns(patterns);
  arith::populateArithToLLVMConversionPatterns(types, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(types, patterns);
  populateFinalizeMemRefToLLVMConversionPatterns(types, patterns);
  populateFuncToLLVMConversionPatterns(types, patterns);
  populateMathToLLVMConversionPatterns(types, patterns);
  ub::populateUBToLLVMConversionPatterns(types, patterns);
  populateVectorToLLVMConversionPatterns(types, patterns);
  LLVMConversionTarget target(*module.getContext());
  target.addLegalOp<ModuleOp>();
  return applyFullConversion(module, target, std::move(patterns));
}

namespace {
struct ConvertKernelsToLLVM
    : q::impl::ConvertKernelsToLLVMPassBase<ConvertKernelsToLLVM> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    MLIRContext *context = &getContext();
    FailureOr<CpuTarget> cpu = CpuTarget::get(target, module.getLoc());
    if (failed(cpu) || failed(prepare(module, *cpu)) || failed(convert(module)))
      return signalPassFailure();

    module->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                    StringAttr::get(context, cpu->triple));
    for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
      if (function.isExternal())
        continue;
      if (function.isPrivate()) {
        function.setLinkage(LLVM::Linkage::Internal);
        // LLVM is slow on one function with the loops of a thousand kernels.
        function.setNoInline(true);
      }
      function.setNoUnwind(true);
      function.setTargetCpu(cpu->cpu);
      if (!cpu->features.empty())
        function.setTargetFeaturesAttr(
            LLVM::TargetFeaturesAttr::get(context, cpu->features));
    }
  }
};
} // namespace
