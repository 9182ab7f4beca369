//===- Reduction.cpp - The meaning of reductions --------------------------===//

#include "Semantics.h"

#include "QDialect/Dialect/IR/Builder.h"

#include <cmath>

using namespace mlir;
using namespace mlir::q;

namespace {
/// Reduces the elements of `input` that it is shown. Floats add up in a double.
class Accumulator {
public:
  Accumulator(ReductionKind kind, const Tensor &input)
      : kind(kind), input(input), isFloat(input.isFloat()) {
    if (kind == ReductionKind::Max || kind == ReductionKind::Min)
      startAtFarEnd();
    if (kind == ReductionKind::Product)
      std::tie(step, real, integer) = std::tuple(ElementwiseKind::Mul, 1, 1);
  }

  void add(int64_t position) { add(input, position); }
  void add(const Tensor &source, int64_t position) {
    ++count;
    if (isFloat)
      real = semantics::applyToFloats(step, real, source.getFloat(position));
    else
      integer = semantics::applyToInts(step, source.getElementType(), integer,
                                       source.getInt(position));
  }

  double getReal() const {
    return kind == ReductionKind::Mean ? real / static_cast<double>(count)
                                       : real;
  }

  void storeTo(Tensor &result, int64_t position) const {
    if (isFloat)
      semantics::storeComputed(result, position, getReal());
    else
      result.setInt(position, integer);
  }

private:
  void startAtFarEnd() {
    bool isMax = kind == ReductionKind::Max;
    step = isMax ? ElementwiseKind::Max : ElementwiseKind::Min;
    real = isMax ? -HUGE_VAL : HUGE_VAL;
    input.dispatch([&]<typename T>() {
      using Limits = std::numeric_limits<T>;
      if constexpr (Limits::is_integer)
        integer = static_cast<int64_t>(isMax ? Limits::min() : Limits::max());
    });
  }

  ReductionKind kind;
  const Tensor &input;
  bool isFloat;
  ElementwiseKind step = ElementwiseKind::Add;
  double real = 0;
  int64_t integer = 0;
  int64_t count = 0;
};
} // namespace

/// The positions of the elements whose index is 0 on every axis but `axes`.
static SmallVector<int64_t> getPositions(ArrayRef<int64_t> shape,
                                         ArrayRef<int64_t> axes) {
  SmallVector<int64_t> strides = getRowMajorStrides(shape);
  SmallVector<int64_t> positions;
  forEachIndex(
      llvm::map_to_vector(axes, [&](int64_t axis) { return shape[axis]; }),
      [&](ArrayRef<int64_t> index) {
        int64_t &position = positions.emplace_back(0);
        for (auto [i, axis] : llvm::zip(index, axes))
          position += i * strides[axis];
      });
  return positions;
}

void semantics::compute(ReduceOp op, ArrayRef<Tensor> operands,
                        Tensor &result) {
  const Tensor &input = operands.front();
  SmallVector<int64_t> members = getPositions(input.getShape(), op.getAxes());
  SmallVector<int64_t> starts = getPositions(
      input.getShape(), getOtherAxes(op.getAxes(), input.getRank()));
  for (int64_t i = 0; i < result.size(); ++i) {
    Accumulator accumulator(op.getKind(), input);
    for (int64_t member : members)
      accumulator.add(starts[i] + member);
    accumulator.storeTo(result, i);
  }
}

void semantics::compute(SoftmaxOp op, ArrayRef<Tensor> operands,
                        Tensor &result) {
  const Tensor &input = operands.front();
  SmallVector<int64_t> members = getPositions(input.getShape(), op.getAxes());
  for (int64_t start : getPositions(
           input.getShape(), getOtherAxes(op.getAxes(), input.getRank()))) {
    Accumulator largest(ReductionKind::Max, input);
    for (int64_t member : members)
      largest.add(start + member);
    auto weigh = [&](int64_t member) {
      return std::exp(input.getFloat(start + member) - largest.getReal());
    };
    double sum = 0;
    for (int64_t member : members)
      sum += weigh(member);
    for (int64_t member : members)
      storeComputed(result, start + member, weigh(member) / sum);
  }
}

