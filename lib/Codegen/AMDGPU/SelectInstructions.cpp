//===- SelectInstructions.cpp - MFMA, WMMA and dot products ---------------===//

#include "QDialect/Codegen/AMDGPU/Passes.h"

#include "QDialect/Support/Marks.h"
#include "QDialect/Support/Values.h"
#include "QDialect/Target/Gpu.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/AMDGPU/IR/AMDGPUDialect.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::q {
#define GEN_PASS_DEF_SELECTINSTRUCTIONSPASS
#include "QDialect/Codegen/AMDGPU/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

/// The same bits, as a vector of `element`.
static Value reinterpret(ImplicitLocOpBuilder &b, Value words, Type element) {
  int64_t count = shapeOf(words).front() * 32 / element.getIntOrFloatBitWidth();
  return b.createOrFold<vector::BitCastOp>(VectorType::get(count, element),
                                           words);
}

static Value emitMfma(ImplicitLocOpBuilder &b,
                      const MatrixInstruction &instruction, Value filters,
                      Value inputs, Value sums) {
  int64_t depth = instruction.depthGroups * shapeOf(inputs).front();
  // A lone element is a scalar to the instruction.
  if (shapeOf(inputs).front() == 1)
    for (Value *operand : {&filters, &inputs})
      *operand = b.createOrFold<vector::ExtractOp>(*operand, 0);
  return b.create<amdgpu::MFMAOp>(sums.getType(), MatrixInstruction::kPixels,
                                  MatrixInstruction::kPixels, depth,
                                  /*blocks=*/1, filters, inputs, sums);
}

static Value emitWmma(ImplicitLocOpBuilder &b, Value filters, Value inputs,
                      Value sums, bool isLast) {
  Value result =
      b.create<amdgpu::WMMAOp>(sums.getType(), filters, inputs, sums);
  // WMMA needs every lane, yet LLVM 21 would sink it into a branch that only
  // some take. An empty statement that reads the result holds it in place.
  if (isLast)
    b.create<LLVM::InlineAsmOp>(
        TypeRange(), result, /*asm_string=*/"", /*constraints=*/"v",
        /*has_side_effects=*/true, /*is_align_stack=*/false,
        LLVM::TailCallKind::None, nullptr, nullptr);
  return result;
}

static Value emitDots(ImplicitLocOpBuilder &b, Value filters, Value inputs,
                      Value sums) {
  Value input = b.createOrFold<vector::ExtractOp>(inputs, 0);
  Value clamps = b.create<arith::ConstantIntOp>(0, /*width=*/1);
  auto results =
      llvm::map_to_vector(llvm::seq(shapeOf(sums).front()), [&](int64_t i) {
        Value filter = b.createOrFold<vector::ExtractOp>(filters, i);
        Value sum = b.createOrFold<vector::ExtractOp>(sums, i);
        return Value(b.create<LLVM::CallIntrinsicOp>(
                          sum.getType(), b.getStringAttr("llvm.amdgcn.sdot4"),
                          ValueRange{filter, input, sum, clamps})
                         .getResult(0));
      });
  return b.create<vector::FromElementsOp>(sums.getType(), results);
}

static Value emitInstruction(func::CallOp call,
                             const MatrixInstruction &instruction) {
  ImplicitLocOpBuilder b(call.getLoc(), call);
  Value sums = call.getOperand(2);
  if (instruction.unit == MatrixInstruction::Dot)
    return emitDots(b, call.getOperand(0), call.getOperand(1), sums);

  Type element = parseType(instruction.type, b.getContext());
  Value filters = reinterpret(b, call.getOperand(0), element);
  Value inputs = reinterpret(b, call.getOperand(1), element);
  if (instruction.unit == MatrixInstruction::Mfma)
    return emitMfma(b, instruction, filters, inputs, sums);
  if (instruction.unit == MatrixInstruction::Wmma)
    return emitWmma(
        b, filters, inputs, sums,
        llvm::any_of(call->getUsers(), llvm::IsaPred<vector::ExtractOp>));
  return b.create<vector::FMAOp>(
      filters, b.create<vector::BroadcastOp>(sums.getType(), inputs), sums);
}

/// Left alone, LLVM moves the next step's loads down to their use, where
/// nothing hides their latency, and reads of shared memory up until registers
/// spill. So a barrier goes before each batch of those reads.
static void pinLoads(Block *block) {
  constexpr int64_t kBatch = 8;
  int64_t count = 0;
  for (auto load : block->getOps<memref::LoadOp>())
    if (load.getMemRefType().getMemorySpace() && count++ % kBatch == 0)
      OpBuilder(load).create<amdgpu::SchedBarrierOp>(
          load.getLoc(), amdgpu::sched_barrier_opt_enum::none);
}

/// Waves share only LDS. Unlike a full barrier, this one lets global loads stay
/// in flight, and LLVM cannot drop its wait at the top of a loop.
static void waitOnlyForLds(gpu::BarrierOp op) {
  OpBuilder(op).create<amdgpu::LDSBarrierOp>(op.getLoc());
  op.erase();
}

namespace {
struct SelectInstructions
    : q::impl::SelectInstructionsPassBase<SelectInstructions> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<GpuTarget> target = GpuTarget::get(chip, module.getLoc());
    if (failed(target))
      return signalPassFailure();
    WalkResult result = module.walk([&](func::CallOp call) -> WalkResult {
      StringRef type = call.getCallee();
      if (!type.consume_front(kMultiplyPrefix))
        return success();
      const MatrixInstruction *instruction = target->findInstruction(type);
      auto words = call.getNumOperands() == 3
                       ? dyn_cast<VectorType>(call.getOperand(1).getType())
                       : nullptr;
      if (!instruction || !words ||
          words.getNumElements() * 4 != instruction->laneBytes)
        return call.emitOpError() << "was not scheduled for " << chip;
      call.getResult(0).replaceAllUsesWith(emitInstruction(call, *instruction));
      call.erase();
      return success();
    });
    if (result.wasInterrupted())
      return signalPassFailure();
    module.walk(pinLoads);
    module.walk(waitOnlyForLds);
    for (auto function : llvm::to_vector(module.getOps<func::FuncOp>()))
      if (function.getName().starts_with(kMultiplyPrefix))
        function.erase();
  }
};
} // namespace
