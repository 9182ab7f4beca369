//===- q-opt.cpp - Runs passes: QDialect's, and all of upstream's ---------===//

#include "QDialect/Compiler/Registration.h"
#include "QDialect/Explain/CommandLine.h"
#include "QDialect/Support/Error.h"
#include "QDialect/Support/Files.h"
#include "mlir-c/RegisterEverything.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/CAPI/IR.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/InitLLVM.h"

using namespace mlir;

namespace cl = llvm::cl;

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

/// Upstream's help lists its hundreds of passes as the values of one option.
static void printOwnHelp() {
  static constexpr StringRef kCommonOptions[] = {
      "o",
      "emit-bytecode",
      "pass-pipeline",
      "split-input-file",
      "verify-diagnostics",
      "verify-each",
      "load-dialect-plugin",
      "load-pass-plugin",
      "mlir-elide-resource-strings-if-larger",
      "mlir-print-debuginfo",
      "mlir-print-ir-after",
      "mlir-print-ir-after-all",
      "mlir-print-ir-before",
      "mlir-timing"};
  llvm::StringMap<cl::Option *> &options = cl::getRegisteredOptions();
  auto names = llvm::to_vector(options.keys());
  llvm::sort(names);

  raw_ostream &os = llvm::outs();
  auto printRow = [&](StringRef name, StringRef summary) {
    os << (name.size() > 1 ? "  --" : "  -")
       << llvm::left_justify(name, name.size() > 1 ? 38 : 39) << summary
       << '\n';
  };
  os << "OVERVIEW: Runs passes on MLIR\n\nUSAGE: q-opt [options] <input "
        "file>\n\n"
        "OPTIONS:\n";
  for (StringRef name : kCommonOptions)
    printRow(name, options.at(name)->HelpStr.split('\n').first);
  printRow("help-hidden", "List upstream's options and passes too");
  printRow("version", "Display the version of this program");

  auto printEntries = [&](StringRef heading, auto lookup) {
    os << '\n' << heading << ":\n";
    for (StringRef name : names)
      if (name.starts_with("q-") || name.starts_with("convert-q-"))
        if (const PassRegistryEntry *entry = lookup(name))
          entry->printHelpStr(/*indent=*/2, /*descIndent=*/38);
  };
  printEntries("PIPELINES", PassPipelineInfo::lookup);
  printEntries("PASSES", PassInfo::lookup);
}

int main(int argc, char **argv) {
  DialectRegistry registry;
  mlirRegisterAllDialects(wrap(&registry));
  mlirRegisterAllPasses();
  q::registerDialects(registry);
  q::registerPasses();
  q::setVersionPrinter();
  // LLVM's `-h` gives way to another by itself.
  cl::getRegisteredOptions().at("help")->removeArgument();
  cl::opt<bool> help("help", cl::desc("List QDialect's options and passes"),
                     cl::callback([](const bool &) {
                       printOwnHelp();
                       std::exit(0);
                     }));
  cl::alias shortHelp("h", cl::desc("Alias for --help"), cl::aliasopt(help));
  auto [input, output] =
      registerAndParseCLIOptions(argc, argv, "QDialect optimizer\n", registry);
  if (output == "-")
    return asMainReturnCode(MlirOptMain(argc, argv, input, output, registry));
  llvm::InitLLVM init(argc, argv);
  return q::reportToUser(optimizeToFile(input, output, registry));
}
