//===- Object.cpp - A model, the runtime and the weights in one file ------===//

#include "Parts.h"

#include "Embedded.h"
#include "QDialect/Compiler/NativeCode.h"
#include "QDialect/Support/Error.h"
#include "QDialect/Support/Marks.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Object/ELF.h"
#include "llvm/Transforms/IPO/Internalize.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace mlir;
using namespace mlir::q;

static StringRef getRuntimeBitcode(const llvm::Triple &triple) {
  if (triple.isAArch64())
    return embedded::getAArch64Runtime();
  return triple.isX86() ? embedded::getX86Runtime() : "";
}

llvm::Error ObjectFile::checkArchitecture(const CpuTarget &cpu) {
  llvm::Triple triple(cpu.triple);
  if (getRuntimeBitcode(triple).empty())
    return makeError("cannot compile a library for {0}: this QDialect was "
                     "built without that architecture's C and C++ headers",
                     triple.getArchName());
  return llvm::Error::success();
}

static llvm::Error linkRuntime(llvm::Module &code) {
  auto runtime = llvm::parseBitcodeFile(
      {getRuntimeBitcode(code.getTargetTriple()), "runtime"},
      code.getContext());
  if (!runtime)
    return runtime.takeError();
  // Only the vendor differs.
  (*runtime)->setTargetTriple(code.getTargetTriple());
  // Calls of these appear only in the code generator, when it is too late to
  // keep them.
  SmallVector<llvm::GlobalValue *> helpers;
  for (llvm::Function &function : **runtime)
    if (!function.isDeclaration() && function.getName().starts_with("__") &&
        function.hasExternalLinkage())
      helpers.push_back(&function);
  llvm::appendToCompilerUsed(**runtime, helpers);
  if (llvm::Linker::linkModules(code, std::move(*runtime)))
    return makeError("cannot link the model with the runtime");
  return llvm::Error::success();
}

/// Hides all but the functions that return the table, so that any number of
/// models can share a program.
static void exportTable(llvm::Module &code, const Description &description) {
  llvm::Function *getter = code.getFunction("qrtModelGet");
  llvm::internalizeModule(
      code, [&](const llvm::GlobalValue &value) { return &value == getter; });
  // A program's linker would merge the groups of two models, by name.
  for (llvm::GlobalObject &object : code.global_objects())
    object.setComdat(nullptr);

  std::string name = description.getFunctionName();
  if (llvm::GlobalValue *kernel = code.getNamedValue(name))
    kernel->setName(name + ".kernel");
  getter->setName(name);
  if (description.kind == FileKind::SharedLibrary)
    llvm::GlobalAlias::create("qrtGetModel", getter);
}

llvm::Expected<ObjectFile> ObjectFile::compile(ModuleOp module,
                                               const Description &description) {
  auto machine = createTargetMachine(description.cpu);
  if (!machine)
    return machine.takeError();
  llvm::LLVMContext context;
  auto code = translateToLLVM(module, context, **machine);
  if (!code)
    return code.takeError();
  if (llvm::Error error = linkRuntime(**code))
    return error;
  if (llvm::Error error = defineModelTable(**code, description))
    return error;
  exportTable(**code, description);

  ObjectFile object;
  object.weights =
      Tensor::fromAttr(module->getAttrOfType<ElementsAttr>(kWeightsAttr));
  llvm::raw_svector_ostream os(object.code);
  if (llvm::Error error =
          emitCode(**code, **machine, llvm::CodeGenFileType::ObjectFile, os))
    return error;
  if (llvm::Error error = object.placeWeights())
    return error;
  return object;
}

/// Points the weights' section at the end of the file, where `write` puts them.
llvm::Error ObjectFile::placeWeights() {
  using File = llvm::object::ELF64LEFile;
  code.resize(llvm::alignTo(code.size(), kBufferAlignment));
  llvm::Expected<File> file = File::create({code.data(), code.size()});
  if (!file)
    return file.takeError();
  for (const File::Elf_Shdr &section : cantFail(file->sections())) {
    if (cantFail(file->getSectionName(section)) != kWeightsSection)
      continue;
    auto &header = const_cast<File::Elf_Shdr &>(section);
    header.sh_offset = code.size();
    header.sh_size = weights.getBytes().size();
    return llvm::Error::success();
  }
  return makeError("the object file has no section for the weights");
}

void ObjectFile::write(raw_ostream &os) const {
  os.write(code.data(), code.size());
  os.write(weights.data(), weights.getBytes().size());
}
