//===- Inputs.cpp - Checks and reads a node's inputs ----------------------===//

#include "Inputs.h"

using namespace mlir;
using namespace mlir::q;

LogicalResult q::requireInputShape(Node &node, size_t i, ArrayRef<Size> shape) {
  Value input = node.input(i);
  if (!input)
    return success();
  if (rankOf(input) != std::ssize(shape))
    return node.error() << "expected input " << i << " to have rank "
                        << shape.size() << ", got " << input.getType();
  for (auto [axis, size, wanted] : llvm::enumerate(node.sizesOf(input), shape))
    if (wanted != kAnySize &&
        failed(
            node.requireSize(size, ShapeRules::Requirement::Equal, wanted,
                             "axis " + Twine(axis) + " of input " + Twine(i))))
      return failure();
  return success();
}

LogicalResult q::requireLeastRank(Node &node, int64_t rank) {
  if (rankOf(node.input(0)) >= rank)
    return success();
  return node.error() << "expected an input of rank " << rank
                      << " or more, got " << node.input(0).getType();
}

FailureOr<SmallVector<Size>> q::readList(Node &node, size_t i, StringRef name) {
  if (node.input(i))
    return node.sizesInput(i);
  return llvm::to_vector_of<Size>(node.intsAttr(name));
}

Value q::getWideInput(Node &node, size_t i) {
  Value input = node.input(i);
  GraphBuilder &b = node.builder();
  return input && isNarrowFloat(elementTypeOf(input))
             ? b.cast(input, b.getF32Type())
             : input;
}

FailureOr<Value> q::applyInput(Node &node, ElementwiseKind kind,
                               FailureOr<Value> x, size_t i) {
  if (failed(x) || !node.input(i))
    return x;
  GraphBuilder &b = node.builder();
  Value operand = b.cast(node.input(i), elementTypeOf(*x));
  if (failed(node.track()))
    return failure();
  FailureOr<Value> other = node.broadcastTo(operand, node.sizesOf(*x));
  if (failed(other))
    return failure();
  return b.elementwise(kind, {*x, *other});
}

LogicalResult q::defineRoundedTo(Node &node, Type type,
                                 ArrayRef<Value> results) {
  return node.define(llvm::map_to_vector(results, [&](Value result) {
    return node.builder().cast(result, type);
  }));
}
