//===- MultiHeadRules.cpp - ONNX Runtime's attention for encoders ---------===//

#include "Contractions.h"
#include "Heads.h"
#include "Movement.h"

using namespace mlir;
using namespace mlir::q;

/// Which keys a mask of rank 1 keeps, as `[batch, keys]`. It lists where those
/// of each entry end, and then perhaps where they start.
static FailureOr<Value> expandKeyRanges(Node &node, Value ranges, Size batch,
                                        Size keys) {
  Size count = node.sizesOf(ranges).front();
  if (failed(node.requireSize(ifEqual(count, batch * 2, batch, count),
                              ShapeRules::Requirement::Equal, batch,
                              "the number of ranges in the mask")))
    return failure();
  GraphBuilder &b = node.builder();
  ranges = padAxis(node, b.cast(ranges, b.getI64Type()), 0, batch * 2, 0);
  auto spread = [&](Size offset) {
    return b.broadcast(sliceAxis(node, ranges, 0, offset, batch), 0,
                       {batch, keys});
  };
  Value key = b.broadcast(b.iota(keys), 1, {batch, keys});
  return b.elementwise(
      ElementwiseKind::And,
      {b.elementwise(ElementwiseKind::LessEqual, {spread(batch), key}),
       b.elementwise(ElementwiseKind::Less, {key, spread(0)})});
}

/// Adds `mask_filter_value` to the logits of the keys that input `i` masks.
static LogicalResult addKeyMask(Node &node, AttentionBuilder &attention,
                                size_t i) {
  double filter = node.floatAttr("mask_filter_value", -10000);
  Value mask = node.input(i);
  if (!mask)
    return success();
  if (rankOf(mask) < 1 || rankOf(mask) > 3)
    return node.error() << "expected a mask of rank 1, 2 or 3, got "
                        << mask.getType();
  GraphBuilder &b = node.builder();
  FailureOr<Value> kept =
      rankOf(mask) == 1
          ? expandKeyRanges(node, mask, attention.getTokenShape()[0],
                            attention.getKeyCount())
          : Value(0 < Term(node, mask));
  if (failed(kept) || failed(node.track()))
    return failure();
  SmallVector<Size> shape = node.sizesOf(*kept);
  return attention.addBias(
      b.reshape(select(Term(node, *kept), 0, filter),
                {shape[0], 1, shape.size() == 3 ? shape[1] : 1, shape.back()}));
}

/// The result as `[batch, queries, heads * depth]`. Input `mask` masks keys,
/// and `past` of them are from earlier runs.
static FailureOr<Value> attend(Node &node, AttentionBuilder &attention,
                               size_t mask, Value bias, Size past) {
  if (failed(node.track()) || failed(addKeyMask(node, attention, mask)) ||
      failed(attention.addBias(bias)))
    return failure();
  // A single query sees every key.
  if (node.intAttr("unidirectional", 0))
    attention.hideFutureKeys(ifEqual(attention.getTokenShape()[1], 1,
                                     attention.getKeyCount(), past + 1));
  FailureOr<Value> result = attention.build(node.floatAttr("scale", 0));
  return failed(result) ? result : joinHeads(node, *result);
}

//===----------------------------------------------------------------------===//
// MultiHeadAttention
//===----------------------------------------------------------------------===//

