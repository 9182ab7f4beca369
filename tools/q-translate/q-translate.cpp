//===- q-translate.cpp - Into and out of MLIR -----------------------------===//

#include "QDialect/Compiler/Model.h"

#include "QDialect/Compiler/Pipelines.h"
#include "QDialect/Compiler/Registration.h"
#include "QDialect/Dialect/IR/Nodes.h"
#include "QDialect/Dialect/Transforms/BadScales.h"
#include "QDialect/Explain/CommandLine.h"
#include "QDialect/Export/Export.h"
#include "QDialect/Import/Import.h"
#include "QDialect/Support/Error.h"
#include "QDialect/Support/Files.h"
#include "QDialect/Support/Marks.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/AsmState.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::q;

namespace cl = llvm::cl;

namespace {
enum class Action : uint8_t {
  ImportOnnx,
  ExportOnnx,
  ToLLVMIR,
  ExtractWeights,
  ExtractCodeObject,
  ListOperators,
  DescribeOperators
};

struct Options {
  cl::OptionCategory category{"q-translate options"};
  cl::opt<std::string> input{cl::Positional, cl::desc("<input file>"),
                             cl::init("-"), cl::cat(category)};
  cl::opt<std::string> output{"o", cl::desc("Output file"),
                              cl::value_desc("file"), cl::init("-"),
                              cl::cat(category)};
  cl::opt<Action> action{
      cl::desc("Translation:"), cl::Required, cl::cat(category),
      cl::values(
          clEnumValN(Action::ImportOnnx, "import-onnx",
                     "From ONNX, binary or text, to the q dialect"),
          clEnumValN(Action::ExportOnnx, "export-onnx",
                     "From the q dialect, or from ONNX, to standard ONNX"),
          clEnumValN(Action::ToLLVMIR, "mlir-to-llvmir",
                     "From the result of --q-to-llvm to LLVM IR"),
          clEnumValN(Action::ExtractWeights, "extract-weights",
                     "From the result of --q-to-llvm to its weights"),
          clEnumValN(Action::ExtractCodeObject, "extract-code-object",
                     "From the result of --q-emit-code-object to its ELF file"),
          clEnumValN(Action::ListOperators, "list-operators",
                     "Print the ONNX operators that can be imported"),
          clEnumValN(Action::DescribeOperators, "describe-operators",
                     "Print them with their types, as Markdown"))};
  cl::list<std::string> shapes{
      "shape", cl::desc("Fix an input's shape, or a named dimension's size"),
      cl::value_desc("name=1x3x224x224"), cl::cat(category)};
  cl::opt<bool> emitBytecode{
      "emit-bytecode", cl::desc("Write MLIR as bytecode"), cl::cat(category)};
  cl::opt<int> opset{
      "opset",
      cl::desc(
          "The opset to export (default: the first from 17 on that suffices)"),
      cl::cat(category)};
  cl::opt<bool> externalData{
      "external-data",
      cl::desc("Export weights to <output>.data, as for models near 2 GB"),
      cl::cat(category)};
  cl::opt<bool> integerOps{"integer-ops",
                           cl::desc("Export integer layers as ConvInteger and "
                                    "MatMulInteger, not as Q/DQ"),
                           cl::cat(category)};
};
} // namespace

static llvm::Error importModel(llvm::MemoryBufferRef file,
                               const Options &options, MLIRContext &context,
                               raw_ostream &os) {
  llvm::Expected<OwningOpRef<ModuleOp>> module =
      importOnnx(file, &context, /*nodes=*/nullptr, options.shapes);
  if (!module)
    return module.takeError();
  warnOfBadScales(**module);
  if (!options.emitBytecode)
    (*module)->print(os); // Unlike `<<`, this prints the resources too.
  else if (failed(writeBytecodeToFile(**module, os)))
    return makeError("cannot write bytecode");
  return llvm::Error::success();
}

static llvm::Error exportModel(const Options &options, FileGroup &files,
                               raw_ostream &os) {
  llvm::Expected<Model> model = Model::load(options.input, options.shapes);
  if (!model)
    return model.takeError();
  if (llvm::Error error = model->transform([&](OpPassManager &pm) {
        buildPrepareExportPipeline(pm, /*usesQDQ=*/!options.integerOps);
      }))
    return error;
  ExportOptions settings{std::nullopt, options.output, options.externalData,
                         &files};
  if (options.opset.getNumOccurrences() > 0)
    settings.opset = options.opset;
  return exportOnnx(model->getModule(), settings, os);
}

static llvm::Error exportCompiled(std::unique_ptr<llvm::MemoryBuffer> file,
                                  Action action, MLIRContext &context,
                                  raw_ostream &os) {
  ErrorCollector errors(&context, describeLocation);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(file), {});
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, &context);
  if (!module)
    return errors.take();

  if (action == Action::ExtractCodeObject) {
    auto binaries = module->getOps<gpu::BinaryOp>();
    if (!llvm::hasSingleElement(binaries))
      return makeError("expected one gpu.binary, from --q-emit-code-object");
    os << cast<gpu::ObjectAttr>((*binaries.begin()).getObjects()[0])
              .getObject()
              .getValue();
    return llvm::Error::success();
  }
  if (action == Action::ExtractWeights) {
    auto weights = (*module)->getAttrOfType<ElementsAttr>(kWeightsAttr);
    if (!weights)
      return makeError("expected a module with '{0}', from --q-to-llvm",
                       kWeightsAttr);
    if (llvm::Error error = Tensor::checkAttr(weights))
      return addSubject("the weights have been elided or damaged",
                        std::move(error));
    Tensor bytes = Tensor::fromAttr(weights);
    os.write(bytes.data(), bytes.getBytes().size());
    return llvm::Error::success();
  }
  llvm::LLVMContext llvmContext;
  std::unique_ptr<llvm::Module> code =
      translateModuleToLLVMIR(*module, llvmContext);
  if (!code)
    return errors.take();
  os << *code;
  return llvm::Error::success();
}

static llvm::Error translate(const Options &options, FileGroup &files,
                             raw_ostream &os) {
  if (options.action == Action::ExportOnnx)
    return exportModel(options, files, os);
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry);
  printWarnings(context);
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> file =
      readFile(options.input);
  if (!file)
    return file.takeError();
  if (options.action == Action::ImportOnnx)
    return importModel(**file, options, context, os);
  return exportCompiled(std::move(*file), options.action, context, os);
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  Options options;
  registerAsmPrinterCLOptions();
  parseCommandLine(argc, argv, options.category, "QDialect translator\n");

  if (options.output != "-")
    printLocationsByDefault();
  FileGroup files;
  llvm::Error error =
      files.add(options.output, [&](raw_ostream &os) -> llvm::Error {
        if (options.action == Action::DescribeOperators)
          describeSupportedOperators(os);
        else if (options.action == Action::ListOperators)
          for (StringRef name : getSupportedOperators())
            os << name << '\n';
        else
          return addSubject(options.input, translate(options, files, os));
        return llvm::Error::success();
      });
  return reportToUser(error ? std::move(error) : files.publish());
}
