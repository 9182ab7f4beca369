//===- LowerLaunches.cpp - Launches through the runtime -------------------===//

#include "QDialect/Conversion/Passes.h"

#include "QDialect/Support/Marks.h"
#include "RuntimeBuilder.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::q {
#define GEN_PASS_DEF_LOWERLAUNCHESPASS
#include "QDialect/Conversion/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

static Value getContextArgument(Operation *op) {
  return op->getParentOfType<func::FuncOp>().getArgument(0);
}

/// Packs the arguments as the device lays them out: pointers, and 32-bit sizes.
static void lowerLaunch(RuntimeBuilder &b, gpu::LaunchFuncOp launch,
                        int64_t number) {
  b.setInsertionPoint(launch);
  auto fields = llvm::map_to_vector(
      launch.getKernelOperands(), [&](Value operand) -> Value {
        if (isa<MemRefType>(operand.getType()))
          return b.getStart(operand);
        return b.create<arith::IndexCastOp>(b.getI32Type(), operand);
      });
  int64_t bytes = 0;
  for (Value field : fields)
    bytes =
        field.getType().isInteger() ? bytes + 4 : llvm::alignTo(bytes, 8) + 8;
  b.call("qrtLaunchKernel", Type(),
         {getContextArgument(launch), Size(number).materialize(b),
          launch.getGridSizeX(), launch.getBlockSizeX(), b.storeOnStack(fields),
          Size(bytes).materialize(b)});
  launch.erase();
}

static void lowerUpload(RuntimeBuilder &b, memref::CopyOp copy) {
  b.setInsertionPoint(copy);
  b.call("qrtUpload", Type(),
         {getContextArgument(copy), b.getStart(copy.getTarget()),
          b.getStart(copy.getSource()), b.getBytes(copy.getSource())});
  copy.erase();
}

/// Whether `buffer` is an input that may be in the host's memory.
static bool isHostInput(Value buffer) {
  auto argument = dyn_cast<BlockArgument>(buffer);
  auto function =
      dyn_cast<func::FuncOp>(buffer.getParentBlock()->getParentOp());
  return argument && function &&
         !function.getArgAttr(argument.getArgNumber(), kCacheAttr);
}

/// Defines the `QrtProgram`.
static void defineProgram(RuntimeBuilder &b, gpu::ObjectAttr object,
                          ArrayRef<StringRef> kernels, int64_t weightBytes) {
  Type pointer = b.getPointerType();
  Type i64 = b.getI64Type();
  auto type = LLVM::LLVMStructType::getLiteral(
      b.getContext(), {pointer, pointer, pointer, i64, i64});
  auto global = OpBuilder(b.getContext())
                    .create<LLVM::GlobalOp>(
                        b.getLoc(), type, /*isConstant=*/true,
                        LLVM::Linkage::Private, kProgramName, nullptr);
  b.getSymbols().insert(global);
  b.createBlock(&global.getInitializerRegion());
  SmallVector<Value> fields = {
      b.getString(cast<ROCDL::ROCDLTargetAttr>(object.getTarget()).getChip(),
                  "chip"),
      b.getString(object.getObject(), "code", /*alignment=*/64),
      b.getString(llvm::join(kernels, StringRef("\0", 1)), "kernel_names"),
      b.create<LLVM::ConstantOp>(i64, std::ssize(kernels)),
      b.create<LLVM::ConstantOp>(i64, weightBytes)};
  Value program = b.create<LLVM::PoisonOp>(type);
  for (auto [i, field] : llvm::enumerate(fields))
    program =
        b.create<LLVM::InsertValueOp>(program, field, static_cast<int64_t>(i));
  b.create<LLVM::ReturnOp>(program);
}

namespace {
struct LowerLaunches : q::impl::LowerLaunchesPassBase<LowerLaunches> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto binaries = llvm::to_vector(module.getOps<gpu::BinaryOp>());
    auto weights = module->getAttrOfType<ElementsAttr>(kWeightsAttr);
    auto hasContext = [](func::FuncOp function) {
      return function.getNumArguments() > 0 &&
             isa<LLVM::LLVMPointerType>(function.getArgumentTypes().front());
    };
    auto object = binaries.size() == 1
                      ? cast<gpu::ObjectAttr>(binaries[0].getObjects()[0])
                      : nullptr;
    if (!object || !isa<ROCDL::ROCDLTargetAttr>(object.getTarget()) ||
        !weights || !llvm::all_of(module.getOps<func::FuncOp>(), hasContext)) {
      module.emitError(
          "expected one code object, weights, and a context in each function");
      return signalPassFailure();
    }

    RuntimeBuilder b(module);
    SmallVector<StringRef> kernels;
    module.walk([&](gpu::LaunchFuncOp launch) {
      kernels.push_back(launch.getKernelName());
      lowerLaunch(b, launch, std::ssize(kernels) - 1);
    });
    module.walk([&](memref::CopyOp copy) { lowerUpload(b, copy); });
    // The host reads a size or a condition that a kernel has computed.
    module.walk([&](memref::LoadOp load) {
      if (!isHostInput(load.getMemRef()))
        b.replaceLoad(load, "qrtRead");
    });
    defineProgram(b, object, kernels, weights.getNumElements());
    b.getSymbols().erase(binaries.front());
    module->removeAttr(gpu::GPUDialect::getContainerModuleAttrName());
  }
};
} // namespace
