//===- SizeAnalysis.cpp - What the IR says about sizes --------------------===//

#include "SizeAnalysis.h"

#include "QDialect/Support/SizeAlgebra.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::q;

/// Keeps the recursion within the stack. Nothing is known of what lies deeper.
static constexpr int kMaxAnalysisDepth = 200;

static const SizeSourceInterface *getSizeSource(Operation *op) {
  return op ? dyn_cast_if_present<SizeSourceInterface>(op->getDialect())
            : nullptr;
}

bool q::isModelSize(OpFoldResult size) {
  auto value = dyn_cast<Value>(size);
  Operation *op = value ? value.getDefiningOp() : nullptr;
  while (op && isa_and_present<arith::ArithDialect>(op->getDialect())) {
    auto unknown = llvm::find_if(op->getOperands(), [](Value operand) {
      return !operand.getDefiningOp<arith::ConstantOp>();
    });
    op = unknown == op->operand_end() ? nullptr : (*unknown).getDefiningOp();
  }
  return getSizeSource(op);
}

bool SizeAnalysis::precedes(Operation *op) const {
  Block *block = position.getBlock();
  Block::iterator next = position.getPoint();
  while (block && block != op->getBlock()) {
    Operation *owner = block->getParentOp();
    if (!owner)
      return false;
    block = owner->getBlock();
    next = owner->getIterator();
  }
  return block && (next == block->end() || op->isBeforeInBlock(&*next));
}

Polynomial SizeAnalysis::expand(OpFoldResult size) {
  if (std::optional<int64_t> constant = getConstantIntValue(size))
    return *constant;
  auto value = cast<Value>(size);
  Operation *op = value.getDefiningOp();
  if (!isa_and_present<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op) ||
      depth > kMaxAnalysisDepth)
    return {1, {value}};
  if (auto known = expansions.find(value); known != expansions.end())
    return known->second;

  llvm::SaveAndRestore deeper(depth, depth + 1);
  Polynomial x = expand(op->getOperand(0));
  Polynomial y = expand(op->getOperand(1));
  Polynomial result = isa<arith::MulIOp>(op)
                          ? x * y
                          : x + y * (isa<arith::AddIOp>(op) ? 1 : -1);
  return expansions[value] = result.isShort() ? result : Polynomial(1, {value});
}

//===----------------------------------------------------------------------===//
// Bounds
//===----------------------------------------------------------------------===//

static SizeBounds addBounds(SizeBounds x, SizeBounds y) {
  bool depends = x.dependsOnElements || y.dependsOnElements;
  SizeBounds sum{0, 0, depends};
  if (llvm::AddOverflow(x.low, y.low, sum.low) ||
      llvm::AddOverflow(x.high, y.high, sum.high))
    return {.dependsOnElements = depends};
  return sum;
}

static SizeBounds multiplyBounds(SizeBounds x, SizeBounds y) {
  // A product of axes' sizes counts elements or bytes, so it stays below this.
  static constexpr int64_t kMaxProduct = kMaxElements << 8;
  bool depends = x.dependsOnElements || y.dependsOnElements;
  bool saturates = !depends && std::min(x.low, y.low) >= -kMaxProduct &&
                   std::max(x.high, y.high) <= kMaxProduct;
  SizeBounds product{INT64_MAX, INT64_MIN, depends};
  for (int64_t left : {x.low, x.high}) {
    for (int64_t right : {y.low, y.high}) {
      int64_t corner = 0;
      if (llvm::MulOverflow(left, right, corner)) {
        if (!saturates || (left == x.low && right == y.low))
          return {.dependsOnElements = depends};
        corner = (left < 0) == (right < 0) ? INT64_MAX : INT64_MIN;
      }
      if (saturates && (left != x.low || right != y.low))
        corner = std::clamp(corner, -kMaxProduct, kMaxProduct);
      product.low = std::min(product.low, corner);
      product.high = std::max(product.high, corner);
    }
  }
  return product;
}

SizeBounds SizeAnalysis::getBounds(const Polynomial &sum) {
  SizeBounds total{0, 0, false};
  for (const auto &[factors, coefficient] : sum.getTerms()) {
    SizeBounds term{coefficient, coefficient, false};
    for (Value factor : factors)
      term = multiplyBounds(term, getFactorBounds(factor));
    total = addBounds(total, term);
  }
  return total;
}

