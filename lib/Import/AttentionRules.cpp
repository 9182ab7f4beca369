//===- AttentionRules.cpp - ONNX's Attention ------------------------------===//

#include "Heads.h"
#include "Movement.h"

using namespace mlir;
using namespace mlir::q;

/// Whether `q.attention` can stand for the node. It is for `f32`, has static
/// heads and depths, and keeps its scores to itself.
static bool fitsAttentionOp(Node &node) {
  return node.getNumOutputs() <= 3 && node.floatAttr("scale", 1) != 0 &&
         llvm::all_of(node.inputs().take_front(3), [](Value input) {
           return isReal(elementTypeOf(input)) && shapeOf(input).back() > 0 &&
                  (rankOf(input) == 3 || shapeOf(input)[1] > 0);
         });
}

/// Input `i` as `[batch, tokens, heads, depth]`, or with `headsFirst`.
static FailureOr<Value>
readAttentionInput(Node &node, size_t i, StringRef headsName, bool headsFirst) {
  Value input = node.input(i);
  if (rankOf(input) == 4) {
    if (failed(node.requireIntAttr(headsName, shapeOf(input)[1])))
      return failure();
    return headsFirst ? input : swapHeads(node, input);
  }
  FailureOr<int64_t> heads = readHeadCount(node, headsName);
  FailureOr<Value> split =
      failed(heads) ? FailureOr<Value>() : splitHeads(node, input, *heads);
  return failed(split) || !headsFirst ? split : swapHeads(node, *split);
}

/// The mask as a term for the logits. Keys beyond its end are masked.
static Value readAttentionMask(Node &node, Size keys) {
  Value mask = node.input(3);
  if (!mask)
    return nullptr;
  GraphBuilder &b = node.builder();
  if (elementTypeOf(mask).isInteger(1))
    mask = select(Term(node, mask), 0, -HUGE_VAL);
  mask = b.cast(mask, b.getF32Type());
  if (node.opset() < 24 && (rankOf(mask) == 0 || shapeOf(mask).back() == 1))
    return mask;
  return rankOf(mask) ? padAxis(node, mask, rankOf(mask) - 1, keys, -HUGE_VAL)
                      : mask;
}

static LogicalResult importAttention(Node &node) {
  int64_t rank = rankOf(node.input(0));
  for (Value input : node.inputs().take_front(3))
    if (rankOf(input) != rank || (rank != 3 && rank != 4))
      return node.error() << "expected a query, key and value all of rank 3 or "
                             "all of rank 4, got "
                          << input.getType();
  if (!fitsAttentionOp(node))
    return node.importBody();
  // The softmax is never taken in less than `f32`.
  node.ignoreAttrs({"qk_matmul_output_mode", "softmax_precision"});

  SmallVector<Value> operands;
  for (size_t i : {0, 1, 2}) {
    FailureOr<Value> operand = readAttentionInput(
        node, i, i ? "kv_num_heads" : "q_num_heads", /*headsFirst=*/i > 0);
    if (failed(operand))
      return failure();
    operands.push_back(*operand);
  }
  AttentionBuilder attention(node, operands[0], operands[1], operands[2]);
  if (failed(node.track()) || failed(attention.prependPast(4)) ||
      failed(
          attention.addBias(readAttentionMask(node, attention.getKeyCount()))))
    return failure();
  if (node.intAttr("is_causal", 0))
    attention.hideFutureKeys(node.input(4) ? node.sizesOf(node.input(4))[2] + 1
                                           : 1);
  if (Value lengths = node.input(6)) {
    SmallVector<Size> tokens = attention.getTokenShape();
    if (failed(requireInputShape(node, 6, tokens[0])))
      return failure();
    attention.hideKeysFrom(node.builder().broadcast(lengths, 0, tokens));
  }

  FailureOr<Value> result =
      attention.build(node.floatAttr("scale", 0), node.floatAttr("softcap", 0));
  if (failed(result))
    return failure();
  return node.define(
      {rank == 3 ? joinHeads(node, *result) : swapHeads(node, *result),
       attention.key, attention.value});
}

void q::addAttentionRules(RuleTable &rules) {
  rules["Attention"] = importAttention;
}
