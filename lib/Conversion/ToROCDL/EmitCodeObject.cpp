//===- EmitCodeObject.cpp - From ROCDL to a code object -------------------===//

#include "QDialect/Conversion/Passes.h"

#include "QDialect/Support/Error.h"
#include "QDialect/Support/Files.h"
#include "QDialect/Target/Optimizer.h"
#include "lld/Common/Driver.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

#include <mutex>

LLD_HAS_DRIVER(elf)

namespace mlir::q {
#define GEN_PASS_DEF_EMITCODEOBJECTPASS
#include "QDialect/Conversion/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

using Bytes = std::unique_ptr<llvm::MemoryBuffer>;

static llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createMachine(ROCDL::ROCDLTargetAttr target) {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmParser();
    LLVMInitializeAMDGPUAsmPrinter();
  });
  std::string problem;
  llvm::Triple triple(target.getTriple());
  const llvm::Target *backend =
      llvm::TargetRegistry::lookupTarget(triple, problem);
  if (!backend)
    return makeError("{0}", problem);
  return std::unique_ptr<llvm::TargetMachine>(backend->createTargetMachine(
      triple, target.getChip(), target.getFeatures(), {}, llvm::Reloc::PIC_));
}

static llvm::Expected<Bytes> compile(llvm::Module &code,
                                     ROCDL::ROCDLTargetAttr target) {
  llvm::Expected<std::unique_ptr<llvm::TargetMachine>> machine =
      createMachine(target);
  if (!machine)
    return machine.takeError();
  unsigned version = 0;
  target.getAbi().getAsInteger(10, version);
  code.addModuleFlag(llvm::Module::Error, "amdhsa_code_object_version",
                     version);
  code.setTargetTriple((*machine)->getTargetTriple());
  code.setDataLayout((*machine)->createDataLayout());
  optimizeScheduledCode(code, **machine);
  return llvm::orc::SimpleCompiler(**machine)(code);
}

/// lld reads and writes only files, and has global state.
static llvm::Expected<Bytes> link(StringRef object) {
  SmallString<128> input;
  SmallString<128> output;
  for (SmallString<128> *path : {&input, &output})
    if (std::error_code problem =
            llvm::sys::fs::createTemporaryFile("qdialect", "o", *path))
      return makeError("cannot make a temporary file: {0}", problem.message());
  llvm::FileRemover inputRemover(input);
  llvm::FileRemover outputRemover(output);
  if (llvm::Error error = writeFile(input, [&](raw_ostream &os) {
        os << object;
        return llvm::Error::success();
      }))
    return error;

  static std::mutex mutex;
  std::lock_guard lock(mutex);
  // It would also reset every command-line option of the program.
  llvm::cl::SubCommand &options = llvm::cl::SubCommand::getTopLevel();
  llvm::SaveAndRestore named(options.OptionsMap, {});
  llvm::SaveAndRestore positional(options.PositionalOpts, {});
  llvm::SaveAndRestore unknown(options.SinkOpts, {});
  std::string messages;
  llvm::raw_string_ostream os(messages);
  lld::Result result =
      lld::lldMain({"ld.lld", "-shared", "--no-undefined", "--threads=1",
                    input.c_str(), "-o", output.c_str()},
                   os, os, {{lld::Gnu, &lld::elf::link}});
  if (result.retCode != 0)
    return makeError("cannot link the kernels: {0}", messages);
  return readFile(output);
}

static LogicalResult replaceByBinary(gpu::GPUModuleOp module) {
  ArrayAttr targets = module.getTargetsAttr();
  auto target =
      targets ? dyn_cast<ROCDL::ROCDLTargetAttr>(targets[0]) : nullptr;
  if (!target)
    return module.emitOpError("expected a ROCDL target");
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> code = translateModuleToLLVMIR(module, context);
  if (!code)
    return failure();
  llvm::Expected<Bytes> object = compile(*code, target);
  if (object)
    object = link((*object)->getBuffer());
  if (!object)
    return module.emitError(toString(object.takeError()));

  OpBuilder b(module);
  Attribute binary = b.getAttr<gpu::ObjectAttr>(
      target, gpu::CompilationTarget::Binary,
      b.getStringAttr((*object)->getBuffer()), nullptr, nullptr);
  b.create<gpu::BinaryOp>(module.getLoc(), module.getName(), nullptr,
                          b.getArrayAttr(binary));
  module.erase();
  return success();
}

namespace {
struct EmitCodeObject : q::impl::EmitCodeObjectPassBase<EmitCodeObject> {
  void runOnOperation() override {
    for (auto module :
         llvm::to_vector(getOperation().getOps<gpu::GPUModuleOp>()))
      if (failed(replaceByBinary(module)))
        return signalPassFailure();
  }
};
} // namespace
