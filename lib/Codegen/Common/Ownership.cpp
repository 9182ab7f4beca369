//===- Ownership.cpp - Who may overwrite or free a buffer -----------------===//

#include "Ownership.h"

#include "QDialect/Codegen/Common/Buffers.h"
#include "QDialect/Support/Marks.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::q;

std::optional<unsigned> q::getUpdatedArgument(func::FuncOp kernel) {
  if (!kernel || kernel.isExternal())
    return std::nullopt;
  for (auto loop : kernel.getOps<scf::ForOp>())
    if (loop->hasAttr(kUpdateAttr))
      if (auto input = dyn_cast<BlockArgument>(loop.getInitArgs().front()))
        return input.getArgNumber();
  return std::nullopt;
}

bool q::isControlFlow(Operation *op) {
  return isa<scf::ForOp, scf::WhileOp, scf::IfOp, scf::YieldOp,
             scf::ConditionOp>(op);
}

static bool isView(Operation *op) {
  return isa_and_present<ViewLikeOpInterface, tensor::CastOp,
                         tensor::CollapseShapeOp, tensor::ExpandShapeOp>(op);
}

SmallVector<OpOperand *> q::getAccesses(Value shaped) {
  SmallVector<OpOperand *> accesses;
  for (SmallVector<Value> views = {shaped}; !views.empty();) {
    for (OpOperand &use : views.pop_back_val().getUses()) {
      if (isView(use.getOwner()))
        views.push_back(use.getOwner()->getResult(0));
      else if (!isa<tensor::DimOp, memref::DimOp>(use.getOwner()))
        accesses.push_back(&use);
    }
  }
  return accesses;
}

static Value skipViews(Value tensor) {
  while (isView(tensor.getDefiningOp()))
    tensor = tensor.getDefiningOp()->getOperand(0);
  return tensor;
}

namespace {
class CopyInserter {
public:
  explicit CopyInserter(ModuleOp module) : symbols(module) {}
  /// Producers must be visited first.
  void visit(Operation *op);

private:
  bool mayTakeOver(OpOperand &use) const;
  void copyUnlessFree(OpOperand &use);

  SymbolTable symbols;
  DenseMap<Type, func::FuncOp> copiers;
  /// The results of updates that lie in the memory of the model's caller.
  DenseSet<Value> inCaches;
};
} // namespace

bool CopyInserter::mayTakeOver(OpOperand &use) const {
  Operation *taker = use.getOwner();
  Value whole = skipViews(use.get());
  // What comes from outside a loop is read again by the next iteration.
  Block *block = whole.getParentBlock();
  if (block != taker->getBlock())
    return false;
  Operation *source =
      whole.getDefiningOp() ? whole.getDefiningOp() : block->getParentOp();
  bool isOwned = isCache(whole) || inCaches.contains(whole)
                     ? !isControlFlow(taker)
                     : isa<func::CallOp>(source) || isControlFlow(source);
  return isOwned && llvm::all_of(getAccesses(whole), [&](OpOperand *other) {
           return other == &use ||
                  block->findAncestorOpInBlock(*other->getOwner())
                      ->isBeforeInBlock(taker);
         });
}

void CopyInserter::copyUnlessFree(OpOperand &use) {
  Type type = use.get().getType();
  if (!isa<TensorType>(type) || mayTakeOver(use))
    return;
  ImplicitLocOpBuilder b(use.getOwner()->getLoc(), use.getOwner());
  func::FuncOp &copier = copiers[type];
  if (!copier) {
    copier =
        func::FuncOp::create(b.getLoc(), "copy", b.getFunctionType(type, type));
    copier.setPrivate();
    copier->setAttr(kKernelAttr, b.getUnitAttr());
    Block *body = copier.addEntryBlock();
    OpBuilder::atBlockEnd(body).create<func::ReturnOp>(b.getLoc(),
                                                       body->getArguments());
    symbols.insert(copier);
  }
  use.set(b.create<func::CallOp>(copier, use.get()).getResult(0));
}

void CopyInserter::visit(Operation *op) {
  if (isControlFlow(op))
    for (OpOperand &operand : op->getOpOperands())
      copyUnlessFree(operand);
  auto call = dyn_cast<func::CallOp>(op);
  std::optional<unsigned> updated =
      call ? getUpdatedArgument(symbols.lookup<func::FuncOp>(call.getCallee()))
           : std::nullopt;
  if (!updated)
    return;
  copyUnlessFree(op->getOpOperand(*updated));
  if (Value whole = skipViews(op->getOperand(*updated));
      isCache(whole) || inCaches.contains(whole))
    inCaches.insert(op->getResult(0));
}

void q::insertCopies(ModuleOp module) {
  CopyInserter inserter(module);
  for (auto function : llvm::to_vector(module.getOps<func::FuncOp>()))
    if (!function->hasAttr(kKernelAttr))
      function.walk([&](Operation *op) { inserter.visit(op); });
}
