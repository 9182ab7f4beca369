//===- RotaryRules.cpp - Rotary position embeddings -----------------------===//

#include "Heads.h"

using namespace mlir;
using namespace mlir::q;

/// `[batch, tokens]` of an input of rank 3, or of rank 4 with heads on axis 1.
static FailureOr<SmallVector<Size>> getRotatedTokens(Node &node) {
  SmallVector<Size> shape = node.sizesOf(node.input(0));
  if (shape.size() != 3 && shape.size() != 4)
    return node.error() << "expected an input of rank 3 or 4, got "
                        << node.input(0).getType();
  return SmallVector<Size>{shape[0], shape.end()[-2]};
}

/// An input of rank 3 is first split into heads of `depth`.
static LogicalResult defineRotated(Node &node, FailureOr<Rotation> rotation,
                                   Size depth) {
  if (failed(rotation) || failed(node.track()))
    return failure();
  GraphBuilder &b = node.builder();
  Value input = node.input(0);
  SmallVector<Size> shape = node.sizesOf(input);
  bool hasHeads = shape.size() == 4;
  if (hasHeads)
    depth = shape[3];
  int64_t stated = node.intAttr("rotary_embedding_dim", 0);
  if (failed(node.requireSize(
          node.sizesOf(rotation->cos)[2] * 2, ShapeRules::Requirement::Equal,
          stated ? stated : depth, "twice the number of angles")))
    return failure();
  if (hasHeads)
    return node.defineOrFail(rotation->applyTo(node, input, 1));
  FailureOr<Value> result = rotation->applyTo(
      node,
      b.reshape(input, {shape[0], shape[1], shape[2] / max(depth, 1), depth}),
      2);
  return failed(result) ? failure() : node.define(b.reshape(*result, shape));
}

/// The depth of each of `num_heads` heads. Only an input of rank 3 needs it.
static FailureOr<Size> readHeadDepth(Node &node) {
  if (rankOf(node.input(0)) == 4)
    return Size();
  FailureOr<int64_t> heads = readHeadCount(node, "num_heads");
  if (failed(heads))
    return failure();
  Size width = node.sizesOf(node.input(0))[2];
  if (failed(node.requireSize(width % *heads, ShapeRules::Requirement::Equal, 0,
                              "the remainder after whole heads")))
    return failure();
  return width / *heads;
}

static LogicalResult importRotaryEmbedding(Node &node) {
  node.ignoreAttrs({"num_heads"});
  FailureOr<SmallVector<Size>> tokens = getRotatedTokens(node);
  FailureOr<Size> depth =
      failed(tokens) ? FailureOr<Size>() : readHeadDepth(node);
  if (failed(depth))
    return failure();
  bool isInterleaved = node.intAttr("interleaved", 0);
  if (node.input(3)) {
    FailureOr<Value> positions = node.broadcastTo(node.input(3), *tokens);
    if (failed(positions))
      return failure();
    return defineRotated(
        node, Rotation::lookUp(node, 1, *positions, isInterleaved), *depth);
  }

  if (failed(requireInputShape(node, 1, {kAnySize, kAnySize, kAnySize})))
    return failure();
  tokens->push_back(node.sizesOf(node.input(1)).back());
  FailureOr<Value> cos = node.broadcastTo(node.input(1), *tokens);
  FailureOr<Value> sin =
      failed(cos) ? cos : node.broadcastTo(node.input(2), *tokens);
  if (failed(sin))
    return failure();
  return defineRotated(node, Rotation{*cos, *sin, isInterleaved}, *depth);
}

static LogicalResult importMicrosoftRotaryEmbedding(Node &node) {
  node.ignoreAttrs({"num_heads"});
  if (failed(node.checkInputs("rarr")) ||
      failed(node.requireIntAttr("is_packed_batching", 0)) ||
      failed(requireInputShape(node, 2, {kAnySize, kAnySize})))
    return failure();
  if (double scale = node.floatAttr("scale", 1); scale != 1)
    return node.error() << "scale = " << scale << " is not supported";
  Value ids = node.input(1);
  if (!elementTypeOf(ids).isSignlessInteger(64))
    return node.error() << "input 1 cannot be " << elementTypeOf(ids);
  FailureOr<SmallVector<Size>> tokens = getRotatedTokens(node);
  if (failed(tokens))
    return failure();

  // Unless only a part of each head turns, the tables tell the depth.
  FailureOr<Size> depth = node.intAttr("rotary_embedding_dim", 0)
                              ? readHeadDepth(node)
                              : node.sizesOf(node.input(2))[1] * 2;
  // A single position is that of the first token.
  FailureOr<Value> positions =
      Node::isPerTensor(ids)
          ? countTokensFrom(node, node.builder().reshape(ids, {}), *tokens)
          : node.broadcastTo(ids, *tokens);
  if (failed(depth) || failed(positions))
    return failure();
  return defineRotated(
      node,
      Rotation::lookUp(node, 2, *positions, node.intAttr("interleaved", 0)),
      *depth);
}

void q::addRotaryRules(RuleTable &rules) {
  rules["RotaryEmbedding"] = importRotaryEmbedding;
  rules["com.microsoft.RotaryEmbedding"] = {importMicrosoftRotaryEmbedding,
                                            isReal, "packed batches; a scale"};
}
