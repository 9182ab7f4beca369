//===- Attention.cpp - Lowers attention -----------------------------------===//

#include "Lowering.h"

#include "QDialect/Support/Marks.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::q;

using arith::CmpFPredicate;
using arith::CmpIPredicate;

namespace {
/// Builds the definition, one tensor after the other. A schedule stores none of
/// them. Each has `[batch, heads, queries]` first, except for the result.
class AttentionLowering {
public:
  AttentionLowering(Lowering &b, AttentionOp op);
  Value build();

private:
  Value computeLogits();
  /// Folds `step` over the keys that each query sees. The logits are its first
  /// element, and `others` follow.
  Value foldKeys(ArrayRef<IndexedInput> others, Value initial,
                 Lowering::Body step);
  Value mapRows(ArrayRef<IndexedInput> inputs, Lowering::Body body);
  void addLimits(SmallVectorImpl<IndexedInput> &inputs, AffineExpr batch,
                 AffineExpr query) const;
  /// `updated` if the limits, just before the last element, include the key.
  Value keepIfSeen(ValueRange elements, int64_t keyLoop, Value updated);
  AffineExpr getGroup(AffineExpr head) {
    return head.floorDiv(shapeOf(op.getQuery())[2] / shapeOf(op.getKey())[1]);
  }
  Value exp(Value x, Value peak) {
    return b.create<math::ExpOp>(b.create<arith::SubFOp>(x, peak));
  }

  Lowering &b;
  AttentionOp op;
  Type f32;
  SmallVector<OpFoldResult> rowSizes;
  Value logits;
  /// Both or neither.
  Value begin;
  Value end;
};
} // namespace

AttentionLowering::AttentionLowering(Lowering &b, AttentionOp op)
    : b(b), op(op), f32(b.getF32Type()) {
  ArrayRef<OpFoldResult> sizes = b.getResultSizes();
  rowSizes = {sizes[0], sizes[2], sizes[1]};
  if (!op.getBegin() && !op.getEnd())
    return;
  auto getLimit = [&](Value given, int64_t fallback) {
    return given ? b.convert(given)
                 : b.fill(b.makeInt(b.getI64Type(), fallback),
                          sizes.take_front(2));
  };
  begin = getLimit(op.getBegin(), 0);
  end = getLimit(op.getEnd(), kMaxElements);
}

Value AttentionLowering::computeLogits() {
  AffineExpr batch, head, query, key, depth;
  bindDims(b.getContext(), batch, head, query, key, depth);
  Value keys = b.convert(op.getKey());
  SmallVector<OpFoldResult> sizes = rowSizes;
  sizes.push_back(b.getSize(keys, 2));
  auto addProduct = [&](ValueRange x) -> Value {
    return b.create<arith::AddFOp>(x[2], b.create<arith::MulFOp>(x[0], x[1]));
  };
  Value scores =
      b.reduce({{b.convert(op.getQuery()), {batch, query, head, depth}},
                {keys, {batch, getGroup(head), key, depth}}},
               b.fill(b.makeZero(f32), sizes), 1, addProduct)
          .getResult(0);

  SmallVector<IndexedInput> inputs = {b.inPlace(scores)};
  if (op.getBias())
    inputs.push_back(b.inPlace(b.convert(op.getBias())));
  auto toLogit = [&](ValueRange x) {
    Value logit = b.create<arith::MulFOp>(
        x[0], b.create<arith::ConstantOp>(op.getScaleAttr()));
    if (op.getCap()) {
      Value cap = b.create<arith::ConstantOp>(op.getCapAttr());
      logit = b.create<arith::MulFOp>(
          b.create<math::TanhOp>(b.create<arith::DivFOp>(logit, cap)), cap);
    }
    return op.getBias() ? b.create<arith::AddFOp>(logit, x[1]) : logit;
  };
  return b.reduce(inputs, b.create<tensor::EmptyOp>(sizes, f32), 0, toLogit)
      .getResult(0);
}

