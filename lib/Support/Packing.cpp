//===- Packing.cpp - Elements that share a byte ---------------------------===//

#include "QDialect/Support/Packing.h"

using namespace mlir;
using namespace mlir::q;

int64_t q::getPackedBytes(ElementType type, int64_t count) {
  return llvm::divideCeilSigned(count * getInfo(type).bits, 8);
}

llvm::Expected<Tensor> q::unpackElements(ElementType type,
                                         ArrayRef<int64_t> shape,
                                         const char *bytes) {
  int64_t bits = getInfo(type).bits;
  if (bits >= 8)
    return Tensor::borrow(type, shape, bytes).clone();
  llvm::Expected<Tensor> tensor = Tensor::allocate(type, shape);
  if (tensor)
    for (int64_t i = 0; i < tensor->size(); ++i)
      tensor->setBits(i, bytes[i * bits / 8] >> (i * bits % 8));
  return tensor;
}

std::string q::packElements(const Tensor &tensor) {
  int64_t bits = getInfo(tensor.getElementType()).bits;
  if (bits >= 8)
    return {tensor.data(), tensor.getBytes().size()};
  std::string bytes(getPackedBytes(tensor.getElementType(), tensor.size()), 0);
  for (int64_t i = 0; i < tensor.size(); ++i)
    bytes[i * bits / 8] |= (tensor.data()[i] & ((1 << bits) - 1))
                           << (i * bits % 8);
  return bytes;
}
