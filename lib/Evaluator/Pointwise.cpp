//===- Pointwise.cpp - The meaning of elementwise functions ---------------===//

#include "Semantics.h"

#include <cmath>
#include <numbers>

using namespace mlir;
using namespace mlir::q;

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
  case Sin:
    return std::sin(a);
  case Cos:
    return std::cos(a);
  case Atan:
    return std::atan(a);
  case ExpM1:
    return std::expm1(a);
  case Log1p:
    return std::log1p(a);
  case Gelu:
    return a * std::erfc(-a / std::numbers::sqrt2) / 2;
  case Rem:
    return std::fmod(a, b);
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
  case LessEqual:
    return a <= b;
  case And:
  case Or:
  case Xor:
  case ShiftLeft:
  case ShiftRight:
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
  unsigned width = getInfo(type).bits;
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
  case Rem:
    if (b == 0 || (isSigned && b == -1))
      return 0;
    return isSigned ? a % b : wrap(x % y);
  case And:
    return wrap(x & y);
  case Or:
    return wrap(x | y);
  case Xor:
    return wrap(x ^ y);
  case ShiftLeft:
    return y < width ? wrap(x << y) : 0;
  case ShiftRight:
    return y < width ? wrap((x & llvm::maxUIntN(width)) >> y) : 0;
  case Equal:
    return a == b;
  case Less:
    return isLess;
  case LessEqual:
    return isLess || a == b;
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
  // This flips the signs of whole weights.
  if (kind == ElementwiseKind::Xor) {
    std::ranges::transform(a.getBytes(), b.getBytes(), result.data(),
                           std::bit_xor<char>());
    return;
  }
  for (int64_t i = 0; i < result.size(); ++i) {
    if (a.isFloat())
      storeComputed(result, i,
                    applyToFloats(kind, a.getFloat(i), b.getFloat(i)));
    else
      result.setInt(
          i, applyToInts(kind, a.getElementType(), a.getInt(i), b.getInt(i)));
  }
}

void semantics::compute(BitcastOp, ArrayRef<Tensor> operands, Tensor &result) {
  const Tensor &input = operands.front();
  const ElementInfo &info = getInfo(result.getElementType());
  if (info.kind != ElementInfo::Bool && info.bits >= 8) {
    llvm::copy(input.getBytes(), result.data());
    return;
  }
  for (int64_t i = 0; i < result.size(); ++i) {
    auto bits = input.load<uint8_t>(i);
    result.setBits(i, info.kind == ElementInfo::Bool ? bits != 0 : bits);
  }
}
