//===- Registration.h - Makes QDialect known to MLIR ------------*- C++ -*-===//

#ifndef QDIALECT_COMPILER_REGISTRATION_H
#define QDIALECT_COMPILER_REGISTRATION_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::q {

/// Adds `q`, and the dialects and interfaces that its pipelines need.
void registerDialects(DialectRegistry &registry);

/// Makes QDialect's passes and pipelines available by name.
void registerPasses();

/// Makes printed IR keep its locations, and so the names of a model's nodes,
/// unless the command line has set `--mlir-print-debuginfo` either way.
void printLocationsByDefault();

} // namespace mlir::q

#endif // QDIALECT_COMPILER_REGISTRATION_H
