//===- Passes.h - Passes from q to q ----------------------------*- C++ -*-===//

#ifndef QDIALECT_DIALECT_TRANSFORMS_PASSES_H
#define QDIALECT_DIALECT_TRANSFORMS_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::q {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "QDialect/Dialect/Transforms/Passes.h.inc"

} // namespace mlir::q

#endif // QDIALECT_DIALECT_TRANSFORMS_PASSES_H
