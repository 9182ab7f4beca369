//===- ShortSumMarks.cpp - Bounds each group of an input ------------------===//

#include "ShortSums.h"

#include "Dialects.h"
#include "QDialect/Codegen/Common/ElementReader.h"
#include "QDialect/Codegen/Common/Loops.h"
#include "QDialect/Support/Values.h"

using namespace mlir;
using namespace mlir::q;

using arith::CmpIPredicate;

/// A task gives a tier up if more than one group in this many rules it out. The
/// last tier is the furthest ahead of what follows it.
static constexpr int64_t kRarity = 14;
static constexpr int64_t kLastRarity = 6;

Value ShortSums::sumPairs(Value unsignedBytes, Value signedBytes) {
  return callIntrinsic(b, pairs.intrinsic,
                       VectorType::get(2 * pairs.lanes, b.getI16Type()),
                       {unsignedBytes, signedBytes});
}

/// Combines the words of each even step with those of the next, which halves
/// the number of registers.
template <typename OpTy>
static SmallVector<Value> combineSteps(ImplicitLocOpBuilder &b,
                                       ArrayRef<Value> registers) {
  SmallVector<Value> combined;
  for (; !registers.empty(); registers = registers.drop_front(2)) {
    Value low = reinterpret(b, registers[0], b.getI32Type());
    Value high = reinterpret(b, registers[1], b.getI32Type());
    // Within each 128 bits, as one instruction does it.
    int64_t lanes = shapeOf(low).front();
    auto take = [&](int64_t odd) {
      auto pick = [&](int64_t i) {
        return i / 4 * 4 + i / 2 % 2 * lanes + i % 2 * 2 + odd;
      };
      Value steps = b.create<vector::ShuffleOp>(
          low, high, llvm::map_to_vector(llvm::seq(lanes), pick));
      return reinterpret(b, steps, b.getI16Type());
    };
    Value even = take(0);
    combined.push_back(b.create<OpTy>(even, take(1)));
  }
  return combined;
}

/// Down to a lane for each group, which `sortNarrowed` puts in order.
template <typename OpTy>
static Value combineGroups(ImplicitLocOpBuilder &b, SmallVector<Value> steps) {
  while (steps.size() > 1)
    steps = combineSteps<OpTy>(b, steps);
  return steps.front();
}

/// In the groups' order. Those that are taken as one all have their total.
template <typename OpTy>
Value ShortSums::sumGroups(ArrayRef<Value> steps) {
  Value sums = sortNarrowed(b, combineGroups<OpTy>(b, llvm::to_vector(steps)),
                            pairs.lanes);
  Value own = reinterpret(b, sums, b.getI16Type());
  if (span == 1)
    return own;
  Value others =
      pickLanes(b, sums, pairs.lanes, [](int64_t i) { return i ^ 1; });
  return b.create<OpTy>(own, reinterpret(b, others, b.getI16Type()));
}

/// All ones in each word that is above `limit`.
static Value exceeds(ImplicitLocOpBuilder &b, CmpIPredicate above, Value sums,
                     int64_t limit) {
  return b.create<arith::ExtSIOp>(
      sums.getType(),
      b.create<arith::CmpIOp>(above, sums, splatLike(b, sums, limit)));
}

SmallVector<Value> ShortSums::checkUnsigned(Size offset) {
  int64_t width = getChunkBytes() / kSteps;
  auto sums = llvm::map_to_vector(llvm::seq(kSteps), [&](int64_t i) {
    Value x = loadLanes(b, bytes, offset + i * width, width);
    return sumPairs(x, splatLike(b, x, 1));
  });
  int64_t limit = INT16_MAX / (contraction.weightsAreSmall ? 64 : 128);
  SmallVector<Value> failures(tiers.size());
  for (Value &failure : llvm::reverse(failures)) {
    failure = exceeds(b, CmpIPredicate::sgt,
                      combineGroups<arith::MaxSIOp>(b, sums), limit);
    if (sums.size() > 1)
      sums = combineSteps<arith::AddIOp>(b, sums);
  }
  return failures;
}

