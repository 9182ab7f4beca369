//===- Conversion.cpp - Casts and quantization ----------------------------===//

#include "Semantics.h"

#include <cmath>

using namespace mlir;
using namespace mlir::q;

/// Rounds and clamps `scaled` to element `i`.
static void storeRounded(Tensor &result, int64_t i, double scaled,
                         double zeroPoint) {
  auto [lowest, highest] = getRange(result.getElementType());
  // fmax drops NaN, which so becomes the lowest value.
  double code = std::fmax(std::nearbyint(scaled) + zeroPoint, lowest);
  result.setFloat(i, std::fmin(code, highest));
}

void semantics::compute(QuantizeOp op, ArrayRef<Tensor> operands,
                        Tensor &result) {
  ParameterIndex parameter(result.getShape(), op.getAxis(), op.getBlockSize());
  Tensor quotient = Tensor::zeros(operands[0].getElementType(), {});
  bool saturate = op.getSaturate();
  for (int64_t i = 0; i < result.size(); ++i) {
    int64_t at = parameter(i);
    storeComputed(quotient, 0,
                  operands[0].getFloat(i) / operands[1].getFloat(at));
    if (result.isFloat())
      result.setBits(i,
                     encodeNarrow(result.getElementType(),
                                  APFloat(quotient.getFloat(0)), {saturate}));
    else
      storeRounded(result, i, quotient.getFloat(0), operands[2].getFloat(at));
  }
}

void semantics::compute(RequantizeOp op, ArrayRef<Tensor> operands,
                        Tensor &result) {
  ParameterIndex parameter(result.getShape(), op.getAxis(), op.getBlockSize());
  for (int64_t i = 0; i < result.size(); ++i)
    storeRounded(result, i,
                 static_cast<float>(operands[0].getInt(i)) *
                     operands[1].load<float>(parameter(i)),
                 operands[2].getFloat(parameter(i)));
}

void semantics::compute(DequantizeOp op, ArrayRef<Tensor> operands,
                        Tensor &result) {
  ParameterIndex parameter(result.getShape(), op.getAxis(), op.getBlockSize());
  for (int64_t i = 0; i < result.size(); ++i) {
    double steps = operands[0].getFloat(i);
    if (!operands[0].isFloat())
      steps -= operands[2].getFloat(parameter(i));
    result.setFloat(i,
                    static_cast<float>(steps) *
                        static_cast<float>(operands[1].getFloat(parameter(i))));
  }
}

template <typename Integer>
static Integer truncateAndSaturate(double value) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(value))
    return 0;
  if (value <= static_cast<double>(Limits::min()))
    return Limits::min();
  if (value >= static_cast<double>(Limits::max()))
    return Limits::max();
  return static_cast<Integer>(value);
}

/// The integer whose low bits a cast of `value` to `type` keeps.
static uint64_t truncateFor(ElementType type, double value) {
  switch (type) {
  case ElementType::U64:
    return truncateAndSaturate<uint64_t>(value);
  case ElementType::I64:
    return truncateAndSaturate<int64_t>(value);
  case ElementType::U32:
    return truncateAndSaturate<uint32_t>(value);
  default:
    return truncateAndSaturate<int32_t>(value);
  }
}

void semantics::compute(CastOp op, ArrayRef<Tensor> operands, Tensor &result) {
  const Tensor &input = operands.front();
  const ElementInfo &from = getInfo(input.getElementType());
  const ElementInfo &to = getInfo(result.getElementType());
  Narrowing narrowing = op.getNarrowing();
  if (from.type == to.type && !narrowing.saturate) {
    result = input;
    return;
  }
  // Whole weights are widened, or change their sign, so types are chosen once.
  if (!input.isFloat() && !result.isFloat() && to.kind != ElementInfo::Bool &&
      to.bits >= 8) {
    input.dispatch([&]<typename From>() {
      result.dispatch([&]<typename To>() {
        if constexpr (std::is_integral_v<From> && std::is_integral_v<To>)
          for (int64_t i = 0; i < result.size(); ++i)
            result.store(i, static_cast<To>(input.load<From>(i)));
      });
    });
    return;
  }
  auto readExactly = [&](int64_t i) {
    return input.isFloat() ? APFloat(input.getFloat(i))
                           : toExactFloat(input.getInt(i),
                                          from.kind == ElementInfo::Signed);
  };
  for (int64_t i = 0; i < result.size(); ++i) {
    if (to.kind == ElementInfo::Bool)
      result.setInt(i, input.getFloat(i) != 0);
    else if (to.isNarrowFloat())
      result.setBits(i, encodeNarrow(to.type, readExactly(i), narrowing));
    else if (from.type == ElementType::U64 && to.type == ElementType::F32)
      result.store(i, static_cast<float>(input.load<uint64_t>(i)));
    else if (!result.isFloat())
      result.setBits(i, input.isFloat()
                            ? truncateFor(to.type, input.getFloat(i))
                            : input.getInt(i));
    else if (from.kind == ElementInfo::Signed)
      result.setInt(i, input.getInt(i));
    else
      result.setFloat(i, input.getFloat(i));
  }
}
