//===- Emulation.cpp - Runs one CPU's code on another ---------------------===//

#include "Emulation.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"

namespace llvm {

/// Reads both vectors as integers of `bits`, multiplies them, and sums the
/// products within each 32-bit lane. `rhs` is signed.
static Value *sumProducts(IRBuilder<> &b, Value *lhs, bool lhsIsSigned,
                          Value *rhs, unsigned bits) {
  unsigned count = lhs->getType()->getPrimitiveSizeInBits() / bits;
  auto widen = [&](Value *vector, bool isSigned) {
    vector =
        b.CreateBitCast(vector, FixedVectorType::get(b.getIntNTy(bits), count));
    return b.CreateIntCast(vector, FixedVectorType::get(b.getInt32Ty(), count),
                           isSigned);
  };
  Value *products =
      b.CreateMul(widen(lhs, lhsIsSigned), widen(rhs, /*isSigned=*/true));
  unsigned depth = 32 / bits;
  Value *sums = nullptr;
  for (unsigned i = 0; i < depth; ++i) {
    Value *terms = b.CreateShuffleVector(
        products, createStrideMask(i, depth, count / depth));
    sums = sums ? b.CreateAdd(sums, terms) : terms;
  }
  return sums;
}

static void emulateDots(Module &module) {
  for (Function &function : module) {
    function.removeFnAttr("target-cpu");
    function.removeFnAttr("target-features");
    bool isByteDot = function.getName().contains(".vpdpbusd.");
    if (!function.isIntrinsic() ||
        (!isByteDot && !function.getName().contains(".pmadd")))
      continue;
    for (User *user : make_early_inc_range(function.users())) {
      auto *call = cast<CallInst>(user);
      IRBuilder<> b(call);
      auto operand = [&](unsigned i) { return call->getArgOperand(i); };
      call->replaceAllUsesWith(
          isByteDot ? b.CreateAdd(operand(0), sumProducts(b, operand(1),
                                                          /*lhsIsSigned=*/false,
                                                          operand(2), 8))
                    : sumProducts(b, operand(0), /*lhsIsSigned=*/true,
                                  operand(1), 16));
      call->eraseFromParent();
    }
  }
}

} // namespace llvm

void mlir::q::emulateDotInstructions(llvm::Module &module) {
  llvm::emulateDots(module);
}
