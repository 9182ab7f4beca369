//===- Emulation.cpp - Runs one CPU's code on another ---------------------===//

#include "Emulation.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"

namespace llvm {

/// Reads both vectors as integers of `bits`, multiplies them, and sums the
/// products in runs of `depth`, as i32. `rhs` is signed.
static Value *sumProducts(IRBuilder<> &b, Value *lhs, bool lhsIsSigned,
                          Value *rhs, unsigned bits, unsigned depth) {
  unsigned count = lhs->getType()->getPrimitiveSizeInBits() / bits;
  auto widen = [&](Value *vector, bool isSigned) {
    vector =
        b.CreateBitCast(vector, FixedVectorType::get(b.getIntNTy(bits), count));
    return b.CreateIntCast(vector, FixedVectorType::get(b.getInt32Ty(), count),
                           isSigned);
  };
  Value *products =
      b.CreateMul(widen(lhs, lhsIsSigned), widen(rhs, /*isSigned=*/true));
  Value *sums = nullptr;
  for (unsigned i = 0; i < depth; ++i) {
    Value *terms = b.CreateShuffleVector(
        products, createStrideMask(i, depth, count / depth));
    sums = sums ? b.CreateAdd(sums, terms) : terms;
  }
  return sums;
}

/// Null if the call is to no dot instruction.
static Value *emulateDot(CallInst *call, StringRef name) {
  IRBuilder<> b(call);
  auto operand = [&](unsigned i) { return call->getArgOperand(i); };
  if (name.contains(".vpdpbusd."))
    return b.CreateAdd(operand(0),
                       sumProducts(b, operand(1),
                                   /*lhsIsSigned=*/false, operand(2), 8, 4));
  if (name.contains(".pmadd.ub.") || name.contains(".pmaddubs.")) {
    Value *sums =
        sumProducts(b, operand(0), /*lhsIsSigned=*/false, operand(1), 8, 2);
    for (auto [clamp, limit] : {std::pair(Intrinsic::smax, INT16_MIN),
                                std::pair(Intrinsic::smin, INT16_MAX)})
      sums = b.CreateBinaryIntrinsic(
          clamp, sums, ConstantInt::getSigned(sums->getType(), limit));
    return b.CreateTrunc(sums, call->getType());
  }
  if (name.contains(".pmadd"))
    return sumProducts(b, operand(0), /*lhsIsSigned=*/true, operand(1), 16, 2);
  return nullptr;
}

static void emulateDots(Module &module) {
  for (Function &function : module) {
    function.removeFnAttr("target-cpu");
    function.removeFnAttr("target-features");
    if (!function.isTargetIntrinsic())
      continue;
    for (User *user : make_early_inc_range(function.users())) {
      auto *call = cast<CallInst>(user);
      if (Value *sums = emulateDot(call, function.getName())) {
        call->replaceAllUsesWith(sums);
        call->eraseFromParent();
      }
    }
  }
}

} // namespace llvm

void mlir::q::emulateDotInstructions(llvm::Module &module) {
  llvm::emulateDots(module);
}
