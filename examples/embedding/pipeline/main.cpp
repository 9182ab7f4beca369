// Imports a model into the program's own context, and lowers it to linalg.
//
//   pipeline model.onnxtxt

#include "QDialect/Compiler/Pipelines.h"
#include "QDialect/Compiler/Registration.h"
#include "QDialect/Import/Import.h"
#include "QDialect/Support/Files.h"

using namespace mlir;

int main(int argc, char **argv) {
  DialectRegistry registry;
  q::registerDialects(registry);
  MLIRContext context(registry);

  llvm::ExitOnError check("error: ");
  auto file = check(q::readFile(argc > 1 ? argv[1] : "-"));
  OwningOpRef<ModuleOp> module = check(q::importOnnx(*file, &context));

  PassManager pm(&context);
  q::buildOptimizePipeline(pm);
  q::buildToLinalgPipeline(pm, q::ToLinalgOptions());
  if (failed(pm.run(*module)))
    return 1;
  module->print(llvm::outs());
}
