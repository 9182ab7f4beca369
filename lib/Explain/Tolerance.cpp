//===- Tolerance.cpp - Tells rounding from faults -------------------------===//

#include "Tolerance.h"

#include "QDialect/Dialect/IR/Ops.h"
#include "QDialect/Evaluator/Evaluator.h"
#include "QDialect/Explain/Text.h"
#include "QDialect/Support/Values.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace mlir;
using namespace mlir::q;

static constexpr double kRelativeError = 1e-5;
/// Of a sum, relative to the magnitudes of all its terms.
static constexpr double kCancellationError = 1e-6;

namespace {
/// How far each float of a tensor may be off.
class Tolerance {
public:
  explicit Tolerance(const Tensor &expected);
  double at(double value) const {
    return kRelativeError * (std::fabs(value) + typical) +
           step * std::fabs(value);
  }

private:
  /// The rounding error of a sum goes with its terms, and not with its result,
  /// so the tolerance is relative to the whole tensor too.
  double typical = 0;
  /// A 16-bit result that lies near a tie may land one step away.
  double step = 0;
};
} // namespace

Tolerance::Tolerance(const Tensor &expected) {
  if (!expected.isFloat())
    return;
  for (int64_t i = 0; i < expected.size(); ++i)
    if (double value = expected.getFloat(i); std::isfinite(value))
      typical += std::fabs(value) / static_cast<double>(expected.size());
  if (expected.getElementBytes() == 2)
    step = std::ldexp(2, -static_cast<int>(APFloat::semanticsPrecision(
                             getSemantics(expected.getElementType()))));
}

/// `variants` are other results that the evaluator might rightly have given.
static Comparison compareWithin(const Tensor &actual, const Tensor &expected,
                                ArrayRef<Tensor> variants) {
  Comparison result;
  if (actual.getBytes() == expected.getBytes())
    return result;
  Tolerance tolerance(expected);
  auto classify = [&](int64_t i) {
    double x = actual.getFloat(i);
    double y = expected.getFloat(i);
    if (expected.isFloat() ? x == y || (std::isnan(x) && std::isnan(y))
                           : actual.getInt(i) == expected.getInt(i))
      return Comparison::Equal;
    double slack = expected.isFloat() && std::isfinite(y) ? tolerance.at(y) : 0;
    if (expected.isFloat() && std::fabs(x - y) <= slack)
      return Comparison::Close;
    auto [low, high] = std::pair(y, y);
    for (const Tensor &variant : variants) {
      low = std::fmin(low, variant.getFloat(i));
      high = std::fmax(high, variant.getFloat(i));
    }
    return low < high && x >= low - slack && x <= high + slack
               ? Comparison::Flips
               : Comparison::Diverges;
  };
  for (int64_t i = 0; i < expected.size(); ++i) {
    Comparison::Kind kind = classify(i);
    if (kind == Comparison::Equal || kind < result.kind)
      continue;
    if (kind > result.kind)
      result = {kind, 0, i, 0};
    ++result.count;
    double error = std::fabs(actual.getFloat(i) - expected.getFloat(i));
    result.largest =
        std::max(result.largest, std::isnan(error) ? HUGE_VAL : error);
  }
  return result;
}

Comparison q::compareTensors(const Tensor &actual, const Tensor &expected) {
  return compareWithin(actual, expected, {});
}

//===----------------------------------------------------------------------===//
// Flips
//===----------------------------------------------------------------------===//

/// Whether `op` adds or multiplies floats in an order that is not defined.
static bool accumulates(Operation *op) {
  return llvm::TypeSwitch<Operation *, bool>(op)
      .Case<ConvOp, MatMulOp>([](auto) { return true; })
      .Case<PoolOp, ReduceOp, ScanOp>([](auto typed) {
        return typed.getKind() != ReductionKind::Max &&
               typed.getKind() != ReductionKind::Min;
      })
      .Default(false);
}

/// Whether compiled code may give other bits from the same operands. Plain
/// arithmetic and conversions may not, so a flip after them is a fault.
static bool isApproximated(Operation *op) {
  using enum ElementwiseKind;
  if (!isa<ShapedOpInterface>(op) ||
      !isa<FloatType>(elementTypeOf(op->getResult(0))))
    return false;
  if (auto elementwise = dyn_cast<ElementwiseOp>(op))
    return llvm::is_contained(
        {Atan, Cos, Erf, Exp, ExpM1, Gelu, Log, Log1p, Pow, Sigmoid, Sin, Tanh},
        elementwise.getKind());
  return isa<AttentionOp, BlockMatMulOp>(op) || accumulates(op);
}