/// The query, key and value, as `[batch, tokens, heads, depth]`. The last input
/// may pack several of them, on an axis after the heads.
static FailureOr<SmallVector<Value>> readProjections(Node &node,
                                                     int64_t heads) {
  SmallVector<Value> parts;
  for (size_t i = 0; parts.size() < 3; ++i) {
    Value input = node.input(i);
    if (!input)
      return node.error() << "input " << i << " is missing";
    if (rankOf(input) == 5) {
      int64_t count = 3 - std::ssize(parts);
      if (failed(requireInputShape(
              node, i, {kAnySize, kAnySize, heads, count, kAnySize})))
        return failure();
      SmallVector<Size> shape = node.sizesOf(input);
      for (int64_t part : llvm::seq(count))
        parts.push_back(
            node.builder().reshape(sliceAxis(node, input, 3, part, 1),
                                   {shape[0], shape[1], heads, shape[4]}));
      break;
    }
    FailureOr<Value> part = i > 0 && rankOf(input) == 4
                                ? swapHeads(node, input)
                                : splitHeads(node, input, heads);
    if (failed(part))
      return failure();
    parts.push_back(*part);
  }
  for (Value part : parts)
    if (shapeOf(part)[2] != heads || shapeOf(part)[3] < 1)
      return node.error() << "expected " << heads
                          << " heads of a known depth, got " << part.getType();
  return parts;
}

/// Input 3 has the biases of all three projections, one after the other.
static LogicalResult addProjectionBiases(Node &node,
                                         MutableArrayRef<Value> parts) {
  if (!node.input(3))
    return success();
  GraphBuilder &b = node.builder();
  if (failed(requireInputShape(node, 3, Size(kAnySize))))
    return failure();
  int64_t offset = 0;
  for (auto [i, part] : llvm::enumerate(parts)) {
    auto [heads, depth] = std::pair(shapeOf(part)[2], shapeOf(part)[3]);
    Value bias =
        b.reshape(sliceAxis(node, node.input(3), 0, offset, heads * depth),
                  {heads, depth});
    offset += heads * depth;
    // Keys and values with their heads first are from a cache, and have theirs.
    if (!node.input(i) || rankOf(node.input(i)) != 4)
      part =
          b.elementwise(ElementwiseKind::Add,
                        {part, b.broadcast(bias, {2, 3}, node.sizesOf(part))});
  }
  return requireInputShape(node, 3, Size(offset));
}

static LogicalResult importMultiHeadAttention(Node &node) {
  if (failed(node.checkInputs("rRRRIRRRII")))
    return failure();
  if (node.input(8) || node.input(9))
    return node.error() << "a shared cache buffer is not supported";
  FailureOr<int64_t> heads = readHeadCount(node, "num_heads");
  if (failed(heads))
    return failure();
  FailureOr<SmallVector<Value>> parts = readProjections(node, *heads);
  if (failed(parts) || failed(addProjectionBiases(node, *parts)))
    return failure();
  Value key = swapHeads(node, (*parts)[1]);
  AttentionBuilder attention(node, parts->front(), key,
                             swapHeads(node, parts->back()));
  if (failed(node.track()) || failed(attention.prependPast(6)))
    return failure();
  FailureOr<Value> result =
      attend(node, attention, 4, node.input(5),
             node.input(6) ? node.sizesOf(node.input(6))[2] : 0);
  if (failed(result))
    return failure();
  return node.define({*result, attention.key, attention.value});
}

//===----------------------------------------------------------------------===//
// Attention and QAttention
//===----------------------------------------------------------------------===//

/// Splits `[batch, tokens, width]` into the heads of the query, key and value.
static FailureOr<SmallVector<Value>> splitProjection(Node &node,
                                                     Value projection) {
  FailureOr<int64_t> heads = readHeadCount(node, "num_heads");
  if (failed(heads))
    return failure();
  int64_t width = shapeOf(projection).back();
  SmallVector<int64_t> widths =
      node.intsAttr("qkv_hidden_sizes", {width / 3, width / 3, width / 3});
  if (widths.size() != 3 ||
      llvm::any_of(widths, [&](int64_t w) { return w < 1 || w > width; }) ||
      widths[0] + widths[1] + widths[2] != width)
    return node.error() << "expected three hidden sizes that make up "
                        << projection.getType() << ", got [" << ArrayRef(widths)
                        << "]";
  SmallVector<Value> parts;
  int64_t offset = 0;
  for (int64_t size : widths) {
    FailureOr<Value> part =
        splitHeads(node, sliceAxis(node, projection, 2, offset, size), *heads);
    if (failed(part))
      return failure();
    parts.push_back(*part);
    offset += size;
  }
  return parts;
}

