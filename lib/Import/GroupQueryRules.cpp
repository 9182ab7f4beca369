//===- GroupQueryRules.cpp - GroupQueryAttention --------------------------===//

#include "Heads.h"
#include "Movement.h"

using namespace mlir;
using namespace mlir::q;

namespace {
/// Each entry of the batch has a length of its own. Its new tokens are the last
/// of that many in the cache, unless they are a prompt that is padded on the
/// right, which starts the cache.
class GroupQueryImporter {
public:
  explicit GroupQueryImporter(Node &node) : node(node), b(node.builder()) {}
  LogicalResult run();

private:
  enum Input : uint8_t {
    Query,
    Key,
    NewValue,
    PastKey,
    PastValue,
    LastPositions,
    TotalLength,
    Cos,
    Sin,
    PositionIds,
    Bias,
    Sink,
    FirstUnsupported
  };

  LogicalResult checkSupport();
  /// The query, key and value, each as `[batch, tokens, heads, depth]`.
  FailureOr<SmallVector<Value>> readHeads();
  LogicalResult readLengths();
  LogicalResult rotate(MutableArrayRef<Value> tensors);
  LogicalResult updateCaches(AttentionBuilder &attention);
  LogicalResult slideCaches(AttentionBuilder &attention);
  LogicalResult limitKeys(AttentionBuilder &attention);

  Node &node;
  GraphBuilder &b;
  /// `[batch, tokens]`.
  SmallVector<Size> tokens;
  /// The largest of `lengths`.
  Size total;
  /// For each entry of the batch, with and without its new tokens.
  Value lengths;
  Value starts;
  /// The next keys and values.
  SmallVector<Value> presents;
};
} // namespace

LogicalResult GroupQueryImporter::checkSupport() {
  for (size_t i = FirstUnsupported; i < node.inputs().size(); ++i)
    if (node.input(i))
      return node.error() << "input " << i << " is not supported";
  for (StringRef name : {"k_quant_type", "v_quant_type"})
    if (StringRef type = node.stringAttr(name, "NONE"); type != "NONE")
      return node.error() << name << " = " << type << " is not supported";
  // These concern the inputs and the output that are refused.
  node.ignoreAttrs({"kv_cache_bit_width", "qk_norm_epsilon", "qk_output"});
  return node.checkInputs("rRRRRiiRRARRAAAAA");
}

FailureOr<SmallVector<Value>> GroupQueryImporter::readHeads() {
  FailureOr<int64_t> heads = readHeadCount(node, "num_heads");
  FailureOr<int64_t> groups =
      failed(heads) ? heads : readHeadCount(node, "kv_num_heads");
  if (failed(groups))
    return failure();
  if (!node.input(Key) != !node.input(NewValue))
    return node.error() << "expected both a key and a value, or neither";
  bool isPacked = !node.input(Key);
  FailureOr<Value> first = splitHeads(node, node.input(Query),
                                      isPacked ? *heads + 2 * *groups : *heads);
  if (failed(first) || failed(node.track()))
    return failure();
  SmallVector<Size> shape = node.sizesOf(*first);
  tokens = {shape[0], shape[1]};
  if (isPacked)
    return SmallVector<Value>{
        sliceAxis(node, *first, 2, 0, *heads),
        sliceAxis(node, *first, 2, *heads, *groups),
        sliceAxis(node, *first, 2, *heads + *groups, *groups)};

  SmallVector<Value> tensors = {*first};
  shape[2] = *groups;
  for (Input i : {Key, NewValue}) {
    if (failed(requireInputShape(node, i,
                                 {shape[0], shape[1], shape[2] * shape[3]})))
      return failure();
    tensors.push_back(b.reshape(node.input(i), shape));
  }
  return tensors;
}

