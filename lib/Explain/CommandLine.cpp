//===- CommandLine.cpp - What the tools share -----------------------------===//

#include "QDialect/Explain/CommandLine.h"

#include "QDialect/Support/Files.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::q;

namespace cl = llvm::cl;

void q::setVersionPrinter() {
  cl::SetVersionPrinter(
      [](raw_ostream &os) { os << "QDialect " QDIALECT_VERSION "\n"; });
}

void q::hideOtherOptions(ArrayRef<const cl::OptionCategory *> categories) {
  for (auto &[name, option] : cl::getRegisteredOptions()) {
    bool isShown =
        name == "help" || name == "help-hidden" || name == "version" ||
        llvm::any_of(option->Categories, [&](cl::OptionCategory *category) {
          return llvm::is_contained(categories, category);
        });
    if (name == "help-hidden")
      option->setHiddenFlag(cl::NotHidden);
    else if (!isShown && option->getOptionHiddenFlag() == cl::NotHidden)
      option->setHiddenFlag(cl::Hidden);
  }
}

void q::parseCommandLine(int argc, char **argv,
                         const cl::OptionCategory &category,
                         StringRef overview) {
  setVersionPrinter();
  hideOtherOptions(&category);
  cl::ParseCommandLineOptions(argc, argv, overview);
}

ReportFlags::ReportFlags(cl::OptionCategory &category)
    : report("report",
             cl::desc("Say what runs in integers, what stayed in float and "
                      "why, with which instructions and memory"),
             cl::cat(category)),
      fallback("fail-on-fallback",
               cl::desc("Fail if a quantized convolution or matrix product "
                        "runs in float"),
               cl::ValueOptional, cl::init(Fallback::None),
               cl::values(clEnumValN(Fallback::Products, "", ""),
                          clEnumValN(Fallback::All, "all",
                                     "Or any other quantized node")),
               cl::cat(category)),
      json("json",
           cl::desc("Print JSON in place of the tables, or write it to a file"),
           cl::value_desc("file"), cl::ValueOptional, cl::cat(category)) {}

llvm::Error Findings::finish(llvm::Error outcome) {
  bool hasFailed = static_cast<bool>(outcome);
  if (flags.json.getNumOccurrences() == 0 || (hasFailed && object.empty()))
    return outcome;
  return joinErrors(std::move(outcome),
                    writeFile(flags.printsJSON() ? StringRef("-") : flags.json,
                              [&](raw_ostream &os) {
                                os << llvm::formatv(
                                    "{0:2}\n",
                                    llvm::json::Value(std::move(object)));
                                return llvm::Error::success();
                              }));
}