/// Input 2 is the projection's bias. Input `past` stacks keys and values, as
/// the second output does.
static LogicalResult defineSelfAttention(Node &node, FailureOr<Value> sums,
                                         Type type, size_t mask, size_t past,
                                         Value bias) {
  // It matters only with `do_rotary`.
  node.ignoreAttrs({"rotary_embedding_dim"});
  sums = applyInput(node, ElementwiseKind::Add, sums, 2);
  if (failed(sums) || failed(node.requireIntAttr("do_rotary", 0)) ||
      failed(node.requireIntAttr("past_present_share_buffer", 0)))
    return failure();
  GraphBuilder &b = node.builder();
  FailureOr<SmallVector<Value>> parts =
      splitProjection(node, b.cast(*sums, type));
  if (failed(parts))
    return failure();
  Value key = swapHeads(node, (*parts)[1]);
  AttentionBuilder attention(node, parts->front(), key,
                             swapHeads(node, parts->back()));
  if (failed(node.track()))
    return failure();

  SmallVector<Size> shape = node.sizesOf(key);
  Size tokens = std::exchange(shape[2], 0);
  if (Value stack = node.input(past)) {
    if (failed(requireInputShape(node, past,
                                 {2, shape[0], shape[1], kAnySize, shape[3]})))
      return failure();
    shape[2] = node.sizesOf(stack)[3];
    for (auto [i, current] :
         {std::pair(0, &attention.key), std::pair(1, &attention.value)}) {
      Value earlier = b.reshape(sliceAxis(node, stack, 0, i, 1), shape);
      *current = b.build<ConcatOp>(type, ValueRange{earlier, *current}, 2);
    }
  }
  FailureOr<Value> result = attend(node, attention, mask, bias, shape[2]);
  if (failed(result) || shapeOf(attention.value)[3] != shapeOf(key)[3])
    return node.defineOrFail(result);

  shape[2] = shape[2] + tokens;
  shape.insert(shape.begin(), 1);
  Value present =
      b.build<ConcatOp>(type,
                        ValueRange{b.reshape(attention.key, shape),
                                   b.reshape(attention.value, shape)},
                        0);
  return node.define({*result, present});
}

static LogicalResult checkProjectionRanks(Node &node) {
  return success(
      succeeded(requireInputShape(node, 0, {kAnySize, kAnySize, kAnySize})) &&
      succeeded(requireInputShape(node, 1, {kAnySize, kAnySize})));
}

static LogicalResult importMicrosoftAttention(Node &node) {
  if (failed(node.checkInputs("rrRIRR")) || failed(checkProjectionRanks(node)))
    return failure();
  return defineSelfAttention(
      node, buildMatMul(node, {node.input(0)}, {node.input(1)}),
      elementTypeOf(node.input(0)), /*mask=*/3, /*past=*/4, node.input(5));
}

static LogicalResult importQAttention(Node &node) {
  if (failed(node.checkInputs("bbrrrIBBR")) ||
      failed(checkProjectionRanks(node)))
    return failure();
  return defineSelfAttention(
      node,
      buildScaledProduct(node, {node.input(0), node.input(6)}, node.input(3),
                         {node.input(1), node.input(7)}, node.input(4)),
      elementTypeOf(node.input(2)), /*mask=*/5, /*past=*/8, nullptr);
}

void q::addMultiHeadRules(RuleTable &rules) {
  StringRef limits = "do_rotary; a shared cache buffer; masks of rank 4";
  rules["com.microsoft.Attention"] = {importMicrosoftAttention, isReal, limits};
  rules["com.microsoft.MultiHeadAttention"] = {
      importMultiHeadAttention, isReal, "a shared cache buffer; the scores"};
  rules["com.microsoft.QAttention"] = {importQAttention, isByte, limits};
}