LogicalResult GroupQueryImporter::readLengths() {
  // Files have these as a vector, or as a column.
  Value last = node.input(LastPositions);
  if (failed(node.scalarInput(TotalLength)) ||
      failed(node.requireSize(product(node.sizesOf(last)),
                              ShapeRules::Requirement::Equal, tokens[0],
                              "the number of seqlens_k")))
    return failure();
  FailureOr<SmallVector<Size>> stated = node.sizesInput(TotalLength);
  if (failed(stated))
    return failure();
  total = stated->front();

  lengths =
      b.elementwise(ElementwiseKind::Add,
                    b.cast(b.reshape(last, tokens[0]), b.getI64Type()), 1);
  Value added = b.broadcast(b.fromSize(tokens[1]), {}, tokens[0]);
  starts =
      b.elementwise(ElementwiseKind::Max,
                    b.elementwise(ElementwiseKind::Sub, {lengths, added}), 0);
  return node.requireSize(total, ShapeRules::Requirement::AtLeast, tokens[1],
                          "total_sequence_length");
}

LogicalResult GroupQueryImporter::rotate(MutableArrayRef<Value> tensors) {
  bool isInterleaved = node.intAttr("rotary_interleaved", 0);
  if (!node.intAttr("do_rotary", 0))
    return success();
  if (!node.input(Cos) || !node.input(Sin))
    return node.error() << "expected a cos_cache and a sin_cache for do_rotary";

  Value positions = countTokensFrom(node, starts, tokens);
  if (Value ids = node.input(PositionIds)) {
    if (!elementTypeOf(ids).isSignlessInteger(64))
      return node.error() << "position_ids cannot be " << elementTypeOf(ids);
    if (failed(requireInputShape(node, PositionIds, tokens)))
      return failure();
    // A first prompt counts on from the very first of the positions.
    Value first = b.reshape(b.slice(ids, {0, 0}, {1, 1}, {1, 1}), {});
    Value isPrompt =
        b.cast(b.fromSize(ifEqual(total, tokens[1], 1, 0)), b.getI1Type());
    positions = b.elementwise(ElementwiseKind::Select,
                              {b.broadcast(isPrompt, {}, tokens),
                               countTokensFrom(node, first, tokens), ids});
  }
  FailureOr<Rotation> rotation =
      Rotation::lookUp(node, Cos, positions, isInterleaved);
  if (failed(rotation) ||
      failed(node.requireSize(node.sizesOf(node.input(Cos))[0],
                              ShapeRules::Requirement::AtLeast, total,
                              "the length of cos_cache")))
    return failure();
  for (Value &tensor : tensors) {
    FailureOr<Value> turned = rotation->applyTo(node, tensor, 2);
    if (failed(turned))
      return failure();
    tensor = *turned;
  }
  return success();
}

LogicalResult GroupQueryImporter::updateCaches(AttentionBuilder &attention) {
  for (auto [current, i] : {std::pair(&attention.key, PastKey),
                            std::pair(&attention.value, PastValue)}) {
    Type type = elementTypeOf(*current);
    Value cache;
    if (node.input(PastKey) || node.input(PastValue)) {
      FailureOr<Value> past = attention.readPast(i, *current);
      if (failed(past))
        return failure();
      cache = padAxis(node, *past, 2, total, 0);
    } else {
      SmallVector<Size> shape = node.sizesOf(*current);
      shape[2] = total;
      cache = makeZeros(b, type, shape);
    }
    *current = b.build<UpdateOp>(type, cache, *current, starts, 2);
    presents.push_back(*current);
  }
  return node.track();
}

