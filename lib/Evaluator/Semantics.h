//===- Semantics.h - One function for each q operation ----------*- C++ -*-===//
//
// Each function fills `result`, which has the right shape and holds zeros. The
// operands' sizes have been checked.
//
//===----------------------------------------------------------------------===//

#ifndef QDIALECT_LIB_EVALUATOR_SEMANTICS_H
#define QDIALECT_LIB_EVALUATOR_SEMANTICS_H

#include "QDialect/Dialect/IR/Ops.h"

namespace mlir::q::semantics {

void compute(QuantizeOp op, ArrayRef<Tensor> operands, Tensor &result);
void compute(DequantizeOp op, ArrayRef<Tensor> operands, Tensor &result);
void compute(RequantizeOp op, ArrayRef<Tensor> operands, Tensor &result);
void compute(ElementwiseOp op, ArrayRef<Tensor> operands, Tensor &result);
void compute(CastOp op, ArrayRef<Tensor> operands, Tensor &result);
void compute(BitcastOp op, ArrayRef<Tensor> operands, Tensor &result);

void compute(MatMulOp op, ArrayRef<Tensor> operands, Tensor &result);
void compute(ConvOp op, ArrayRef<Tensor> operands, Tensor &result);
void compute(BlockMatMulOp op, ArrayRef<Tensor> operands, Tensor &result);

void compute(ReduceOp op, ArrayRef<Tensor> operands, Tensor &result);
void compute(PoolOp op, ArrayRef<Tensor> operands, Tensor &result);
void compute(SoftmaxOp op, ArrayRef<Tensor> operands, Tensor &result);
void compute(AttentionOp op, ArrayRef<Tensor> operands, Tensor &result);
void compute(NormOp op, ArrayRef<Tensor> operands, Tensor &result);
void compute(RotaryOp op, ArrayRef<Tensor> operands, Tensor &result);
void compute(ScanOp op, ArrayRef<Tensor> operands, Tensor &result);
void compute(ScatterOp op, ArrayRef<Tensor> operands, Tensor &result);

void compute(SortOp op, ArrayRef<Tensor> operands, Tensor &result);
void compute(IotaOp op, ArrayRef<Tensor> operands, Tensor &result);
void compute(FromSizesOp op, ArrayRef<Tensor> operands, Tensor &result);
void compute(ReshapeOp op, ArrayRef<Tensor> operands, Tensor &result);
void compute(TransposeOp op, ArrayRef<Tensor> operands, Tensor &result);
void compute(BroadcastOp op, ArrayRef<Tensor> operands, Tensor &result);
void compute(SliceOp op, ArrayRef<Tensor> operands, Tensor &result);
void compute(PadOp op, ArrayRef<Tensor> operands, Tensor &result);
void compute(GatherOp op, ArrayRef<Tensor> operands, Tensor &result);
void compute(ConcatOp op, ArrayRef<Tensor> operands, Tensor &result);
void compute(UpdateOp op, ArrayRef<Tensor> operands, Tensor &result);

/// A function of `q.elementwise` on floats, or on integers of `type`.
double applyToFloats(ElementwiseKind kind, double a, double b);
int64_t applyToInts(ElementwiseKind kind, ElementType type, int64_t a,
                    int64_t b);

/// Stores a result that is computed in `f32` unless its type is wider.
inline void storeComputed(Tensor &result, int64_t position, double value) {
  result.setFloat(position, result.getElementType() == ElementType::F64
                                ? value
                                : static_cast<float>(value));
}

/// Finds, from an element's row-major position, that of its scale or zero
/// point.
class ParameterIndex {
public:
  ParameterIndex(ArrayRef<int64_t> shape, std::optional<uint64_t> axis,
                 std::optional<uint64_t> blockSize = std::nullopt)
      : stride(axis ? getRowMajorStrides(shape)[*axis] : 1),
        size(axis ? shape[*axis] : 1), blockSize(blockSize.value_or(0)) {}

  int64_t operator()(int64_t position) const {
    int64_t index = size == 1 ? 0 : position / stride % size;
    if (blockSize == 0)
      return index;
    int64_t earlierBlocks =
        position / stride / size * llvm::divideCeilSigned(size, blockSize);
    return (earlierBlocks + index / blockSize) * stride + position % stride;
  }

private:
  int64_t stride;
  int64_t size;
  int64_t blockSize;
};

/// Calls `visit(tap, offset)` for each tap of the window at result index `at`.
/// `offset` is the tap's spatial part of a position in a tensor of
/// `inputShape`, and absent in the padding.
void forEachTap(
    const Window &window, ArrayRef<int64_t> windowShape,
    ArrayRef<int64_t> inputShape, ArrayRef<int64_t> at,
    function_ref<void(ArrayRef<int64_t>, std::optional<int64_t>)> visit);

} // namespace mlir::q::semantics

#endif // QDIALECT_LIB_EVALUATOR_SEMANTICS_H