/// The result of a sum, had none of its terms been negative.
static llvm::Expected<Tensor> sumMagnitudes(Operation *op,
                                            ArrayRef<Tensor> operands) {
  return evaluateOp(op, llvm::map_to_vector(operands, [](const Tensor &terms) {
                      SmallVector<double> values = terms.getFloats();
                      for (double &value : values)
                        value = std::fabs(value);
                      return Tensor::fromFloats(terms.getElementType(),
                                                terms.getShape(), values);
                    }));
}

/// Moves each element by its whole tolerance, up or down as `sign` says.
static Tensor nudge(const Tensor &exact,
                    const std::optional<Tensor> &magnitudes, double sign) {
  Tolerance tolerance(exact);
  SmallVector<double> values = exact.getFloats();
  for (auto [i, value] : llvm::enumerate(values)) {
    double error = tolerance.at(value);
    if (magnitudes)
      error +=
          kCancellationError * magnitudes->getFloat(static_cast<int64_t>(i));
    if (std::isfinite(error))
      value += sign * error;
  }
  return Tensor::fromFloats(exact.getElementType(), exact.getShape(), values);
}

/// The kernel's results with each approximated operation in turn at either end
/// of its tolerance.
static llvm::Expected<SmallVector<Tensor>>
evaluateVariants(func::FuncOp kernel, ArrayRef<Tensor> arguments,
                 bool mayCancel) {
  SmallVector<Tensor> variants;
  DenseMap<Operation *, Tensor> exact;
  for (Operation &nudged : kernel.front()) {
    if (!isApproximated(&nudged))
      continue;
    std::optional<Tensor> magnitudes;
    for (double sign : {-1, 1}) {
      auto intercept = [&](Operation *op, ArrayRef<Tensor> operands,
                           auto evaluate) -> llvm::Expected<Tensor> {
        if (nudged.isBeforeInBlock(op))
          return evaluate();
        if (!exact.contains(op))
          if (llvm::Error error = evaluate().moveInto(exact[op]))
            return error;
        if (op != &nudged)
          return exact[op];
        if (mayCancel && accumulates(op) && !magnitudes)
          if (llvm::Error error =
                  sumMagnitudes(op, operands).moveInto(magnitudes))
            return error;
        return nudge(exact[op], magnitudes, sign);
      };
      auto results = evaluateFunction(kernel, arguments, intercept);
      if (!results)
        return results.takeError();
      variants.push_back(results->front());
    }
  }
  return variants;
}

llvm::Expected<Comparison> q::compareKernel(const Tensor &actual,
                                            const Tensor &expected,
                                            func::FuncOp kernel,
                                            ArrayRef<Tensor> operands,
                                            bool mayCancel) {
  Comparison plain = compareTensors(actual, expected);
  if (plain.kind != Comparison::Diverges)
    return plain;
  llvm::Expected<SmallVector<Tensor>> variants =
      evaluateVariants(kernel, operands, mayCancel);
  if (!variants)
    return variants.takeError();
  return compareWithin(actual, expected, *variants);
}

//===----------------------------------------------------------------------===//
// Messages
//===----------------------------------------------------------------------===//

std::string q::describeElement(const Tensor &actual, const Tensor &expected,
                               int64_t position) {
  return llvm::formatv("has {0} at {1}, but the evaluator gives {2}",
                       formatElement(actual, position),
                       formatIndex(actual, position),
                       formatElement(expected, position));
}

std::string q::findDifference(ArrayRef<TensorSpec> specs,
                              ArrayRef<Tensor> actual,
                              ArrayRef<Tensor> expected) {
  for (auto [spec, x, y] : llvm::zip_equal(specs, actual, expected)) {
    if (x.getShape() != y.getShape())
      return llvm::formatv("output '{0}' is {1}, but the evaluator gives {2}",
                           spec.name, describeTensor(spec.type, x.getShape()),
                           describeTensor(spec.type, y.getShape()));
    if (Comparison found = compareTensors(x, y);
        found.kind == Comparison::Diverges)
      return "output '" + spec.name + "' " + describeElement(x, y, found.first);
  }
  return "";
}
