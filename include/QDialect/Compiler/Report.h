//===- Report.h - What runs in integers -------------------------*- C++ -*-===//

#ifndef QDIALECT_COMPILER_REPORT_H
#define QDIALECT_COMPILER_REPORT_H

#include "QDialect/Compiler/Model.h"

namespace mlir::q {

/// Prints a table that says how each node of an optimized model runs.
void printReport(const Model &model, raw_ostream &os);

/// Prints what the host does for such a model, beside launching a GPU's
/// kernels.
void printHostWork(const Model &model, raw_ostream &os);

} // namespace mlir::q

#endif // QDIALECT_COMPILER_REPORT_H
