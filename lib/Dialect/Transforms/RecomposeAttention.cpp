//===- RecomposeAttention.cpp - Finds attention ---------------------------===//

#include "RecomposeAttention.h"

#include "Formulas.h"

using namespace mlir;
using namespace mlir::q;

using enum ElementwiseKind;

/// Adding a logit to a number below this gives that number again.
constexpr double kAbsorbingLogit = -1e30;

/// Exporters add a padding mask, a causal mask and a position bias at most.
constexpr size_t kMaxBiasTerms = 4;

/// Beyond this a head no longer fits in registers, and two products are faster.
constexpr int64_t kMaxHeadDepth = 512;

/// Asking for a size does not need the elements.
static bool isReadOnlyBy(Value tensor, ArrayRef<Operation *> readers) {
  return llvm::all_of(tensor.getUsers(), [&](Operation *user) {
    return isa<DimOp>(user) || llvm::is_contained(readers, user);
  });
}

static bool hasOneReader(Value tensor) {
  return llvm::count_if(tensor.getUsers(),
                        [](Operation *user) { return !isa<DimOp>(user); }) == 1;
}

static SmallVector<int64_t> swapLastAxes(int64_t rank) {
  SmallVector<int64_t> order = getOtherAxes({}, rank);
  std::swap(order[rank - 2], order[rank - 1]);
  return order;
}

/// Whether the result of `op`, on `axis`, has the size of `tensor` on `other`.
static bool givesSizeOf(ReshapeOp op, int64_t axis, Value tensor,
                        int64_t other) {
  if (auto size = dyn_cast<Value>(op.getMixedSizes()[axis]))
    return isSizeOf(size, tensor, other);
  return shapeOf(op)[axis] == shapeOf(tensor)[other];
}

/// What `value` is a reshape of, if that keeps its last two sizes.
static Value matchRegroupedMatrices(Value value) {
  auto op = matchOp<ReshapeOp>(value);
  if (!op || rankOf(op) < 2 || rankOf(op.getInput()) < 2)
    return nullptr;
  for (int64_t i : {1, 2})
    if (!givesSizeOf(op, rankOf(op) - i, op.getInput(),
                     rankOf(op.getInput()) - i))
      return nullptr;
  return op.getInput();
}

/// The input of `repeat`, repeated along all of its new axes but `dropped`.
static Value repeatWithout(GraphBuilder &b, BroadcastOp repeat,
                           ArrayRef<int64_t> dropped) {
  SmallVector<Size> whole = toSizes(b, repeat.getMixedSizes());
  SmallVector<Size> shape;
  SmallVector<int64_t> axes;
  for (int64_t axis : getOtherAxes(dropped, rankOf(repeat))) {
    if (llvm::is_contained(repeat.getAxes(), axis))
      axes.push_back(std::ssize(shape));
    shape.push_back(whole[axis]);
  }
  return b.broadcast(repeat.getInput(), axes, shape);
}

/// Applies `kind` ahead of the repeats that all operands share, so that a mask
/// does not grow to the size of the scores.
static Value combineBeforeRepeating(GraphBuilder &b, ElementwiseKind kind,
                                    ArrayRef<Value> operands) {
  SmallVector<int64_t> varying;
  for (Value operand : operands) {
    auto repeat = matchOp<BroadcastOp>(operand);
    if (!repeat)
      return b.elementwise(kind, operands);
    llvm::append_range(varying, repeat.getAxes());
  }
  int64_t rank = rankOf(operands.front());
  SmallVector<int64_t> shared = getOtherAxes(varying, rank);
  Value result = b.elementwise(
      kind, llvm::map_to_vector(operands, [&](Value operand) {
        return repeatWithout(b, matchOp<BroadcastOp>(operand), shared);
      }));
  return b.broadcast(result, getOtherAxes(shared, rank),
                     b.getShape(operands.front()));
}

/// From `[batch, heads, keys, depth]` to the groups that the heads repeat, or
/// null if they are all different.
static Value matchGroups(GraphBuilder &b, Value heads) {
  auto join = matchOp<ReshapeOp>(heads);
  auto repeat = matchOp<BroadcastOp>(skipReshape(heads));
  if (!join || !repeat || rankOf(repeat) != 5 ||
      llvm::is_contained(repeat.getAxes(), 2) || !matchRegroupedMatrices(heads))
    return nullptr;
  auto [groups, copies] = std::pair(shapeOf(repeat)[1], shapeOf(repeat)[2]);
  if (groups < 1 || copies < 1 || groups * copies != shapeOf(heads)[1])
    return nullptr;
  return repeatWithout(b, repeat, 2);
}

