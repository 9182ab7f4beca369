//===- NativeCode.cpp - From the LLVM dialect to machine code -------------===//

#include "QDialect/Compiler/NativeCode.h"

#include "QDialect/Support/Error.h"
#include "QDialect/Target/Optimizer.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/TargetRegistry.h"

using namespace mlir;
using namespace mlir::q;

llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
q::createTargetMachine(const CpuTarget &target) {
  llvm::Triple triple(target.triple);
  std::string problem;
  const llvm::Target *backend =
      llvm::TargetRegistry::lookupTarget(triple, problem);
  if (!backend)
    return makeError("{0}", problem);
  llvm::TargetOptions options;
  options.UseInitArray = true;
  return std::unique_ptr<llvm::TargetMachine>(
      backend->createTargetMachine(triple, target.cpu, target.features, options,
                                   llvm::Reloc::PIC_, llvm::CodeModel::Small));
}

llvm::Expected<std::unique_ptr<llvm::Module>>
q::translateToLLVM(ModuleOp module, llvm::LLVMContext &context,
                   llvm::TargetMachine &machine) {
  ErrorCollector errors(module.getContext());
  std::unique_ptr<llvm::Module> code = translateModuleToLLVMIR(module, context);
  if (!code)
    return errors.take();
  code->setTargetTriple(machine.getTargetTriple());
  code->setDataLayout(machine.createDataLayout());
  return code;
}

llvm::Error q::emitCode(llvm::Module &code, llvm::TargetMachine &machine,
                        llvm::CodeGenFileType type,
                        llvm::raw_pwrite_stream &os) {
  optimizeScheduledCode(code, machine);
  llvm::legacy::PassManager pm;
  if (machine.addPassesToEmitFile(pm, os, /*DwoOut=*/nullptr, type))
    return makeError("LLVM cannot write that kind of file for {0}",
                     machine.getTargetTriple().str());
  pm.run(code);
  return llvm::Error::success();
}
