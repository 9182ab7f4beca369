//===- Pipelines.cpp - From q to LLVM, in three stages --------------------===//

#include "QDialect/Compiler/Pipelines.h"

#include "QDialect/Codegen/AMDGPU/Passes.h"
#include "QDialect/Codegen/CPU/Passes.h"
#include "QDialect/Codegen/Common/Passes.h"
#include "QDialect/Codegen/GPU/Passes.h"
#include "QDialect/Conversion/Passes.h"
#include "QDialect/Dialect/Transforms/Passes.h"
#include "QDialect/Support/Size.h"
#include "QDialect/Target/Cpu.h"
#include "QDialect/Target/Gpu.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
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
  functions.addPass(createRecomposePass());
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

void q::buildOptimizeForTargetPipeline(OpPassManager &pm) {
  buildOptimizePipeline(pm);
  pm.addNestedPass<func::FuncOp>(createFuseFloat8Pass());
}

void q::buildOptimizeForCpuPipeline(OpPassManager &pm) {
  buildOptimizeForTargetPipeline(pm);
  pm.addNestedPass<func::FuncOp>(createFuseBlocksPass());
}

function_ref<void(OpPassManager &)> q::getOptimizePipeline(StringRef target) {
  if (GpuTarget::isGpuName(target))
    return buildOptimizeForTargetPipeline;
  return buildOptimizeForCpuPipeline;
}

void q::buildPrepareExportPipeline(OpPassManager &pm, bool usesQDQ) {
  OpPassManager &functions = pm.nest<func::FuncOp>();
  if (usesQDQ)
    functions.addPass(createUnfuseQuantizedPass());
  functions.addPass(createDecomposePass({{"norm", "softmax"}}));
  addCleanup(functions);
}

namespace {
/// What differs between targets on the way to linalg.
struct Preparation {
  bool channelsLast = true;
  bool profile = false;
  bool tabulate = false;
  int64_t elementLimit = 0;
  WidenSumsPassOptions widening = {};
  FoldZeroPointsPassOptions zeroPoints = {};
  OutlineKernelsPassOptions outlining = {};
};
} // namespace

static void addToLinalg(OpPassManager &pm, const Preparation &options) {
  OpPassManager &functions = pm.nest<func::FuncOp>();
  functions.addPass(createWidenSumsPass(options.widening));
  functions.addPass(createDecomposePass({{"attention"}}));
  if (options.channelsLast)
    functions.addPass(createChannelsLastPass());
  functions.addPass(createFoldZeroPointsPass(options.zeroPoints));
  if (options.tabulate) {
    addCleanup(functions);
    functions.addPass(createTabulatePass());
  }
  functions.addPass(createPackTablesPass());
  functions.addPass(createSplitExtremaPass());
  // Kernels would otherwise cast and pack such weights in every run.
  addFolding(functions, {.widenWeights = true});
  functions.addPass(createResolveSizesPass({options.elementLimit}));
  addCleanup(functions);
  pm.addPass(createOutlineKernelsPass(options.outlining));
  if (options.profile)
    pm.addPass(createInstrumentCallsPass());
  pm.addPass(createConvertQToLinalgPass());
}

void q::buildToLinalgPipeline(OpPassManager &pm,
                              const ToLinalgOptions &options) {
  addToLinalg(pm, {options.channelsLast});
}

