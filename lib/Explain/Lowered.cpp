//===- Lowered.cpp - What a scheduled module uses -------------------------===//

#include "Lowered.h"

#include "QDialect/Support/Marks.h"
#include "QDialect/Target/Cpu.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace mlir::q;

//===----------------------------------------------------------------------===//
// Instructions
//===----------------------------------------------------------------------===//

/// Empty unless `op` is a dot product or a matrix instruction.
static std::string getMnemonic(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (name.starts_with("rocdl.mfma.") || name.starts_with("rocdl.wmma.")) {
    std::string mnemonic = "v_" + op->getName().stripDialect().str();
    std::ranges::replace(mnemonic, '.', '_');
    return mnemonic;
  }
  auto call = dyn_cast<LLVM::CallIntrinsicOp>(op);
  if (!call)
    return "";
  static constexpr std::pair<StringRef, StringRef> kMnemonics[] = {
      {".vpdpbusd.", "vpdpbusd"},     {".pmaddw.d.", "vpmaddwd"},
      {".pmadd.wd", "vpmaddwd"},      {".pmaddubs.w.", "vpmaddubsw"},
      {".pmadd.ub.sw", "vpmaddubsw"}, {".amdgcn.sdot4", "v_dot4_i32_i8"},
      {".dpbf16ps.", "vdpbf16ps"},    {".neon.sdot", "sdot"}};
  name = call.getIntrin();
  for (auto [part, mnemonic] : kMnemonics)
    if (name.contains(part))
      return mnemonic.str();
  return "";
}

/// LLVM splits a multiply-add where a CPU has no instruction for it.
static bool fusesMultiplyAdd(StringRef target) {
  std::optional<CpuTarget> cpu =
      llvm::expectedToOptional(CpuTarget::get(target));
  return !cpu || !llvm::Triple(cpu->triple).isX86() ||
         llvm::is_contained(cpu->getRequiredFeatures(), "fma");
}

SmallVector<std::string> q::findInstructions(func::FuncOp kernel,
                                             StringRef target,
                                             SymbolTableCollection &symbols) {
  SmallVector<Operation *> bodies = {kernel};
  kernel.walk([&](gpu::LaunchFuncOp launch) {
    bodies.push_back(
        symbols.lookupNearestSymbolFrom(launch, launch.getKernel()));
  });
  SmallVector<std::string> mnemonics;
  bool hasMultiplyAdd = false;
  for (Operation *body : bodies)
    body->walk([&](Operation *op) {
      hasMultiplyAdd |= isa<vector::FMAOp, LLVM::FMulAddOp>(op);
      if (std::string mnemonic = getMnemonic(op);
          !mnemonic.empty() && !llvm::is_contained(mnemonics, mnemonic))
        mnemonics.push_back(mnemonic);
    });
  // Beside a dot product, a multiply-add only scales the sums.
  if (mnemonics.empty() && hasMultiplyAdd && fusesMultiplyAdd(target))
    mnemonics.push_back("fma");
  return mnemonics;
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

/// Null if `op` is no arithmetic on known sizes.
static Attribute foldSize(Operation *op,
                          const DenseMap<Value, Attribute> &known,
                          ArrayRef<SmallVector<int64_t>> shapes) {
  if (auto dim = dyn_cast<memref::DimOp>(op)) {
    // The weights come before the inputs.
    auto input = dyn_cast<BlockArgument>(dim.getSource());
    if (!input || input.getArgNumber() - 1 >= shapes.size() ||
        !dim.getConstantIndex())
      return nullptr;
    return Builder(op).getIndexAttr(
        shapes[input.getArgNumber() - 1][*dim.getConstantIndex()]);
  }
  auto operands = llvm::map_to_vector(
      op->getOperands(), [&](Value operand) { return known.lookup(operand); });
  if (llvm::is_contained(operands, nullptr))
    return nullptr;
  // A folder may change its operation.
  OwningOpRef<Operation *> copy = op->clone();
  SmallVector<OpFoldResult> results;
  if (failed(copy.get()->fold(operands, results)) || results.empty())
    return nullptr;
  auto value = dyn_cast<Value>(results.front());
  return value ? known.lookup(value) : cast<Attribute>(results.front());
}

MemoryUse MemoryUse::get(func::FuncOp caller,
                         ArrayRef<SmallVector<int64_t>> shapes) {
  MemoryUse use;
  use.weightBytes = caller->getParentOp()
                        ->getAttrOfType<ElementsAttr>(kWeightsAttr)
                        .getNumElements();
  // `--q-plan-arena` gives an alignment to every other allocation.
  memref::AllocOp arena;
  caller.walk([&](memref::AllocOp alloc) {
    if (alloc.getAlignment())
      use.allocatesInRun = true;
    else
      arena = alloc;
  });
  if (!arena)
    return use;
  if (arena.getType().hasStaticShape()) {
    use.arenaBytes = arena.getType().getNumElements();
    return use;
  }

  DenseMap<Value, Attribute> known;
  for (Operation &op :
       llvm::make_range(caller.front().begin(), arena->getIterator()))
    if (op.getNumResults() == 1 && !isa<MemRefType>(op.getResultTypes()[0]))
      if (Attribute size = foldSize(&op, known, shapes))
        known[op.getResult(0)] = size;
  auto bytes = dyn_cast_if_present<IntegerAttr>(
      known.lookup(arena.getDynamicSizes().front()));
  use.arenaDependsOnInputs = true;
  use.arenaBytes = bytes ? std::optional(bytes.getInt()) : std::nullopt;
  return use;
}
