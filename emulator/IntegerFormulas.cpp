//===- IntegerFormulas.cpp - Vector integer instructions ------------------===//

#include "Formula.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace qdialect::emulator {

template <typename T>
static void addComparisons(FormulaRows rows) {
  rows.add("v_cmp_lt_# s_cmp_lt_#", [](T a, T b) { return a < b; });
  rows.add("v_cmp_le_# s_cmp_le_#", [](T a, T b) { return a <= b; });
  rows.add("v_cmp_gt_# s_cmp_gt_#", [](T a, T b) { return a > b; });
  rows.add("v_cmp_ge_# s_cmp_ge_#", [](T a, T b) { return a >= b; });
  rows.add("v_cmp_eq_# s_cmp_eq_#", [](T a, T b) { return a == b; });
  rows.add("v_cmp_ne_# s_cmp_lg_#", [](T a, T b) { return a != b; });
}

/// For 16 and 32 bits, signed and unsigned.
template <typename T>
static void addIntegerArithmetic(FormulaRows rows) {
  using std::max, std::min;
  addComparisons<T>(rows);
  rows.add("v_add_#", [](T a, T b) { return T(i64(a) + b); });
  rows.add("v_sub_#", [](T a, T b) { return T(i64(a) - b); });
  rows.add("v_subrev_#", [](T a, T b) { return T(i64(b) - a); });
  rows.add("v_add_#.clamp", [](T a, T b) { return saturate<T>(i64(a) + b); });
  rows.add("v_sub_#.clamp", [](T a, T b) { return saturate<T>(i64(a) - b); });
  rows.add("v_subrev_#.clamp",
           [](T a, T b) { return saturate<T>(i64(b) - a); });
  rows.add("v_mul_lo_#", [](T a, T b) { return T(u32(a) * u32(b)); });
  rows.add("v_mad_# v_mad_legacy_#",
           [](T a, T b, T c) { return T(u32(a) * u32(b) + c); });
  rows.add("v_min_#", [](T a, T b) { return min(a, b); });
  rows.add("v_max_#", [](T a, T b) { return max(a, b); });
  rows.add("v_min3_#", [](T a, T b, T c) { return min(min(a, b), c); });
  rows.add("v_max3_#", [](T a, T b, T c) { return max(max(a, b), c); });
  rows.add("v_minmax_#", [](T a, T b, T c) { return max(min(a, b), c); });
  rows.add("v_maxmin_#", [](T a, T b, T c) { return min(max(a, b), c); });
  rows.add("v_med3_#",
           [](T a, T b, T c) { return max(min(a, b), min(max(a, b), c)); });
}

/// Bit 4a + 2b + c of `table` is the result for the bits a, b and c.
static u32 lookUpBits(u32 a, u32 b, u32 c, u32 table) {
  u32 result = 0;
  for (int row = 0; row < 8; ++row)
    result |= -(table >> row & 1) & (row & 4 ? a : ~a) & (row & 2 ? b : ~b) &
              (row & 1 ? c : ~c);
  return result;
}

/// For the unsigned types. The suffix is the width alone.
template <typename T>
static void addBitwise(FormulaRows rows) {
  using Signed = std::make_signed_t<T>;
  constexpr u32 last = bitsOf<T> - 1;
  rows.add("v_mov_b# s_mov_b# s_mov_i#", [](T a) { return a; });
  rows.add("v_lshlrev_b#", [](u32 by, T a) { return T(a << (by & last)); });
  rows.add("v_lshrrev_b#", [](u32 by, T a) { return T(a >> (by & last)); });
  rows.add("v_ashrrev_i#",
           [](u32 by, Signed a) { return T(a >> (by & last)); });
  rows.add("v_lshl_add_u#",
           [](T a, u32 by, T c) { return T((a << (by & last)) + c); });
  if constexpr (sizeof(T) < 8) {
    rows.add("v_cndmask_b#", [](T a, T b, bool pick) { return pick ? b : a; });
    rows.add("v_not_b#", [](T a) { return T(~a); });
    rows.add("v_and_b#", [](T a, T b) { return T(a & b); });
    rows.add("v_or_b#", [](T a, T b) { return T(a | b); });
    rows.add("v_xor_b#", [](T a, T b) { return T(a ^ b); });
    rows.add("v_bitop3_b#", [](T a, T b, T c, u32 table) {
      return T(lookUpBits(a, b, c, table));
    });
  }
}

/// Each byte of `selectors` picks a byte of `high:low`, a sign or a constant.
static u32 permuteBytes(u32 high, u32 low, u32 selectors) {
  u64 bytes = Make_64(high, low);
  u32 result = 0;
  for (int at = 0; at < 32; at += 8) {
    u8 pick = selectors >> at;
    u8 byte = pick < 8    ? bytes >> 8 * pick
              : pick < 12 ? -(bytes >> (16 * (pick - 8) + 15) & 1)
                          : -u64(pick > 12);
    result |= u32(byte) << at;
  }
  return result;
}

