//===- Tensor.cpp - Tensors, for C ----------------------------------------===//

#include "QDialect-c/Tensor.h"

#include "Handles.h"

using namespace mlir;
using namespace mlir::q;

QDialectTensor qdialectTensorBorrow(QDialectElementType type, intptr_t rank,
                                    const int64_t *shape, const void *data,
                                    size_t numBytes) {
  if (rank < 0 || (rank > 0 && !shape) || (numBytes > 0 && !data))
    return {nullptr};
  ArrayRef sizes(shape, rank);
  std::optional<int64_t> count = countElements(sizes);
  for (const ElementInfo &info : getAllElementInfos())
    if (info.onnxCode == type && count &&
        std::cmp_equal(*count * info.bytes, numBytes))
      return wrap(new Tensor(Tensor::borrow(info.type, sizes, data)));
  return {nullptr};
}

void qdialectTensorDestroy(QDialectTensor tensor) { delete unwrap(tensor); }

QDialectElementType qdialectTensorGetElementType(QDialectTensor tensor) {
  return getInfo(unwrap(tensor)->getElementType()).onnxCode;
}

intptr_t qdialectTensorGetRank(QDialectTensor tensor) {
  return unwrap(tensor)->getRank();
}

int64_t qdialectTensorGetDimSize(QDialectTensor tensor, intptr_t axis) {
  return unwrap(tensor)->getShape()[axis];
}

const void *qdialectTensorGetData(QDialectTensor tensor) {
  return unwrap(tensor)->data();
}

size_t qdialectTensorGetNumBytes(QDialectTensor tensor) {
  return unwrap(tensor)->getBytes().size();
}
