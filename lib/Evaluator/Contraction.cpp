//===- Contraction.cpp - The meaning of sums of products ------------------===//
//
// Sums are taken in doubles, which hold those of 8-bit products exactly.
//
//===----------------------------------------------------------------------===//

#include "Semantics.h"

using namespace mlir;
using namespace mlir::q;

/// The input and the weights, each less its zero point.
template <typename OpTy>
static std::pair<SmallVector<double>, SmallVector<double>>
getCenteredFactors(OpTy op, ArrayRef<Tensor> operands) {
  SmallVector<double> input = operands[0].getFloats();
  SmallVector<double> weights = operands[1].getFloats();
  if (op.getInputZeroPoint())
    for (double &value : input)
      value -= operands[2].getFloat(0);
  if (op.getWeightZeroPoint()) {
    const Tensor &zero = operands.back();
    std::optional<uint64_t> axis;
    if (zero.getRank() == 1)
      axis = op.getWeightChannelAxis();
    semantics::ParameterIndex channel(operands[1].getShape(), axis);
    for (int64_t i = 0; i < operands[1].size(); ++i)
      weights[i] -= zero.getFloat(channel(i));
  }
  return {std::move(input), std::move(weights)};
}

static void storeSum(Tensor &result, int64_t position, double sum) {
  if (result.isFloat())
    result.setFloat(position, sum);
  else
    result.setInt(position, static_cast<int64_t>(sum));
}

/// A row times a matrix that has a column for each of `sums`.
static void multiplyRow(ArrayRef<double> row, const double *matrix,
                        MutableArrayRef<double> sums) {
  std::ranges::fill(sums, 0);
  for (double factor : row)
    for (double &sum : sums)
      sum += factor * *matrix++;
}

void semantics::compute(MatMulOp op, ArrayRef<Tensor> operands,
                        Tensor &result) {
  auto [input, weights] = getCenteredFactors(op, operands);
  int64_t depth = operands[0].getShape().back();
  int64_t rows = result.getShape()[result.getRank() - 2];
  int64_t columns = result.getShape().back();
  bool isBatched = operands[1].getRank() > 2;
  SmallVector<double> sums(columns);
  for (int64_t row = 0; row < result.size() / columns; ++row) {
    int64_t matrix = isBatched ? row / rows : 0;
    multiplyRow(ArrayRef(input).slice(row * depth, depth),
                weights.data() + matrix * depth * columns, sums);
    for (int64_t column = 0; column < columns; ++column)
      storeSum(result, row * columns + column, sums[column]);
  }
}

void semantics::forEachTap(
    const Window &window, ArrayRef<int64_t> windowShape,
    ArrayRef<int64_t> inputShape, ArrayRef<int64_t> at,
    function_ref<void(ArrayRef<int64_t>, std::optional<int64_t>)> visit) {
  SmallVector<int64_t> strides = getRowMajorStrides(inputShape);
  forEachIndex(windowShape, [&](ArrayRef<int64_t> tap) {
    int64_t offset = 0;
    for (int64_t i : llvm::seq(window.getSpatialRank())) {
      int64_t axis = window.getAxis(i);
      int64_t index = at[axis] * window.strides[i] +
                      tap[i] * window.dilations[i] - window.getPadBefore(i);
      if (index < 0 || index >= inputShape[axis])
        return visit(tap, std::nullopt);
      offset += index * strides[axis];
    }
    visit(tap, offset);
  });
}

void semantics::compute(ConvOp op, ArrayRef<Tensor> operands, Tensor &result) {
  auto [input, weights] = getCenteredFactors(op, operands);
  Window window = op.getWindow();
  ArrayRef<int64_t> inputShape = operands[0].getShape();
  ArrayRef<int64_t> weightShape = operands[1].getShape();
  ArrayRef<int64_t> windowShape =
      weightShape.slice(window.getAxis(0), window.getSpatialRank());
  SmallVector<int64_t> inputStrides = getRowMajorStrides(inputShape);
  SmallVector<int64_t> weightStrides = getRowMajorStrides(weightShape);
  int64_t axis = window.getChannelAxis();
  int64_t channels = weightShape[axis];
  auto groups = static_cast<int64_t>(op.getGroups());
  int64_t filters = weightShape[0] / groups;

  // For each group, a row for each tap and channel, and a column for each
  // filter.
  SmallVector<double> matrices;
  for (int64_t group = 0; group < groups; ++group)
    forEachIndex(windowShape, [&](ArrayRef<int64_t> tap) {
      int64_t w = group * filters * weightStrides[0];
      for (int64_t i : llvm::seq(window.getSpatialRank()))
        w += tap[i] * weightStrides[window.getAxis(i)];
      for (int64_t c = 0; c < channels; ++c)
        for (int64_t f = 0; f < filters; ++f)
          matrices.push_back(
              weights[w + f * weightStrides[0] + c * weightStrides[axis]]);
    });

  SmallVector<int64_t> resultStrides = getRowMajorStrides(result.getShape());
  SmallVector<int64_t> pixelsAndGroups(result.getShape());
  pixelsAndGroups[axis] = groups;
  SmallVector<double> patch;
  SmallVector<double> sums(filters);
  forEachIndex(pixelsAndGroups, [&](ArrayRef<int64_t> at) {
    int64_t group = at[axis];
    int64_t x = at[0] * inputStrides[0] + group * channels * inputStrides[axis];
    patch.clear();
    forEachTap(window, windowShape, inputShape, at,
               [&](ArrayRef<int64_t>, std::optional<int64_t> offset) {
                 for (int64_t c = 0; c < channels; ++c)
                   patch.push_back(
                       offset ? input[x + *offset + c * inputStrides[axis]]
                              : 0);
               });
    multiplyRow(patch, matrices.data() + group * std::ssize(patch) * filters,
                sums);
    int64_t y = 0;
    for (int64_t i : llvm::seq(result.getRank()))
      y += at[i] * (i == axis ? filters : 1) * resultStrides[i];
    for (int64_t f = 0; f < filters; ++f)
      storeSum(result, y + f * resultStrides[axis], sums[f]);
  });
}

void semantics::compute(BlockMatMulOp op, ArrayRef<Tensor> operands,
                        Tensor &result) {
  const auto &[input, weights, scale, zeroPoint] =
      std::tie(operands[0], operands[1], operands[2], operands[3]);
  int64_t blockSize = op.getBlockSizeAttr().getInt();
  int64_t blocks = scale.getShape().front();
  int64_t columns = scale.getShape().back();
  for (int64_t i = 0; i < result.size(); ++i) {
    auto [row, column] = std::pair(i / columns, i % columns);
    double total = 0;
    for (int64_t block = 0; block < blocks; ++block) {
      double zero = zeroPoint.getFloat(block * columns + column);
      double sum = 0;
      for (int64_t k = block * blockSize; k < (block + 1) * blockSize; ++k)
        sum += input.getFloat(row * blocks * blockSize + k) *
               (weights.getFloat(k * columns + column) - zero);
      if (op.getInputScale())
        sum *= operands.back().getFloat(row * blocks + block);
      total += sum * scale.getFloat(block * columns + column);
    }
    result.setFloat(i, total);
  }
}
