//===- Heads.h - Shared by the rules for attention --------------*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_HEADS_H
#define QDIALECT_LIB_IMPORT_HEADS_H

#include "Inputs.h"

namespace mlir::q {

/// An attribute that counts heads, which must be there.
FailureOr<int64_t> readHeadCount(Node &node, StringRef name);

/// From `[batch, tokens, heads * depth]` to `[batch, tokens, heads, depth]`.
FailureOr<Value> splitHeads(Node &node, Value tensor, int64_t heads);
Value joinHeads(Node &node, Value tensor);
/// Exchanges the axes of tokens and heads.
Value swapHeads(Node &node, Value tensor);

/// `first[batch] + token`, as `[batch, tokens]`. `first` may be a scalar.
Value countTokensFrom(Node &node, Value first, ArrayRef<Size> shape);

/// Cosines and sines, `[batch, tokens, pairs]`, for the start of each head.
struct Rotation {
  /// Takes the rows `positions[batch, tokens]` of the tables at input `cos` and
  /// the next.
  static FailureOr<Rotation> lookUp(Node &node, size_t cos, Value positions,
                                    bool isInterleaved);
  /// `headAxis` is 1 or 2, and the tokens are on the other.
  FailureOr<Value> applyTo(Node &node, Value heads, int64_t headAxis) const;

  Value cos;
  Value sin;
  bool isInterleaved;
};

/// Collects the operands of a `q.attention`, in any type of float.
class AttentionBuilder {
public:
  /// `query` is `[batch, queries, heads, depth]`, and `key` and `value` are
  /// `[batch, groups, keys, depth]`.
  AttentionBuilder(Node &node, Value query, Value key, Value value)
      : query(query), key(key), value(value), node(node) {}

  /// Input `i` as the keys or values that come before `current`.
  FailureOr<Value> readPast(size_t i, Value current) const;
  /// Puts input `first` before the keys, and the next before the values, if the
  /// node has them.
  LogicalResult prependPast(size_t first);
  Size getKeyCount() const { return node.sizesOf(key)[2]; }
  /// `[batch, queries]`.
  SmallVector<Size> getTokenShape() const;

  /// Adds to the logits, with NumPy's broadcast. Ignores null.
  LogicalResult addBias(Value term);
  /// Hides the keys from `limit[batch, queries]` on.
  void hideKeysFrom(Value limit);
  /// Lets the first query see `count` keys, and each further one a key more.
  void hideFutureKeys(Size count);

  /// The result, as `[batch, queries, heads, depth]` in the query's type. A
  /// `scale` of 0 stands for `1 / sqrt(depth)`, and a `cap` of 0 for none.
  FailureOr<Value> build(double scale, double cap = 0) const;

  Value query;
  Value key;
  Value value;
  Value begin;
  Value sink;

private:
  Node &node;
  Value bias;
  Value end;
};

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_HEADS_H
