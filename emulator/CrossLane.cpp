//===- CrossLane.cpp - Moving values between lanes ------------------------===//

#include "Decoders.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace qdialect::emulator {

//===----------------------------------------------------------------------===//
// DPP
//===----------------------------------------------------------------------===//

/// A row is 16 lanes. Returns lane `position` of the row of `lane`, or -1.
static int inRow(int lane, int position) {
  return position >= 0 && position < 16 ? (lane & ~15) + position : -1;
}

/// The lane that `lane` reads, where `n` is the modifier's value.
constexpr struct {
  StringRef modifier;
  int (*source)(int lane, int n);
} shufflePatterns[] = {
    {"row_shl", [](int lane, int n) { return inRow(lane, lane % 16 + n); }},
    {"row_shr", [](int lane, int n) { return inRow(lane, lane % 16 - n); }},
    {"row_ror", [](int lane, int n) { return inRow(lane, (lane - n) & 15); }},
    {"row_share", inRow},
    {"row_newbcast", inRow},
    {"row_xmask", [](int lane, int n) { return lane ^ n; }},
    {"row_mirror", [](int lane, int) { return lane ^ 15; }},
    {"row_half_mirror", [](int lane, int) { return lane ^ 7; }},
    {"row_bcast",
     [](int lane, int n) { return (lane & (n == 15 ? 48 : 32)) - 1; }},
    {"wave_shl", [](int lane, int) { return lane < 63 ? lane + 1 : -1; }},
    {"wave_shr", [](int lane, int) { return lane - 1; }},
    {"wave_rol", [](int lane, int) { return (lane + 1) & 63; }},
    {"wave_ror", [](int lane, int) { return (lane - 1) & 63; }},
};

static std::function<int(int)> takePattern(Statement &statement) {
  for (StringRef modifier : {"quad_perm", "dpp8"})
    if (SmallVector<int, 8> list = statement.takeList(modifier); !list.empty())
      return [list, size = int(list.size())](int lane) {
        return lane - lane % size + list[lane % size];
      };
  for (const auto &pattern : shufflePatterns) {
    if (std::optional<StringRef> text = statement.take(pattern.modifier)) {
      int n = 0;
      text->getAsInteger(10, n);
      return [n, source = pattern.source](int lane) { return source(lane, n); };
    }
  }
  return nullptr;
}

std::optional<LaneShuffle> LaneShuffle::take(Statement &statement) {
  std::function<int(int)> pattern = takePattern(statement);
  if (!pattern)
    return std::nullopt;
  LaneShuffle shuffle;
  // dpp8 has neither masks nor bound_ctrl, and always reads zero.
  i64 rows = statement.takeInteger("row_mask", -1),
      banks = statement.takeInteger("bank_mask", -1);
  shuffle.readsZero = statement.take("bound_ctrl") || rows == -1;
  shuffle.readsInactive = statement.takeInteger("fi");
  for (int lane = 0; lane < maxLanes; ++lane) {
    shuffle.sources[lane] = pattern(lane);
    shuffle.enabled |= u64(rows >> (lane / 16) & banks >> (lane / 4 % 4) & 1)
                       << lane;
  }
  return shuffle;
}

u64 LaneShuffle::apply(const u32 *values, Lanes &shuffled, u64 exec) const {
  u64 active = exec & enabled;
  shuffled.fill(0);
  forEachLane(active, [&](int lane) {
    int source = sources[lane];
    if (source >= 0 && (readsInactive || exec >> source & 1))
      shuffled[lane] = values[source];
    else if (!readsZero)
      active &= ~(u64(1) << lane);
  });
  return active;
}

//===----------------------------------------------------------------------===//
// Instructions
//===----------------------------------------------------------------------===//

/// Each lane gets `data` from lane `source(wave, lane)`. If that is inactive,
/// it gets zero or is left alone, as `policy` says.
template <typename Source>
static Action gatherLanes(const Operand &target, const Operand &data,
                          LaneShuffle policy, const Source &source) {
  policy.enabled = ~u64(0);
  return [=](Wave &wave) {
    LaneShuffle shuffle = policy;
    for (int lane = 0; lane < wave.lanes; ++lane)
      shuffle.sources[lane] = source(wave, lane) & (wave.lanes - 1);
    Lanes values;
    u64 active = shuffle.apply(wave.vector(data.index), values, wave.exec());
    wave.write(target, values.data(), active);
  };
}

