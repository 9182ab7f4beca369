//===- StageInputs.cpp - Copies inputs to the device ----------------------===//

#include "QDialect/Codegen/GPU/Passes.h"

#include "Dialects.h"
#include "QDialect/Codegen/Common/Buffers.h"
#include "QDialect/Codegen/Common/Loops.h"
#include "QDialect/Support/Marks.h"
#include "QDialect/Target/Gpu.h"

namespace mlir::q {
#define GEN_PASS_DEF_STAGEINPUTSPASS
#include "QDialect/Codegen/GPU/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

static LogicalResult checkElementCount(ImplicitLocOpBuilder &b,
                                       ArrayRef<Size> shape) {
  Size count = getAlignedBytes(b.getI8Type(), shape);
  StringRef problem =
      "a tensor has too many elements for a GPU, which takes under 2^31";
  if (!count.getConstant())
    b.create<cf::AssertOp>(emitLess(b, count, GpuTarget::kElementLimit),
                           problem);
  else if (count.getOr(0) >= GpuTarget::kElementLimit)
    return b.emitError(problem);
  return success();
}

namespace {
struct StageInputs : q::impl::StageInputsPassBase<StageInputs> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (function->hasAttr(kKernelAttr) || function.isExternal())
      return;
    auto b = ImplicitLocOpBuilder::atBlockBegin(function.getLoc(),
                                                &function.front());
    // The first argument is the weights. Sizes are still read on the host.
    for (Value input : llvm::drop_begin(function.getArguments(),
                                        function.getNumArguments() > 0)) {
      auto type = dyn_cast<MemRefType>(input.getType());
      auto isOnDevice = [&](OpOperand &use) {
        return !llvm::isa<memref::DimOp, memref::LoadOp>(use.getOwner());
      };
      // The runtime finds a cache its place, so that it need not be copied.
      if (type && isCache(input)) {
        if (failed(checkElementCount(b, getBufferShape(b, input))))
          return signalPassFailure();
        continue;
      }
      if (!type || llvm::none_of(input.getUses(), isOnDevice))
        continue;
      Value copy = b.create<memref::AllocOp>(
          type, getDynamicSizes(b, type, getBufferShape(b, input)));
      input.replaceUsesWithIf(copy, isOnDevice);
      b.create<memref::CopyOp>(input, copy);
    }
    WalkResult checked = function.walk([](memref::AllocOp alloc) -> WalkResult {
      ImplicitLocOpBuilder at(alloc.getLoc(), alloc);
      return checkElementCount(at, toSizes(at, alloc.getMixedSizes()));
    });
    if (checked.wasInterrupted())
      signalPassFailure();
  }
};
} // namespace
