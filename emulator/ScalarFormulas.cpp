//===- ScalarFormulas.cpp - Scalar integer instructions -------------------===//
//
// Those that compute the same as a vector instruction share its row, here or in
// the other tables. A flag goes to SCC.
//
//===----------------------------------------------------------------------===//

#include "Formula.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace qdialect::emulator {

template <typename T>
static Flagged<T> nonzero(T value) {
  return {value, value != 0};
}

static Flagged<i32> overflowed(i64 exact) {
  return {i32(exact), !isInt<32>(exact)};
}

/// `field` has the position in its low half, and the width in its high half.
template <typename T>
static Flagged<T> extractField(T value, u32 field) {
  int at = field & (bitsOf<T> - 1);
  int spare = std::max(bitsOf<T> - int(field >> 16 & 127), 0);
  return nonzero<T>(spare == bitsOf<T> ? 0 : T(value >> at << spare) >> spare);
}

/// For u32 and u64. The suffix is the width alone.
template <typename T>
static void addScalarBitwise(FormulaRows rows) {
  using Signed = std::make_signed_t<T>;
  constexpr u32 last = bitsOf<T> - 1;
  rows.add("s_cselect_b# s_cmov_b# s_cmov_i#",
           [](T a, T b, bool scc) { return scc ? a : b; });
  rows.add("s_not_b#", [](T a) { return nonzero(~a); });
  rows.add("s_and_b#", [](T a, T b) { return nonzero(a & b); });
  rows.add("s_or_b#", [](T a, T b) { return nonzero(a | b); });
  rows.add("s_xor_b#", [](T a, T b) { return nonzero(a ^ b); });
  rows.add("s_nand_b#", [](T a, T b) { return nonzero(~(a & b)); });
  rows.add("s_nor_b#", [](T a, T b) { return nonzero(~(a | b)); });
  rows.add("s_xnor_b#", [](T a, T b) { return nonzero(~(a ^ b)); });
  rows.add("s_andn1_b#", [](T a, T b) { return nonzero(~a & b); });
  rows.add("s_andn2_b#", [](T a, T b) { return nonzero(a & ~b); });
  rows.add("s_orn1_b#", [](T a, T b) { return nonzero(~a | b); });
  rows.add("s_orn2_b#", [](T a, T b) { return nonzero(a | ~b); });
  rows.add("s_lshl_b#", [](T a, u32 by) { return nonzero(a << (by & last)); });
  rows.add("s_lshr_b#", [](T a, u32 by) { return nonzero(a >> (by & last)); });
  rows.add("s_ashr_i#",
           [](Signed a, u32 by) { return nonzero(a >> (by & last)); });
  rows.add("s_bfe_u#", [](T a, u32 field) { return extractField(a, field); });
  rows.add("s_bfe_i#",
           [](Signed a, u32 field) { return extractField(a, field); });
  rows.add("s_bfm_b#", [](u32 width, u32 at) {
    return ((T(1) << (width & last)) - 1) << (at & last);
  });
  rows.add("s_bitset0_b#",
           [](u32 at, T a) { return a & ~(T(1) << (at & last)); });
  rows.add("s_bitset1_b#", [](u32 at, T a) { return a | T(1) << (at & last); });
  rows.add("s_bitcmp0_b#",
           [](T a, u32 at) { return (a >> (at & last) & 1) == 0; });
  rows.add("s_bitcmp1_b#",
           [](T a, u32 at) { return (a >> (at & last) & 1) == 1; });
  rows.add("s_brev_b# v_bfrev_b#", [](T a) { return reverseBits(a); });
  rows.add("s_bcnt0_i32_b#", [](T a) { return nonzero(std::popcount(~a)); });
  rows.add("s_bcnt1_i32_b#", [](T a) { return nonzero(std::popcount(a)); });
  rows.add("s_ff1_i32_b# s_ctz_i32_b# v_ffbl_b# v_ctz_i32_b#",
           [](T a) { return a ? std::countr_zero(a) : -1; });
  rows.add("s_flbit_i32_b# s_clz_i32_u# v_ffbh_u# v_clz_i32_u#",
           [](T a) { return a ? std::countl_zero(a) : -1; });
}

template <int Shift>
static void addScaledSum(FormulaRows rows, StringRef mnemonic) {
  rows.add(mnemonic, [](u32 a, u32 b) {
    u64 sum = (u64(a) << Shift) + b;
    return Flagged<u32>{u32(sum), !isUInt<32>(sum)};
  });
}

template <typename T>
static void addScalarExtremes(FormulaRows rows) {
  rows.add("s_min_#",
           [](T a, T b) { return Flagged<T>{std::min(a, b), a < b}; });
  rows.add("s_max_#",
           [](T a, T b) { return Flagged<T>{std::max(a, b), a >= b}; });
}

void addScalarFormulas(FormulaRows rows) {
  addScalarBitwise<u32>(rows.withSuffix("32"));
  addScalarBitwise<u64>(rows.withSuffix("64"));
  addScalarExtremes<i32>(rows.withSuffix("i32"));
  addScalarExtremes<u32>(rows.withSuffix("u32"));
  addScaledSum<1>(rows, "s_lshl1_add_u32");
  addScaledSum<2>(rows, "s_lshl2_add_u32");
  addScaledSum<3>(rows, "s_lshl3_add_u32");
  addScaledSum<4>(rows, "s_lshl4_add_u32");

  rows.add("s_add_i32 s_add_co_i32",
           [](i32 a, i32 b) { return overflowed(i64(a) + b); });
  rows.add("s_sub_i32 s_sub_co_i32",
           [](i32 a, i32 b) { return overflowed(i64(a) - b); });
  rows.add("s_mul_i32", [](u32 a, u32 b) { return a * b; });
  rows.add("s_add_u64", [](u64 a, u64 b) { return a + b; });
  rows.add("s_sub_u64", [](u64 a, u64 b) { return a - b; });
  rows.add("s_mul_u64", [](u64 a, u64 b) { return a * b; });
  rows.add("s_abs_i32", [](i32 a) { return nonzero(u32(std::abs(i64(a)))); });
  rows.add("s_sext_i32_i8", [](u32 a) { return i32(i8(a)); });
  rows.add("s_flbit_i32 s_cls_i32 v_ffbh_i32 v_cls_i32", [](i32 a) {
    u32 unlikeSign = a < 0 ? ~a : a;
    return unlikeSign ? std::countl_zero(unlikeSign) : -1;
  });
  rows.add("s_pack_ll_b32_b16",
           [](u32 a, u32 b) { return (a & 0xffff) | b << 16; });
  rows.add("s_pack_lh_b32_b16",
           [](u32 a, u32 b) { return (a & 0xffff) | (b & 0xffff0000); });
  rows.add("s_pack_hl_b32_b16", [](u32 a, u32 b) { return a >> 16 | b << 16; });
  rows.add("s_pack_hh_b32_b16",
           [](u32 a, u32 b) { return a >> 16 | (b & 0xffff0000); });
}

} // namespace qdialect::emulator
