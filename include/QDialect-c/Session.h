//===- Session.h - Compiles a model, and runs it ------------------*- C -*-===//

#ifndef QDIALECT_C_SESSION_H
#define QDIALECT_C_SESSION_H

#include "QDialect-c/Tensor.h"
#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

// A function that fails passes its message to `onError` in one call, or prints
// it if that is null.

//===----------------------------------------------------------------------===//
// Options
//===----------------------------------------------------------------------===//

/// A null handle stands for the defaults. The setters copy their strings.
typedef struct QDialectOptions {
  void *ptr;
} QDialectOptions;

MLIR_CAPI_EXPORTED QDialectOptions qdialectOptionsCreate(void);
MLIR_CAPI_EXPORTED void qdialectOptionsDestroy(QDialectOptions options);

static inline bool qdialectOptionsIsNull(QDialectOptions options) {
  return !options.ptr;
}

/// "host", an LLVM CPU name, an AMD GPU such as "gfx942", or "evaluator".
MLIR_CAPI_EXPORTED void qdialectOptionsSetTarget(QDialectOptions options,
                                                 MlirStringRef target);
/// Runs a target that this machine is not, slowly.
MLIR_CAPI_EXPORTED void qdialectOptionsSetEmulate(QDialectOptions options,
                                                  bool emulate);
/// The default, 0, is one for each available CPU.
MLIR_CAPI_EXPORTED void qdialectOptionsSetThreads(QDialectOptions options,
                                                  int threads);
/// Fixes sizes of an ONNX model, as in "images=1x3x?x?" or "batch=1".
MLIR_CAPI_EXPORTED void qdialectOptionsAddShape(QDialectOptions options,
                                                MlirStringRef shape);
/// The folder that keeps compiled models, or "off".
MLIR_CAPI_EXPORTED void qdialectOptionsSetCompileCache(QDialectOptions options,
                                                       MlirStringRef folder);
/// Takes each of the compiler's warnings, which are otherwise printed.
MLIR_CAPI_EXPORTED void
qdialectOptionsSetWarningCallback(QDialectOptions options,
                                  MlirStringCallback onWarning, void *userData);

//===----------------------------------------------------------------------===//
// Inputs and outputs
//===----------------------------------------------------------------------===//

/// Describes an input or an output, and lasts as long as its session.
typedef struct QDialectTensorSpec {
  const void *ptr;
} QDialectTensorSpec;

static inline bool qdialectTensorSpecIsNull(QDialectTensorSpec spec) {
  return !spec.ptr;
}

MLIR_CAPI_EXPORTED MlirStringRef
qdialectTensorSpecGetName(QDialectTensorSpec spec);
MLIR_CAPI_EXPORTED QDialectElementType
qdialectTensorSpecGetElementType(QDialectTensorSpec spec);
MLIR_CAPI_EXPORTED intptr_t qdialectTensorSpecGetRank(QDialectTensorSpec spec);
/// -1 for a size that each run chooses.
MLIR_CAPI_EXPORTED int64_t qdialectTensorSpecGetDimSize(QDialectTensorSpec spec,
                                                        intptr_t axis);
/// May be empty. Input axes of one name have one size.
MLIR_CAPI_EXPORTED MlirStringRef
qdialectTensorSpecGetDimName(QDialectTensorSpec spec, intptr_t axis);

//===----------------------------------------------------------------------===//
// Sessions
//===----------------------------------------------------------------------===//

/// A compiled model. Several threads may share one.
typedef struct QDialectSession {
  void *ptr;
} QDialectSession;

/// Compiles ONNX or `q` IR, each as text or binary, or loads a library that
/// `q-compile` has written. Returns a null session on failure.
MLIR_CAPI_EXPORTED QDialectSession
qdialectSessionOpenFile(MlirStringRef path, QDialectOptions options,
                        MlirStringCallback onError, void *userData);
/// Likewise for a model without external data, which need not outlive the call.
MLIR_CAPI_EXPORTED QDialectSession
qdialectSessionOpenBytes(MlirStringRef bytes, QDialectOptions options,
                         MlirStringCallback onError, void *userData);
/// Likewise for the `@main` of a module, which stays the caller's, as it is.
MLIR_CAPI_EXPORTED QDialectSession
qdialectSessionOpenModule(MlirModule module, QDialectOptions options,
                          MlirStringCallback onError, void *userData);

static inline bool qdialectSessionIsNull(QDialectSession session) {
  return !session.ptr;
}

/// Does nothing for a null session.
MLIR_CAPI_EXPORTED void qdialectSessionDestroy(QDialectSession session);

MLIR_CAPI_EXPORTED intptr_t
qdialectSessionGetNumInputs(QDialectSession session);
MLIR_CAPI_EXPORTED intptr_t
qdialectSessionGetNumOutputs(QDialectSession session);
/// Null if there is no such input.
MLIR_CAPI_EXPORTED QDialectTensorSpec
qdialectSessionGetInput(QDialectSession session, intptr_t position);
/// Null if there is no such output.
MLIR_CAPI_EXPORTED QDialectTensorSpec
qdialectSessionGetOutput(QDialectSession session, intptr_t position);

/// Takes all inputs and gives all outputs, in the model's order. The outputs
/// are the caller's to destroy, and may outlive the session. On failure they
/// are null.
MLIR_CAPI_EXPORTED MlirLogicalResult qdialectSessionRun(
    QDialectSession session, intptr_t numInputs, const QDialectTensor *inputs,
    intptr_t numOutputs, QDialectTensor *outputs, MlirStringCallback onError,
    void *userData);

//===----------------------------------------------------------------------===//
// Libraries
//===----------------------------------------------------------------------===//

/// Does what `q-compile` does: writes a shared library, or an object if the
/// path ends in ".o", and beside it a C header.
MLIR_CAPI_EXPORTED MlirLogicalResult qdialectCompileFile(
    MlirStringRef modelPath, MlirStringRef outputPath, QDialectOptions options,
    MlirStringCallback onError, void *userData);
/// Likewise for the `@main` of a module, which stays the caller's, as it is.
MLIR_CAPI_EXPORTED MlirLogicalResult qdialectCompileModule(
    MlirModule module, MlirStringRef outputPath, QDialectOptions options,
    MlirStringCallback onError, void *userData);

#ifdef __cplusplus
}
#endif

#endif // QDIALECT_C_SESSION_H
