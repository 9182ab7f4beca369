//===- FoldConstants.cpp - Evaluates what is known ------------------------===//

#include "QDialect/Dialect/Transforms/Passes.h"

#include "QDialect/Evaluator/Evaluator.h"
#include "Rewriting.h"

namespace mlir::q {
#define GEN_PASS_DEF_FOLDCONSTANTSPASS
#include "QDialect/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

/// A folded value may have this many elements, however small its sources.
static constexpr int64_t kFreeElements = 1 << 16;

namespace {
/// Evaluates lazily and makes constants only of the ends of chains, so that no
/// intermediate copy of the weights stays behind in the context.
class Folder {
public:
  explicit Folder(bool widensWeights) : widensWeights(widensWeights) {}

  /// Records whether `op` can be folded. Producers must be visited first.
  void visit(Operation *op);
  /// Whether the result should become a constant.
  bool isEndOfChain(Operation *op) const;
  llvm::Expected<Tensor> getValue(Value value);
  void forget(Value value) { shared.erase(value); }

private:
  struct Known {
    /// How many elements the constants behind the value hold.
    int64_t sourceElements;
    /// False for values that serve only to fold their users.
    bool mayBecomeConstant;
    /// A broadcast that may be expanded only beside weights of its own size.
    bool isOversized = false;
  };

  bool widensWeights;
  DenseMap<Value, Known> known;
  /// Values with several users, which would otherwise be computed for each.
  DenseMap<Value, Tensor> shared;
};

struct FoldConstants : q::impl::FoldConstantsPassBase<FoldConstants> {
  using Base::Base;
  void runOnOperation() override;
};
} // namespace

/// Whether `op` dequantizes with a cast. Scales and small tensors do not count.
static bool isWeightCast(Operation *op) {
  auto cast = dyn_cast<CastOp>(op);
  if (!cast || cast.getType().getNumElements() <= 64)
    return false;
  Type from = elementTypeOf(cast.getInput());
  Type to = elementTypeOf(cast);
  return isa<FloatType>(to) && !from.isInteger(1) &&
         !isa<Float8E8M0FNUType>(from) &&
         from.getIntOrFloatBitWidth() <
             std::min(to.getIntOrFloatBitWidth(), 32U);
}

void Folder::visit(Operation *op) {
  if (!isa<ConstantOp, ShapedOpInterface>(op))
    return;
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  if (!type.hasStaticShape())
    return;
  int64_t elements = type.getNumElements();
  if (isa<ConstantOp>(op)) {
    known[op->getResult(0)] = {elements, true};
    return;
  }

  int64_t sources = 0;
  bool followsDequantize = false;
  for (Value operand : op->getOperands()) {
    auto entry = known.find(operand);
    if (entry == known.end() ||
        (entry->second.isOversized && !op->hasTrait<Pointwise>()))
      return;
    sources = std::min(sources + entry->second.sourceElements, kMaxElements);
    followsDequantize |= !entry->second.mayBecomeConstant &&
                         !operand.getDefiningOp<BroadcastOp>();
  }
  bool isOversized = elements > std::max(2 * sources, kFreeElements);
  if (isOversized && !isa<BroadcastOp>(op))
    return;
  // Dequantized values stay as they are, until something stores them again.
  bool isStored = isa<QuantizeOp>(op) || !isa<FloatType>(type.getElementType());
  bool isBias =
      isa<DequantizeOp>(op) && elementTypeOf(op->getOperand(0)).isInteger(32);
  bool staysLazy = isa<BroadcastOp>(op) ||
                   (isa<DequantizeOp>(op) && !(isBias && widensWeights)) ||
                   (followsDequantize && !isStored) ||
                   (!widensWeights && isWeightCast(op));
  known[op->getResult(0)] = {sources, !staysLazy, isOversized};
}

bool Folder::isEndOfChain(Operation *op) const {
  // Users were replaced first, so those that remain need the value.
  return !op->use_empty() && known.lookup(op->getResult(0)).mayBecomeConstant;
}

llvm::Expected<Tensor> Folder::getValue(Value root) {
  // A worklist, since a chain may be longer than the stack is deep.
  DenseMap<Value, Tensor> pending;
  auto find = [&](Value value) -> std::optional<Tensor> {
    DenseMap<Value, Tensor> &values = value.hasOneUse() ? pending : shared;
    if (auto entry = values.find(value); entry != values.end())
      return entry->second;
    return getConstant(value);
  };
  SmallVector<Value> worklist = {root};
  while (!worklist.empty()) {
    Value value = worklist.back();
    if (find(value)) {
      worklist.pop_back();
      continue;
    }
    Operation *op = value.getDefiningOp();
    SmallVector<Tensor> operands;
    for (Value operand : op->getOperands()) {
      if (std::optional<Tensor> tensor = find(operand))
        operands.push_back(*tensor);
      else
        worklist.push_back(operand);
    }
    if (operands.size() < op->getNumOperands())
      continue;
    llvm::Expected<Tensor> result = evaluateOp(op, operands);
    if (!result)
      return result;
    for (Value operand : op->getOperands())
      pending.erase(operand);
    (value.hasOneUse() ? pending : shared)[value] = *result;
  }
  return *find(root);
}

void FoldConstants::runOnOperation() {
  Folder folder(widenWeights);
  SmallVector<Operation *> candidates;
  getOperation().walk([&](Operation *op) {
    folder.visit(op);
    if (isa<ShapedOpInterface>(op))
      candidates.push_back(op);
  });

  for (Operation *op : llvm::reverse(candidates)) {
    if (folder.isEndOfChain(op)) {
      llvm::Expected<Tensor> value = folder.getValue(op->getResult(0));
      if (!value) {
        op->emitOpError(toString(value.takeError()));
        return signalPassFailure();
      }
      op->getResult(0).replaceAllUsesWith(GraphBuilder(op).constant(*value));
    }
    // Erasing waits, so that no new value takes the address of a recorded one.
    if (op->use_empty()) {
      op->dropAllReferences();
      folder.forget(op->getResult(0));
    }
  }
  for (Operation *op : llvm::reverse(candidates))
    if (op->use_empty())
      op->erase();
  eraseUnusedOps(getOperation());
}