Value ShortSums::checkCentered(Size offset) {
  int64_t width = getChunkBytes() / kSteps;
  SmallVector<Value> squares;
  SmallVector<Value> sums;
  for (int64_t i : llvm::seq(kSteps)) {
    Value x = loadLanes(b, bytes, offset + i * width, width);
    Value centers = repeatLike(b, x, center);
    Value ones = splatLike(b, x, 1);
    Value centered = b.create<arith::SubIOp>(x, centers);
    storeLanes(b, bytes, offset + i * width, centered);
    sums.push_back(sumPairs(ones, centered));

    // Beyond this, a value may not fit its byte, or a pair may saturate.
    Value highest = b.create<arith::MaxUIOp>(x, centers);
    Value size =
        b.create<arith::SubIOp>(highest, b.create<arith::MinUIOp>(x, centers));
    Value isLarge =
        exceeds(b, CmpIPredicate::sgt, sumPairs(size, ones), INT8_MAX);
    squares.push_back(b.create<arith::OrIOp>(sumPairs(size, size), isLarge));
  }
  Value total = sumGroups<arith::AddIOp>(sums);
  storeLanes(b, corrections, offset / kUnit,
             b.create<arith::MulIOp>(total, splatLike(b, total, -kBias)));
  return exceeds(b, CmpIPredicate::ugt, sumGroups<LLVM::UAddSat>(squares),
                 std::min<int64_t>(getInputEnergy(span), UINT16_MAX - 1));
}

void ShortSums::markGroups(Size count) {
  auto markChunk = [&](Size chunk, ValueRange tallies) {
    Size offset = chunk * getChunkBytes();
    SmallVector<Value> failures =
        center ? SmallVector<Value>{checkCentered(offset)}
               : checkUnsigned(offset);
    Value mark = splatLike(b, tallies.front(), 0);
    SmallVector<Value> updated;
    for (auto [tier, halves] : llvm::enumerate(failures)) {
      Value failure = reinterpret(b, halves, b.getI32Type());
      mark = b.createOrFold<arith::OrIOp>(
          b.create<arith::AndIOp>(failure,
                                  splatLike(b, mark, getTierBits(tier))),
          mark);
      Value fails = b.create<arith::CmpIOp>(CmpIPredicate::ne, failure,
                                            splatLike(b, mark, 0));
      updated.push_back(b.create<arith::AddIOp>(
          tallies[tier], b.create<arith::ExtUIOp>(mark.getType(), fails)));
    }
    storeLanes(b, marks, offset / kUnit,
               reinterpret(b,
                           center ? mark : sortNarrowed(b, mark, pairs.lanes),
                           b.getI16Type()));
    return updated;
  };
  Value zeros = b.create<arith::ConstantOp>(b.getZeroAttr(pairs.getSumsType()));
  SmallVector<Value> tallies =
      emitFold(b, ceilDiv(count, getChunkBytes()),
               SmallVector<Value>(tiers.size(), zeros), markChunk);

  commonMark = makeInt(0);
  for (auto [tier, tally] : llvm::enumerate(tallies)) {
    bool isLast = tier + 1 == tiers.size();
    Value failures = b.create<arith::IndexCastUIOp>(
        b.getIndexType(),
        b.create<vector::ReductionOp>(vector::CombiningKind::ADD, tally));
    isDense = emitLess(b, count / kChannels,
                       Size(b, failures) * (isLast ? kLastRarity : kRarity));
    // This and all faster tiers.
    if (!isLast)
      commonMark = b.create<arith::SelectOp>(
          isDense, makeInt((int64_t{2} << tier) - 1), commonMark);
  }
  emitIfDense([&] { storeWords(count); });
}