SizeBounds SizeAnalysis::getBounds(OpFoldResult size) {
  SizeBounds bounds = getBounds(expand(size));
  return getConstantIntValue(size) ? bounds
                                   : applyAssertions(cast<Value>(size), bounds);
}

SizeBounds SizeAnalysis::getFactorBounds(Value factor) {
  if (auto known = factorBounds.find(factor); known != factorBounds.end())
    return known->second;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  Operation *op = factor.getDefiningOp();
  SizeBounds bounds =
      op && depth <= kMaxAnalysisDepth ? inferFactorBounds(op) : SizeBounds();
  return factorBounds[factor] = applyAssertions(factor, bounds);
}

SizeBounds SizeAnalysis::inferFactorBounds(Operation *op) {
  if (const SizeSourceInterface *source = getSizeSource(op))
    return source->givesAxisSize(op) ? SizeBounds{0, kMaxElements, false}
                                     : SizeBounds();
  bool depends = !isa_and_present<arith::ArithDialect>(op->getDialect()) ||
                 llvm::any_of(op->getOperands(), [&](Value operand) {
                   return getBounds(operand).dependsOnElements;
                 });
  if (!isa<arith::DivUIOp, arith::RemUIOp, arith::MinSIOp, arith::MaxSIOp,
           arith::SelectOp>(op))
    return {.dependsOnElements = depends};
  SizeBounds x = getBounds(op->getOperands().take_back(2).front());
  SizeBounds y = getBounds(op->getOperands().back());
  if (isa<arith::MinSIOp>(op))
    return {std::min(x.low, y.low), std::min(x.high, y.high), depends};
  if (isa<arith::MaxSIOp>(op))
    return {std::max(x.low, y.low), std::max(x.high, y.high), depends};
  if (isa<arith::SelectOp>(op))
    return {std::min(x.low, y.low), std::max(x.high, y.high), depends};
  if (y.low > 0 && isa<arith::RemUIOp>(op))
    return {0, y.high - 1, depends};
  if (y.low > 0 && x.low >= 0)
    return {x.low / y.high, x.high / y.low, depends};
  return {.dependsOnElements = depends};
}

SizeBounds SizeAnalysis::applyAssertions(Value size, SizeBounds bounds) const {
  using enum arith::CmpIPredicate;
  for (Operation *user : size.getUsers()) {
    auto test = dyn_cast<arith::CmpIOp>(user);
    std::optional<int64_t> limit =
        test ? getConstantIntValue(test.getRhs()) : std::nullopt;
    if (!limit || llvm::none_of(test->getUsers(), [&](Operation *check) {
          return isa<cf::AssertOp>(check) && precedes(check);
        }))
      continue;
    if (test.getPredicate() == sge || test.getPredicate() == eq)
      bounds.low = std::clamp(*limit, bounds.low, bounds.high);
    if (test.getPredicate() == sle || test.getPredicate() == eq)
      bounds.high = std::clamp(*limit, bounds.low, bounds.high);
  }
  return bounds;
}

bool SizeAnalysis::isAtMost(OpFoldResult x, OpFoldResult y, int levels) {
  if (x == y || getBounds(x).high <= getBounds(y).low)
    return true;
  Polynomial left = expand(x);
  Polynomial right = expand(y);
  if (getBounds(left).isFinite() && getBounds(right).isFinite() &&
      getBounds(right - left).low >= 0)
    return true;
  if (levels == 0)
    return false;

  auto getProducer = [](OpFoldResult size) {
    return isa<Value>(size) ? cast<Value>(size).getDefiningOp() : nullptr;
  };
  auto isBelow = [&](Value part) { return isAtMost(part, y, levels - 1); };
  auto isAbove = [&](Value part) { return isAtMost(x, part, levels - 1); };
  Operation *lower = getProducer(x);
  Operation *upper = getProducer(y);
  if (auto quotient = dyn_cast_if_present<arith::DivUIOp>(lower))
    if (getBounds(quotient.getLhs()).low >= 0 && isBelow(quotient.getLhs()))
      return true;
  return (isa_and_present<arith::MinSIOp>(lower) &&
          llvm::any_of(lower->getOperands(), isBelow)) ||
         (isa_and_present<arith::MaxSIOp>(lower) &&
          llvm::all_of(lower->getOperands(), isBelow)) ||
         (isa_and_present<arith::MaxSIOp>(upper) &&
          llvm::any_of(upper->getOperands(), isAbove)) ||
         (isa_and_present<arith::MinSIOp>(upper) &&
          llvm::all_of(upper->getOperands(), isAbove));
}
