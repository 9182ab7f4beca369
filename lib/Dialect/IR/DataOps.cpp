//===- DataOps.cpp - Making and moving elements ---------------------------===//

#include "QDialect/Dialect/IR/Builder.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

#include <numeric>

using namespace mlir;
using namespace mlir::q;

using Requirement = ShapeRules::Requirement;

static LogicalResult verifyOnePerAxis(Operation *op, StringRef what,
                                      ArrayRef<int64_t> list) {
  int64_t rank = rankOf(op->getOperand(0));
  if (std::ssize(list) != rank)
    return op->emitOpError()
           << "expected " << rank << " " << what << ", got " << list.size();
  return success();
}

/// Checks that a mixed list has one operand for each of its dynamic entries.
static LogicalResult verifyMixed(Operation *op, StringRef what,
                                 ArrayRef<int64_t> list, ValueRange values) {
  return verifyListOfOperandsOrIntegers(op, what, list.size(), list, values);
}

/// Keeps the shape formulas from overflowing.
static LogicalResult verifyModest(Operation *op, StringRef what,
                                  ArrayRef<int64_t> list) {
  for (int64_t amount : list)
    if (!ShapedType::isDynamic(amount) &&
        (amount > kMaxElements || amount < -kMaxElements))
      return op->emitOpError()
             << "expected " << what << " within 2^48 of 0, got " << amount;
  return success();
}

/// What a dynamic size of `tensor` is a plain copy of, one operation earlier.
static std::optional<ShapeRules::Unknown> getSizeSource(Value tensor,
                                                        int64_t axis) {
  auto producer = tensor.getDefiningOp<ShapedOpInterface>();
  if (!producer)
    return std::nullopt;
  ShapeRules rules(producer);
  auto symbol = dyn_cast<AffineSymbolExpr>(rules.getResultShape()[axis]);
  if (!symbol)
    return std::nullopt;
  return rules.getUnknowns()[symbol.getPosition()];
}

bool q::isSizeOf(Value size, Value tensor, int64_t axis) {
  auto dim = size.getDefiningOp<DimOp>();
  std::optional<ShapeRules::Unknown> source = {{tensor, axis}};
  for (; source && source->axis;
       source = getSizeSource(source->value, *source->axis))
    if (dim && dim.getInput() == source->value &&
        dim.getAxisAttr().getInt() == *source->axis)
      return true;
  return source && source->value == size;
}

/// Whether a reshape or broadcast asks for the shape that its input has.
template <typename OpTy>
static bool keepsShape(OpTy op) {
  return op.getInput().getType() == op.getType() &&
         llvm::all_of(
             llvm::enumerate(op.getMixedSizes()), [&](const auto &entry) {
               auto size = dyn_cast<Value>(entry.value());
               return !size || isSizeOf(size, op.getInput(),
                                        static_cast<int64_t>(entry.index()));
             });
}

static SmallVector<AffineExpr> getRequestedShape(ShapeRules &rules,
                                                 ArrayRef<OpFoldResult> sizes) {
  SmallVector<AffineExpr> shape = rules.getSizes(sizes);
  for (auto [axis, size] : llvm::enumerate(shape))
    rules.require(size, Requirement::AtLeast, rules.getConstant(0),
                  "the size of axis " + Twine(axis));
  return shape;
}

//===----------------------------------------------------------------------===//
// Constants and sizes
//===----------------------------------------------------------------------===//

LogicalResult ConstantOp::verify() {
  if (llvm::Error error = Tensor::checkAttr(getValue()))
    return emitOpError(toString(std::move(error)));
  return success();
}

OpFoldResult ConstantOp::fold(FoldAdaptor) { return getValue(); }

std::optional<Tensor> q::getConstant(Value value) {
  if (auto op = value.getDefiningOp<ConstantOp>())
    return Tensor::fromAttr(op.getValue());
  return std::nullopt;
}

