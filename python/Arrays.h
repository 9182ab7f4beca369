//===- Arrays.h - Between NumPy's arrays and tensors ------------*- C++ -*-===//

#ifndef QDIALECT_PYTHON_ARRAYS_H
#define QDIALECT_PYTHON_ARRAYS_H

#include <nanobind/nanobind.h>

#include "QDialect/Support/Tensor.h"

namespace mlir::q {

/// Must come before the rest.
void importNumPy();

/// A tensor, and the array whose memory it may share.
struct BorrowedArray {
  Tensor tensor;
  nanobind::object owner;
};

/// Reads DLPack and whatever `numpy.asarray` does, and copies only what is not
/// in a tensor's layout. Python's own numbers and lists become `plainType`.
llvm::Expected<BorrowedArray>
borrowArray(nanobind::handle value,
            function_ref<std::optional<ElementType>()> plainType);

/// Makes an array that takes over the tensor's memory.
nanobind::object toArray(Tensor tensor);

} // namespace mlir::q

#endif // QDIALECT_PYTHON_ARRAYS_H
