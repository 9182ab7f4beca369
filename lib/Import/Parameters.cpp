//===- Parameters.cpp - Parameters and layouts of custom nodes ------------===//

#include "Parameters.h"

#include "Movement.h"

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
  int64_t last = rankOf(tensor) - 1;
  return toFirst ? moveAxis(b, tensor, last, 1) : moveAxis(b, tensor, 1, last);
}

Value q::changeLayout(Node &node, Value tensor, bool toFirst) {
  return node.intAttr("channels_last", 0)
             ? moveChannels(node.builder(), tensor, toFirst)
             : tensor;
}
