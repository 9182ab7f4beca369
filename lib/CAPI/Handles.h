//===- Handles.h - What the C API's handles stand for -----------*- C++ -*-===//

#ifndef QDIALECT_LIB_CAPI_HANDLES_H
#define QDIALECT_LIB_CAPI_HANDLES_H

#include "QDialect-c/Session.h"
#include "QDialect/Compiler/Session.h"
#include "mlir/CAPI/Wrap.h"

DEFINE_C_API_PTR_METHODS(QDialectOptions, mlir::q::SessionOptions)
DEFINE_C_API_PTR_METHODS(QDialectSession, mlir::q::Session)
DEFINE_C_API_PTR_METHODS(QDialectTensor, mlir::q::Tensor)
DEFINE_C_API_PTR_METHODS(QDialectTensorSpec, const mlir::q::TensorSpec)

#endif // QDIALECT_LIB_CAPI_HANDLES_H
