//===- Compile.cpp - The steps from a file to the LLVM dialect ------------===//

#include "QDialect/Compiler/Compile.h"

#include "QDialect/Support/Marks.h"
#include "QDialect/Target/Gpu.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;
using namespace mlir::q;

llvm::Expected<Model> q::loadModel(std::unique_ptr<llvm::MemoryBuffer> file,
                                   const SessionOptions &options) {
  llvm::Expected<Model> model =
      Model::load(std::move(file), options.onWarning, options.shapes,
                  options.registerExtensions);
  if (model && options.observe)
    model->observe(options.observe);
  return model;
}

llvm::Expected<SmallVector<KeptCache>>
q::prepareModel(Model &model, const SessionOptions &options) {
  if (options.addPasses)
    if (llvm::Error error = model.rewrite(options.addPasses))
      return error;
  // Stored IR may allow it, but a run must not overwrite its caller's tensors.
  for (unsigned i : llvm::seq(model.getMain().getNumArguments()))
    model.getMain().removeArgAttr(i, kCacheAttr);
  // The evaluator is the reference, so it takes the model as it is if it can.
  if ((options.optimize && options.target != "evaluator") || options.caches)
    if (llvm::Error error =
            model.transform(getOptimizePipeline(options.target)))
      return error;
  if (!options.caches)
    return SmallVector<KeptCache>();
  return model.keepCaches(*options.caches);
}

CompileOptions q::getCompileOptions(const SessionOptions &options) {
  return {.target = options.target,
          .emulate = options.emulate,
          .optimize = false,
          .channelsLast = options.channelsLast,
          .schedule = options.schedule,
          .threads = options.threads,
          .profile = options.profile};
}

void q::buildLoweringPipeline(OpPassManager &pm, const CompileOptions &options,
                              StringRef hostCpu) {
  auto configure = [&](auto &lowering) {
    lowering.optimize = options.optimize;
    lowering.channelsLast = options.channelsLast;
    lowering.schedule = options.schedule;
    lowering.profile = options.profile;
  };
  if (GpuTarget::isGpuName(options.target)) {
    ToROCDLOptions lowering;
    lowering.chip = options.target;
    configure(lowering);
    buildToROCDLPipeline(pm, lowering);
    return buildROCDLToHostPipeline(pm, hostCpu);
  }
  ToLLVMOptions lowering;
  lowering.target = options.target;
  lowering.guardPages = options.guardPages;
  configure(lowering);
  buildToLLVMPipeline(pm, lowering);
}
