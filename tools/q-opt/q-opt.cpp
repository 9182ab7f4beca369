//===- q-opt.cpp - Runs passes: QDialect's, and all of upstream's ---------===//

#include "QDialect/Compiler/Registration.h"
#include "QDialect/Support/Error.h"
#include "QDialect/Support/Files.h"
#include "mlir-c/RegisterEverything.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/CAPI/IR.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/InitLLVM.h"

using namespace mlir;

/// Unlike upstream's driver, leaves an existing output as it was on failure.
static llvm::Error optimizeToFile(StringRef input, StringRef output,
                                  DialectRegistry &registry) {
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> file = q::readFile(input);
  if (!file)
    return q::addSubject(input, file.takeError());
  // Other input would only gain the numbers of its own lines.
  if (isBytecode(**file) || (*file)->getBuffer().contains("loc(#loc"))
    q::printLocationsByDefault();
  return q::writeFile(output, [&](raw_ostream &os) -> llvm::Error {
    if (failed(MlirOptMain(os, std::move(*file), registry,
                           MlirOptMainConfig::createFromCLOptions())))
      return q::makeError("{0} was not written", output);
    return llvm::Error::success();
  });
}

int main(int argc, char **argv) {
  DialectRegistry registry;
  mlirRegisterAllDialects(wrap(&registry));
  mlirRegisterAllPasses();
  q::registerDialects(registry);
  q::registerPasses();
  auto [input, output] =
      registerAndParseCLIOptions(argc, argv, "QDialect optimizer\n", registry);
  if (output == "-")
    return asMainReturnCode(MlirOptMain(argc, argv, input, output, registry));
  llvm::InitLLVM init(argc, argv);
  return q::reportToUser(optimizeToFile(input, output, registry));
}
