//===- Update.cpp - The meaning of replacing a window ---------------------===//

#include "Semantics.h"

using namespace mlir;
using namespace mlir::q;

void semantics::compute(UpdateOp op, ArrayRef<Tensor> operands,
                        Tensor &result) {
  const Tensor &values = operands[1];
  const Tensor &starts = operands[2];
  llvm::copy(operands[0].getBytes(), result.data());
  int64_t length = result.getShape()[op.getAxis()];
  int64_t count = values.getShape()[op.getAxis()];
  int64_t entry = getRowMajorStrides(result.getShape())[op.getAxis()];
  int64_t bytes = entry * result.getElementBytes();
  int64_t rows = result.size() / length / entry;
  for (int64_t row = 0; row < rows; ++row) {
    int64_t start =
        std::clamp(starts.getInt(row / (rows / starts.size())), -count, length);
    for (int64_t i = 0; i < count; ++i)
      if (start + i >= 0 && start + i < length)
        std::memcpy(result.data() + (row * length + start + i) * bytes,
                    values.data() + (row * count + i) * bytes, bytes);
  }
}
