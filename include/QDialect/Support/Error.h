//===- Error.h - Errors for the user ----------------------------*- C++ -*-===//

#ifndef QDIALECT_SUPPORT_ERROR_H
#define QDIALECT_SUPPORT_ERROR_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::q {

/// Makes an error from an `llvm::formatv` string.
template <typename... Args>
llvm::Error makeError(const char *format, Args &&...args) {
  return llvm::createStringError(
      llvm::formatv(format, std::forward<Args>(args)...).str());
}

/// Puts "`subject`: " before each line of the error's message.
llvm::Error addSubject(const llvm::Twine &subject, llvm::Error error);

/// While it lives, keeps a context's error diagnostics from being printed.
class ErrorCollector : ScopedDiagnosticHandler {
public:
  /// Errors are prefixed with `describe(location)`, unless that is empty.
  explicit ErrorCollector(MLIRContext *context,
                          std::string (*describe)(Location) = nullptr);
  /// The errors so far, one on each line.
  llvm::Error take();

private:
  SmallVector<std::string> messages;
};

/// Prints each line of the error as "error: ..." and returns the exit status.
int reportToUser(llvm::Error error);

} // namespace mlir::q

#endif // QDIALECT_SUPPORT_ERROR_H
