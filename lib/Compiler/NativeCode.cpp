//===- NativeCode.cpp - From the LLVM dialect to memory -------------------===//

#include "NativeCode.h"

#include "Emulation.h"
#include "QDialect/Support/Error.h"
#include "QDialect/Target/Optimizer.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"

using namespace mlir;
using namespace mlir::q;

namespace orc = llvm::orc;

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
q::compileToObject(ModuleOp module, const CpuTarget &target, bool emulate) {
  ErrorCollector errors(module.getContext());
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> code = translateModuleToLLVMIR(module, context);
  if (!code)
    return errors.take();
  if (emulate)
    emulateDotInstructions(*code);

  orc::JITTargetMachineBuilder description{llvm::Triple(target.triple)};
  description.setCPU(target.cpu).setFeatures(target.features);
  description.setRelocationModel(llvm::Reloc::PIC_)
      .setCodeModel(llvm::CodeModel::Small);
  llvm::Expected<std::unique_ptr<llvm::TargetMachine>> machine =
      description.createTargetMachine();
  if (!machine)
    return machine.takeError();
  code->setDataLayout((*machine)->createDataLayout());
  optimizeScheduledCode(*code, **machine);
  return orc::SimpleCompiler(**machine)(*code);
}

llvm::Expected<std::shared_ptr<QrtEntry *>>
q::loadEntry(std::unique_ptr<llvm::MemoryBuffer> object, StringRef name) {
  struct Loaded {
    std::unique_ptr<orc::LLJIT> jit;
    QrtEntry *entry = nullptr;
  };
  auto loaded = std::make_shared<Loaded>();
  if (llvm::Error error = orc::LLJITBuilder().create().moveInto(loaded->jit))
    return error;
  orc::LLJIT &jit = *loaded->jit;

  orc::SymbolMap runtime;
  auto provide = [&](StringRef symbol, auto *function) {
    runtime[jit.mangleAndIntern(symbol)] = orc::ExecutorSymbolDef::fromPtr(
        function, llvm::JITSymbolFlags::Exported);
  };
  provide("qrtBeginRun", qrtBeginRun);
  provide("qrtEndRun", qrtEndRun);
  provide("qrtFailRun", qrtFailRun);
  provide("qrtAllocate", qrtAllocate);
  provide("qrtFree", qrtFree);
  provide("qrtLaunch", qrtLaunch);
  provide("qrtBeginDeviceRun", qrtBeginDeviceRun);
  provide("qrtGetDeviceWeights", qrtGetDeviceWeights);
  provide("qrtUpload", qrtUpload);
  provide("qrtLaunchKernel", qrtLaunchKernel);
  provide("qrtDownload", qrtDownload);
  provide("qrtRead", qrtRead);
  if (llvm::Error error =
          jit.getMainJITDylib().define(orc::absoluteSymbols(runtime)))
    return error;
  if (llvm::Error error = jit.addObjectFile(std::move(object)))
    return error;
  llvm::Expected<orc::ExecutorAddr> address = jit.lookup(name);
  if (!address)
    return address.takeError();
  loaded->entry = address->toPtr<QrtEntry *>();
  return std::shared_ptr<QrtEntry *>(loaded, &loaded->entry);
}