namespace {
/// Follows the weights of a product back to the scores that they come from.
class AttentionMatcher {
public:
  AttentionMatcher(GraphBuilder &b, MatMulOp product)
      : b(b), product(product), type(elementTypeOf(product.getWeights())) {}
  Value recompose();

private:
  /// What is added to the logits, or else a choice between them and a mask.
  struct BiasTerm {
    ElementwiseOp op;
    unsigned logitsPosition;
  };

  Value skipRounding(Value value) const;
  Value skipFactors(Value value, double &factor) const;
  SoftmaxOp matchWeights();
  bool matchLogits(Value logits);
  bool matchScores(Value value);
  Value readKeys();
  Value buildBias();
  Value addHeadAxis(Value tensor);

  GraphBuilder &b;
  MatMulOp product;
  Type type;
  MatMulOp scores;
  SmallVector<BiasTerm> terms;
  double scale = 1;
  double cap = 0;
  bool zeroesNaN = false;
};
} // namespace

/// A model in 16-bit floats rounds after each product, and may widen for the
/// softmax. In any other, a cast is a quantizer.
Value AttentionMatcher::skipRounding(Value value) const {
  while (auto op = matchOp<CastOp>(value)) {
    Type source = elementTypeOf(op.getInput());
    if ((source != type && !source.isF32()) || !hasOneReader(value))
      break;
    value = op.getInput();
  }
  return value;
}

/// Multiplies `factor` by the numbers that it skips.
Value AttentionMatcher::skipFactors(Value value, double &factor) const {
  value = skipRounding(value);
  auto [operand, number] = matchMultiple(value);
  if (operand == value || !hasOneReader(value))
    return value;
  factor *= number;
  return skipFactors(operand, factor);
}

SoftmaxOp AttentionMatcher::matchWeights() {
  Value weights = skipRounding(product.getInput());
  Value condition = matchOperand(weights, Select);
  if (!condition)
    return hasOneReader(weights) ? matchOp<SoftmaxOp>(weights) : nullptr;

  // Only NaN differs from itself.
  bool isNegated = matchNumber(matchOperand(condition, Equal, 1)) == 0;
  Value test = isNegated ? matchOperand(condition, Equal) : condition;
  Value kept = matchOperand(weights, Select, isNegated ? 2 : 1);
  zeroesNaN =
      matchNumber(matchOperand(weights, Select, isNegated ? 1 : 2)) == 0 &&
      matchOperand(test, Equal, 0) == kept &&
      matchOperand(test, Equal, 1) == kept;
  if (!zeroesNaN || !hasOneReader(weights) ||
      !isReadOnlyBy(kept, {weights.getDefiningOp(), test.getDefiningOp()}))
    return nullptr;
  return matchOp<SoftmaxOp>(kept);
}

bool AttentionMatcher::matchLogits(Value logits) {
  logits = skipRounding(logits);
  if (matchScores(logits))
    return true;
  auto op = matchOp<ElementwiseOp>(logits);
  if (!op || !hasOneReader(logits) || terms.size() == kMaxBiasTerms)
    return false;
  auto follow = [&](unsigned i) {
    terms.push_back({op, i});
    if (matchLogits(op.getOperand(i)))
      return true;
    terms.pop_back();
    return false;
  };
  auto masks = [&](unsigned i) {
    return matchNumber(op.getOperand(i)).value_or(0) <= kAbsorbingLogit;
  };
  if (op.getKind() == Select)
    return (masks(2) && follow(1)) || (masks(1) && follow(2));
  return op.getKind() == Add && (follow(0) || follow(1));
}

bool AttentionMatcher::matchScores(Value value) {
  scale = 1;
  cap = 0;
  value = skipFactors(value, scale);
  if (Value ratio = matchOperand(value, Tanh);
      ratio && scale > 0 && hasOneReader(value)) {
    cap = scale;
    value = skipFactors(ratio, scale);
  }
  scores = matchOp<MatMulOp>(value);
  return scores && hasOneReader(value) &&
         elementTypeOf(scores.getWeights()) == type &&
         rankOf(scores.getWeights()) == rankOf(product);
}

