//===- EmitCodeObject.cpp - From ROCDL to a code object -------------------===//

#include "QDialect/Conversion/Passes.h"

#include "QDialect/Conversion/DeviceCode.h"
#include "QDialect/Conversion/Linker.h"
#include "QDialect/Support/Error.h"
#include "QDialect/Target/Optimizer.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/SubtargetFeature.h"

#include <mutex>

namespace mlir::q {
#define GEN_PASS_DEF_EMITCODEOBJECTPASS
#include "QDialect/Conversion/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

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
  // With the unsigned byte dots, which no schedule uses, LLVM 21 makes dots out
  // of scalar products and takes `a * b - c + d * e` for a sum (its PR 198412).
  llvm::SubtargetFeatures features(target.getFeatures());
  features.AddFeature("dot7-insts", /*Enable=*/false);
  return std::unique_ptr<llvm::TargetMachine>(backend->createTargetMachine(
      triple, target.getChip(), features.getString(), {}, llvm::Reloc::PIC_));
}

/// Null if the module has another.
static ROCDL::ROCDLTargetAttr getROCDLTarget(gpu::GPUModuleOp module) {
  ArrayAttr targets = module.getTargetsAttr();
  return targets ? dyn_cast<ROCDL::ROCDLTargetAttr>(targets[0]) : nullptr;
}

/// Hands `use` the module as optimized LLVM IR.
static llvm::Error withOptimizedCode(
    gpu::GPUModuleOp module,
    function_ref<llvm::Error(llvm::Module &, llvm::TargetMachine &)> use) {
  ROCDL::ROCDLTargetAttr target = getROCDLTarget(module);
  llvm::Expected<std::unique_ptr<llvm::TargetMachine>> machine =
      createMachine(target);
  if (!machine)
    return machine.takeError();
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> code = translateModuleToLLVMIR(module, context);
  if (!code)
    return makeError("cannot translate the kernels to LLVM IR");
  unsigned version = 0;
  target.getAbi().getAsInteger(10, version);
  code->addModuleFlag(llvm::Module::Error, "amdhsa_code_object_version",
                      version);
  code->setTargetTriple((*machine)->getTargetTriple());
  code->setDataLayout((*machine)->createDataLayout());
  optimizeScheduledCode(*code, **machine);
  return use(*code, **machine);
}

llvm::Error q::printDeviceCode(gpu::GPUModuleOp module, bool asAssembly,
                               raw_ostream &os) {
  assert(getROCDLTarget(module) && "expected a module in ROCDL");
  auto print = [&](llvm::Module &code,
                   llvm::TargetMachine &machine) -> llvm::Error {
    if (!asAssembly) {
      os << code;
      return llvm::Error::success();
    }
    llvm::buffer_ostream text(os);
    llvm::legacy::PassManager passes;
    if (machine.addPassesToEmitFile(passes, text, nullptr,
                                    llvm::CodeGenFileType::AssemblyFile))
      return makeError("LLVM cannot print this target's assembly");
    passes.run(code);
    return llvm::Error::success();
  };
  return withOptimizedCode(module, print);
}

static llvm::Expected<std::string> buildCodeObject(gpu::GPUModuleOp module) {
  Linker linker;
  auto compile = [&](llvm::Module &code, llvm::TargetMachine &machine) {
    auto object = llvm::orc::SimpleCompiler(machine)(code);
    return object ? linker.addInput("kernels.o", (*object)->getBuffer())
                  : object.takeError();
  };
  if (llvm::Error error = withOptimizedCode(module, compile))
    return error;
  std::string library;
  llvm::raw_string_ostream os(library);
  if (llvm::Error error = linker.link(os))
    return addSubject("cannot link the kernels", std::move(error));
  return library;
}

static LogicalResult replaceByBinary(gpu::GPUModuleOp module) {
  ROCDL::ROCDLTargetAttr target = getROCDLTarget(module);
  if (!target)
    return module.emitOpError("expected a ROCDL target");
  llvm::Expected<std::string> object = buildCodeObject(module);
  if (!object)
    return module.emitError(toString(object.takeError()));

  OpBuilder b(module);
  Attribute binary =
      b.getAttr<gpu::ObjectAttr>(target, gpu::CompilationTarget::Binary,
                                 b.getStringAttr(*object), nullptr, nullptr);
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
