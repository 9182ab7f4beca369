//===- FuzzNpy.cpp - Feeds any bytes to the .npy reader -------------------===//

#include "QDialect/Support/Npy.h"

using namespace mlir::q;

/// Bytes are refused, or give a tensor that can be written and read again.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  std::optional<Tensor> tensor =
      llvm::expectedToOptional(readNpy({data, size}));
  if (!tensor)
    return 0;
  std::string written;
  llvm::raw_string_ostream os(written);
  writeNpy(*tensor, os);
  std::optional<Tensor> again = llvm::expectedToOptional(readNpy(written));
  if (!again || again->getElementType() != tensor->getElementType() ||
      again->getShape() != tensor->getShape() ||
      again->getBytes() != tensor->getBytes())
    llvm::report_fatal_error("the tensor changed on its way through a file");
  return 0;
}