/// The second factor of the scores, with a row for each key.
Value AttentionMatcher::readKeys() {
  Value columns = skipFactors(scores.getWeights(), scale);
  // torch.export transposes all the matrices as one batch.
  Value batch = matchRegroupedMatrices(columns);
  auto flip = matchOp<TransposeOp>(batch ? batch : columns);
  if (!flip || !flip.getPermutation().equals(swapLastAxes(rankOf(flip))))
    return b.transpose(columns, swapLastAxes(rankOf(columns)));
  if (!batch)
    return skipFactors(flip.getInput(), scale);
  SmallVector<Size> shape =
      toSizes(b, matchOp<ReshapeOp>(columns).getMixedSizes());
  std::swap(shape.end()[-2], shape.back());
  return b.reshape(skipReshape(flip.getInput()), shape);
}

Value AttentionMatcher::buildBias() {
  Value bias;
  for (auto [op, position] : llvm::reverse(terms)) {
    SmallVector<Value> operands =
        llvm::map_to_vector(op.getOperands(), [&](Value operand) -> Value {
          if (elementTypeOf(operand).isInteger())
            return operand;
          auto repeat = matchOp<BroadcastOp>(operand);
          Type f32 = b.getF32Type();
          return repeat ? b.rebuild(repeat, b.cast(repeat.getInput(), f32), f32)
                        : b.cast(operand, f32);
        });
    if (!bias && op.getKind() == Add) {
      bias = operands[1 - position];
      continue;
    }
    operands[position] = bias ? bias : b.fillLike(operands[3 - position], 0);
    bias = combineBeforeRepeating(b, op.getKind(), operands);
  }
  return bias;
}

/// A batch of matrices has a single head.
Value AttentionMatcher::addHeadAxis(Value tensor) {
  if (!tensor || rankOf(tensor) == 4)
    return tensor;
  SmallVector<Size> shape = b.getShape(tensor);
  shape.insert(shape.begin() + 1, 1);
  return matchOp<BroadcastOp>(tensor) ? b.broadcast(tensor, {0, 2, 3}, shape)
                                      : b.reshape(tensor, shape);
}

Value AttentionMatcher::recompose() {
  int64_t rank = rankOf(product);
  if ((rank != 3 && rank != 4) || rankOf(product.getWeights()) != rank ||
      !(type.isF32() || type.isF16() || type.isBF16()))
    return nullptr;
  SoftmaxOp softmax = matchWeights();
  if (!softmax || !softmax.getAxes().equals(rank - 1) ||
      !matchLogits(softmax.getInput()))
    return nullptr;

  Value query = addHeadAxis(skipFactors(scores.getInput(), scale));
  Value key = addHeadAxis(readKeys());
  Value value = addHeadAxis(product.getWeights());
  for (Value tensor : {query, key, value})
    if (shapeOf(tensor)[1] < 1 || shapeOf(tensor)[3] < 1 ||
        shapeOf(tensor)[3] > kMaxHeadDepth)
      return nullptr;
  if (!std::isnormal(static_cast<float>(scale)) ||
      !std::isfinite(static_cast<float>(cap)))
    return nullptr;
  Value keyGroups = matchGroups(b, key);
  Value valueGroups = matchGroups(b, value);
  if (keyGroups && valueGroups &&
      shapeOf(keyGroups)[1] == shapeOf(valueGroups)[1])
    std::tie(key, value) = std::pair(keyGroups, valueGroups);

  Type f32 = b.getF32Type();
  std::array operands = {b.cast(b.transpose(query, {0, 2, 1, 3}), f32),
                         b.cast(key, f32), b.cast(value, f32),
                         addHeadAxis(buildBias())};
  Value result = b.build<AttentionOp>(
      f32, operands[0], operands[1], operands[2], operands[3],
      /*begin=*/nullptr, /*end=*/nullptr, /*sink=*/nullptr,
      b.getF32FloatAttr(static_cast<float>(scale)),
      cap > 0 ? b.getF32FloatAttr(static_cast<float>(cap)) : nullptr,
      zeroesNaN ? b.getUnitAttr() : nullptr);
  if (rank == 4)
    return b.transpose(result, {0, 2, 1, 3});
  SmallVector<Size> shape = b.getShape(result);
  return b.reshape(result, {shape[0], shape[1], shape[3]});
}

Value q::recomposeAttention(GraphBuilder &b, MatMulOp product) {
  return AttentionMatcher(b, product).recompose();
}
