//===- Transformer.cpp - The meaning of rotation and attention ------------===//

#include "Semantics.h"

#include <cmath>

using namespace mlir;
using namespace mlir::q;

void semantics::compute(RotaryOp op, ArrayRef<Tensor> operands,
                        Tensor &result) {
  const Tensor &input = operands[0];
  int64_t distance = op.getInterleaved() ? 1 : input.getShape().back() / 2;
  for (int64_t i = 0; i < result.size(); ++i) {
    double turned = i / distance % 2 == 0 ? -input.getFloat(i + distance)
                                          : input.getFloat(i - distance);
    storeComputed(result, i,
                  input.getFloat(i) * operands[1].getFloat(i) +
                      turned * operands[2].getFloat(i));
  }
}

static void replaceBySoftmax(MutableArrayRef<double> logits) {
  double largest = -HUGE_VAL;
  for (double logit : logits)
    largest = std::max(largest, logit);
  double sum = 0;
  for (double &logit : logits)
    sum += logit = std::exp(logit - largest);
  for (double &logit : logits)
    logit /= sum;
}

void semantics::compute(AttentionOp op, ArrayRef<Tensor> operands,
                        Tensor &result) {
  auto takeIf = [&](Value operand) {
    return operand ? &operands.consume_front() : nullptr;
  };
  const Tensor &query = operands.consume_front();
  const Tensor &key = operands.consume_front();
  const Tensor &value = operands.consume_front();
  const Tensor *bias = takeIf(op.getBias());
  const Tensor *begin = takeIf(op.getBegin());
  const Tensor *end = takeIf(op.getEnd());
  const Tensor *sink = takeIf(op.getSink());

  int64_t queries = query.getShape()[1];
  int64_t heads = query.getShape()[2];
  int64_t depth = query.getShape()[3];
  int64_t groups = key.getShape()[1];
  int64_t keys = key.getShape()[2];
  int64_t valueDepth = value.getShape()[3];
  double scale = op.getScale().convertToDouble();
  double cap = op.getCap() ? op.getCap()->convertToDouble() : 0;

  forEachIndex(query.getShape().drop_back(), [&](ArrayRef<int64_t> at) {
    auto [batch, position, head] = std::tuple(at[0], at[1], at[2]);
    int64_t token = batch * queries + position;
    int64_t row = token * heads + head;
    int64_t firstKey = (batch * groups + head / (heads / groups)) * keys;
    int64_t from = begin ? std::max<int64_t>(begin->getInt(token), 0) : 0;
    int64_t to = end ? std::min(end->getInt(token), keys) : keys;
    if (from >= to)
      return;

    SmallVector<double> weights;
    for (int64_t k = from; k < to; ++k) {
      double logit = 0;
      for (int64_t d = 0; d < depth; ++d)
        logit += query.load<float>(row * depth + d) *
                 double{key.load<float>((firstKey + k) * depth + d)};
      logit *= scale;
      if (op.getCap())
        logit = cap * std::tanh(logit / cap);
      if (bias)
        logit += bias->load<float>(
            ((batch * heads + head) * queries + position) * keys + k);
      weights.push_back(logit);
    }
    if (sink)
      weights.push_back(sink->getFloat(head));
    replaceBySoftmax(weights);
    if (op.getZeroNan() && std::isnan(weights.front()))
      return;

    for (int64_t d = 0; d < valueDepth; ++d) {
      double sum = 0;
      for (int64_t k = from; k < to; ++k)
        sum += weights[k - from] *
               value.load<float>((firstKey + k) * valueDepth + d);
      result.setFloat(row * valueDepth + d, sum);
    }
  });
}