void semantics::compute(NormOp op, ArrayRef<Tensor> operands, Tensor &result) {
  const Tensor &input = operands.front();
  SmallVector<int64_t> members = getPositions(input.getShape(), op.getAxes());
  for (int64_t start : getPositions(
           input.getShape(), getOtherAxes(op.getAxes(), input.getRank()))) {
    Accumulator mean(ReductionKind::Mean, input);
    for (int64_t member : members)
      mean.add(start + member);
    double center = op.getCentered() ? mean.getReal() : 0;
    double squares = 0;
    for (int64_t member : members)
      squares += std::pow(input.getFloat(start + member) - center, 2);
    double deviation = std::sqrt(squares / static_cast<double>(members.size()) +
                                 op.getEpsilon().convertToDouble());
    for (int64_t member : members)
      storeComputed(result, start + member,
                    (input.getFloat(start + member) - center) / deviation);
  }
}

void semantics::compute(ScanOp op, ArrayRef<Tensor> operands, Tensor &result) {
  int64_t length = result.getShape().back();
  for (int64_t start = 0; start < result.size(); start += length) {
    Accumulator accumulator(op.getKind(), operands.front());
    for (int64_t position : llvm::seq(start, start + length)) {
      accumulator.add(position);
      accumulator.storeTo(result, position);
    }
  }
}

void semantics::compute(ScatterOp op, ArrayRef<Tensor> operands,
                        Tensor &result) {
  const Tensor &indices = operands[1];
  const Tensor &values = operands[2];
  llvm::copy(operands[0].getBytes(), result.data());
  int64_t entries = result.getShape().front();
  int64_t width = result.size() / entries;
  for (int64_t from = 0; from < values.size(); ++from) {
    int64_t entry = indices.getInt(from / width);
    if (entry < 0 || entry >= entries)
      continue;
    int64_t to = entry * width + from % width;
    if (std::optional<ReductionKind> kind = op.getKind()) {
      Accumulator accumulator(*kind, result);
      accumulator.add(to);
      accumulator.add(values, from);
      accumulator.storeTo(result, to);
    } else {
      result.dispatch(
          [&]<typename T>() { result.store(to, values.load<T>(from)); });
    }
  }
}

void semantics::compute(PoolOp op, ArrayRef<Tensor> operands, Tensor &result) {
  const Tensor &input = operands.front();
  Window window = op.getWindow();
  int64_t axis = window.getChannelAxis();
  SmallVector<int64_t> strides = getRowMajorStrides(input.getShape());
  int64_t position = 0;
  forEachIndex(result.getShape(), [&](ArrayRef<int64_t> at) {
    Accumulator accumulator(op.getKind(), input);
    forEachTap(window, op.getWindowShape(), input.getShape(), at,
               [&](ArrayRef<int64_t>, std::optional<int64_t> offset) {
                 if (offset)
                   accumulator.add(at[0] * strides[0] +
                                   at[axis] * strides[axis] + *offset);
               });
    accumulator.storeTo(result, position++);
  });
}

void semantics::compute(SortOp op, ArrayRef<Tensor> operands, Tensor &result) {
  const Tensor &input = operands.front();
  auto isLess = [&](int64_t i, int64_t j) {
    if (!input.isFloat())
      return applyToInts(ElementwiseKind::Less, input.getElementType(),
                         input.getInt(i), input.getInt(j)) != 0;
    return !std::isnan(input.getFloat(i)) &&
           !(input.getFloat(i) >= input.getFloat(j));
  };
  int64_t length = input.getShape().back();
  int64_t count = result.getShape().back();
  for (int64_t row = 0; row * count < result.size(); ++row) {
    auto order = llvm::to_vector(llvm::seq(row * length, (row + 1) * length));
    llvm::stable_sort(order, [&](int64_t i, int64_t j) {
      return op.getDescending() ? isLess(j, i) : isLess(i, j);
    });
    for (int64_t i = 0; i < count; ++i)
      result.setInt(row * count + i, order[i] - row * length);
  }
}
