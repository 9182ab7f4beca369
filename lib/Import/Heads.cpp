//===- Heads.cpp - Shared by the rules for attention ----------------------===//

#include "Heads.h"

#include "Movement.h"

using namespace mlir;
using namespace mlir::q;

FailureOr<int64_t> q::readHeadCount(Node &node, StringRef name) {
  int64_t heads = node.intAttr(name, 0);
  if (heads < 1 || !llvm::isInt<32>(heads))
    return node.error() << "expected a positive " << name << ", got " << heads;
  return heads;
}

FailureOr<Value> q::splitHeads(Node &node, Value tensor, int64_t heads) {
  if (rankOf(tensor) != 3 || shapeOf(tensor)[2] < 1 ||
      shapeOf(tensor)[2] % heads != 0)
    return node.error() << "expected a tensor of rank 3 whose last size is a "
                           "known multiple of "
                        << heads << " heads, got " << tensor.getType();
  SmallVector<Size> shape = node.sizesOf(tensor);
  return node.builder().reshape(tensor,
                                {shape[0], shape[1], heads, shape[2] / heads});
}

Value q::joinHeads(Node &node, Value tensor) {
  SmallVector<Size> shape = node.sizesOf(tensor);
  return node.builder().reshape(tensor,
                                {shape[0], shape[1], shape[2] * shape[3]});
}

Value q::swapHeads(Node &node, Value tensor) {
  return node.builder().transpose(tensor, {0, 2, 1, 3});
}

Value q::countTokensFrom(Node &node, Value first, ArrayRef<Size> shape) {
  GraphBuilder &b = node.builder();
  return b.elementwise(
      ElementwiseKind::Add,
      {b.broadcast(first, getOtherAxes({}, rankOf(first)), shape),
       b.broadcast(b.iota(shape[1]), 1, shape)});
}

//===----------------------------------------------------------------------===//
// Rotation
//===----------------------------------------------------------------------===//

FailureOr<Rotation> Rotation::lookUp(Node &node, size_t cos, Value positions,
                                     bool isInterleaved) {
  if (failed(requireInputShape(node, cos, {kAnySize, kAnySize})) ||
      failed(requireInputShape(node, cos + 1, node.sizesOf(node.input(cos)))))
    return failure();
  auto takeRows = [&](Value table) {
    return node.builder().build<GatherOp>(elementTypeOf(table), table,
                                          positions, 0);
  };
  return Rotation{takeRows(node.input(cos)), takeRows(node.input(cos + 1)),
                  isInterleaved};
}

FailureOr<Value> Rotation::applyTo(Node &node, Value heads,
                                   int64_t headAxis) const {
  GraphBuilder &b = node.builder();
  SmallVector<Size> shape = node.sizesOf(heads);
  Size depth = shape[3];
  Size pairs = node.sizesOf(cos)[2];
  if (failed(node.requireSize(pairs * 2, ShapeRules::Requirement::AtMost, depth,
                              "the rotated part of a head")))
    return failure();
  shape[3] = pairs * 2;

  // Both elements of a pair have its angle.
  Size batch = shape[0];
  Size tokens = shape[3 - headAxis];
  auto spread = [&](Value angles) {
    Value both =
        isInterleaved
            ? b.broadcast(angles, {0, 1, 2}, {batch, tokens, pairs, 2})
            : b.broadcast(angles, {0, 1, 3}, {batch, tokens, 2, pairs});
    both = b.cast(b.reshape(both, {batch, tokens, shape[3]}),
                  elementTypeOf(heads));
    return b.broadcast(both, getOtherAxes(headAxis, 4), shape);
  };
  Value start = sliceAxis(node, heads, 3, 0, shape[3]);
  Value cosines = spread(cos);
  Value turned = b.build<RotaryOp>(elementTypeOf(heads), start, cosines,
                                   spread(sin), isInterleaved);
  if (shape[3] == depth)
    return turned;
  Value rest = sliceAxis(node, heads, 3, shape[3], depth - shape[3]);
  return b.build<ConcatOp>(elementTypeOf(heads), ValueRange{turned, rest}, 3);
}

//===----------------------------------------------------------------------===//
// AttentionBuilder
//===----------------------------------------------------------------------===//

FailureOr<Value> AttentionBuilder::readPast(size_t i, Value current) const {
  Value past = node.input(i);
  if (!past)
    return node.error() << "expected past keys and values together, but input "
                        << i << " is missing";
  if (elementTypeOf(past) != elementTypeOf(current))
    return node.error() << "input " << i << " cannot be "
                        << elementTypeOf(past);
  SmallVector<Size> shape = node.sizesOf(current);
  shape[2] = kAnySize;
  if (failed(requireInputShape(node, i, shape)))
    return failure();
  // Files may give a name in place of the number of groups, or the depth.
  if (shape[1] == shapeOf(past)[1] && shape[3] == shapeOf(past)[3])
    return past;
  shape[2] = node.sizesOf(past)[2];
  return node.builder().reshape(past, shape);
}

LogicalResult AttentionBuilder::prependPast(size_t first) {
  if (!node.input(first) && !node.input(first + 1))
    return success();
  for (Value *current : {&key, &value}) {
    FailureOr<Value> past = readPast(first++, *current);
    if (failed(past))
      return failure();
    *current = node.builder().build<ConcatOp>(elementTypeOf(*past),
                                              ValueRange{*past, *current}, 2);
  }
  return node.track();
}

SmallVector<Size> AttentionBuilder::getTokenShape() const {
  return llvm::to_vector(ArrayRef(node.sizesOf(query)).take_front(2));
}

LogicalResult AttentionBuilder::addBias(Value term) {
  if (!term)
    return success();
  GraphBuilder &b = node.builder();
  SmallVector<Size> shape = node.sizesOf(query);
  term = b.cast(term, b.getF32Type());
  if (failed(node.track()))
    return failure();
  FailureOr<Value> whole =
      node.broadcastTo(term, {shape[0], shape[2], shape[1], getKeyCount()});
  if (failed(whole))
    return failure();
  bias = bias ? b.elementwise(ElementwiseKind::Add, {bias, *whole}) : *whole;
  return success();
}

void AttentionBuilder::hideKeysFrom(Value limit) {
  end = end ? node.builder().elementwise(ElementwiseKind::Min, {end, limit})
            : limit;
}

void AttentionBuilder::hideFutureKeys(Size count) {
  hideKeysFrom(
      countTokensFrom(node, node.builder().fromSize(count), getTokenShape()));
}

FailureOr<Value> AttentionBuilder::build(double scale, double cap) const {
  GraphBuilder &b = node.builder();
  auto widen = [&](Value x) { return x ? b.cast(x, b.getF32Type()) : x; };
  if (scale == 0)
    scale = 1 / std::sqrt(static_cast<double>(shapeOf(query)[3]));
  std::array wide = {widen(query), widen(key), widen(value), widen(sink)};
  Value result = b.build<AttentionOp>(
      b.getF32Type(), wide[0], wide[1], wide[2], bias, begin, end, wide[3],
      b.getF32FloatAttr(static_cast<float>(scale)),
      cap > 0 ? b.getF32FloatAttr(static_cast<float>(cap)) : nullptr,
      UnitAttr());
  result = b.cast(result, elementTypeOf(query));
  if (failed(node.track()))
    return failure();
  return result;
}
