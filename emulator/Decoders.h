//===- Decoders.h - From a statement to what it does ------------*- C++ -*-===//
//
// Each decoder serves one family of instructions, and returns nothing for the
// others. It takes the modifiers that it understands out of the statement.
//
//===----------------------------------------------------------------------===//

#ifndef QDIALECT_EMULATOR_DECODERS_H
#define QDIALECT_EMULATOR_DECODERS_H

#include "Chip.h"
#include "Wave.h"

#include <functional>

namespace qdialect::emulator {

using Action = std::function<void(Wave &)>;

Action decodeArithmetic(Statement &statement, const Chip &chip);
Action decodeControl(Statement &statement, const Chip &chip);
Action decodeCrossLane(Statement &statement, const Chip &chip);
Action decodeLoadStore(Statement &statement, const Chip &chip);
Action decodeMatrix(Statement &statement, const Chip &chip);

/// Two vector operations that are issued as one, written `first :: second`.
Action decodeDual(Statement &first, Statement &second, const Chip &chip);

/// DPP: an arithmetic instruction reads its first source from other lanes.
struct LaneShuffle {
  /// Returns nothing if the statement has no such modifiers.
  static std::optional<LaneShuffle> take(Statement &statement);

  /// Fills `shuffled`, and returns the lanes that get a result.
  u64 apply(const u32 *values, Lanes &shuffled, u64 exec) const;

  /// Negative where a lane has no source.
  std::array<i8, maxLanes> sources = {};
  u64 enabled = 0;
  /// A lane with no source reads zero, instead of being left alone.
  bool readsZero = false;
  bool readsInactive = false;
};

} // namespace qdialect::emulator

#endif // QDIALECT_EMULATOR_DECODERS_H