bool q::isConstantWhere(Value value, function_ref<bool(double)> predicate) {
  std::optional<Tensor> tensor = getConstant(value);
  return tensor && llvm::all_of(llvm::seq(tensor->size()), [&](int64_t i) {
           return predicate(tensor->getFloat(i));
         });
}

bool q::isConstantZero(Value value) {
  return isConstantWhere(value, [](double x) { return x == 0; });
}

bool q::isRepeatedConstantWhere(Value value,
                                function_ref<bool(double)> predicate) {
  auto repeat = value.getDefiningOp<BroadcastOp>();
  return isConstantWhere(repeat ? repeat.getInput() : value, predicate);
}

bool q::isSameValue(Value a, Value b) {
  if (a == b || a.getType() != b.getType())
    return a == b;
  std::optional<Tensor> first = getConstant(a);
  std::optional<Tensor> second = getConstant(b);
  return first && second && first->getBytes() == second->getBytes();
}

OperandRange q::getDataOperands(Operation *op) {
  if (auto pad = dyn_cast<PadOp>(op); pad && pad.getValue())
    return op->getOperands().take_front(2);
  return isa<ConcatOp>(op) ? op->getOperands() : op->getOperands().take_front();
}

LogicalResult DimOp::verify() {
  return verifyAxes(*this, getAxisAttr().getInt(), rankOf(getInput()));
}

OpFoldResult DimOp::fold(FoldAdaptor) {
  if (int64_t size = shapeOf(getInput())[getAxis()];
      !ShapedType::isDynamic(size))
    return IntegerAttr::get(getType(), size);

  // A size read from a producer's operand leaves the producer with one user
  // fewer, which rewrites look for.
  std::optional<ShapeRules::Unknown> source =
      getSizeSource(getInput(), getAxisAttr().getInt());
  if (!source)
    return {};
  auto [value, axis] = *source;
  if (!axis)
    return value;
  getInputMutable().assign(value);
  setAxis(*axis);
  return getResult();
}

OpFoldResult FromSizesOp::fold(FoldAdaptor) {
  std::optional<SmallVector<int64_t>> sizes =
      getConstantIntValues(getAsOpFoldResult(getSizes()));
  return sizes ? DenseIntElementsAttr::get(getType(), *sizes) : nullptr;
}

SmallVector<AffineExpr> FromSizesOp::inferShape(ShapeRules &rules) {
  return {rules.getConstant(getNumOperands())};
}

LogicalResult ToSizeOp::verify() {
  int64_t count = getInput().getType().getNumElements();
  if (std::cmp_greater_equal(getPosition(), count))
    return emitOpError() << "expected a position below " << count << ", got "
                         << getPosition();
  return success();
}

OpFoldResult ToSizeOp::fold(FoldAdaptor) {
  if (auto list = getInput().getDefiningOp<FromSizesOp>())
    return list.getSizes()[getPosition()];
  std::optional<Tensor> known = getConstant(getInput());
  if (!known)
    return {};
  return IntegerAttr::get(getType(), known->getInt(getPositionAttr().getInt()));
}

LogicalResult IotaOp::verify() {
  return verifyMixed(*this, "size", getStaticSizes(), getSizes());
}

SmallVector<AffineExpr> IotaOp::inferShape(ShapeRules &rules) {
  return getRequestedShape(
      rules, getMixedValues(getStaticSizes(), getSizes(), getContext()));
}

//===----------------------------------------------------------------------===//
// ReshapeOp
//===----------------------------------------------------------------------===//

LogicalResult ReshapeOp::verify() {
  return verifyMixed(*this, "size", getStaticSizes(), getSizes());
}

SmallVector<AffineExpr> ReshapeOp::inferShape(ShapeRules &rules) {
  SmallVector<AffineExpr> shape = getRequestedShape(rules, getMixedSizes());
  auto count = [&](ArrayRef<AffineExpr> sizes) {
    return std::accumulate(sizes.begin(), sizes.end(), rules.getConstant(1),
                           std::multiplies());
  };
  rules.unify(count(shape), count(rules.getShape(getInput())),
              "the number of elements");
  return shape;
}

