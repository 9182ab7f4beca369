//===- Dialect.h - The q dialect and its passes -------------------*- C -*-===//

#ifndef QDIALECT_C_DIALECT_H
#define QDIALECT_C_DIALECT_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Q, q);

/// Adds `q`, and the dialects and interfaces that its pipelines need.
MLIR_CAPI_EXPORTED void qdialectRegisterDialects(MlirDialectRegistry registry);

/// Makes QDialect's passes and pipelines known to `mlirParsePassPipeline`.
MLIR_CAPI_EXPORTED void qdialectRegisterPasses(void);

#ifdef __cplusplus
}
#endif

#endif // QDIALECT_C_DIALECT_H
