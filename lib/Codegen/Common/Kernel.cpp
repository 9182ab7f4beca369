//===- Kernel.cpp - A kernel that awaits its schedule ---------------------===//

#include "QDialect/Codegen/Common/Kernel.h"

#include "QDialect/Codegen/Common/Buffers.h"
#include "QDialect/Codegen/Common/ElementReader.h"
#include "QDialect/Support/Values.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::q;

std::unique_ptr<Kernel> Kernel::getUnchecked(func::FuncOp function) {
  auto stores = function.getOps<bufferization::MaterializeInDestinationOp>();
  if (!llvm::hasSingleElement(stores))
    return nullptr;
  return std::unique_ptr<Kernel>(new Kernel(*stores.begin()));
}

std::unique_ptr<Kernel> Kernel::get(func::FuncOp function) {
  std::unique_ptr<Kernel> kernel = getUnchecked(function);
  if (!kernel)
    return nullptr;
  for (Operation &op : function.front()) {
    // A schedule may write the parts of a concatenation one after the other.
    bool isParts = isa<tensor::ConcatOp>(op) && op.hasOneUse() &&
                   kernel->getResult().getDefiningOp() == &op;
    if (llvm::any_of(op.getResultTypes(), llvm::IsaPred<TensorType>) &&
        !isParts && !ElementReader::canRead(&op))
      return nullptr;
  }
  return kernel;
}

SmallVector<Size> Kernel::getShape(Value shaped) {
  auto [entry, isNew] = shapes.try_emplace(shaped);
  if (isNew) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointAfterValue(shaped);
    entry->second =
        isa<MemRefType>(shaped.getType())
            ? getBufferShape(b, shaped)
            : toSizes(b, tensor::getMixedSizes(b, b.getLoc(), shaped));
  }
  return entry->second;
}

/// Whether each element of `result` needs only the same element of `sums`.
static bool followsInPlace(Value sums, Value result) {
  if (sums == result)
    return true;
  SetVector<Operation *> users(llvm::from_range, sums.getUsers());
  DenseSet<Value> tail = {sums};
  for (size_t i = 0; i < users.size(); ++i) {
    auto op = dyn_cast<linalg::GenericOp>(users[i]);
    if (op) {
      tail.insert(op.getResult(0));
      if (op.getResult(0) != result)
        users.insert_range(op->getUsers());
    } else if (!isa<tensor::DimOp>(users[i])) {
      return false;
    }
  }
  return tail.contains(result) && llvm::all_of(users, [&](Operation *user) {
           auto op = dyn_cast<linalg::GenericOp>(user);
           return !op ||
                  (op.getNumReductionLoops() == 0 &&
                   llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) {
                     return !tail.contains(operand.get()) ||
                            op.getMatchingIndexingMap(&operand).isIdentity();
                   }));
         });
}

bool Kernel::hasTailAfter(Value sums) {
  return !llvm::is_contained(shapeOf(getResult()), 0) &&
         followsInPlace(sums, getResult());
}

linalg::GenericOp Kernel::findOnlyReduction() {
  auto reductions = llvm::filter_to_vector(
      store->getBlock()->getOps<linalg::GenericOp>(),
      [](linalg::GenericOp op) { return op.getNumReductionLoops() > 0; });
  if (reductions.size() != 1 || !hasTailAfter(reductions.front().getResult(0)))
    return nullptr;
  return reductions.front();
}

Size Kernel::getLoopSize(linalg::GenericOp op, unsigned loop) {
  Value operand;
  unsigned axis = 0;
  (void)cast<linalg::LinalgOp>(*op).mapIterationSpaceDimToOperandDim(
      loop, operand, axis);
  return getShape(operand)[axis];
}

Value Kernel::flatten(Value buffer) {
  if (rankOf(buffer) == 1)
    return buffer;
  Value &flat = flattened[buffer];
  if (!flat) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointAfterValue(buffer);
    Size count = product(getBufferShape(b, buffer));
    auto type = MemRefType::get(count.getOr(ShapedType::kDynamic),
                                elementTypeOf(buffer));
    flat = reshapeBuffer(b, buffer, type, count);
  }
  return flat;
}

Value Kernel::loadScalar(Value buffer) {
  Value &scalar = scalars[buffer];
  if (!scalar) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointAfterValue(scalarAnchor ? scalarAnchor->getResult(0)
                                               : buffer);
    scalar = b.create<memref::LoadOp>(buffer, ValueRange());
  }
  return scalar;
}

void Kernel::withLocalScalars(function_ref<void()> body) {
  llvm::SaveAndRestore outerScalars(scalars, DenseMap<Value, Value>());
  llvm::SaveAndRestore outerAnchor(scalarAnchor,
                                   Size(0).materialize(b).getDefiningOp());
  body();
}

LogicalResult Kernel::finish() {
  auto function = store->getParentOfType<func::FuncOp>();
  store.erase();
  // The padding value is the one element that is read outside the loops.
  for (auto read : llvm::to_vector(function.getOps<tensor::ExtractOp>()))
    if (Value buffer = getArgumentBuffer(read.getTensor());
        buffer && !rankOf(buffer))
      read.replaceAllUsesWith(loadScalar(buffer));
  return resolveTensorSizes(function);
}

Value q::getArgumentBuffer(Value tensor) {
  auto op = tensor.getDefiningOp<bufferization::ToTensorOp>();
  return op ? op.getBuffer() : Value();
}
