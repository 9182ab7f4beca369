//===- Report.h - What runs in integers -------------------------*- C++ -*-===//

#ifndef QDIALECT_COMPILER_REPORT_H
#define QDIALECT_COMPILER_REPORT_H

#include "QDialect/Compiler/Model.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::q {

/// What is left of a node in an optimized model.
struct NodeWork {
  /// "integer", "float", "conversion" or "folded".
  StringRef runsAs;
  /// Whether it has, or is part of, a convolution or a matrix product.
  bool contracts = false;
  SmallVector<Operation *> ops;
};

/// The model's nodes in order, and then those in its loops and branches.
llvm::MapVector<Location, NodeWork> classifyNodes(const Model &model);

/// How many convolutions and matrix products run in integers, and how many
/// there are.
std::pair<size_t, size_t> countIntegerProducts(const Model &model);

/// Each step that the host takes between a GPU's kernels, and its operation.
SmallVector<std::pair<Operation *, StringRef>> findHostWork(const Model &model);

/// Prints a table that says how each node of an optimized model runs.
void printReport(const Model &model, raw_ostream &os);

/// Prints what the host does for such a model, beside launching a GPU's
/// kernels.
void printHostWork(const Model &model, raw_ostream &os);

} // namespace mlir::q

#endif // QDIALECT_COMPILER_REPORT_H
