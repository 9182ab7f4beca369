//===- BadScales.h - Warns of scales that lose all values -------*- C++ -*-===//

#ifndef QDIALECT_DIALECT_TRANSFORMS_BADSCALES_H
#define QDIALECT_DIALECT_TRANSFORMS_BADSCALES_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::q {

/// Emits one warning for each constant that serves as a scale and holds a zero,
/// an infinity or a NaN. Folding erases the constants' names, so call it on the
/// importer's output. It reads no weights, and each scale once.
void warnOfBadScales(ModuleOp module);

} // namespace mlir::q

#endif // QDIALECT_DIALECT_TRANSFORMS_BADSCALES_H