/// A sliding cache keeps its capacity: when full, it drops all entries that are
/// outside the window. The queries may need some that their own step drops, so
/// they read a longer copy, in which positions count from the past's first.
LogicalResult GroupQueryImporter::slideCaches(AttentionBuilder &attention) {
  int64_t window = node.intAttr("local_window_size", -1);
  if (window <= 0 || node.input(Bias))
    return node.error() << "expected a positive local_window_size and no "
                           "attention_bias for a sliding cache";
  FailureOr<Value> keys = attention.readPast(PastKey, attention.key);
  FailureOr<Value> values =
      failed(keys) ? keys : attention.readPast(PastValue, attention.value);
  if (failed(values) || failed(node.track()))
    return failure();
  Size capacity = node.sizesOf(*keys)[2];
  if (failed(node.requireSize(capacity, ShapeRules::Requirement::AtLeast,
                              window, "the length of a sliding cache")) ||
      failed(requireInputShape(node, PastValue,
                               {kAnySize, kAnySize, capacity, kAnySize})))
    return failure();

  Term room(node, b.fromSize(capacity));
  Term step(node, b.fromSize(capacity - window + 1));
  auto countDropped = [&](Value length) {
    return (max(Term(node, length) - room, 0) + step - 1) / step * step;
  };
  Term first = countDropped(starts);
  Value shift = first - countDropped(lengths);
  starts = Term(node, starts) - first;
  lengths = Term(node, lengths) - first;
  for (auto [current, past] : {std::pair(&attention.key, *keys),
                               std::pair(&attention.value, *values)}) {
    Type type = elementTypeOf(past);
    Value longer = padAxis(node, past, 2, capacity + tokens[1], 0);
    *current = b.build<UpdateOp>(type, longer, *current, starts, 2);
    presents.push_back(b.build<UpdateOp>(type, past, *current, shift, 2));
  }
  return node.track();
}

LogicalResult GroupQueryImporter::limitKeys(AttentionBuilder &attention) {
  attention.hideKeysFrom(b.broadcast(lengths, 0, tokens));
  int64_t window = node.intAttr("local_window_size", -1);
  if (!node.intAttr("causal", 1))
    return node.requireIntAttr("local_window_size", -1);
  Value ends = b.elementwise(ElementwiseKind::Add,
                             countTokensFrom(node, starts, tokens), 1);
  attention.hideKeysFrom(ends);
  if (window >= 0)
    attention.begin =
        b.elementwise(ElementwiseKind::Sub, ends,
                      static_cast<double>(std::min(window, kMaxElements)));
  return success();
}

LogicalResult GroupQueryImporter::run() {
  if (failed(checkSupport()))
    return failure();
  FailureOr<SmallVector<Value>> heads = readHeads();
  if (failed(heads) || failed(readLengths()) || failed(node.track()) ||
      failed(rotate(MutableArrayRef(*heads).take_front(2))))
    return failure();
  Value key = swapHeads(node, (*heads)[1]);
  AttentionBuilder attention(node, heads->front(), key,
                             swapHeads(node, heads->back()));
  int64_t headCount = shapeOf(attention.query)[2];
  bool slides = node.intAttr("sliding_window_cache", 0);
  if (failed(node.track()) ||
      failed(slides ? slideCaches(attention) : updateCaches(attention)) ||
      failed(limitKeys(attention)) ||
      failed(requireInputShape(node, Sink, Size(headCount))) ||
      failed(
          requireInputShape(node, Bias, {kAnySize, kAnySize, kAnySize, total})))
    return failure();

  // The cache may have room to spare, which the bias does not cover.
  if (node.input(Bias) &&
      failed(attention.addBias(
          padAxis(node, node.input(Bias), 3, attention.getKeyCount(), 0))))
    return failure();
  attention.sink = node.input(Sink);
  if (node.intAttr("smooth_softmax", 0) == 1 && !attention.sink)
    attention.sink = b.splat(b.getF32Type(), 0, headCount);
  FailureOr<Value> result =
      attention.build(node.floatAttr("scale", 0), node.floatAttr("softcap", 0));
  if (failed(result))
    return failure();
  return node.define({joinHeads(node, *result), presents[0], presents[1]});
}

void q::addGroupQueryRules(RuleTable &rules) {
  rules["com.microsoft.GroupQueryAttention"] = {
      [](Node &node) { return GroupQueryImporter(node).run(); }, isReal,
      "quantized caches; inputs after head_sink; the scores"};
}