static void addBitFields(FormulaRows rows) {
  rows.add("v_accvgpr_read_b32 v_accvgpr_write_b32 v_accvgpr_mov_b32",
           [](u32 a) { return a; });
  rows.add("pick_first", [](u32 a, u32) { return a; });
  rows.add("v_xnor_b32", [](u32 a, u32 b) { return ~(a ^ b); });
  rows.add("v_or3_b32", [](u32 a, u32 b, u32 c) { return a | b | c; });
  rows.add("v_xor3_b32", [](u32 a, u32 b, u32 c) { return a ^ b ^ c; });
  rows.add("v_and_or_b32", [](u32 a, u32 b, u32 c) { return (a & b) | c; });
  rows.add("v_lshl_or_b32",
           [](u32 a, u32 by, u32 c) { return a << (by & 31) | c; });
  rows.add("v_bfi_b32",
           [](u32 mask, u32 a, u32 b) { return (mask & a) | (~mask & b); });
  rows.add("v_bfm_b32", [](u32 width, u32 at) {
    return ((1u << (width & 31)) - 1) << (at & 31);
  });
  rows.add("v_bfe_u32", [](u32 a, u32 at, u32 width) {
    return a >> (at & 31) & ((1u << (width & 31)) - 1);
  });
  rows.add("v_bfe_i32", [](i32 a, u32 at, u32 width) {
    return SignExtend32(a >> (at & 31), width & 31);
  });
  rows.add("v_alignbit_b32", [](u32 a, u32 b, u32 by) {
    return u32(Make_64(a, b) >> (by & 31));
  });
  rows.add("v_alignbyte_b32", [](u32 a, u32 b, u32 by) {
    return u32(Make_64(a, b) >> 8 * (by & 3));
  });
  rows.add("v_perm_b32",
           [](u32 a, u32 b, u32 c) { return permuteBytes(a, b, c); });
  rows.add("v_bcnt_u32_b32", [](u32 a, u32 b) { return std::popcount(a) + b; });

  rows.add("v_cvt_u32_u16", [](u16 a) { return u32(a); });
  rows.add("v_cvt_i32_i16 s_sext_i32_i16", [](i16 a) { return i32(a); });
  rows.add("v_cvt_pk_u16_u32", [](u32 a, u32 b) {
    return saturate<u16>(a) | u32(saturate<u16>(b)) << 16;
  });
  rows.add("v_cvt_pk_i16_i32", [](i32 a, i32 b) {
    return u16(saturate<i16>(a)) | u32(saturate<i16>(b)) << 16;
  });
  rows.add("v_sat_pk_u8_i16", [](i32 a) {
    return u16(saturate<u8>(i16(a)) | saturate<u8>(a >> 16) << 8);
  });
  rows.add("v_ashr_pk_u8_i32", [](i32 a, i32 b, u32 by) {
    return u16(saturate<u8>(a >> (by & 31)) | saturate<u8>(b >> (by & 31))
                                                  << 8);
  });
  rows.add("v_ashr_pk_i8_i32", [](i32 a, i32 b, u32 by) {
    return u16(u8(saturate<i8>(a >> (by & 31))) | saturate<i8>(b >> (by & 31))
                                                      << 8);
  });
}

static Flagged<u32> carried(u64 wide) { return {u32(wide), wide >> 32 != 0}; }

static void addSums(FormulaRows rows) {
  rows.add("v_add3_u32", [](u32 a, u32 b, u32 c) { return a + b + c; });
  rows.add("v_xad_u32", [](u32 a, u32 b, u32 c) { return (a ^ b) + c; });
  rows.add("v_add_lshl_u32",
           [](u32 a, u32 b, u32 by) { return (a + b) << (by & 31); });
  rows.add("v_sad_u32",
           [](u32 a, u32 b, u32 c) { return (a > b ? a - b : b - a) + c; });
  rows.add("v_add_co_u32 s_add_u32 s_add_co_u32",
           [](u32 a, u32 b) { return carried(u64(a) + b); });
  rows.add("v_sub_co_u32 s_sub_u32 s_sub_co_u32",
           [](u32 a, u32 b) { return carried(u64(a) - b); });
  rows.add("v_subrev_co_u32", [](u32 a, u32 b) { return carried(u64(b) - a); });
  rows.add("v_addc_co_u32 v_add_co_ci_u32 s_addc_u32 s_add_co_ci_u32",
           [](u32 a, u32 b, bool c) { return carried(u64(a) + b + c); });
  rows.add("v_subb_co_u32 v_sub_co_ci_u32 s_subb_u32 s_sub_co_ci_u32",
           [](u32 a, u32 b, bool c) { return carried(u64(a) - b - c); });
  rows.add("v_subbrev_co_u32 v_subrev_co_ci_u32",
           [](u32 a, u32 b, bool c) { return carried(u64(b) - a - c); });
}

