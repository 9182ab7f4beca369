//===- Error.cpp - Errors for the user ------------------------------------===//

#include "QDialect/Support/Error.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using llvm::Error;

Error q::addSubject(const Twine &subject, Error error) {
  if (!error)
    return error;
  std::string message = toString(std::move(error));
  SmallVector<std::string> lines;
  for (StringRef line : llvm::split(message, '\n'))
    lines.push_back((subject + ": " + line).str());
  return llvm::createStringError(llvm::join(lines, "\n"));
}

q::ErrorCollector::ErrorCollector(MLIRContext *context,
                                  std::string (*describe)(Location))
    : ScopedDiagnosticHandler(context) {
  setHandler([this, describe](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() != DiagnosticSeverity::Error)
      return failure();
    std::string place = describe ? describe(diagnostic.getLocation()) : "";
    messages.push_back((place.empty() ? "" : place + ": ") + diagnostic.str());
    return success();
  });
}

Error q::ErrorCollector::take() {
  return llvm::createStringError(llvm::join(std::exchange(messages, {}), "\n"));
}

int q::reportToUser(Error error) {
  if (!error)
    return 0;
  std::string message = toString(std::move(error));
  for (StringRef line : llvm::split(message, '\n'))
    llvm::WithColor::error() << line << '\n';
  return 1;
}