static Action decodeSwizzle(Statement &statement) {
  // The encoded pattern is simpler than its many spellings.
  statement.take("offset");
  int pattern = statement.firstWord & 0xffff;
  if (pattern >= 0xc000)
    return nullptr;
  return gatherLanes(
      statement.operands[0], statement.operands[1], {.readsZero = true},
      [pattern](Wave &, int lane) {
        if (pattern & 0x8000)
          return (lane & ~3) | (pattern >> 2 * (lane & 3) & 3);
        return (lane & 32) |
               ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
      });
}

/// Two scalars hold 16 positions of 4 bits, in the lane's row or the other one.
static Action decodePermlane(Statement &statement, int otherRow) {
  unsigned flags = statement.takeFlags("op_sel");
  LaneShuffle policy = {.readsZero = (flags & 2) != 0,
                        .readsInactive = (flags & 1) != 0};
  auto operands = statement.operands;
  return gatherLanes(
      operands[0], operands[1], policy,
      [operands, otherRow](Wave &wave, int lane) {
        u32 positions = wave.readScalar(operands[lane & 8 ? 3 : 2]);
        return inRow(lane ^ otherRow, positions >> 4 * (lane & 7) & 15);
      });
}

/// Trades the odd runs of `run` lanes of `a` for the even runs of `b`.
static Action swapRuns(const Operand &a, const Operand &b, int run) {
  return [=](Wave &wave) {
    if (wave.exec() != wave.allLanes())
      return wave.fail("swapping with inactive lanes is not emulated");
    for (int lane = 0; lane < wave.lanes; ++lane)
      if (lane & run)
        std::swap(wave.vector(a.index)[lane], wave.vector(b.index)[lane - run]);
  };
}

/// Adds the number of bits of a mask's half that belong to earlier lanes.
static Action countEarlierLanes(ArrayRef<Operand> operands, int firstLane) {
  return [target = operands[0], mask = operands[1], base = operands[2],
          firstLane](Wave &wave) {
    Lanes buffers[2], counts;
    const u32 *masks = wave.read(mask, buffers[0]),
              *bases = wave.read(base, buffers[1]);
    for (int lane = 0; lane < wave.lanes; ++lane) {
      u32 earlier = ((u64(1) << lane) - 1) >> firstLane;
      counts[lane] = bases[lane] + std::popcount(masks[lane] & earlier);
    }
    wave.write(target, counts.data(), wave.exec());
  };
}

Action decodeCrossLane(Statement &statement, const Chip &) {
  StringRef name = statement.mnemonic;
  if (statement.operands.size() < 2)
    return nullptr;
  Operand target = statement.operands[0], first = statement.operands[1],
          last = statement.operands.back();
  first.setType({});

  if (name == "v_readfirstlane_b32")
    return [=](Wave &wave) {
      int lane = wave.exec() ? std::countr_zero(wave.exec()) : 0;
      wave.scalars[target.index] = wave.vector(first.index)[lane];
    };
  if (name == "v_readlane_b32")
    return [=](Wave &wave) {
      wave.scalars[target.index] =
          wave.vector(first.index)[wave.readScalar(last) % wave.lanes];
    };
  if (name == "v_writelane_b32")
    return [=](Wave &wave) {
      wave.vector(target.index)[wave.readScalar(last) % wave.lanes] =
          wave.readScalar(first);
    };
  if (name == "ds_bpermute_b32")
    return gatherLanes(target, last, {.readsZero = true},
                       [first, offset = statement.takeInteger("offset")](
                           Wave &wave, int lane) {
                         return (wave.vector(first.index)[lane] + offset) / 4;
                       });
  if (name == "ds_swizzle_b32")
    return decodeSwizzle(statement);
  if (name == "v_permlane16_b32" || name == "v_permlanex16_b32")
    return decodePermlane(statement, name.contains('x') ? 16 : 0);
  if (name == "v_permlane16_swap_b32" || name == "v_permlane32_swap_b32")
    return swapRuns(target, first, name.contains("16") ? 16 : 32);
  if (name == "v_mbcnt_lo_u32_b32" || name == "v_mbcnt_hi_u32_b32")
    return countEarlierLanes(statement.operands, name.contains("hi") ? 32 : 0);
  return nullptr;
}

} // namespace qdialect::emulator
