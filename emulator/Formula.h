//===- Formula.h - What arithmetic instructions compute ---------*- C++ -*-===//
//
// A formula is a lambda on one lane's values. Its signature gives the types of
// the operands, from which Arithmetic.cpp works out the rest:
//
// - A `bool` is a bit of a lane mask, or SCC in a scalar instruction.
// - Parameters beyond the written operands are implicit. A `bool` is VCC or
//   SCC, and any other is the old value of the destination.
// - `v_pk_x` is `v_x` on each half, and `x.clamp` is the integer `x` saturated.
// - `x.iu` is `x` with the flags for a signed and an unsigned source.
//
//===----------------------------------------------------------------------===//

#ifndef QDIALECT_EMULATOR_FORMULA_H
#define QDIALECT_EMULATOR_FORMULA_H

#include "Wave.h"

#include "llvm/ADT/StringMap.h"

#include <algorithm>
#include <limits>

namespace qdialect::emulator {

/// A result with a second output of one bit, such as a carry.
template <typename T>
struct Flagged {
  T value;
  bool flag;
};

struct Results {
  alignas(64) Lanes values;
  u32 flags[maxLanes];
};

struct Formula {
  static constexpr int maxSources = 4;

  void (*apply)(const u32 *const *sources, Results &results, int lanes);
  llvm::SmallVector<Type, maxSources> sources;
  Type result;
  bool hasFlag;
};

template <typename T>
constexpr int bitsOf = 8 * sizeof(T);

/// How a type is kept in registers.
template <typename T>
struct Stored {
  static constexpr bool isFloat = !std::is_integral_v<T>, hasFlag = false;
  static constexpr Type type = {std::is_same_v<T, bool> ? 1 : bitsOf<T>,
                                isFloat, std::is_signed_v<T>};
  using Bits = std::conditional_t<
      sizeof(T) == 8, u64,
      std::conditional_t<sizeof(T) == 4, u32,
                         std::conditional_t<sizeof(T) == 2, u16, u8>>>;

  static T load(const u32 *words, int lane) {
    if constexpr (sizeof(T) == 8)
      return std::bit_cast<T>(words[lane] | u64(words[maxLanes + lane]) << 32);
    else if constexpr (isFloat)
      return std::bit_cast<T>(Bits(words[lane]));
    else
      return T(words[lane]);
  }
  static void store(T value, Results &results, int lane) {
    auto bits = std::bit_cast<Bits>(value);
    results.values[lane] = bits;
    if constexpr (sizeof(T) == 8)
      results.values[maxLanes + lane] = bits >> 32;
  }
};

template <typename T>
struct Stored<Flagged<T>> {
  static constexpr bool hasFlag = true;
  static constexpr Type type = Stored<T>::type;

  static void store(Flagged<T> result, Results &results, int lane) {
    Stored<T>::store(result.value, results, lane);
    results.flags[lane] = result.flag;
  }
};

/// Adds rows to the table of formulas.
struct FormulaRows {
  /// `mnemonics` has spaces between them, and `#` for the suffix.
  template <typename Lambda>
  void add(llvm::StringRef mnemonics, Lambda) {
    insert(mnemonics, describe(&Lambda::operator()));
  }
  FormulaRows withSuffix(llvm::StringRef newSuffix) const {
    return {table, newSuffix};
  }
  void insert(llvm::StringRef mnemonics, const Formula &formula);

  template <typename Lambda, typename Result, typename... Sources>
  static Formula describe(Result (Lambda::*)(Sources...) const) {
    auto apply = [](const u32 *const *__restrict sources,
                    Results &__restrict results, int lanes) {
      [&]<size_t... Position>(std::index_sequence<Position...>) {
        for (int lane = 0; lane < lanes; ++lane)
          Stored<Result>::store(
              Lambda()(Stored<Sources>::load(sources[Position], lane)...),
              results, lane);
      }(std::index_sequence_for<Sources...>());
    };
    return {apply,
            {Stored<Sources>::type...},
            Stored<Result>::type,
            Stored<Result>::hasFlag};
  }

  llvm::StringMap<Formula> &table;
  llvm::StringRef suffix;
};

void addFloatFormulas(FormulaRows rows);
void addIntegerFormulas(FormulaRows rows);
void addScalarFormulas(FormulaRows rows);

template <typename T>
T saturate(i64 value) {
  return std::clamp<i64>(value, std::numeric_limits<T>::min(),
                         std::numeric_limits<T>::max());
}

} // namespace qdialect::emulator

#endif // QDIALECT_EMULATOR_FORMULA_H
