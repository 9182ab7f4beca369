//===- Parameters.cpp - Parameters and layouts of custom nodes ------------===//

#include "Parameters.h"

using namespace mlir;
using namespace mlir::q;

Value q::simplify(Node &node, Value parameter) {
  return parameter && Node::isPerTensor(parameter)
             ? node.builder().reshape(parameter, {})
             : parameter;
}

LogicalResult q::requireRank(Node &node, ArrayRef<size_t> inputs,
                             int64_t rank) {
  for (size_t i : inputs)
    if (Value value = node.input(i);
        value && !Node::isPerTensor(value) && rankOf(value) > rank)
      return node.error() << "expected input " << i << " to be a scalar"
                          << (rank ? " or a vector" : "") << ", got "
                          << value.getType();
  return success();
}

Value q::moveChannels(GraphBuilder &b, Value tensor, bool toFirst) {
  if (rankOf(tensor) < 3)
    return tensor;
  SmallVector<int64_t> order = getOtherAxes({}, rankOf(tensor));
  std::rotate(order.begin() + 1, toFirst ? order.end() - 1 : order.begin() + 2,
              order.end());
  return b.transpose(tensor, order);
}

Value q::changeLayout(Node &node, Value tensor, bool toFirst) {
  return node.intAttr("channels_last", 0)
             ? moveChannels(node.builder(), tensor, toFirst)
             : tensor;
}
