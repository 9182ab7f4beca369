//===- Pipelines.cpp - From q to LLVM, in three stages --------------------===//

#include "QDialect/Compiler/Pipelines.h"

#include "QDialect/Codegen/CPU/Passes.h"
#include "QDialect/Codegen/Common/Passes.h"
#include "QDialect/Conversion/Passes.h"
#include "QDialect/Dialect/Transforms/Passes.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::q;

llvm::cl::ValuesClass q::getScheduleValues() {
  return llvm::cl::values(
      clEnumValN(Schedule::Tiles, "tiles", "Register tiles and vector loops"),
      clEnumValN(Schedule::Vectors, "vectors", "Vector loops only"),
      clEnumValN(Schedule::Loops, "loops", "Scalar loops on one thread"));
}

/// Moving a constant, to merge it with others, would erase its name.
static void addCanonicalizer(OpPassManager &pm) {
  pm.addPass(
      createCanonicalizerPass(GreedyRewriteConfig().enableConstantCSE(false)));
}

static void addCleanup(OpPassManager &pm) {
  addCanonicalizer(pm);
  pm.addPass(createCSEPass());
}

/// Folding uncovers canonical forms, such as a zero point of zero, and those in
/// turn leave more to fold.
static void addFolding(OpPassManager &functions,
                       FoldConstantsPassOptions options = {}) {
  for (int round = 0; round < 2; ++round) {
    addCanonicalizer(functions);
    functions.addPass(createFoldConstantsPass(options));
  }
  addCleanup(functions);
}

void q::buildOptimizePipeline(OpPassManager &pm) {
  OpPassManager &functions = pm.nest<func::FuncOp>();
  addFolding(functions);
  // Recovering uncovers dequantizes to sink, and sinking brings them to
  // weights.
  functions.addPass(createRecoverIntegersPass());
  functions.addPass(createSinkDequantizePass());
  addFolding(functions);
  functions.addPass(createRecoverIntegersPass());
  functions.addPass(createFuseQuantizedPass());
  functions.addPass(createSinkDequantizePass());
  addFolding(functions);
  functions.addPass(createFoldPadsPass());
}

void q::buildPrepareExportPipeline(OpPassManager &pm, bool usesQDQ) {
  OpPassManager &functions = pm.nest<func::FuncOp>();
  if (usesQDQ)
    functions.addPass(createUnfuseQuantizedPass());
  addCleanup(functions);
}

void q::buildToLinalgPipeline(OpPassManager &pm,
                              const ToLinalgOptions &options) {
  OpPassManager &functions = pm.nest<func::FuncOp>();
  functions.addPass(createWidenSumsPass());
  functions.addPass(createDecomposePass());
  if (options.channelsLast)
    functions.addPass(createChannelsLastPass());
  functions.addPass(createFoldZeroPointsPass());
  // Kernels would otherwise cast and pack such weights in every run.
  addFolding(functions, {.widenWeights = true});
  functions.addPass(createResolveSizesPass());
  addCleanup(functions);
  pm.addPass(createOutlineKernelsPass());
  pm.addPass(createConvertQToLinalgPass());
}

void q::buildToLLVMPipeline(OpPassManager &pm, const ToLLVMOptions &options) {
  if (options.optimize)
    buildOptimizePipeline(pm);
  pm.addNestedPass<func::FuncOp>(createFlipSignsPass());
  addFolding(pm.nest<func::FuncOp>());
  ToLinalgOptions toLinalg;
  toLinalg.channelsLast = options.channelsLast.getValue();
  buildToLinalgPipeline(pm, toLinalg);

  if (options.schedule == Schedule::Tiles)
    pm.addPass(createPackWeightsPass({options.target}));
  pm.addPass(createGatherWeightsPass());
  pm.addPass(createBufferizeCallsPass());
  OpPassManager &functions = pm.nest<func::FuncOp>();
  functions.addPass(createPlanArenaPass());
  if (options.schedule == Schedule::Tiles)
    functions.addPass(createScheduleContractionsPass({options.target}));
  if (options.schedule != Schedule::Loops)
    functions.addPass(createScheduleVectorsPass({options.target}));
  pm.addPass(createScheduleLoopsPass());

  pm.addNestedPass<func::FuncOp>(createCanonicalizerPass());
  pm.addNestedPass<func::FuncOp>(createCSEPass());
  pm.addPass(createLowerTasksPass());
  pm.addPass(createLowerEntryPass());
  pm.addPass(memref::createExpandStridedMetadataPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(createConvertKernelsToLLVMPass({options.target}));
  pm.addPass(createReconcileUnrealizedCastsPass());
}
