//===- Data.cpp - The meaning of operations that move elements ------------===//

#include "Semantics.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::q;

static StridedView viewWhole(const Tensor &tensor) {
  return {0, getRowMajorStrides(tensor.getShape())};
}

/// Fills all of `result` from a view of `input`.
static void copyView(const Tensor &input, const StridedView &view,
                     Tensor &result) {
  copyStrided(result.getShape(), input, view, result, viewWhole(result));
}

/// Copies all of `input` to the box of `result` that starts at `corner`.
static void insert(const Tensor &input, ArrayRef<int64_t> corner,
                   Tensor &result) {
  StridedView view = viewWhole(result);
  for (auto [index, stride] : llvm::zip_equal(corner, view.strides))
    view.offset += index * stride;
  copyStrided(input.getShape(), input, viewWhole(input), result, view);
}

/// The entries of a mixed list, whose dynamic ones start at `dynamic`.
static SmallVector<int64_t> resolveList(ArrayRef<int64_t> list,
                                        const Tensor *dynamic) {
  return llvm::map_to_vector(list, [&](int64_t entry) {
    return ShapedType::isDynamic(entry) ? (dynamic++)->getInt(0) : entry;
  });
}

void semantics::compute(IotaOp, ArrayRef<Tensor>, Tensor &result) {
  for (int64_t i = 0; i < result.size(); ++i)
    result.setInt(i, i);
}

void semantics::compute(FromSizesOp, ArrayRef<Tensor> operands,
                        Tensor &result) {
  for (int64_t i = 0; i < result.size(); ++i)
    result.setInt(i, operands[i].getInt(0));
}

void semantics::compute(ReshapeOp, ArrayRef<Tensor> operands, Tensor &result) {
  result = operands.front().reshape(result.getShape());
}

void semantics::compute(TransposeOp op, ArrayRef<Tensor> operands,
                        Tensor &result) {
  StridedView view = viewWhole(operands.front());
  view.strides = applyPermutation(view.strides, op.getPermutation());
  copyView(operands.front(), view, result);
}

void semantics::compute(BroadcastOp op, ArrayRef<Tensor> operands,
                        Tensor &result) {
  StridedView view{0, SmallVector<int64_t>(result.getRank(), 0)};
  for (auto [axis, stride] : llvm::zip_equal(
           op.getAxes(), getRowMajorStrides(operands.front().getShape())))
    view.strides[axis] = stride;
  copyView(operands.front(), view, result);
}

void semantics::compute(SliceOp op, ArrayRef<Tensor> operands, Tensor &result) {
  StridedView view = viewWhole(operands.front());
  SmallVector<int64_t> offsets =
      resolveList(op.getStaticOffsets(), operands.begin() + 1);
  for (auto [stride, offset, step] :
       llvm::zip_equal(view.strides, offsets, op.getStrides())) {
    view.offset += stride * offset;
    stride *= step;
  }
  copyView(operands.front(), view, result);
}

/// The index in `[0, size)` whose element a padding at `index` repeats.
static int64_t findSource(PadMode mode, int64_t index, int64_t size) {
  if (mode == PadMode::Edge || size == 1)
    return std::clamp<int64_t>(index, 0, size - 1);
  if (mode == PadMode::Wrap)
    return llvm::mod(index, size);
  int64_t phase = llvm::mod(index, 2 * (size - 1));
  return phase < size ? phase : 2 * (size - 1) - phase;
}

void semantics::compute(PadOp op, ArrayRef<Tensor> operands, Tensor &result) {
  const Tensor &input = operands.front();
  SmallVector<int64_t> lows =
      resolveList(op.getLow(), operands.begin() + getDataOperands(op).size());
  if (!op.getMode()) {
    copyView(operands[1], {0, SmallVector<int64_t>(result.getRank(), 0)},
             result);
    insert(input, lows, result);
    return;
  }
  int64_t position = 0;
  forEachIndex(result.getShape(), [&](ArrayRef<int64_t> index) {
    int64_t source = 0;
    for (auto [i, low, size] : llvm::zip_equal(index, lows, input.getShape()))
      source = source * size + findSource(*op.getMode(), i - low, size);
    input.dispatch(
        [&]<typename T>() { result.store(position++, input.load<T>(source)); });
  });
}

void semantics::compute(GatherOp op, ArrayRef<Tensor> operands,
                        Tensor &result) {
  const Tensor &input = operands[0];
  const Tensor &indices = operands[1];
  int64_t entries = input.getShape()[op.getAxis()];
  int64_t bytes = getRowMajorStrides(input.getShape())[op.getAxis()] *
                  input.getElementBytes();
  int64_t picks = op.getBatched() ? indices.getShape().back() : indices.size();
  for (int64_t i = 0; i * bytes < std::ssize(result.getBytes()); ++i) {
    int64_t outer = i / picks;
    int64_t entry =
        std::clamp<int64_t>(indices.getInt(i % indices.size()), 0, entries - 1);
    std::memcpy(result.data() + i * bytes,
                input.data() + (outer * entries + entry) * bytes, bytes);
  }
}

void semantics::compute(ConcatOp op, ArrayRef<Tensor> operands,
                        Tensor &result) {
  SmallVector<int64_t> corner(result.getRank(), 0);
  for (const Tensor &input : operands) {
    insert(input, corner, result);
    corner[op.getAxis()] += input.getShape()[op.getAxis()];
  }
}