OpFoldResult ReshapeOp::fold(FoldAdaptor) {
  if (keepsShape(*this))
    return getInput();
  if (auto inner = getInput().getDefiningOp<ReshapeOp>()) {
    getInputMutable().assign(inner.getInput());
    return getResult();
  }
  return {};
}

//===----------------------------------------------------------------------===//
// TransposeOp
//===----------------------------------------------------------------------===//

LogicalResult TransposeOp::verify() {
  int64_t rank = rankOf(getInput());
  if (!std::ranges::is_permutation(getPermutation(),
                                   llvm::to_vector(llvm::seq(rank))))
    return emitOpError() << "expected a permutation of " << rank
                         << " axes, got [" << getPermutation() << "]";
  return success();
}

SmallVector<AffineExpr> TransposeOp::inferShape(ShapeRules &rules) {
  return applyPermutation(rules.getShape(getInput()), getPermutation());
}

OpFoldResult TransposeOp::fold(FoldAdaptor) {
  if (isIdentityPermutation(getPermutation()))
    return getInput();
  if (auto inner = getInput().getDefiningOp<TransposeOp>()) {
    setPermutation(applyPermutation(inner.getPermutation(), getPermutation()));
    getInputMutable().assign(inner.getInput());
    return getResult();
  }
  return {};
}

/// transpose(x) -> reshape(x) where only axes of size one move. Exact.
static LogicalResult transposeToReshape(TransposeOp op,
                                        PatternRewriter &rewriter) {
  ArrayRef<int64_t> shape = shapeOf(op.getInput());
  if (!llvm::is_sorted(llvm::filter_to_vector(
          op.getPermutation(), [&](int64_t axis) { return shape[axis] != 1; })))
    return rewriter.notifyMatchFailure(op, "elements change their order");
  GraphBuilder b(rewriter, op);
  rewriter.replaceOp(
      op, b.reshape(op.getInput(), applyPermutation(b.getShape(op.getInput()),
                                                    op.getPermutation())));
  return success();
}

/// transpose(broadcast(x)) -> broadcast(transpose(x)). Exact.
static LogicalResult transposeBeforeBroadcast(TransposeOp op,
                                              PatternRewriter &rewriter) {
  auto source = op.getInput().getDefiningOp<BroadcastOp>();
  if (!source)
    return rewriter.notifyMatchFailure(op, "input is not broadcast");
  SmallVector<int64_t> axes;
  SmallVector<int64_t> order;
  for (auto [position, axis] : llvm::enumerate(op.getPermutation())) {
    if (const int64_t *kept = llvm::find(source.getAxes(), axis);
        kept != source.getAxes().end()) {
      axes.push_back(static_cast<int64_t>(position));
      order.push_back(kept - source.getAxes().begin());
    }
  }
  GraphBuilder b(rewriter, op);
  auto [staticSizes, sizes] = decomposeMixedValues(
      applyPermutation(source.getMixedSizes(), op.getPermutation()));
  Value moved = b.transpose(source.getInput(), order);
  rewriter.replaceOpWithNewOp<BroadcastOp>(op, op.getType(), moved, axes, sizes,
                                           staticSizes);
  return success();
}

void TransposeOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                              MLIRContext *) {
  patterns.add(transposeBeforeBroadcast, /*benefit=*/2).add(transposeToReshape);
}

//===----------------------------------------------------------------------===//
// BroadcastOp
//===----------------------------------------------------------------------===//

LogicalResult BroadcastOp::verify() {
  return success(
      succeeded(verifyMixed(*this, "size", getStaticSizes(), getSizes())) &&
      succeeded(verifyOnePerAxis(*this, "axes", getAxes())) &&
      succeeded(verifyAxes(*this, getAxes(), std::ssize(getStaticSizes()))));
}

