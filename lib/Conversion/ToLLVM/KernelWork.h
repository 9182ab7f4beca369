//===- KernelWork.h - What one call of a kernel does ------------*- C++ -*-===//

#ifndef QDIALECT_LIB_CONVERSION_TOLLVM_KERNELWORK_H
#define QDIALECT_LIB_CONVERSION_TOLLVM_KERNELWORK_H

#include "QDialect/Support/Size.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::q {

/// `--q-instrument-calls` says how these count.
struct KernelWork {
  /// Builds at `b`, before the call, and leaves unused operations there. The
  /// kernel must have a main step.
  static KernelWork measure(ImplicitLocOpBuilder &b, func::CallOp call,
                            func::FuncOp kernel);

  /// As in "conv", "ui8 x i8" and "?x56x56 c64 n256 w3x3 s2".
  std::string kind;
  std::string types;
  std::string shape;
  /// One for each `?` in `shape`.
  SmallVector<Size> unknownSizes;

  Size operations;
  Size bytesRead;
  Size bytesWritten;
};

/// The operation that says most about a kernel, or null if it has none.
Operation *findMainStep(func::FuncOp kernel);

/// As in "transpose", "add" or "reduce mean".
std::string getStepName(Operation *op);

} // namespace mlir::q

#endif // QDIALECT_LIB_CONVERSION_TOLLVM_KERNELWORK_H
