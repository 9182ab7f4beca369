//===- Pointwise.cpp - The meaning of quantization and arithmetic ---------===//

#include "Semantics.h"

#include <cmath>

using namespace mlir;
using namespace mlir::q;

/// Fills `result` with the rounded and clamped `scaled(input, scale)`.
template <typename Scaled>
static void roundToStorage(AxisParametersOpInterface op,
                           ArrayRef<Tensor> operands, Tensor &result,
                           Scaled scaled) {
  semantics::ParameterIndex parameter(result.getShape(), op.getAxis(),
                                      op.getBlockSize());
  auto [lowest, highest] = getRange(result.getElementType());
  for (int64_t i = 0; i < result.size(); ++i) {
    float real = scaled(static_cast<float>(operands[0].getFloat(i)),
                        operands[1].load<float>(parameter(i)));
    double code = std::nearbyint(real) + operands[2].getFloat(parameter(i));
    // fmax drops NaN, which so becomes the lowest value.
    result.setFloat(i, std::fmin(std::fmax(code, lowest), highest));
  }
}

void semantics::compute(QuantizeOp op, ArrayRef<Tensor> operands,
                        Tensor &result) {
  roundToStorage(op, operands, result, std::divides<float>());
}

void semantics::compute(RequantizeOp op, ArrayRef<Tensor> operands,
                        Tensor &result) {
  roundToStorage(op, operands, result, std::multiplies<float>());
}

void semantics::compute(DequantizeOp op, ArrayRef<Tensor> operands,
                        Tensor &result) {
  ParameterIndex parameter(result.getShape(), op.getAxis(), op.getBlockSize());
  for (int64_t i = 0; i < result.size(); ++i) {
    int64_t steps = operands[0].getInt(i) - operands[2].getInt(parameter(i));
    result.store(i, static_cast<float>(steps) *
                        operands[1].load<float>(parameter(i)));
  }
}

/// A double holds over twice the digits of a float, so rounding its sum,
/// product, quotient or root to a float gives what float arithmetic would.
double semantics::applyToFloats(ElementwiseKind kind, double a, double b) {
  using enum ElementwiseKind;
  switch (kind) {
  case Abs:
    return std::fabs(a);
  case Neg:
    return -a;
  case Ceil:
    return std::ceil(a);
  case Floor:
    return std::floor(a);
  case Round:
    return std::nearbyint(a);
  case Erf:
    return std::erf(a);
  case Exp:
    return std::exp(a);
  case Log:
    return std::log(a);
  case Sigmoid:
    return 1 / (1 + std::exp(-a));
  case Sqrt:
    return std::sqrt(a);
  case Tanh:
    return std::tanh(a);
  case Add:
    return a + b;
  case Sub:
    return a - b;
  case Mul:
    return a * b;
  case Div:
    return a / b;
  case Max:
    return std::isnan(a) || a > b || (a == b && !std::signbit(a)) ? a : b;
  case Min:
    return std::isnan(a) || a < b || (a == b && std::signbit(a)) ? a : b;
  case Pow:
    return std::pow(a, b);
  case Equal:
    return a == b;
  case Less:
    return a < b;
  case Xor:
  case Select:
    break;
  }
  llvm_unreachable("not a function of floats");
}

int64_t semantics::applyToInts(ElementwiseKind kind, ElementType type,
                               int64_t a, int64_t b) {
  auto x = static_cast<uint64_t>(a);
  auto y = static_cast<uint64_t>(b);
  bool isSigned = getInfo(type).kind == ElementInfo::Signed;
  bool isLess = isSigned ? a < b : x < y;
  auto wrap = [](uint64_t bits) { return static_cast<int64_t>(bits); };

  using enum ElementwiseKind;
  switch (kind) {
  case Abs:
    return isSigned && a < 0 ? wrap(-x) : a;
  case Neg:
    return wrap(-x);
  case Add:
    return wrap(x + y);
  case Sub:
    return wrap(x - y);
  case Mul:
    return wrap(x * y);
  case Div:
    if (b == 0)
      return 0;
    if (!isSigned)
      return wrap(x / y);
    return b == -1 ? wrap(-x) : a / b;
  case Max:
    return isLess ? b : a;
  case Min:
    return isLess ? a : b;
  case Xor:
    return wrap(x ^ y);
  case Equal:
    return a == b;
  case Less:
    return isLess;
  default:
    llvm_unreachable("not a function of integers");
  }
}

void semantics::compute(ElementwiseOp op, ArrayRef<Tensor> operands,
                        Tensor &result) {
  ElementwiseKind kind = op.getKind();
  if (kind == ElementwiseKind::Select) {
    result.dispatch([&]<typename T>() {
      for (int64_t i = 0; i < result.size(); ++i)
        result.store(i, operands[operands[0].getInt(i) ? 1 : 2].load<T>(i));
    });
    return;
  }
  const Tensor &a = operands.front();
  const Tensor &b = operands.back();
  for (int64_t i = 0; i < result.size(); ++i) {
    if (a.isFloat())
      result.setFloat(i, applyToFloats(kind, a.getFloat(i), b.getFloat(i)));
    else
      result.setInt(
          i, applyToInts(kind, a.getElementType(), a.getInt(i), b.getInt(i)));
  }
}

template <typename To, typename From>
static To convert(From value) {
  if constexpr (std::is_integral_v<From> || std::is_floating_point_v<To>) {
    return static_cast<To>(value);
  } else if constexpr (sizeof(To) < sizeof(int32_t)) {
    return static_cast<To>(convert<int32_t>(value));
  } else {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value))
      return 0;
    if (value <= static_cast<From>(Limits::min()))
      return Limits::min();
    if (value >= static_cast<From>(Limits::max()))
      return Limits::max();
    return static_cast<To>(value);
  }
}

void semantics::compute(CastOp, ArrayRef<Tensor> operands, Tensor &result) {
  const Tensor &input = operands.front();
  if (result.getElementType() == ElementType::Bool) {
    for (int64_t i = 0; i < result.size(); ++i)
      result.setInt(i, input.getFloat(i) != 0);
    return;
  }
  input.dispatch([&]<typename From>() {
    result.dispatch([&]<typename To>() {
      for (int64_t i = 0; i < result.size(); ++i)
        result.store(i, convert<To>(input.load<From>(i)));
    });
  });
}
