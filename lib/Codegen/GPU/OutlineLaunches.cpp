//===- OutlineLaunches.cpp - Separates device code ------------------------===//

#include "QDialect/Codegen/GPU/Passes.h"

#include "Dialects.h"
#include "QDialect/Codegen/Common/Buffers.h"
#include "QDialect/Support/Marks.h"
#include "QDialect/Support/Values.h"
#include "mlir/Dialect/GPU/Utils/GPUUtils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::q {
#define GEN_PASS_DEF_OUTLINELAUNCHESPASS
#include "QDialect/Codegen/GPU/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

/// Copies into the launch all that it needs, back to the function's arguments.
static void sinkDependencies(gpu::LaunchOp launch) {
  SetVector<Value> needed;
  getUsedValuesDefinedAbove(launch.getBody(), needed);
  for (size_t i = 0; i < needed.size(); ++i)
    if (Operation *op = needed[i].getDefiningOp())
      needed.insert_range(op->getOperands());

  auto b = OpBuilder::atBlockBegin(&launch.getBody().front());
  IRMapping copies;
  for (Operation &op :
       llvm::make_range(launch->getBlock()->begin(), launch->getIterator()))
    if (llvm::any_of(op.getResults(),
                     [&](Value x) { return needed.contains(x); }))
      b.clone(op, copies);
  for (Value value : needed)
    if (Value copy = copies.lookupOrNull(value))
      replaceAllUsesInRegionWith(value, copy, launch.getBody());
}

/// Gives argument `i` of `device` a static type, and its sizes arguments of
/// their own. `b` is at the launch.
static void passSizesApart(ImplicitLocOpBuilder &b, gpu::GPUFuncOp device,
                           unsigned i, SmallVectorImpl<Value> &operands) {
  auto type = dyn_cast<MemRefType>(operands[i].getType());
  // The type of an empty buffer has unknown strides.
  if (!type || (type.hasStaticShape() && type.getNumElements() > 0))
    return;
  auto start = MemRefType::get(1, type.getElementType());
  auto inside = ImplicitLocOpBuilder::atBlockBegin(b.getLoc(), &device.front());
  SmallVector<Size> shape = getBufferShape(b, operands[i]);
  for (Size &size : shape) {
    if (size.getConstant())
      continue;
    Value argument = device.front().insertArgument(
        operands.size(), b.getIndexType(), b.getLoc());
    operands.push_back(size.materialize(b));
    size = {inside, argument};
  }
  operands[i] = reshapeBuffer(b, operands[i], start, Size(1));
  BlockArgument buffer = device.getArgument(i);
  buffer.setType(start);
  Value restored = reshapeBuffer(inside, buffer, type, shape);
  buffer.replaceAllUsesExcept(restored, restored.getDefiningOp());
}

static void outlineLaunch(gpu::LaunchOp launch, SymbolTable &deviceSymbols) {
  sinkDependencies(launch);
  SmallVector<Value> operands;
  gpu::GPUFuncOp device = outlineKernelFunc(
      launch, launch->getParentOfType<func::FuncOp>().getName(), operands);
  deviceSymbols.insert(device);

  ImplicitLocOpBuilder b(launch.getLoc(), launch);
  for (unsigned i : llvm::seq<unsigned>(operands.size()))
    passSizesApart(b, device, i, operands);
  device.setFunctionType(
      b.getFunctionType(ValueRange(operands).getTypes(), {}));
  for (auto alloc : llvm::to_vector(device.getOps<memref::AllocOp>())) {
    alloc.replaceAllUsesWith(
        device.addWorkgroupAttribution(alloc.getType(), alloc.getLoc()));
    alloc.erase();
  }
  // Only the result is written, and it overlaps no other buffer.
  for (auto [i, operand] : llvm::enumerate(operands))
    if (isa<MemRefType>(operand.getType()))
      device.setArgAttr(i, LLVM::LLVMDialect::getNoAliasAttrName(),
                        b.getUnitAttr());
  b.create<gpu::LaunchFuncOp>(device, launch.getGridSizeOperandValues(),
                              launch.getBlockSizeOperandValues(), nullptr,
                              operands);
  launch.erase();
}

/// The host may compute sizes, but must not touch the device's memory.
static LogicalResult checkOnlyLaunches(func::FuncOp kernel) {
  for (Operation &op : kernel.front())
    if (!isa<gpu::LaunchFuncOp>(op) && !isMemoryEffectFree(&op))
      return op.emitOpError("has no schedule for a GPU");
  return success();
}

namespace {
struct OutlineLaunches : q::impl::OutlineLaunchesPassBase<OutlineLaunches> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    OpBuilder b(&getContext());
    auto deviceModule = b.create<gpu::GPUModuleOp>(module.getLoc(), "kernels");
    SymbolTable(module).insert(deviceModule);
    module->setAttr(gpu::GPUDialect::getContainerModuleAttrName(),
                    b.getUnitAttr());
    SymbolTable deviceSymbols(deviceModule);
    for (auto kernel : module.getOps<func::FuncOp>()) {
      if (!kernel->hasAttr(kKernelAttr))
        continue;
      for (auto launch : llvm::to_vector(kernel.getOps<gpu::LaunchOp>()))
        outlineLaunch(launch, deviceSymbols);
      eraseUnusedOps(kernel);
      if (failed(checkOnlyLaunches(kernel)))
        return signalPassFailure();
    }
  }
};
} // namespace
