//===- Stages.cpp - Shows a model on its way to machine code --------------===//

#include "Parts.h"

#include "QDialect/Compiler/Compile.h"
#include "QDialect/Compiler/NativeCode.h"
#include "QDialect/Conversion/DeviceCode.h"
#include "QDialect/Target/Gpu.h"
#include "QDialect/Target/Optimizer.h"

using namespace mlir;
using namespace mlir::q;

static llvm::Error printIR(Model &model, Stage stage,
                           const CompileOptions &options, raw_ostream &os) {
  if (llvm::Error error = model.transform([&](OpPassManager &pm) {
        if (options.optimize)
          getOptimizePipeline(options.target)(pm);
        ToLinalgOptions lowering;
        lowering.channelsLast = options.channelsLast;
        if (stage == Stage::Linalg)
          buildToLinalgPipeline(pm, lowering);
      }))
    return error;
  model.getModule()->print(os);
  os << '\n';
  return llvm::Error::success();
}

static llvm::Error printGpuCode(Model &model, Stage stage,
                                const CompileOptions &options,
                                raw_ostream &os) {
  if (llvm::Error error = model.transform([&](OpPassManager &pm) {
        ToROCDLOptions lowering;
        lowering.chip = options.target;
        lowering.optimize = options.optimize;
        lowering.channelsLast = options.channelsLast;
        lowering.schedule = options.schedule;
        buildToROCDLPipeline(pm, lowering);
      }))
    return error;
  for (auto kernels : model.getModule().getOps<gpu::GPUModuleOp>())
    if (llvm::Error error =
            printDeviceCode(kernels, stage == Stage::Assembly, os))
      return error;
  return llvm::Error::success();
}

static llvm::Error printCpuCode(Model &model, Stage stage,
                                const CompileOptions &options,
                                raw_ostream &os) {
  auto machine = createTargetMachine(cantFail(CpuTarget::get(options.target)));
  if (!machine)
    return machine.takeError();
  if (llvm::Error error = model.transform(
          [&](OpPassManager &pm) { buildLoweringPipeline(pm, options); }))
    return error;
  llvm::LLVMContext context;
  auto code = translateToLLVM(model.getModule(), context, **machine);
  if (!code)
    return code.takeError();
  if (stage == Stage::Assembly) {
    llvm::buffer_ostream text(os);
    return emitCode(**code, **machine, llvm::CodeGenFileType::AssemblyFile,
                    text);
  }
  optimizeScheduledCode(**code, **machine);
  os << **code;
  return llvm::Error::success();
}

llvm::Error q::printStage(Model &model, Stage stage,
                          const CompileOptions &options, raw_ostream &os) {
  if (llvm::Error error = checkTarget(options.target))
    return error;
  if (stage == Stage::Q || stage == Stage::Linalg)
    return printIR(model, stage, options, os);
  if (GpuTarget::isGpuName(options.target))
    return printGpuCode(model, stage, options, os);
  return printCpuCode(model, stage, options, os);
}
