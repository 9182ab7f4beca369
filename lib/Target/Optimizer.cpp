//===- Optimizer.cpp - Runs LLVM's optimizer ------------------------------===//

#include "QDialect/Target/Optimizer.h"

#include "llvm/Passes/PassBuilder.h"

using namespace mlir;
using namespace mlir::q;

void q::optimizeScheduledCode(llvm::Module &module,
                              llvm::TargetMachine &machine) {
  // The schedules have vectorized already, and an unrolled tile spills.
  llvm::PipelineTuningOptions tuning;
  tuning.LoopInterleaving = tuning.LoopUnrolling = false;
  tuning.LoopVectorization = tuning.SLPVectorization = false;
  llvm::PassBuilder builder(&machine, tuning);

  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);
  builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O2)
      .run(module, modules);
}
