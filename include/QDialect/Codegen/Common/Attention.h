//===- Attention.h - What schedules of attention share ----------*- C++ -*-===//

#ifndef QDIALECT_CODEGEN_COMMON_ATTENTION_H
#define QDIALECT_CODEGEN_COMMON_ATTENTION_H

#include "QDialect/Codegen/Common/ElementReader.h"
#include "QDialect/Support/Floats.h"

namespace mlir::q {

/// One head's query, or one for each lane.
struct Query {
  Size batch;
  LaneIndex position;
  Size head;
  int64_t lanes = 1;
};

/// A softmax over the keys so far, whose weights are `exp(logit - peak)`. When
/// the peak rises, all sums of weights shrink by `exp(old peak - new peak)`, so
/// no logit need be kept.
struct RunningSoftmax {
  Floats peak;
  Floats total;
};

/// Reads the parts of a kernel's attention. The marked operation's inputs are
/// the logits, the values, each query's peak and total, and perhaps its limits.
class Attention {
public:
  static std::optional<Attention> find(Kernel &kernel);

  int64_t getDepth() const;
  int64_t getValueDepth() const;
  /// `[batch, queries, heads]`.
  SmallVector<Size> getQueryShape() const;
  bool hasLimits() const { return !limits.empty(); }

  /// The first key of a single query and the end of its keys, within the axis.
  std::pair<Size, Size> getKeys(const Query &query) const;

  // Lanes follow either the queries or the depth.
  Floats readQuery(const Query &query, Size depth, int64_t lanes = 1) const;
  Floats readKey(const Query &query, Size key, Size depth,
                 int64_t lanes = 1) const;
  Floats readValue(const Query &query, Size key, Size depth,
                   int64_t lanes = 1) const;

  /// From `sum(query * key)`.
  Floats computeLogit(const Query &query, Size key, Floats score) const;
  /// Before any key.
  RunningSoftmax start(const Query &query) const;
  /// Divides weighted sums of values by the total weight.
  Floats normalize(Floats sums, Floats total, Value hasKeys) const;
  /// Applies the kernel's tail to a single query's results, and stores them.
  void write(const Query &query, Size depth, int64_t lanes,
             Floats results) const;

private:
  Attention(Kernel &kernel, linalg::GenericOp op);
  Floats read(Value tensor, ArrayRef<LaneIndex> index, int64_t lanes) const;
  Floats readGroup(Value tensor, const Query &query, Size key, Size depth,
                   int64_t lanes) const;

  Kernel &kernel;
  ImplicitLocOpBuilder &b;
  Value result;
  Value logits;
  Value scores;
  Value queries;
  Value keys;
  Value values;
  Value sink;
  ValueRange limits;
  bool zeroesNan;
};

} // namespace mlir::q

#endif // QDIALECT_CODEGEN_COMMON_ATTENTION_H
