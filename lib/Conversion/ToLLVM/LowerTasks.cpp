//===- LowerTasks.cpp - Launches loops on the thread pool -----------------===//

#include "QDialect/Conversion/Passes.h"

#include "QDialect/Support/Marks.h"
#include "RuntimeBuilder.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::q {
#define GEN_PASS_DEF_LOWERTASKSPASS
#include "QDialect/Conversion/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

/// Makes one task of `ops`, but for those whose results are needed after `end`.
static void wrapInTask(RuntimeBuilder &b, ArrayRef<Operation *> ops,
                       Operation *end) {
  b.setInsertionPoint(end);
  auto task = b.create<scf::ForallOp>(ArrayRef<OpFoldResult>(b.getIndexAttr(1)),
                                      ValueRange(), std::nullopt);
  auto isInside = [&](Operation *user) { return task->isAncestor(user); };
  for (Operation *op : llvm::reverse(ops))
    if (llvm::all_of(op->getUsers(), isInside))
      op->moveBefore(&task.getBody()->front());
}

/// Only tasks have scratch memory, and they do not nest. So the code between a
/// kernel's parallel loops becomes a task of its own if it allocates.
static void wrapAllocations(RuntimeBuilder &b, func::FuncOp kernel) {
  SmallVector<Operation *> run;
  for (Operation &op : kernel.front()) {
    if (!isa<scf::ForallOp, func::ReturnOp>(op)) {
      run.push_back(&op);
      continue;
    }
    if (llvm::any_of(run, llvm::IsaPred<memref::AllocOp>))
      wrapInTask(b, run, &op);
    run.clear();
  }
}

/// Moves the computation of `value` out of the loop, unless it needs the loop.
static LogicalResult hoist(Value value, scf::ForallOp loop) {
  if (!loop.getRegion().isAncestor(value.getParentRegion()))
    return success();
  Operation *op = value.getDefiningOp();
  if (!op || !isMemoryEffectFree(op) || op->getNumRegions() > 0)
    return failure();
  for (Value operand : op->getOperands())
    if (failed(hoist(operand, loop)))
      return failure();
  op->moveBefore(loop);
  return success();
}

/// Places the loop's buffers one after the other in `scratch`, a new argument
/// of its body. Returns their total size.
static FailureOr<Size> carveScratch(RuntimeBuilder &b, scf::ForallOp loop) {
  Value scratch = loop.getBody()->addArgument(b.getPointerType(), b.getLoc());
  Size bytes = 0;
  for (auto dealloc :
       llvm::to_vector(loop.getBody()->getOps<memref::DeallocOp>()))
    dealloc.erase();
  for (auto alloc :
       llvm::to_vector(loop.getBody()->getOps<memref::AllocOp>())) {
    if (!b.canMakeBuffer(alloc.getType()))
      return alloc.emitOpError("expected a row-major buffer of numbers");
    for (Value size : alloc.getDynamicSizes())
      if (failed(hoist(size, loop)))
        return alloc.emitOpError("has a size that varies between tasks");
    SmallVector<Size> shape = toSizes(b, alloc.getMixedSizes());
    b.setInsertionPoint(alloc);
    Value start =
        b.getAddress(b.getI8Type(), scratch, {b.toLLVM(bytes.materialize(b))});
    alloc.replaceAllUsesWith(b.makeBuffer(alloc.getType(), start, shape));
    b.setInsertionPoint(loop);
    bytes = bytes + getAlignedBytes(b.getStorageType(alloc), shape);
    alloc.erase();
  }
  return bytes;
}

