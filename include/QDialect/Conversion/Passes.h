//===- Passes.h - Passes from one dialect to another ------------*- C++ -*-===//

#ifndef QDIALECT_CONVERSION_PASSES_H
#define QDIALECT_CONVERSION_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::q {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "QDialect/Conversion/Passes.h.inc"

} // namespace mlir::q

#endif // QDIALECT_CONVERSION_PASSES_H
