//===- Decompose.cpp - Splits operations of several passes ----------------===//

#include "QDialect/Dialect/Transforms/Passes.h"

#include "Rewriting.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::q {
#define GEN_PASS_DEF_DECOMPOSEPASS
#include "QDialect/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

using enum ElementwiseKind;

/// Repeats what a reduction along `axes` gave to the shape of `like`.
static Value spreadOver(GraphBuilder &b, Value reduced, ArrayRef<int64_t> axes,
                        Value like) {
  return b.broadcast(reduced, getOtherAxes(axes, rankOf(like)),
                     b.getShape(like));
}

static Value combineWithReduction(GraphBuilder &b, ElementwiseKind step,
                                  ReductionKind kind, Value x,
                                  ArrayRef<int64_t> axes) {
  return b.elementwise(step,
                       {x, spreadOver(b, b.reduce(kind, x, axes), axes, x)});
}

static Value widenHalf(GraphBuilder &b, Value x) {
  return b.cast(x, getSumType(elementTypeOf(x)));
}

static Value decompose(GraphBuilder &b, SoftmaxOp op) {
  Value x = combineWithReduction(b, Sub, ReductionKind::Max,
                                 widenHalf(b, op.getInput()), op.getAxes());
  return combineWithReduction(b, Div, ReductionKind::Sum, b.elementwise(Exp, x),
                              op.getAxes());
}

static Value decompose(GraphBuilder &b, NormOp op) {
  ArrayRef<int64_t> axes = op.getAxes();
  Value x = widenHalf(b, op.getInput());
  if (op.getCentered())
    x = combineWithReduction(b, Sub, ReductionKind::Mean, x, axes);
  Value variance =
      b.reduce(ReductionKind::Mean, b.elementwise(Mul, {x, x}), axes);
  Value deviation = b.elementwise(
      Sqrt, b.elementwise(Add, variance, op.getEpsilon().convertToDouble()));
  return b.elementwise(Div, {x, spreadOver(b, deviation, axes, x)});
}

/// The part of `input` from `offset` on its last axis.
static Value sliceLastAxis(GraphBuilder &b, Value input, Size offset,
                           Size size) {
  SmallVector<Size> offsets(rankOf(input));
  SmallVector<Size> shape = b.getShape(input);
  offsets.back() = offset;
  shape.back() = size;
  return b.slice(input, offsets, shape, SmallVector<int64_t>(shape.size(), 1));
}

static Value decompose(GraphBuilder &b, RotaryOp op) {
  // Neighbours are the halves of a new last axis.
  SmallVector<Size> shape = b.getShape(op.getInput());
  SmallVector<Size> paired = shape;
  if (op.getInterleaved()) {
    paired.back() = shape.back() / 2;
    paired.push_back(2);
  }
  Size half = paired.back() / 2;
  auto split = [&](Value whole) {
    if (op.getInterleaved())
      whole = b.reshape(whole, paired);
    Value first = widenHalf(b, sliceLastAxis(b, whole, 0, half));
    return std::array{first, widenHalf(b, sliceLastAxis(b, whole, half, half))};
  };
  std::array x = split(op.getInput());
  std::array cos = split(op.getCos());
  std::array sin = split(op.getSin());
  auto turn = [&](ElementwiseKind sign, int i) {
    return b.elementwise(sign, {b.elementwise(Mul, {x[i], cos[i]}),
                                b.elementwise(Mul, {x[1 - i], sin[i]})});
  };
  Value joined = b.build<ConcatOp>(elementTypeOf(x[0]),
                                   ValueRange{turn(Sub, 0), turn(Add, 1)},
                                   rankOf(x[0]) - 1);
  return op.getInterleaved() ? b.reshape(joined, shape) : joined;
}

/// Multiplies `[batch, heads, queries, k]` by `[batch, groups, k, n]`. The
/// heads of a group are rows of one product.
static Value multiplyByGroups(GraphBuilder &b, Value input, Value weights) {
  SmallVector<Size> shape = b.getShape(input);
  int64_t groups = shapeOf(weights)[1];
  if (shape[1] == groups)
    return b.build<MatMulOp>(b.getF32Type(), input, weights, nullptr, nullptr);
  Value rows = b.reshape(
      input, {shape[0], groups, shape[1] / groups * shape[2], shape[3]});
  shape[3] = b.getDim(weights, 3);
  return b.reshape(multiplyByGroups(b, rows, weights), shape);
}

/// Replaces the entries of `scores` for keys outside a query's range.
static Value fillOutsideRange(GraphBuilder &b, AttentionOp op, Value scores,
                              double fill) {
  SmallVector<Size> shape = b.getShape(scores);
  for (auto [limit, kind] :
       {std::pair(op.getBegin(), LessEqual), std::pair(op.getEnd(), Less)}) {
    if (!limit)
      continue;
    Value lesser = b.broadcast(b.iota(shape[3]), 3, shape);
    Value greater = b.broadcast(limit, {0, 2}, shape);
    if (kind == LessEqual)
      std::swap(lesser, greater);
    scores = b.elementwise(Select, {b.elementwise(kind, {lesser, greater}),
                                    scores, b.fillLike(scores, fill)});
  }
  return scores;
}

static Value decompose(GraphBuilder &b, AttentionOp op) {
  Value query = b.transpose(op.getQuery(), {0, 2, 1, 3});
  Value logits =
      multiplyByGroups(b, query, b.transpose(op.getKey(), {0, 1, 3, 2}));
  logits = b.elementwise(Mul, logits, op.getScale().convertToDouble());
  if (op.getCap()) {
    double cap = op.getCap()->convertToDouble();
    logits = b.elementwise(
        Mul, b.elementwise(Tanh, b.elementwise(Div, logits, cap)), cap);
  }
  if (op.getBias())
    logits = b.elementwise(Add, {logits, op.getBias()});
  logits = fillOutsideRange(b, op, logits, -HUGE_VAL);

  if (op.getSink()) {
    SmallVector<Size> column = b.getShape(logits);
    column.back() = 1;
    logits = b.build<ConcatOp>(
        b.getF32Type(),
        ValueRange{logits, b.broadcast(op.getSink(), 1, column)}, 3);
  }
  Value weights = b.build<SoftmaxOp>(b.getF32Type(), logits, 3);
  if (op.getSink())
    weights = sliceLastAxis(b, weights, 0, b.getDim(op.getKey(), 2));
  // The softmax of a query with no keys is NaN.
  weights =
      op.getZeroNan()
          ? b.elementwise(Select, {b.elementwise(Equal, {weights, weights}),
                                   weights, b.fillLike(weights, 0)})
          : fillOutsideRange(b, op, weights, 0);
  return b.transpose(multiplyByGroups(b, weights, op.getValue()), {0, 2, 1, 3});
}

namespace {
struct Decompose : q::impl::DecomposePassBase<Decompose> {
  using Base::Base;

  template <typename... OpTys>
  void decomposeEach() {
    replaceEach(getOperation(), [&](GraphBuilder &b, Operation *op) -> Value {
      if (llvm::is_contained(keep, op->getName().stripDialect()))
        return nullptr;
      return llvm::TypeSwitch<Operation *, Value>(op)
          .Case<OpTys...>([&](auto typed) {
            return b.cast(decompose(b, typed), elementTypeOf(typed));
          })
          .Default(Value());
    });
  }

  void runOnOperation() override {
    // Attention leaves a softmax behind.
    decomposeEach<AttentionOp, NormOp, RotaryOp>();
    decomposeEach<SoftmaxOp>();
  }
};
} // namespace
