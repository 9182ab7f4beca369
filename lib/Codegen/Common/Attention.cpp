//===- Attention.cpp - What schedules of attention share ------------------===//

#include "QDialect/Codegen/Common/Attention.h"

#include "QDialect/Support/Marks.h"
#include "QDialect/Support/Values.h"

using namespace mlir;
using namespace mlir::q;

Attention::Attention(Kernel &kernel, linalg::GenericOp op)
    : kernel(kernel), b(kernel.builder()), result(op.getResult(0)),
      logits(op.getOperand(0)), scores(logits.getDefiningOp()->getOperand(0)),
      queries(scores.getDefiningOp()->getOperand(0)),
      keys(scores.getDefiningOp()->getOperand(1)), values(op.getOperand(1)),
      sink(op.getOperand(2).getDefiningOp()->getOperands().back()),
      limits(op.getInputs().drop_front(4)),
      zeroesNan(op->getAttrOfType<BoolAttr>(kAttentionAttr).getValue()) {}

std::optional<Attention> Attention::find(Kernel &kernel) {
  for (auto op :
       kernel.getResult().getParentBlock()->getOps<linalg::GenericOp>())
    if (op->hasAttr(kAttentionAttr) && kernel.hasTailAfter(op.getResult(0)))
      return Attention(kernel, op);
  return std::nullopt;
}

int64_t Attention::getDepth() const { return shapeOf(keys).back(); }

int64_t Attention::getValueDepth() const { return shapeOf(values).back(); }

SmallVector<Size> Attention::getQueryShape() const {
  SmallVector<Size> shape = kernel.getShape(kernel.getDestination());
  shape.pop_back();
  return shape;
}

std::pair<Size, Size> Attention::getKeys(const Query &query) const {
  Size count = kernel.getShape(keys)[2];
  if (!hasLimits())
    return {0, count};
  auto clamp = [&](Value tensor, Size low) {
    Value limit =
        ElementReader(kernel, {{query.batch, query.position}, 1, std::nullopt})
            .read(tensor);
    return min(
        max({b, b.createOrFold<arith::IndexCastOp>(b.getIndexType(), limit)},
            low),
        count);
  };
  Size begin = clamp(limits.front(), 0);
  return {begin, clamp(limits.back(), begin)};
}

Floats Attention::read(Value tensor, ArrayRef<LaneIndex> index,
                       int64_t lanes) const {
  return {b,
          ElementReader(kernel, {llvm::to_vector(index), lanes, std::nullopt})
              .readAllLanes(tensor)};
}

Floats Attention::readQuery(const Query &query, Size depth,
                            int64_t lanes) const {
  return read(queries,
              {query.batch, query.position, query.head, {depth, lanes > 1}},
              lanes * query.lanes);
}

Floats Attention::readGroup(Value tensor, const Query &query, Size key,
                            Size depth, int64_t lanes) const {
  Size group = query.head / (shapeOf(queries)[2] / shapeOf(keys)[1]);
  return read(tensor, {query.batch, group, key, {depth, lanes > 1}}, lanes);
}

Floats Attention::readKey(const Query &query, Size key, Size depth,
                          int64_t lanes) const {
  return readGroup(keys, query, key, depth, lanes);
}

Floats Attention::readValue(const Query &query, Size key, Size depth,
                            int64_t lanes) const {
  return readGroup(values, query, key, depth, lanes);
}

Floats Attention::computeLogit(const Query &query, Size key,
                               Floats score) const {
  ElementReader reader(kernel, {{query.batch, query.head, query.position, key},
                                query.lanes,
                                std::nullopt});
  reader.provide(scores, score);
  return {b, reader.read(logits)};
}

RunningSoftmax Attention::start(const Query &query) const {
  Floats logit =
      read(sink, {query.batch, query.head, query.position}, query.lanes);
  // A finite peak gives a logit of minus infinity the weight 0, and not NaN.
  Floats peak =
      larger(logit, Floats::splat(b, std::numeric_limits<float>::lowest()));
  return {peak, (logit - peak).decay()};
}

Floats Attention::normalize(Floats sums, Floats total, Value hasKeys) const {
  if (zeroesNan)
    hasKeys = isAbove(total, Floats::splat(b, 0));
  return select(hasKeys, sums / total, Floats::splat(b, 0));
}

void Attention::write(const Query &query, Size depth, int64_t lanes,
                      Floats results) const {
  ElementReader reader(kernel, Point::along({query.batch, query.position.first,
                                             query.head, depth},
                                            3, lanes));
  reader.provide(result, results);
  reader.write(kernel.getDestination(), reader.read(kernel.getResult()));
}