SmallVector<AffineExpr> BroadcastOp::inferShape(ShapeRules &rules) {
  SmallVector<AffineExpr> shape = getRequestedShape(rules, getMixedSizes());
  for (auto [size, axis] : llvm::zip(rules.getShape(getInput()), getAxes()))
    rules.unify(size, shape[axis], "the size given to axis " + Twine(axis));
  return shape;
}

OpFoldResult BroadcastOp::fold(FoldAdaptor) {
  if (keepsShape(*this))
    return getInput();
  if (auto inner = getInput().getDefiningOp<BroadcastOp>()) {
    setAxes(llvm::map_to_vector(inner.getAxes(),
                                [&](int64_t axis) { return getAxes()[axis]; }));
    getInputMutable().assign(inner.getInput());
    return getResult();
  }
  return {};
}

//===----------------------------------------------------------------------===//
// SliceOp
//===----------------------------------------------------------------------===//

LogicalResult SliceOp::verify() {
  if (llvm::is_contained(getStrides(), 0))
    return emitOpError("expected strides other than 0");
  if (failed(verifyModest(*this, "offsets", getStaticOffsets())) ||
      failed(verifyModest(*this, "strides", getStrides())))
    return failure();
  for (auto [size, stride] : llvm::zip(getStaticSizes(), getStrides()))
    if (size > 1 && (ShapedType::isDynamic(stride) ||
                     !countElements({size - 1, std::abs(stride)})))
      return emitOpError() << "expected a span of at most 2^48, got " << size
                           << " steps of " << stride;
  return success(
      succeeded(verifyOnePerAxis(*this, "offsets", getStaticOffsets())) &&
      succeeded(verifyOnePerAxis(*this, "sizes", getStaticSizes())) &&
      succeeded(verifyOnePerAxis(*this, "strides", getStrides())) &&
      succeeded(
          verifyMixed(*this, "offset", getStaticOffsets(), getOffsets())) &&
      succeeded(verifyMixed(*this, "size", getStaticSizes(), getSizes())));
}

SmallVector<AffineExpr> SliceOp::inferShape(ShapeRules &rules) {
  SmallVector<AffineExpr> shape = getRequestedShape(rules, getMixedSizes());
  SmallVector<AffineExpr> offsets = rules.getSizes(getMixedOffsets());
  for (int64_t axis : llvm::seq(rankOf(getInput()))) {
    AffineExpr lowest = offsets[axis];
    AffineExpr highest = lowest + (shape[axis] - 1) * getStrides()[axis];
    if (getStrides()[axis] < 0)
      std::swap(lowest, highest);
    rules.require(lowest, Requirement::AtLeast, rules.getConstant(0),
                  "the lowest index on axis " + Twine(axis));
    rules.require(highest, Requirement::AtMost,
                  rules.getDim(getInput(), axis) - 1,
                  "the highest index on axis " + Twine(axis));
  }
  return shape;
}

OpFoldResult SliceOp::fold(FoldAdaptor) {
  bool isWhole = getInput().getType() == getType() && getNumOperands() == 1 &&
                 llvm::all_of(getStrides(), [](int64_t s) { return s == 1; });
  return isWhole ? getInput() : Value();
}

//===----------------------------------------------------------------------===//
// PadOp
//===----------------------------------------------------------------------===//

LogicalResult PadOp::verify() {
  if (getMode().has_value() == (getValue() != nullptr))
    return emitOpError("expected either a value or a mode");
  for (auto [what, list, values] :
       {std::tuple("low pads", getLow(), getDynamicLow()),
        std::tuple("high pads", getHigh(), getDynamicHigh())})
    if (failed(verifyOnePerAxis(*this, what, list)) ||
        failed(verifyModest(*this, what, list)) ||
        failed(verifyMixed(*this, "pad", list, values)))
      return failure();
  return success();
}

