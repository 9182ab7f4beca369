//===- NGramRules.cpp - Counts runs of tokens -----------------------------===//

#include "Formula.h"
#include "Movement.h"

using namespace mlir;
using namespace mlir::q;

static Value listIntegers(GraphBuilder &b, ArrayRef<int64_t> values) {
  return b.constant(
      Tensor::fromInts(ElementType::I64, std::ssize(values), values));
}

/// How often each gram of `pool` occurs in each row of `tokens`, with up to
/// `skips` tokens between its own. The result has a column for each row.
static Value countGrams(Node &node, Value tokens, ArrayRef<int64_t> pool,
                        int64_t length, int64_t skips) {
  GraphBuilder &b = node.builder();
  SmallVector<Size> sizes = node.sizesOf(tokens);
  SmallVector<Size> places = {length == 1 ? 1 : min(skips, sizes[1]) + 1,
                              sizes[1]};
  SmallVector<Size> shape = {std::ssize(pool) / length, sizes[0]};
  shape.append(places);

  // The padding gives an empty row something to gather.
  tokens = b.pad(tokens, b.splat(b.getI64Type(), 0), ArrayRef<int64_t>{0, 0},
                 ArrayRef<int64_t>{0, 1});
  Term stride = Term::positions(node, places, 0) + 1;
  Term start = Term::positions(node, places, 1);
  auto locate = [&](int64_t i) {
    return start + stride * static_cast<double>(i);
  };
  Term matches = locate(length - 1) < Term::ofSize(node, sizes[1]);
  for (int64_t i : llvm::seq(length)) {
    SmallVector<int64_t> wanted;
    for (size_t j = i; j < pool.size(); j += length)
      wanted.push_back(pool[j]);
    Term found(node, b.build<GatherOp>(b.getI64Type(), tokens, locate(i), 1));
    Term token(node, b.broadcast(listIntegers(b, wanted), 0, shape));
    matches = matches & equal(found, token);
  }
  return b.reduce(ReductionKind::Sum, matches.cast(b.getF32Type()), {2, 3});
}

/// The weighted counts of all grams, in a row for each output coordinate.
static FailureOr<Value> countPool(Node &node, Value tokens) {
  StringRef mode = node.stringAttr("mode", "");
  if (mode != "TF" && mode != "IDF" && mode != "TFIDF")
    return node.error() << "expected the mode 'TF', 'IDF' or 'TFIDF', got '"
                        << mode << "'";
  int64_t shortest = node.intAttr("min_gram_length", 0);
  int64_t longest = node.intAttr("max_gram_length", 0);
  int64_t skips = node.intAttr("max_skip_count", 0);
  if (shortest < 1 || longest < shortest || skips < 0)
    return node.error() << "expected ordered gram lengths from 1 and a skip "
                           "count from 0, got "
                        << shortest << ", " << longest << " and " << skips;
  SmallVector<int64_t> coordinates = node.intsAttr("ngram_indexes");
  if (coordinates.empty() || llvm::any_of(coordinates, [](int64_t i) {
        return i < 0 || i >= kMaxElements;
      }))
    return node.error() << "expected ngram_indexes to list coordinates";
  SmallVector<double> weights = node.floatsAttr("weights");
  if (mode == "TF" || weights.empty())
    weights.assign(coordinates.size(), 1);
  if (weights.size() != coordinates.size())
    return node.error() << "expected " << coordinates.size() << " weights, got "
                        << weights.size();
  SmallVector<int64_t> pool = node.intsAttr("pool_int64s");
  SmallVector<int64_t> starts = node.intsAttr("ngram_counts");
  starts.push_back(std::ssize(pool));
  if (starts.front() < 0 || !llvm::is_sorted(starts))
    return node.error() << "expected ngram_counts to be ordered positions in a "
                           "pool of "
                        << pool.size();

  GraphBuilder &b = node.builder();
  Value counts = makeZeros(
      b, b.getF32Type(),
      {*llvm::max_element(coordinates) + 1, node.sizesOf(tokens).front()});
  ArrayRef<int64_t> unused = coordinates;
  for (int64_t length : llvm::seq<int64_t>(1, std::ssize(starts))) {
    int64_t size = starts[length] - starts[length - 1];
    if (size % length != 0 || size / length > std::ssize(unused))
      return node.error() << "expected whole " << length
                          << "-grams with an index each, got " << size
                          << " tokens and " << unused.size() << " indexes";
    ArrayRef<int64_t> own = unused.take_front(size / length);
    unused = unused.drop_front(own.size());
    if (own.empty() || length < shortest || length > longest)
      continue;
    ArrayRef<int64_t> grams = ArrayRef(pool).slice(starts[length - 1], size);
    Term found(node, countGrams(node, tokens, grams, length, skips));
    Value factors = b.constant(
        Tensor::fromFloats(ElementType::F32, {std::ssize(own), 1},
                           ArrayRef(weights).slice(
                               own.begin() - coordinates.begin(), own.size())));
    found = (mode == "IDF" ? min(found, 1) : found) * Term(node, factors);
    counts = b.build<ScatterOp>(
        b.getF32Type(),
        ReductionKindAttr::get(b.getContext(), ReductionKind::Sum), counts,
        listIntegers(b, own), found);
  }
  return counts;
}

static LogicalResult importTfIdfVectorizer(Node &node) {
  GraphBuilder &b = node.builder();
  SmallVector<Size> shape = node.sizesOf(node.input(0));
  if (shape.size() != 1 && shape.size() != 2)
    return node.error() << "expected an input of rank 1 or 2, got "
                        << node.input(0).getType();
  Value tokens =
      b.reshape(b.cast(node.input(0), b.getI64Type()),
                {product(ArrayRef(shape).drop_back()), shape.back()});
  FailureOr<Value> counts = countPool(node, tokens);
  if (failed(counts))
    return failure();
  shape.back() = shapeOf(*counts).front();
  return node.define(b.reshape(b.transpose(*counts, {1, 0}), shape));
}

void q::addNGramRules(RuleTable &rules) {
  rules["TfIdfVectorizer"] = {importTfIdfVectorizer, isAnyType, "strings"};
}
