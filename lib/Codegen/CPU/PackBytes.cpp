//===- PackBytes.cpp - Lets packing instructions clamp --------------------===//

#include "QDialect/Codegen/CPU/Passes.h"

#include "Dialects.h"
#include "Lanes.h"
#include "QDialect/Support/Marks.h"
#include "QDialect/Support/Values.h"
#include "QDialect/Target/Cpu.h"

namespace mlir::q {
#define GEN_PASS_DEF_PACKBYTESPASS
#include "QDialect/Codegen/CPU/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

namespace {
/// `trunci(round(min(max(scaled, lowest), highest)) + zeroPoint)`.
struct Quantization {
  static std::optional<Quantization> match(arith::TruncIOp op);

  Value scaled;
  Value highest;
  /// Null if it is 0.
  Value zeroPoint;
  bool isUnsigned;
};
} // namespace

std::optional<Quantization> Quantization::match(arith::TruncIOp op) {
  Value steps = op.getIn();
  Value zeroPoint;
  if (auto sum = steps.getDefiningOp<arith::AddIOp>()) {
    steps = sum.getLhs();
    zeroPoint = sum.getRhs();
  }
  auto converted = steps.getDefiningOp<arith::FPToSIOp>();
  auto rounded = converted
                     ? converted.getIn().getDefiningOp<math::RoundEvenOp>()
                     : nullptr;
  auto upper =
      rounded ? rounded.getOperand().getDefiningOp<arith::SelectOp>() : nullptr;
  auto lower =
      upper ? upper.getTrueValue().getDefiningOp<arith::SelectOp>() : nullptr;
  if (!lower || !elementTypeOf(lower).isF32())
    return std::nullopt;
  return Quantization{lower.getTrueValue(), upper.getFalseValue(), zeroPoint,
                      bitEnumContainsAll(op.getOverflowFlags(),
                                         arith::IntegerOverflowFlags::nuw)};
}

/// NaN and all that is out of range become the lowest i32.
static Value roundToInts(ImplicitLocOpBuilder &b, const Packing &packing,
                         Value floats) {
  int64_t lanes = shapeOf(floats).front();
  auto type = VectorType::get(lanes, b.getI32Type());
  SmallVector<Value> operands = {floats};
  // No lane is masked, and the rounding mode is the current one.
  if (packing.round.contains(".mask."))
    operands.append({b.create<arith::ConstantOp>(b.getZeroAttr(type)),
                     b.create<arith::ConstantIntOp>(-1, lanes),
                     b.create<arith::ConstantIntOp>(4, 32)});
  return callIntrinsic(b, packing.round, type, operands);
}

/// From two to four registers of floats.
static Value quantize(ImplicitLocOpBuilder &b, const VectorIsa &isa,
                      const Quantization &parts) {
  const Packing &packing = isa.packing;
  int64_t lanes = isa.getLanes();
  int64_t count = shapeOf(parts.scaled).front();
  Value isAbove = b.create<arith::CmpFOp>(arith::CmpFPredicate::OLT,
                                          parts.highest, parts.scaled);
  auto ints = llvm::map_to_vector(
      splitLanes(
          b, b.create<arith::SelectOp>(isAbove, parts.highest, parts.scaled),
          lanes),
      [&](Value floats) { return roundToInts(b, packing, floats); });
  SmallVector<Value> zeros;
  if (parts.zeroPoint)
    zeros = splitLanes(b, parts.zeroPoint, lanes);

  // A pack interleaves its operands in runs of 64 bits.
  auto toWords = [&](ArrayRef<Value> all, size_t first) {
    return callIntrinsic(
        b, packing.toWords, VectorType::get(2 * lanes, b.getI16Type()),
        {all[first], all[std::min(first + 1, all.size() - 1)]});
  };
  SmallVector<Value> words;
  for (size_t first = 0; first < ints.size(); first += 2) {
    words.push_back(toWords(ints, first));
    if (parts.zeroPoint)
      words.back() =
          b.create<LLVM::SAddSat>(words.back(), toWords(zeros, first));
  }
  Value bytes = callIntrinsic(
      b, parts.isUnsigned ? packing.toUnsignedBytes : packing.toSignedBytes,
      VectorType::get(4 * lanes, b.getI8Type()), {words.front(), words.back()});
  return reinterpret(b, sortNarrowed(b, bytes, count / 4), b.getI8Type());
}

namespace {
struct PackBytes : q::impl::PackBytesPassBase<PackBytes> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<CpuTarget> cpu = CpuTarget::get(target, getOperation().getLoc());
    if (failed(cpu))
      return signalPassFailure();
    const VectorIsa &isa = *cpu->isa;
    if (isa.packing.round.empty())
      return;
    getOperation().walk([&](arith::TruncIOp op) {
      auto type = dyn_cast<VectorType>(op.getType());
      // Bytes that are widened again need never be packed.
      if (!type || !op->hasAttr(kSaturatesAttr) ||
          llvm::any_of(op->getUsers(),
                       llvm::IsaPred<arith::ExtUIOp, arith::ExtSIOp>))
        return;
      int64_t registers = type.getNumElements() / isa.getLanes();
      std::optional<Quantization> parts = Quantization::match(op);
      if (!parts || type.getNumElements() % isa.getLanes() != 0 ||
          registers < 2 || registers > 4)
        return;
      ImplicitLocOpBuilder b(op.getLoc(), op);
      op.replaceAllUsesWith(quantize(b, isa, *parts));
    });
    eraseUnusedOps(getOperation());
  }
};
} // namespace
