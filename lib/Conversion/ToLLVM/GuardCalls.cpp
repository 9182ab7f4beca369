//===- GuardCalls.cpp - Runs kernels between inaccessible pages -----------===//

#include "QDialect/Conversion/Passes.h"

#include "QDialect/Support/Marks.h"
#include "RuntimeBuilder.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::q {
#define GEN_PASS_DEF_GUARDCALLSPASS
#include "QDialect/Conversion/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

/// The real call stays, since copies would hide buffers that overlap.
static void guard(RuntimeBuilder &b, func::CallOp call) {
  b.setLoc(call.getLoc());
  b.setInsertionPoint(call);
  Value zero = Size(0).materialize(b);
  Value one = Size(1).materialize(b);
  auto sides = b.create<scf::ForOp>(zero, Size(2).materialize(b), one);
  b.setInsertionPointToStart(sides.getBody());
  Operation *trial = b.clone(*call);

  // It may be an earlier operand too, which the kernel then updates.
  Value result = call.getOperands().back();
  for (Value buffer :
       SetVector<Value>(call.operand_begin(), call.operand_end())) {
    auto type = dyn_cast<MemRefType>(buffer.getType());
    if (!type || !b.canMakeBuffer(type))
      continue;
    b.setInsertionPoint(trial);
    Value bytes = b.getBytes(buffer);
    Value copy = b.call("qGuard", b.getPointerType(),
                        {b.getStart(buffer), bytes, sides.getInductionVar(),
                         buffer == result ? one : zero});
    auto shape = toSizes(b, memref::getMixedSizes(b, b.getLoc(), buffer));
    trial->replaceUsesOfWith(buffer, b.makeBuffer(type, copy, shape));
    b.setInsertionPointAfter(trial);
    b.call("qFreeGuarded", Type(), {copy, bytes});
  }
}

namespace {
struct GuardCalls : q::impl::GuardCallsPassBase<GuardCalls> {
  void runOnOperation() override {
    RuntimeBuilder b(getOperation());
    SmallVector<func::CallOp> calls;
    getOperation().walk([&](func::CallOp call) {
      if (b.getSymbols().lookup(call.getCallee())->hasAttr(kKernelAttr) &&
          call.getNumOperands() > 0 && call.getNumResults() == 0)
        calls.push_back(call);
    });
    for (func::CallOp call : calls)
      guard(b, call);
    if (Operation *launch = b.getSymbols().lookup("qrtLaunch"))
      if (failed(b.getSymbols().rename(launch, "qLaunchGuarded")))
        signalPassFailure();
  }
};
} // namespace