/// From functions with a context to the LLVM dialect.
static void addHostLowering(OpPassManager &pm, const std::string &target) {
  pm.addPass(createLowerEntryPass());
  pm.addPass(memref::createExpandStridedMetadataPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(createConvertKernelsToLLVMPass({target}));
  pm.addPass(createReconcileUnrealizedCastsPass());
}

void q::buildToLLVMPipeline(OpPassManager &pm, const ToLLVMOptions &options) {
  if (options.optimize)
    buildOptimizeForCpuPipeline(pm);
  // The passes report a target that is unknown.
  std::optional<CpuTarget> cpu =
      llvm::expectedToOptional(CpuTarget::get(options.target));
  VectorIsa isa =
      cpu && options.schedule == Schedule::Tiles ? *cpu->isa : VectorIsa();
  OpPassManager &graph = pm.nest<func::FuncOp>();
  graph.addPass(createFlipSignsPass({!isa.signedByteDot.empty()}));
  addFolding(graph);
  Preparation preparation{.channelsLast = options.channelsLast,
                          .profile = options.profile,
                          .tabulate = options.schedule != Schedule::Loops,
                          .elementLimit = kMaxElements + 1,
                          .zeroPoints = {isa.sumsBytesInWords()}};
  if (!isa.halfDot.empty())
    preparation.widening.keep = {"bf16"};
  addToLinalg(pm, preparation);

  if (options.schedule == Schedule::Tiles)
    pm.addPass(createPackWeightsPass({options.target}));
  pm.addPass(createGatherWeightsPass());
  pm.addPass(createBufferizeCallsPass());
  OpPassManager &functions = pm.nest<func::FuncOp>();
  functions.addPass(createPlanArenaPass());
  if (options.schedule == Schedule::Tiles) {
    functions.addPass(createScheduleContractionsPass({options.target}));
    functions.addPass(createSchedulePackingPass());
    functions.addPass(createScheduleBlocksPass({options.target}));
    functions.addPass(createScheduleRowsPass({options.target}));
  }
  if (options.schedule != Schedule::Loops) {
    functions.addPass(createScheduleAttentionPass({options.target}));
    functions.addPass(createScheduleUpdatesPass({options.target}));
    functions.addPass(createScheduleVectorsPass({options.target}));
    functions.addPass(createLowerLookupsPass({options.target}));
  }
  pm.addPass(createScheduleLoopsPass());

  pm.addNestedPass<func::FuncOp>(createCanonicalizerPass());
  pm.addNestedPass<func::FuncOp>(createCSEPass());
  pm.addNestedPass<func::FuncOp>(createPackBytesPass({options.target}));
  pm.addPass(createLowerTasksPass());
  if (options.guardPages)
    pm.addPass(createGuardCallsPass());
  addHostLowering(pm, options.target);
}

/// The types that a chip contracts. The passes report a chip that is unknown.
static SmallVector<std::string> getContractedTypes(StringRef chip) {
  SmallVector<std::string> types;
  if (std::optional<GpuTarget> target =
          llvm::expectedToOptional(GpuTarget::get(chip)))
    for (const MatrixInstruction &instruction : target->family->instructions)
      types.push_back(instruction.type.str());
  return types;
}

void q::buildToROCDLPipeline(OpPassManager &pm, const ToROCDLOptions &options) {
  const std::string &chip = options.chip;
  bool isTuned = options.schedule == Schedule::Tiles;
  if (options.optimize)
    buildOptimizeForTargetPipeline(pm);
  pm.addNestedPass<func::FuncOp>(
      createFlipSignsPass({.signedActivations = true}));
  addFolding(pm.nest<func::FuncOp>());
  addToLinalg(pm, {.channelsLast = options.channelsLast,
                   .profile = options.profile,
                   .elementLimit = GpuTarget::kElementLimit,
                   .widening = {getContractedTypes(chip)},
                   .outlining = {.fusedRows = MatrixInstruction::kPixels / 2}});

  if (isTuned)
    pm.addPass(createPackGpuWeightsPass({chip}));
  pm.addPass(createGatherWeightsPass());
  pm.addPass(createBufferizeCallsPass());
  pm.addNestedPass<func::FuncOp>(createStageInputsPass());
  pm.addNestedPass<func::FuncOp>(createPlanArenaPass());
  if (isTuned) {
    pm.addPass(createScheduleTilesPass({chip}));
    pm.addNestedPass<func::FuncOp>(createScheduleDepthwisePass());
    pm.addNestedPass<func::FuncOp>(createScheduleReductionsPass({chip}));
  }
  pm.addNestedPass<func::FuncOp>(createScheduleGpuAttentionPass({chip}));
  pm.addNestedPass<func::FuncOp>(createScheduleThreadsPass());
  // What is left is loops over rows, which get their threads once they have
  // buffers.
  pm.addPass(createScheduleLoopsPass());
  pm.addNestedPass<func::FuncOp>(createScheduleThreadsPass());

  pm.addPass(createSelectInstructionsPass({chip}));
  pm.addPass(createOutlineLaunchesPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(createCanonicalizerPass());
  pm.addPass(createCSEPass());
  pm.addNestedPass<gpu::GPUModuleOp>(createConvertKernelsToROCDLPass({chip}));
}

void q::buildROCDLToLLVMPipeline(OpPassManager &pm) {
  buildROCDLToHostPipeline(pm, "host");
}

void q::buildROCDLToHostPipeline(OpPassManager &pm, StringRef hostCpu) {
  pm.addPass(createEmitCodeObjectPass());
  pm.addPass(createLowerTasksPass());
  pm.addPass(createLowerLaunchesPass());
  addHostLowering(pm, hostCpu.str());
}
