//===- CommandLine.h - What the tools share ---------------------*- C++ -*-===//

#ifndef QDIALECT_EXPLAIN_COMMANDLINE_H
#define QDIALECT_EXPLAIN_COMMANDLINE_H

#include "QDialect/Explain/Report.h"
#include "llvm/Support/CommandLine.h"

namespace mlir::q {

/// Makes `--version` print QDialect's.
void setVersionPrinter();

/// Leaves the options outside `categories` to `--help-hidden`.
void hideOtherOptions(ArrayRef<const llvm::cl::OptionCategory *> categories);

/// Does both, and parses. Exits on bad usage, `--help` and `--version`.
void parseCommandLine(int argc, char **argv,
                      const llvm::cl::OptionCategory &category,
                      StringRef overview);

/// `--report`, `--fail-on-fallback[=all]` and `--json[=FILE]`.
struct ReportFlags {
  explicit ReportFlags(llvm::cl::OptionCategory &category);

  bool needsReport() const { return report || fallback != Fallback::None; }
  /// Whether JSON has the standard output to itself.
  bool printsJSON() const {
    return json.getNumOccurrences() > 0 && (json.empty() || json == "-");
  }

  llvm::cl::opt<bool> report;
  llvm::cl::opt<Fallback> fallback;
  llvm::cl::opt<std::string> json;
};

/// What a tool has found out: tables as they come, and one JSON object at the
/// end, as the flags say.
class Findings {
public:
  explicit Findings(const ReportFlags &flags) : flags(flags) {}

  /// Takes anything with `print(raw_ostream &)` and `toJSON()`.
  template <typename Finding>
  void add(StringRef key, const Finding &finding) {
    if (!flags.printsJSON())
      finding.print(llvm::outs());
    llvm::outs().flush();
    if (flags.json.getNumOccurrences() > 0)
      object[key.str()] = finding.toJSON();
  }

  /// Writes the JSON and returns `outcome`, with any error of its own. A tool
  /// that failed before it found anything writes none.
  llvm::Error finish(llvm::Error outcome);

private:
  const ReportFlags &flags;
  llvm::json::Object object;
};

} // namespace mlir::q

#endif // QDIALECT_EXPLAIN_COMMANDLINE_H
