//===- GatherWeights.cpp - Moves constants into one blob ------------------===//

#include "QDialect/Codegen/Common/Passes.h"

#include "QDialect/Codegen/Common/Buffers.h"
#include "QDialect/Support/Marks.h"
#include "QDialect/Support/Tensor.h"
#include "QDialect/Support/Values.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

namespace mlir::q {
#define GEN_PASS_DEF_GATHERWEIGHTSPASS
#include "QDialect/Codegen/Common/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

namespace {
struct GatherWeights : q::impl::GatherWeightsPassBase<GatherWeights> {
  void runOnOperation() override;
};
} // namespace

static void replaceByView(arith::ConstantOp op, Value weights, int64_t offset) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Value view =
      b.create<memref::ViewOp>(getBufferType(op.getType()), weights,
                               Size(offset).materialize(b), ValueRange());
  op.replaceAllUsesWith(
      b.create<bufferization::ToTensorOp>(op.getType(), view, /*restrict=*/true)
          .getResult());
  op.erase();
}

void GatherWeights::runOnOperation() {
  ModuleOp module = getOperation();
  auto callers = llvm::filter_to_vector(
      module.getOps<func::FuncOp>(), [](func::FuncOp function) {
        return !function->hasAttr(kKernelAttr) && !function.isExternal();
      });

  WalkResult checked = module.walk([](arith::ConstantOp op) -> WalkResult {
    if (isa<TensorType>(op.getType()))
      if (llvm::Error error =
              Tensor::checkAttr(cast<ElementsAttr>(op.getValue())))
        return op.emitOpError(toString(std::move(error)));
    return success();
  });
  if (checked.wasInterrupted())
    return signalPassFailure();

  // In the order of first use, so that a run reads the blob front to back.
  llvm::MapVector<Attribute, int64_t> offsets;
  int64_t size = 0;
  for (func::FuncOp caller : callers) {
    caller.walk([&](Operation *user) {
      for (Value operand : user->getOperands()) {
        ElementsAttr value;
        if (matchPattern(operand, m_Constant(&value)) &&
            offsets.try_emplace(value, size).second)
          size += *getAlignedBytes(value.getElementType(),
                                   Size(value.getNumElements()))
                       .getConstant();
      }
    });
  }

  llvm::Expected<Tensor> blob = Tensor::allocate(ElementType::I8, size);
  if (!blob) {
    module.emitError(toString(blob.takeError()));
    return signalPassFailure();
  }
  for (auto [value, offset] : offsets)
    llvm::copy(Tensor::fromAttr(cast<ElementsAttr>(value)).getBytes(),
               blob->data() + offset);
  module->setAttr(kWeightsAttr, blob->toAttr(&getContext(), "weights"));

  auto type = MemRefType::get(size, IntegerType::get(&getContext(), 8));
  for (func::FuncOp caller : callers) {
    (void)caller.insertArgument(0, type, nullptr, caller.getLoc());
    caller.walk([&](arith::ConstantOp op) {
      if (isa<TensorType>(op.getType()))
        replaceByView(op, caller.getArgument(0), offsets.lookup(op.getValue()));
    });
  }
}
