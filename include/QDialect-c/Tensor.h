//===- Tensor.h - A typed buffer in row-major order ---------------*- C -*-===//

#ifndef QDIALECT_C_TENSOR_H
#define QDIALECT_C_TENSOR_H

#include "mlir-c/Support.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The numbers are those of ONNX's TensorProto.DataType. An element of 2 or 4
/// bits fills a byte, extended as its sign says.
typedef int32_t QDialectElementType;
enum { // NOLINT(performance-enum-size): C has no base types.
  QDialectFloat32 = 1,
  QDialectUInt8 = 2,
  QDialectInt8 = 3,
  QDialectUInt16 = 4,
  QDialectInt16 = 5,
  QDialectInt32 = 6,
  QDialectInt64 = 7,
  QDialectBool = 9,
  QDialectFloat16 = 10,
  QDialectFloat64 = 11,
  QDialectUInt32 = 12,
  QDialectUInt64 = 13,
  QDialectBFloat16 = 16,
  QDialectFloat8E4M3FN = 17,
  QDialectFloat8E4M3FNUZ = 18,
  QDialectFloat8E5M2 = 19,
  QDialectFloat8E5M2FNUZ = 20,
  QDialectUInt4 = 21,
  QDialectInt4 = 22,
  QDialectFloat4E2M1 = 23,
  QDialectFloat8E8M0 = 24,
  QDialectUInt2 = 25,
  QDialectInt2 = 26
};

typedef struct QDialectTensor {
  void *ptr;
} QDialectTensor;

/// Wraps memory that the caller keeps alive, and copies only the shape. Returns
/// a null tensor unless the type is known and the shape takes `numBytes`.
MLIR_CAPI_EXPORTED QDialectTensor qdialectTensorBorrow(QDialectElementType type,
                                                       intptr_t rank,
                                                       const int64_t *shape,
                                                       const void *data,
                                                       size_t numBytes);

static inline bool qdialectTensorIsNull(QDialectTensor tensor) {
  return !tensor.ptr;
}

/// Does nothing for a null tensor.
MLIR_CAPI_EXPORTED void qdialectTensorDestroy(QDialectTensor tensor);

MLIR_CAPI_EXPORTED QDialectElementType
qdialectTensorGetElementType(QDialectTensor tensor);
MLIR_CAPI_EXPORTED intptr_t qdialectTensorGetRank(QDialectTensor tensor);
MLIR_CAPI_EXPORTED int64_t qdialectTensorGetDimSize(QDialectTensor tensor,
                                                    intptr_t axis);
MLIR_CAPI_EXPORTED const void *qdialectTensorGetData(QDialectTensor tensor);
MLIR_CAPI_EXPORTED size_t qdialectTensorGetNumBytes(QDialectTensor tensor);

#ifdef __cplusplus
}
#endif

#endif // QDIALECT_C_TENSOR_H
