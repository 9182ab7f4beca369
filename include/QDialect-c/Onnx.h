//===- Onnx.h - Between ONNX and the q dialect --------------------*- C -*-===//

#ifndef QDIALECT_C_ONNX_H
#define QDIALECT_C_ONNX_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

// These report errors and warnings as diagnostics of the context.

/// Imports a model in ONNX's binary or text form as a module that the caller
/// owns, or returns a null one. Each of `shapes` fixes sizes, as in
/// "images=1x3x224x224" or "batch=1".
MLIR_CAPI_EXPORTED MlirModule
qdialectImportOnnxFile(MlirContext context, MlirStringRef path,
                       intptr_t numShapes, const MlirStringRef *shapes);

/// Likewise from memory, for a model without external data.
MLIR_CAPI_EXPORTED MlirModule qdialectImportOnnx(MlirContext context,
                                                 MlirStringRef bytes,
                                                 intptr_t numShapes,
                                                 const MlirStringRef *shapes);

/// Writes `@main` as standard ONNX with integer layers as Q/DQ, and leaves the
/// module as it is. An `opset` of 0 is the first from 17 on that suffices. The
/// weights of a model near 2 GB go to the path plus ".data".
MLIR_CAPI_EXPORTED MlirLogicalResult qdialectExportOnnxFile(MlirModule module,
                                                            int opset,
                                                            MlirStringRef path);

/// Likewise to `callback`, which may be called several times.
MLIR_CAPI_EXPORTED MlirLogicalResult qdialectExportOnnx(
    MlirModule module, int opset, MlirStringCallback callback, void *userData);

#ifdef __cplusplus
}
#endif

#endif // QDIALECT_C_ONNX_H
