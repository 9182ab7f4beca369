//===- Packing.h - Elements that share a byte -------------------*- C++ -*-===//

#ifndef QDIALECT_SUPPORT_PACKING_H
#define QDIALECT_SUPPORT_PACKING_H

#include "QDialect/Support/Tensor.h"

namespace mlir::q {

// In the packed form, which is ONNX's, the first element has the lowest bits of
// the first byte, and rows are not padded. Wider types are as in a `Tensor`.

int64_t getPackedBytes(ElementType type, int64_t count);

/// Copies from `bytes`, of which there must be `getPackedBytes`.
llvm::Expected<Tensor> unpackElements(ElementType type, ArrayRef<int64_t> shape,
                                      const char *bytes);
std::string packElements(const Tensor &tensor);

} // namespace mlir::q

#endif // QDIALECT_SUPPORT_PACKING_H
