//===- MachineCode.cpp - A model that is compiled but not loaded ----------===//

#include "MachineCode.h"

#include "Emulation.h"
#include "GuardPages.h"
#include "QDialect/Compiler/Compile.h"
#include "QDialect/Compiler/NativeCode.h"
#include "QDialect/Support/Error.h"
#include "QDialect/Support/Marks.h"
#include "QDialect/Target/Gpu.h"
#include "Resources.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

using namespace mlir;
using namespace mlir::q;

llvm::Expected<CpuTarget> q::getMachine(const CompileOptions &options) {
  if (GpuTarget::isGpuName(options.target)) {
    if (llvm::Error error = GpuTarget::get(options.target).takeError())
      return error;
    return CpuTarget::get("host");
  }
  llvm::Expected<CpuTarget> target = CpuTarget::get(options.target);
  if (!target)
    return target;
  if (options.emulate)
    return CpuTarget::get("host");
  if (target->isForeign())
    return makeError(
        "target '{0}' is for {1}, which this CPU is not; it can be "
        "emulated",
        options.target, target->triple);
  if (SmallVector<StringRef> missing = target->getFeaturesMissingOnHost();
      !missing.empty())
    return makeError(
        "target '{0}' needs {1}, which this CPU lacks; it can be emulated",
        options.target, llvm::join(missing, ", "));
  return target;
}

/// With `emulate`, the module may have been lowered for another CPU.
static llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
compileToObject(ModuleOp module, const CpuTarget &target, bool emulate) {
  auto machine = createTargetMachine(target);
  if (!machine)
    return machine.takeError();
  llvm::LLVMContext context;
  auto code = translateToLLVM(module, context, **machine);
  if (!code)
    return code.takeError();
  if (emulate)
    emulateDotInstructions(**code);
  SmallVector<char, 0> object;
  llvm::raw_svector_ostream os(object);
  if (llvm::Error error =
          emitCode(**code, **machine, llvm::CodeGenFileType::ObjectFile, os))
    return error;
  return std::make_unique<llvm::SmallVectorMemoryBuffer>(
      std::move(object), /*RequiresNullTerminator=*/false);
}

llvm::Expected<MachineCode> MachineCode::compile(Model model,
                                                 CompileOptions options) {
  options.guardPages |= areGuardPagesOn();
  llvm::Expected<CpuTarget> machine = getMachine(options);
  if (!machine)
    return machine.takeError();
  MachineCode code;
  code.description.signature = model.getSignature();
  code.description.metadata = model.getMetadata();
  if (llvm::Error error = model.transform(
          [&](OpPassManager &pm) { buildLoweringPipeline(pm, options); }))
    return error;
  if (llvm::Error error =
          compileToObject(model.getModule(), *machine, options.emulate)
              .moveInto(code.object))
    return error;
  auto weights = model.getModule()->getAttrOfType<ElementsAttr>(kWeightsAttr);
  if (llvm::Error error = takeContents(weights).moveInto(code.weights))
    return error;
  return code;
}
