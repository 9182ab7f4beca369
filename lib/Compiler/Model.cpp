//===- Model.cpp - A model in the q dialect -------------------------------===//

#include "QDialect/Compiler/Model.h"

#include "QDialect/Compiler/Registration.h"
#include "QDialect/Dialect/IR/Nodes.h"
#include "QDialect/Dialect/IR/Ops.h"
#include "QDialect/Dialect/Transforms/BadScales.h"
#include "QDialect/Evaluator/Evaluator.h"
#include "QDialect/Import/Import.h"
#include "QDialect/Support/Error.h"
#include "QDialect/Support/Files.h"
#include "Resources.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace mlir::q;

void q::printWarning(StringRef text) {
  llvm::WithColor::warning() << text << '\n';
}

static void handleWarnings(MLIRContext &context, WarningHandler handler) {
  context.getDiagEngine().registerHandler(
      [handler = std::move(handler)](Diagnostic &diagnostic) {
        if (diagnostic.getSeverity() != DiagnosticSeverity::Warning)
          return failure();
        handler(describeLocation(diagnostic.getLocation()) + ": " +
                diagnostic.str());
        return success();
      });
}

void q::printWarnings(MLIRContext &context) {
  handleWarnings(context, printWarning);
}

Model::Model(const DialectRegistry &registry, WarningHandler onWarning)
    : context(std::make_unique<MLIRContext>(registry)) {
  handleWarnings(*context, onWarning ? std::move(onWarning) : printWarning);
}

/// Goes by the file's name, or else by its first word, as for a pipe.
static bool holdsMLIR(llvm::MemoryBufferRef file) {
  StringRef path = file.getBufferIdentifier();
  StringRef text = file.getBuffer().ltrim();
  return path.ends_with(".mlir") || path.ends_with(".mlirbc") ||
         isBytecode(file) ||
         (!path.contains(".onnx") &&
          llvm::any_of(
              ArrayRef<StringRef>{"module", "func.func", "\"builtin.", "#loc",
                                  "//"},
              [&](StringRef start) { return text.starts_with(start); }));
}

llvm::Error Model::parse(std::unique_ptr<llvm::MemoryBuffer> file,
                         ArrayRef<std::string> shapes) {
  if (!holdsMLIR(*file))
    return importOnnx(*file, context.get(), &nodes, shapes).moveInto(module);
  if (!shapes.empty())
    return makeError("shapes can be fixed in an ONNX model, but not in q IR");

  ErrorCollector errors(context.get(), describeLocation);
  llvm::SourceMgr sources;
  // The lexer needs a 0 at the end, which a caller's buffer may lack.
  sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(file->getBuffer(),
                                           file->getBufferIdentifier()),
      {});
  module = parseSourceFile<ModuleOp>(sources, context.get());
  if (!module)
    return errors.take();
  if (!getMain() || !getMain().isPublic())
    return makeError("expected a public function @main");

  SetVector<Location> locations;
  getMain().walk([&](ShapedOpInterface op) { locations.insert(op.getLoc()); });
  nodes.assign(locations.begin(), locations.end());
  return llvm::Error::success();
}

llvm::Expected<Model> Model::load(StringRef path,
                                  ArrayRef<std::string> shapes) {
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> file = readFile(path);
  if (!file)
    return file.takeError();
  return load(std::move(*file), /*onWarning=*/nullptr, shapes);
}

llvm::Expected<Model>
Model::load(std::unique_ptr<llvm::MemoryBuffer> file, WarningHandler onWarning,
            ArrayRef<std::string> shapes,
            const std::function<void(DialectRegistry &)> &registerExtensions) {
  DialectRegistry registry;
  registerDialects(registry);
  if (registerExtensions)
    registerExtensions(registry);
  Model model(registry, std::move(onWarning));
  if (llvm::Error error = model.parse(std::move(file), shapes))
    return error;
  if (llvm::Error error =
          Signature::get(model.getMain()).moveInto(model.signature))
    return error;
  warnOfBadScales(model.getModule());
  return model;
}

func::FuncOp Model::getMain() const {
  return getModule().lookupSymbol<func::FuncOp>("main");
}

llvm::Error Model::transform(function_ref<void(OpPassManager &)> build) {
  ErrorCollector errors(context.get(), describeLocation);
  PassManager pm(context.get());
  pm.addInstrumentation(createResourceCollector());
  build(pm);
  for (const auto &configure : observers)
    configure(pm);
  return succeeded(pm.run(*module)) ? llvm::Error::success() : errors.take();
}

llvm::Error Model::rewrite(function_ref<void(OpPassManager &)> build) {
  if (llvm::Error error = transform(build))
    return error;
  if (!getMain())
    return makeError("expected the passes to leave a function @main");
  return Signature::get(getMain()).moveInto(signature);
}

llvm::Expected<SmallVector<KeptCache>>
Model::keepCaches(ArrayRef<CachePair> pairs) {
  ErrorCollector errors(context.get(), describeLocation);
  FailureOr<SmallVector<KeptCache>> kept = q::keepCaches(getMain(), pairs);
  if (failed(kept))
    return errors.take();
  if (llvm::Error error = Signature::get(getMain()).moveInto(signature))
    return error;
  return std::move(*kept);
}

llvm::Expected<SmallVector<Tensor>>
Model::evaluate(ArrayRef<Tensor> inputs) const {
  if (llvm::Error error = signature.checkInputs(inputs))
    return error;
  return evaluateFunction(getMain(), inputs);
}