static i64 signed24(u32 a) { return SignExtend32<24>(a); }
static u64 unsigned24(u32 a) { return a & 0xffffff; }

static void addProducts(FormulaRows rows) {
  rows.add("v_mul_hi_u32 s_mul_hi_u32",
           [](u32 a, u32 b) { return Hi_32(u64(a) * b); });
  rows.add("v_mul_hi_i32 s_mul_hi_i32",
           [](i32 a, i32 b) { return Hi_32(i64(a) * b); });
  rows.add("v_mul_u32_u24",
           [](u32 a, u32 b) { return u32(unsigned24(a) * unsigned24(b)); });
  rows.add("v_mul_i32_i24",
           [](u32 a, u32 b) { return u32(signed24(a) * signed24(b)); });
  rows.add("v_mul_hi_u32_u24",
           [](u32 a, u32 b) { return Hi_32(unsigned24(a) * unsigned24(b)); });
  rows.add("v_mul_hi_i32_i24",
           [](u32 a, u32 b) { return Hi_32(signed24(a) * signed24(b)); });
  rows.add("v_mad_u32_u24", [](u32 a, u32 b, u32 c) {
    return u32(unsigned24(a) * unsigned24(b) + c);
  });
  rows.add("v_mad_i32_i24", [](u32 a, u32 b, u32 c) {
    return u32(signed24(a) * signed24(b) + c);
  });
  rows.add("v_mad_u32_u16", [](u16 a, u16 b, u32 c) { return u32(a) * b + c; });
  rows.add("v_mad_i32_i16", [](i16 a, i16 b, u32 c) { return a * b + c; });
  // The flag is bit 64 of the exact result.
  rows.add("v_mad_u64_u32 v_mad_co_u64_u32", [](u32 a, u32 b, u64 c) {
    u64 sum = u64(a) * b + c;
    return Flagged<u64>{sum, sum < c};
  });
  rows.add("v_mad_i64_i32 v_mad_co_i64_i32", [](i32 a, i32 b, i64 c) {
    i64 sum;
    bool overflows = AddOverflow(i64(a) * b, c, sum);
    return Flagged<i64>{sum, (sum < 0) != overflows};
  });
}

/// The sum of the products of the `Bits`-bit fields of `a` and `b`, plus `c`.
template <int Bits, typename A, typename B, typename Sum>
static void addDot(FormulaRows rows, StringRef mnemonics) {
  static constexpr auto dot = [](u32 a, u32 b, Sum c) {
    i64 sum = c;
#pragma GCC unroll 8
    for (int above = 0; above < 32; above += Bits)
      sum += i64(A(a << above) >> (32 - Bits)) * (B(b << above) >> (32 - Bits));
    return sum;
  };
  rows.withSuffix("").add(
      mnemonics, [](u32 a, u32 b, Sum c) { return Sum(dot(a, b, c)); });
  rows.withSuffix(".clamp").add(mnemonics, [](u32 a, u32 b, Sum c) {
    return saturate<Sum>(dot(a, b, c));
  });
}

void addIntegerFormulas(FormulaRows rows) {
  addIntegerArithmetic<i16>(rows.withSuffix("i16"));
  addIntegerArithmetic<u16>(rows.withSuffix("u16"));
  addIntegerArithmetic<i32>(rows.withSuffix("i32"));
  addIntegerArithmetic<u32>(rows.withSuffix("u32"));
  addComparisons<i64>(rows.withSuffix("i64"));
  addComparisons<u64>(rows.withSuffix("u64"));
  addBitwise<u16>(rows.withSuffix("16"));
  addBitwise<u32>(rows.withSuffix("32"));
  addBitwise<u64>(rows.withSuffix("64"));
  addBitFields(rows);
  addSums(rows);
  addProducts(rows);

  addDot<16, i32, i32, i32>(rows, "v_dot2_i32_i16# v_dot2c_i32_i16#");
  addDot<16, u32, u32, u32>(rows, "v_dot2_u32_u16#");
  addDot<8, i32, i32, i32>(rows,
                           "v_dot4_i32_i8# v_dot4c_i32_i8# v_dot4_i32_iu8.ii#");
  addDot<8, i32, u32, i32>(rows, "v_dot4_i32_iu8.iu#");
  addDot<8, u32, i32, i32>(rows, "v_dot4_i32_iu8.ui#");
  addDot<8, u32, u32, i32>(rows, "v_dot4_i32_iu8.uu#");
  addDot<8, u32, u32, u32>(rows, "v_dot4_u32_u8#");
  addDot<4, i32, i32, i32>(rows,
                           "v_dot8_i32_i4# v_dot8c_i32_i4# v_dot8_i32_iu4.ii#");
  addDot<4, u32, u32, u32>(rows, "v_dot8_u32_u4#");
}

} // namespace qdialect::emulator