SmallVector<AffineExpr> PadOp::inferShape(ShapeRules &rules) {
  SmallVector<AffineExpr> shape = rules.getShape(getInput());
  SmallVector<AffineExpr> lows = rules.getSizes(getMixedLow());
  SmallVector<AffineExpr> highs = rules.getSizes(getMixedHigh());
  for (auto [axis, size, low, high] : llvm::enumerate(shape, lows, highs)) {
    std::string subject = "the padding of axis " + std::to_string(axis);
    for (AffineExpr amount : {low, high}) {
      rules.require(amount, Requirement::AtLeast, rules.getConstant(0),
                    subject);
      rules.require(amount, Requirement::AtMost,
                    rules.getConstant(kMaxElements), subject);
    }
    // The bound is 1 if there is any padding, and else 0.
    if (getMode() && low + high != 0)
      rules.require(size, Requirement::AtLeast,
                    (low + high).ceilDiv(4 * kMaxElements),
                    "the size of axis " + Twine(axis));
    size = size + low + high;
  }
  return shape;
}

OpFoldResult PadOp::fold(FoldAdaptor) {
  return hasPadding(getLow(), getHigh()) ? Value() : getInput();
}

//===----------------------------------------------------------------------===//
// GatherOp
//===----------------------------------------------------------------------===//

LogicalResult GatherOp::verify() {
  int64_t rank = rankOf(getInput());
  if (getBatched() && (rank < 2 || rankOf(getIndices()) != rank ||
                       getAxisAttr().getInt() != rank - 1))
    return emitOpError() << "expected a batched gather on the last of two or "
                            "more axes, with indices of rank "
                         << rank;
  return verifyAxes(*this, getAxisAttr().getInt(), rankOf(getInput()));
}

SmallVector<AffineExpr> GatherOp::inferShape(ShapeRules &rules) {
  SmallVector<AffineExpr> shape = rules.getShape(getInput());
  SmallVector<AffineExpr> indices = rules.getShape(getIndices());
  // The bound is 1 if there is any index, and else 0.
  AffineExpr bound = rules.getConstant(1);
  if (shapeOf(getInput())[getAxis()] < 1)
    for (AffineExpr size : indices)
      bound = bound * size.ceilDiv(kMaxElements);
  rules.require(shape[getAxis()], Requirement::AtLeast, bound,
                "the size of the gathered axis");
  if (getBatched()) {
    for (uint64_t axis = 0; axis < getAxis(); ++axis)
      indices[axis] = rules.unify(indices[axis], shape[axis],
                                  "axis " + Twine(axis) + " of the indices");
    return indices;
  }
  shape.insert(shape.erase(shape.begin() + getAxis()), indices.begin(),
               indices.end());
  return shape;
}

//===----------------------------------------------------------------------===//
// ConcatOp
//===----------------------------------------------------------------------===//

LogicalResult ConcatOp::verify() {
  // SameOperandsAndResultElementType has checked that there is an operand.
  int64_t rank = rankOf(getOperand(0));
  for (auto [i, input] : llvm::enumerate(getInputs()))
    if (rankOf(input) != rank)
      return emitOpError() << "expected operand " << i << " to have rank "
                           << rank << ", got " << rankOf(input);
  return verifyAxes(*this, getAxisAttr().getInt(), rank);
}

SmallVector<AffineExpr> ConcatOp::inferShape(ShapeRules &rules) {
  SmallVector<AffineExpr> shape = rules.getShape(getOperand(0));
  for (unsigned i = 1; i < getNumOperands(); ++i)
    for (auto [axis, size] : llvm::enumerate(rules.getShape(getOperand(i))))
      shape[axis] =
          axis == getAxis()
              ? shape[axis] + size
              : rules.unify(size, shape[axis],
                            "axis " + Twine(axis) + " of operand " + Twine(i));
  return shape;
}

OpFoldResult ConcatOp::fold(FoldAdaptor) {
  return getNumOperands() == 1 ? getOperand(0) : Value();
}