void AttentionLowering::addLimits(SmallVectorImpl<IndexedInput> &inputs,
                                  AffineExpr batch, AffineExpr query) const {
  if (begin)
    inputs.append({{begin, {batch, query}}, {end, {batch, query}}});
}

Value AttentionLowering::keepIfSeen(ValueRange elements, int64_t keyLoop,
                                    Value updated) {
  if (!begin)
    return updated;
  ValueRange last = elements.take_back(3);
  Value key = b.create<arith::IndexCastOp>(b.getI64Type(),
                                           b.create<linalg::IndexOp>(keyLoop));
  Value hasBegun = b.create<arith::CmpIOp>(CmpIPredicate::sge, key, last[0]);
  Value isSeen = b.create<arith::AndIOp>(
      hasBegun, b.create<arith::CmpIOp>(CmpIPredicate::slt, key, last[1]));
  return b.create<arith::SelectOp>(isSeen, updated, last[2]);
}

Value AttentionLowering::foldKeys(ArrayRef<IndexedInput> others, Value initial,
                                  Lowering::Body step) {
  SmallVector<IndexedInput> inputs = {b.inPlace(logits)};
  llvm::append_range(inputs, others);
  addLimits(inputs, b.getAffineDimExpr(0), b.getAffineDimExpr(2));
  auto body = [&](ValueRange x) { return keepIfSeen(x, 3, step(x)); };
  return b.reduce(inputs, initial, 1, body).getResult(0);
}

Value AttentionLowering::mapRows(ArrayRef<IndexedInput> inputs,
                                 Lowering::Body body) {
  return b.reduce(inputs, b.create<tensor::EmptyOp>(rowSizes, f32), 0, body)
      .getResult(0);
}

Value AttentionLowering::build() {
  logits = computeLogits();
  Value sink = op.getSink()
                   ? mapRows({{b.convert(op.getSink()), b.getLoops(1, 1)}},
                             [](ValueRange x) { return x[0]; })
                   : b.fill(b.makeFloat(f32, -HUGE_VAL), rowSizes);
  Value peak = foldKeys({}, sink, [&](ValueRange x) -> Value {
    return b.create<arith::MaximumFOp>(x.back(), x[0]);
  });
  Value total = mapRows({b.inPlace(sink), b.inPlace(peak)},
                        [&](ValueRange x) { return exp(x[0], x[1]); });
  total = foldKeys(b.inPlace(peak), total, [&](ValueRange x) -> Value {
    return b.create<arith::AddFOp>(x.back(), exp(x[0], x[1]));
  });

  AffineExpr batch, query, head, depth, key;
  bindDims(b.getContext(), batch, query, head, depth, key);
  SmallVector<IndexedInput> inputs = {
      {logits, {batch, head, query, key}},
      {b.convert(op.getValue()), {batch, getGroup(head), key, depth}},
      {peak, {batch, head, query}},
      {total, {batch, head, query}}};
  addLimits(inputs, batch, query);
  Value zeros = b.fill(b.makeZero(f32), b.getResultSizes());
  linalg::GenericOp mixed = b.reduce(inputs, zeros, 1, [&](ValueRange x) {
    Value weight = b.create<arith::DivFOp>(exp(x[0], x[2]), x[3]);
    Value sum = b.create<arith::AddFOp>(x.back(),
                                        b.create<arith::MulFOp>(weight, x[1]));
    if (op.getZeroNan())
      sum = b.create<arith::SelectOp>(
          b.create<arith::CmpFOp>(CmpFPredicate::UNO, x[3], x[3]), x.back(),
          sum);
    return keepIfSeen(x, 4, sum);
  });
  mixed->setAttr(kAttentionAttr, b.getBoolAttr(op.getZeroNan()));
  return mixed.getResult(0);
}

Value q::lower(Lowering &b, AttentionOp op) {
  if (shapeOf(op.getKey())[2] == 0)
    return b.fill(b.makeZero(b.getF32Type()), b.getResultSizes());
  return AttentionLowering(b, op).build();
}
