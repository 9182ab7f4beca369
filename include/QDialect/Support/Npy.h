//===- Npy.h - NumPy's file format ------------------------------*- C++ -*-===//

#ifndef QDIALECT_SUPPORT_NPY_H
#define QDIALECT_SUPPORT_NPY_H

#include "QDialect/Support/Tensor.h"

namespace mlir::q {

/// The type in which a .npy file holds values of `type`: itself if NumPy has
/// it, and else float32, int8 or uint8.
ElementType getNpyType(ElementType type);

/// Reads any header version, byte order and element order.
llvm::Expected<Tensor> readNpy(StringRef contents);

void writeNpy(const Tensor &tensor, raw_ostream &os);

} // namespace mlir::q

#endif // QDIALECT_SUPPORT_NPY_H
