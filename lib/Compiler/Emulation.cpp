//===- Emulation.cpp - Runs one CPU's code on another ---------------------===//

#include "Emulation.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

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

/// Each of `keys` picks by its low bits from the run of `width` bytes in
/// `table` that lies under it.
static Value *pickBytes(IRBuilder<> &b, Value *table, Value *keys,
                        unsigned width) {
  Value *picked = keys;
  for (unsigned i :
       seq(cast<FixedVectorType>(keys->getType())->getNumElements())) {
    Value *key = b.CreateAnd(b.CreateExtractElement(keys, i), width - 1);
    picked = b.CreateInsertElement(
        picked, b.CreateExtractElement(table, b.CreateOr(key, i & -width)), i);
  }
  return picked;
}

/// Adds the products of neighbouring bf16 values, the second first.
static Value *addHalfProducts(IRBuilder<> &b, Value *sums, Value *lhs,
                              Value *rhs) {
  Type *words = VectorType::getInteger(cast<VectorType>(sums->getType()));
  for (unsigned shift : {0, 16}) {
    auto widen = [&](Value *halves) {
      Value *bits = b.CreateShl(b.CreateBitCast(halves, words), shift);
      return b.CreateBitCast(b.CreateAnd(bits, 0xffff0000), sums->getType());
    };
    sums = b.CreateFAdd(sums, b.CreateFMul(widen(lhs), widen(rhs)));
  }
  return sums;
}

static Value *clamp(IRBuilder<> &b, Value *x, int64_t lowest, int64_t highest) {
  x = b.CreateBinaryIntrinsic(Intrinsic::smax, x,
                              ConstantInt::getSigned(x->getType(), lowest));
  return b.CreateBinaryIntrinsic(Intrinsic::smin, x,
                                 ConstantInt::getSigned(x->getType(), highest));
}

/// Narrows both operands with saturation, and takes 64 bits of each in turn.
static Value *pack(IRBuilder<> &b, CallInst *call, bool toUnsigned) {
  auto *type = cast<FixedVectorType>(call->getType());
  unsigned bits = type->getScalarSizeInBits();
  unsigned count = type->getNumElements();
  unsigned run = 64 / bits;
  auto order = map_to_vector(seq(count), [&](unsigned i) {
    return static_cast<int>(i / run % 2 * count / 2 + i / run / 2 * run +
                            i % run);
  });
  Value *both = b.CreateShuffleVector(call->getArgOperand(0),
                                      call->getArgOperand(1), order);
  return b.CreateTrunc(
      toUnsigned ? clamp(b, both, 0, static_cast<int64_t>(maxUIntN(bits)))
                 : clamp(b, both, minIntN(bits), maxIntN(bits)),
      type);
}

static Value *roundToInts(IRBuilder<> &b, Value *floats, Type *type) {
  Value *fits = b.CreateFCmpOLT(b.CreateUnaryIntrinsic(Intrinsic::fabs, floats),
                                ConstantFP::get(floats->getType(), 0x1p31));
  return b.CreateSelect(fits, b.CreateIntrinsic(type, Intrinsic::lrint, floats),
                        ConstantInt::getSigned(type, INT32_MIN));
}

/// Null if the call is to no instruction that schedules name.
static Value *emulateCall(CallInst *call, StringRef name) {
  IRBuilder<> b(call);
  auto operand = [&](unsigned i) { return call->getArgOperand(i); };
  if (name.contains(".vpdpbusd."))
    return b.CreateAdd(operand(0),
                       sumProducts(b, operand(1),
                                   /*lhsIsSigned=*/false, operand(2), 8, 4));
  if (name.contains(".pmadd.ub.") || name.contains(".pmaddubs.")) {
    Value *sums =
        sumProducts(b, operand(0), /*lhsIsSigned=*/false, operand(1), 8, 2);
    return b.CreateTrunc(clamp(b, sums, INT16_MIN, INT16_MAX), call->getType());
  }
  if (name.contains(".pshuf.b"))
    return b.CreateSelect(b.CreateIsNeg(operand(1)),
                          Constant::getNullValue(call->getType()),
                          pickBytes(b, operand(0), operand(1), 16));
  if (name.contains(".vpermi2var.qi."))
    return pickBytes(b, concatenateVectors(b, {operand(0), operand(2)}),
                     operand(1), 128);
  if (name.contains(".pack"))
    return pack(b, call, name.contains(".packus"));
  if (name.contains("ps2dq."))
    return roundToInts(b, operand(0), call->getType());
  if (name.contains(".neon.sdot"))
    return b.CreateAdd(operand(0),
                       sumProducts(b, operand(1),
                                   /*lhsIsSigned=*/true, operand(2), 8, 4));
  if (name.contains(".dpbf16ps."))
    return addHalfProducts(b, operand(0), operand(1), operand(2));
  if (name.contains(".pmadd"))
    return sumProducts(b, operand(0), /*lhsIsSigned=*/true, operand(1), 16, 2);
  return nullptr;
}

static void emulateDots(Module &module) {
  for (Function &function : module) {
    function.removeFnAttr("target-cpu");
    function.removeFnAttr("target-features");
    // Assembly only steers the optimizer, and may name registers that are
    // wider.
    for (Instruction &instruction :
         make_early_inc_range(instructions(function)))
      if (auto *call = dyn_cast<CallInst>(&instruction);
          call && call->isInlineAsm() && call->getType()->isVectorTy()) {
        call->replaceAllUsesWith(call->getArgOperand(0));
        call->eraseFromParent();
      }
    if (!function.isTargetIntrinsic())
      continue;
    for (User *user : make_early_inc_range(function.users())) {
      auto *call = cast<CallInst>(user);
      if (Value *sums = emulateCall(call, function.getName())) {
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