/// Moves the loop's body, which has its scratch argument, to a `QrtTask`.
static func::FuncOp outlineTask(RuntimeBuilder &b, scf::ForallOp loop,
                                ArrayRef<Value> captured, Type closureType) {
  auto kernel = loop->getParentOfType<func::FuncOp>();
  Type pointer = b.getPointerType();
  auto task = func::FuncOp::create(
      b.getLoc(), (kernel.getName() + "_task").str(),
      b.getFunctionType({pointer, b.getIndexType(), pointer}, {}));
  task.setPrivate();
  b.getSymbols().insert(task, kernel->getIterator());
  task.getBody().takeBody(loop.getRegion());

  Block &body = task.front();
  Value closure = body.insertArgument(0U, pointer, b.getLoc());
  b.setInsertionPointToStart(&body);
  int32_t field = 0;
  for (Value value : captured) {
    Value copy;
    if (matchPattern(value, m_Constant()))
      copy = b.clone(*value.getDefiningOp())->getResult(0);
    else
      copy = b.castTo(value.getType(),
                      b.create<LLVM::LoadOp>(
                          b.convertType(value.getType()),
                          b.getAddress(closureType, closure, {0, field++})));
    replaceAllUsesInRegionWith(value, copy, task.getBody());
  }
  body.getTerminator()->erase();
  b.setInsertionPointToEnd(&body);
  b.create<func::ReturnOp>();
  return task;
}

static LogicalResult launch(RuntimeBuilder &b, scf::ForallOp loop,
                            Value context) {
  if (loop.getRank() != 1 || !loop.isNormalized() || loop.getNumResults() > 0)
    return loop.emitOpError("expected one normalized loop over buffers");
  b.setLoc(loop.getLoc());
  FailureOr<Size> scratchBytes = carveScratch(b, loop);
  if (failed(scratchBytes))
    return failure();

  SetVector<Value> captured;
  getUsedValuesDefinedAbove(loop.getRegion(), captured);
  b.setInsertionPoint(loop);
  SmallVector<Value> fields;
  for (Value value : captured)
    if (!matchPattern(value, m_Constant()))
      fields.push_back(b.toLLVM(value));
  auto closureType = LLVM::LLVMStructType::getLiteral(
      b.getContext(), llvm::to_vector(ValueRange(fields).getTypes()));
  Value closure = b.storeOnStack(fields);
  Value count = Size(b, loop.getMixedUpperBound().front()).materialize(b);

  func::FuncOp task = outlineTask(b, loop, captured.getArrayRef(), closureType);
  b.setInsertionPoint(loop);
  Value address =
      b.create<func::ConstantOp>(task.getFunctionType(), task.getName());
  b.call("qrtLaunch", Type(),
         {context, address, closure, count, scratchBytes->materialize(b)});
  loop.erase();
  return success();
}

static void countThreads(RuntimeBuilder &b, func::FuncOp function,
                         Value context) {
  for (auto count :
       llvm::to_vector(function.getOps<UnrealizedConversionCastOp>())) {
    if (!count->hasAttr(kThreadCountAttr))
      continue;
    b.setInsertionPoint(count);
    Value threads = b.call("qrtCountThreads", b.getI64Type(), context);
    count->replaceAllUsesWith(
        b.create<arith::IndexCastOp>(b.getIndexType(), threads));
    count.erase();
  }
}

namespace {
struct LowerTasks : q::impl::LowerTasksPassBase<LowerTasks> {
  void runOnOperation() override {
    RuntimeBuilder b(getOperation());
    for (auto function :
         llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      (void)function.insertArgument(0, b.getPointerType(), nullptr,
                                    function.getLoc());
      if (function.isExternal())
        continue;
      Value context = function.getArgument(0);
      function.walk(
          [&](func::CallOp call) { call->insertOperands(0, context); });
      function.walk([&](LLVM::CallOp call) {
        if (call->removeAttr(kNeedsContextAttr) && call.getNumOperands() > 0)
          call.setOperand(0, context);
      });
      countThreads(b, function, context);
      if (function->hasAttr(kKernelAttr))
        wrapAllocations(b, function);
      for (auto loop : llvm::to_vector(function.getOps<scf::ForallOp>()))
        if (failed(launch(b, loop, context)))
          return signalPassFailure();
    }
  }
};
} // namespace
