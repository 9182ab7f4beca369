//===- LowerLookups.cpp - Looks bytes up with shuffles --------------------===//

#include "QDialect/Codegen/CPU/Passes.h"

#include "Dialects.h"
#include "Lanes.h"
#include "QDialect/Codegen/Common/ElementReader.h"
#include "QDialect/Support/Values.h"
#include "QDialect/Target/Cpu.h"
#include "mlir/IR/Matchers.h"

namespace mlir::q {
#define GEN_PASS_DEF_LOWERLOOKUPSPASS
#include "QDialect/Codegen/CPU/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

static constexpr int64_t kTableBytes = 256;
/// A shuffle picks within each row of this many bytes of a register.
static constexpr int64_t kRowBytes = 16;

/// Each lane of the option whose number starts at bit `lowest` of its key.
static Value chooseByBits(ImplicitLocOpBuilder &b, Value keys, int64_t lowest,
                          ArrayRef<Value> options) {
  if (options.size() == 1)
    return options.front();
  size_t half = options.size() / 2;
  // A blend goes by the top bit.
  auto shift = 7 - lowest - llvm::Log2_64(half);
  Value isUpper = b.create<arith::CmpIOp>(
      arith::CmpIPredicate::slt,
      b.create<arith::ShLIOp>(keys, splatLike(b, keys, shift)),
      splatLike(b, keys, 0));
  Value lower = chooseByBits(b, keys, lowest, options.take_front(half));
  Value upper = chooseByBits(b, keys, lowest, options.drop_front(half));
  return b.create<arith::SelectOp>(isUpper, upper, lower);
}

/// The low four bits of a key pick from each row of the table, and the others
/// choose a row. Fewer keys than fill a register are repeated in it, and each
/// copy has other rows.
static Value lookUp(ImplicitLocOpBuilder &b, const VectorIsa &isa, Value table,
                    Value keys) {
  int64_t count = shapeOf(keys).front();
  int64_t bytes = isa.registerBits / 8;
  int64_t width = std::max<int64_t>(llvm::PowerOf2Ceil(count), kRowBytes);
  int64_t copies = bytes / width;
  Value repeated = pickLanes(b, keys, bytes, [&](int64_t i) {
    return std::min(i % width, count - 1);
  });
  Value columns =
      b.create<arith::AndIOp>(repeated, splatLike(b, repeated, kRowBytes - 1));

  SmallVector<Value> picked;
  for (int64_t first = 0; first < kTableBytes; first += copies * kRowBytes) {
    Value rows = pickLanes(
        b, loadLanes(b, table, first, copies * kRowBytes), bytes,
        [&](int64_t i) { return i / width * kRowBytes + i % kRowBytes; });
    picked.push_back(
        callIntrinsic(b, isa.byteShuffle, rows.getType(), {rows, columns}));
  }
  int64_t rowBit = llvm::Log2_64(kRowBytes);
  Value chosen =
      chooseByBits(b, repeated, rowBit + llvm::Log2_64(copies), picked);
  auto getCopy = [&](Value vector, int64_t copy) {
    return pickLanes(b, vector, width,
                     [&](int64_t i) { return copy * width + i; });
  };
  auto parts = llvm::map_to_vector(
      llvm::seq(copies), [&](int64_t copy) { return getCopy(chosen, copy); });
  return pickLanes(b, chooseByBits(b, getCopy(repeated, 0), rowBit, parts),
                   count, std::identity());
}

/// Two registers hold half of the table.
static Value permute(ImplicitLocOpBuilder &b, StringRef intrinsic, Value table,
                     Value keys) {
  constexpr int64_t kQuarter = kTableBytes / 4;
  int64_t count = shapeOf(keys).front();
  Value all = pickLanes(b, keys, kQuarter,
                        [&](int64_t i) { return std::min(i, count - 1); });
  auto halves = llvm::map_to_vector(llvm::seq(2), [&](int64_t half) {
    Value low = loadLanes(b, table, 2 * half * kQuarter, kQuarter);
    Value high = loadLanes(b, table, (2 * half + 1) * kQuarter, kQuarter);
    return callIntrinsic(b, intrinsic, all.getType(), {low, all, high});
  });
  return pickLanes(b, chooseByBits(b, all, 7, halves), count, std::identity());
}

/// The bytes that index a whole table of bytes, or null.
static Value findKeys(vector::GatherOp op) {
  auto widened = op.getIndexVec().getDefiningOp<arith::ExtUIOp>();
  bool isLookup =
      widened && elementTypeOf(widened.getIn()).isInteger(8) &&
      isa<MemRefType>(op.getBaseType()) && elementTypeOf(op).isInteger(8) &&
      op.getBaseType().getShape().equals(kTableBytes) && rankOf(op) == 1 &&
      matchPattern(op.getIndices().front(), m_Zero()) &&
      matchPattern(op.getMask(), m_One());
  return isLookup ? widened.getIn() : nullptr;
}

namespace {
struct LowerLookups : q::impl::LowerLookupsPassBase<LowerLookups> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<CpuTarget> cpu = CpuTarget::get(target, getOperation().getLoc());
    if (failed(cpu))
      return signalPassFailure();
    const VectorIsa &isa = *cpu->isa;
    if (isa.byteShuffle.empty())
      return;
    getOperation().walk([&](vector::GatherOp op) {
      Value keys = findKeys(op);
      if (!keys)
        return;
      ImplicitLocOpBuilder b(op.getLoc(), op);
      SmallVector<Value> parts = splitLanes(b, keys, isa.registerBits / 8);
      for (Value &part : parts)
        part = cpu->bytePermute.empty()
                   ? lookUp(b, isa, op.getBase(), part)
                   : permute(b, cpu->bytePermute, op.getBase(), part);
      op.replaceAllUsesWith(joinLanes(b, parts));
      op.erase();
    });
  }
};
} // namespace
