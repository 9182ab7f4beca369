//===- Recompose.cpp - Finds the layers that exporters spell out ----------===//

#include "QDialect/Dialect/Transforms/Passes.h"

#include "Formulas.h"
#include "RecomposeAttention.h"
#include "Rewriting.h"

#include <numbers>

namespace mlir::q {
#define GEN_PASS_DEF_RECOMPOSEPASS
#include "QDialect/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

using enum ElementwiseKind;

//===----------------------------------------------------------------------===//
// Norms
//===----------------------------------------------------------------------===//

static ReduceOp matchMean(Value value) {
  auto op = matchOp<ReduceOp>(skipReshape(value));
  return op && op.getKind() == ReductionKind::Mean ? op : nullptr;
}

/// Whether `spread` repeats its input along just the axes that `mean` removes.
static bool restoresAxes(BroadcastOp spread, ReduceOp mean) {
  return llvm::all_of(llvm::seq(rankOf(spread)), [&](int64_t axis) {
    return shapeOf(spread)[axis] == 1 ||
           llvm::is_contained(spread.getAxes(), axis) !=
               llvm::is_contained(mean.getAxes(), axis);
  });
}

static bool isSquareOf(Value square, Value x) {
  if (matchOperand(square, Pow) == x)
    return matchNumber(matchOperand(square, Pow, 1)) == 2;
  return matchOperand(square, Mul, 0) == x && matchOperand(square, Mul, 1) == x;
}

/// The `v` of a `value` that is `v` to the power of `exponent`, 1/2 or -1/2.
static Value matchRadicand(Value value, double exponent) {
  value = skipReshape(value);
  if (matchNumber(matchOperand(value, Pow, 1)) == exponent)
    return matchOperand(value, Pow);
  if (exponent > 0)
    return matchOperand(value, Sqrt);
  if (matchNumber(matchOperand(value, Div, 0)) != 1)
    return nullptr;
  return matchRadicand(matchOperand(value, Div, 1), -exponent);
}

/// The `y` of an `x` that is `y - mean(y)`.
static Value matchUncentered(Value x, ArrayRef<int64_t> axes) {
  auto spread = matchOp<BroadcastOp>(matchOperand(x, Sub, 1));
  ReduceOp mean = spread ? matchMean(spread.getInput()) : nullptr;
  if (!mean || mean.getInput() != matchOperand(x, Sub, 0) ||
      mean.getAxes() != axes || !restoresAxes(spread, mean))
    return nullptr;
  return mean.getInput();
}

/// The norm of `x`, if `statistic` is `(mean(x * x) + epsilon) ^ exponent`.
static Value buildNorm(GraphBuilder &b, Value x, Value statistic,
                       double exponent) {
  auto spread = matchOp<BroadcastOp>(statistic);
  if (!spread)
    return nullptr;
  auto [variance, epsilon] =
      matchOffset(skipReshape(matchRadicand(spread.getInput(), exponent)));
  ReduceOp mean = matchMean(variance);
  if (!mean || mean.getAxes().empty() || !isSquareOf(mean.getInput(), x) ||
      !restoresAxes(spread, mean) || static_cast<float>(epsilon) != epsilon)
    return nullptr;
  Value uncentered = matchUncentered(x, mean.getAxes());
  return b.build<NormOp>(elementTypeOf(x), uncentered ? uncentered : x,
                         mean.getAxes(), APFloat(static_cast<float>(epsilon)),
                         uncentered != nullptr);
}

/// x / sqrt(mean(x * x) + epsilon) -> norm(x). Rounding.
static Value recomposeNorm(GraphBuilder &b, Value result) {
  if (Value x = matchOperand(result, Div))
    return buildNorm(b, x, matchOperand(result, Div, 1), 0.5);
  return matchEitherOrder(result, Mul, [&](Value x, Value inverse) {
    return buildNorm(b, x, inverse, -0.5);
  });
}

//===----------------------------------------------------------------------===//
// GELU
//===----------------------------------------------------------------------===//

/// The `x` of `1 + erf(x / sqrt(2))`, with the root as the type can hold it.
static Value matchErfGate(Value gate) {
  auto [erf, one] = matchOffset(gate);
  auto [x, factor] = matchMultiple(matchOperand(erf, Erf));
  if (!x || one != 1)
    return nullptr;
  int digits = cast<FloatType>(elementTypeOf(x)).getFPMantissaWidth();
  bool isRoot =
      std::abs(factor * std::numbers::sqrt2 - 1) <= std::ldexp(2, -digits);
  return isRoot ? x : nullptr;
}

/// x * (1 + erf(x / sqrt(2))) / 2 -> gelu(x), in any order. Rounding.
static Value recomposeGelu(GraphBuilder &b, Value result) {
  WithNumber product = matchMultiple(result);
  return matchEitherOrder(product.operand, Mul, [&](Value left, Value right) {
    WithNumber gate = matchMultiple(right);
    Value x = matchErfGate(gate.operand);
    WithNumber linear = left == x ? WithNumber{x, 1} : matchMultiple(left);
    if (linear.operand != x ||
        product.number * linear.number * gate.number != 0.5)
      return Value();
    return b.elementwise(Gelu, x);
  });
}

//===----------------------------------------------------------------------===//
// Rotary embeddings
//===----------------------------------------------------------------------===//

/// Whether `part` is element `i` of each pair in `x`.
static bool isHalfOf(Value part, Value x, int64_t i, bool isInterleaved) {
  auto op = matchOp<SliceOp>(part);
  if (!op || op.getInput() != x)
    return false;
  SmallVector<int64_t> shape(shapeOf(x));
  SmallVector<int64_t> offsets(shape.size(), 0);
  SmallVector<int64_t> strides(shape.size(), 1);
  shape.back() /= 2;
  offsets.back() = isInterleaved ? i : i * shape.back();
  strides.back() = isInterleaved ? 2 : 1;
  // Both halves make up the shape of `x`, so unknown sizes are whole axes too.
  return shapeOf(part).equals(shape) && op.getStaticOffsets().equals(offsets) &&
         op.getStrides().equals(strides);
}

/// Whether `turned` has `(-b, a)` for each pair `(a, b)` of `x`.
static bool isQuarterTurnOf(Value turned, Value x, bool isInterleaved) {
  auto join = matchOp<ConcatOp>(isInterleaved ? skipReshape(turned) : turned);
  if (!join || join.getNumOperands() != 2 ||
      join.getAxisAttr().getInt() != rankOf(join) - 1)
    return false;
  Value first = join.getOperand(0);
  Value second = join.getOperand(1);
  if (isInterleaved) {
    if (shapeOf(first).back() != 1 || shapeOf(second).back() != 1)
      return false;
    first = skipReshape(first);
    second = skipReshape(second);
  }
  return isHalfOf(matchOperand(first, Neg), x, 1, isInterleaved) &&
         isHalfOf(second, x, 0, isInterleaved);
}

/// x * cos + turn(x) * sin -> rotary(x, cos, sin). Rounding.
static Value recomposeRotary(GraphBuilder &b, Value result) {
  if (rankOf(result) == 0 || shapeOf(result).back() < 2 ||
      shapeOf(result).back() % 2 != 0)
    return nullptr;
  return matchEitherOrder(result, Add, [&](Value direct, Value crossed) {
    return matchEitherOrder(direct, Mul, [&](Value x, Value cos) {
      return matchEitherOrder(crossed, Mul, [&](Value turned, Value sin) {
        for (bool isInterleaved : {false, true})
          if (isQuarterTurnOf(turned, x, isInterleaved))
            return b.build<RotaryOp>(elementTypeOf(x), x, cos, sin,
                                     isInterleaved);
        return Value();
      });
    });
  });
}

static Value recompose(GraphBuilder &b, Operation *op) {
  Value result = op->getResult(0);
  if (!isa<FloatType>(elementTypeOf(result)))
    return nullptr;
  if (auto product = dyn_cast<MatMulOp>(op))
    return recomposeAttention(b, product);
  for (auto recomposeLayer : {recomposeNorm, recomposeGelu, recomposeRotary})
    if (Value layer = recomposeLayer(b, result))
      return layer;
  return nullptr;
}

/// Names `root` and the operations that only it needs, for reports.
static Location locateFormula(Operation *root) {
  SetVector<Operation *> parts;
  parts.insert(root);
  auto isPart = [&](Operation *op) { return parts.contains(op); };
  for (size_t i = 0; i < parts.size(); ++i)
    for (Value operand : parts[i]->getOperands())
      if (auto op = operand.getDefiningOp<ShapedOpInterface>();
          op && llvm::all_of(op->getUsers(), isPart))
        parts.insert(op);
  return FusedLoc::get(
      root->getContext(),
      llvm::map_to_vector(parts, [](Operation *op) { return op->getLoc(); }));
}

namespace {
struct Recompose : q::impl::RecomposePassBase<Recompose> {
  void runOnOperation() override {
    replaceEach(getOperation(), [](GraphBuilder &b, Operation *op) {
      // An operand that is left out may have been the one to know a size.
      Value layer = recompose(b, op);
      if (!layer || layer.getType() != op->getResult(0).getType())
        return Value();
      // What restores attention's layout may cancel later.
      Operation *core = layer.getDefiningOp();
      while (isa<CastOp, ReshapeOp, TransposeOp>(core))
        core = core->getOperand(0).getDefiningOp();
      core->setLoc(locateFormula(op));
      return layer;
    });
  }
};
} // namespace
