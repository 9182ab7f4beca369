//===- FloatFormulas.cpp - Floating-point instructions --------------------===//
//
// The hardware's rcp, rsq, sqrt, exp and log may be off in the last bit. Here
// they are rounded from a wider result.
//
//===----------------------------------------------------------------------===//

#include "Formula.h"

#include "llvm/ADT/APFloat.h"

#include <cmath>

using namespace llvm;

namespace qdialect::emulator {

/// A NaN loses to a number, and -0 is less than +0.
template <typename T>
static T smaller(T a, T b) {
  return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b;
}
template <typename T>
static T larger(T a, T b) {
  return std::isnan(b) || a > b || (a == b && std::signbit(b)) ? a : b;
}

/// As above, but a NaN wins.
template <typename T>
static T least(T a, T b) {
  return std::isnan(a) || std::isnan(b) ? T(a + b) : smaller(a, b);
}
template <typename T>
static T greatest(T a, T b) {
  return std::isnan(a) || std::isnan(b) ? T(a + b) : larger(a, b);
}

/// Some f32 instructions have no subnormals, whatever the mode.
template <typename T>
static T flushed(T a) {
  if constexpr (std::is_same_v<T, f32>)
    return std::abs(a) < 0x1p-126f ? std::copysign(0.0f, a) : a;
  return a;
}

/// Rounds toward zero and saturates. NaN becomes 0.
template <typename Integer>
static Integer truncated(f64 a) {
  using Limits = std::numeric_limits<Integer>;
  return std::isnan(a)
             ? 0
             : Integer(std::clamp<f64>(a, Limits::min(), Limits::max()));
}

/// The bit of v_cmp_class's mask: the two kinds of NaN, then from -inf to +inf.
template <typename T>
static int classOf(T a) {
  constexpr int fractionBits = sizeof(T) == 2 ? 10 : sizeof(T) == 4 ? 23 : 52;
  u64 bits = std::bit_cast<typename Stored<T>::Bits>(a);
  u64 magnitude = bits & maskTrailingOnes<u64>(bitsOf<T> - 1);
  if (std::isnan(a))
    return bits >> (fractionBits - 1) & 1;
  int rank =
      (magnitude != 0) + (magnitude >> fractionBits != 0) + std::isinf(a);
  return bits == magnitude ? 6 + rank : 5 - rank;
}

template <typename T>
static void addFloatComparisons(FormulaRows rows) {
  rows.add("v_cmp_lt_# s_cmp_lt_#", [](T a, T b) { return a < b; });
  rows.add("v_cmp_le_# s_cmp_le_#", [](T a, T b) { return a <= b; });
  rows.add("v_cmp_gt_# s_cmp_gt_#", [](T a, T b) { return a > b; });
  rows.add("v_cmp_ge_# s_cmp_ge_#", [](T a, T b) { return a >= b; });
  rows.add("v_cmp_eq_# s_cmp_eq_#", [](T a, T b) { return a == b; });
  rows.add("v_cmp_lg_# s_cmp_lg_#", [](T a, T b) { return a < b || a > b; });
  rows.add("v_cmp_o_# s_cmp_o_#", [](T a, T b) { return a < b || a >= b; });
  rows.add("v_cmp_nlt_# s_cmp_nlt_#", [](T a, T b) { return !(a < b); });
  rows.add("v_cmp_nle_# s_cmp_nle_#", [](T a, T b) { return !(a <= b); });
  rows.add("v_cmp_ngt_# s_cmp_ngt_#", [](T a, T b) { return !(a > b); });
  rows.add("v_cmp_nge_# s_cmp_nge_#", [](T a, T b) { return !(a >= b); });
  rows.add("v_cmp_neq_# s_cmp_neq_#", [](T a, T b) { return a != b; });
  rows.add("v_cmp_nlg_# s_cmp_nlg_#",
           [](T a, T b) { return !(a < b || a > b); });
  rows.add("v_cmp_u_# s_cmp_u_#", [](T a, T b) { return !(a < b || a >= b); });
  rows.add("v_cmp_class_#",
           [](T a, u32 mask) { return (mask >> classOf(a) & 1) != 0; });
}

template <typename T>
static void addFloatExtremes(FormulaRows rows) {
  rows.add("clamp_#", [](T a) { return a > 0 ? smaller<T>(a, 1) : T(0); });
  rows.add("v_min_# s_min_#", [](T a, T b) { return smaller(a, b); });
  rows.add("v_max_# s_max_#", [](T a, T b) { return larger(a, b); });
  rows.add("v_minimum_# s_minimum_#", [](T a, T b) { return least(a, b); });
  rows.add("v_maximum_# s_maximum_#", [](T a, T b) { return greatest(a, b); });
  if constexpr (sizeof(T) < 8) {
    rows.add("v_min3_#",
             [](T a, T b, T c) { return smaller(smaller(a, b), c); });
    rows.add("v_max3_#", [](T a, T b, T c) { return larger(larger(a, b), c); });
    rows.add("v_minmax_#",
             [](T a, T b, T c) { return larger(smaller(a, b), c); });
    rows.add("v_maxmin_#",
             [](T a, T b, T c) { return smaller(larger(a, b), c); });
    rows.add("v_minimum3_#",
             [](T a, T b, T c) { return least(least(a, b), c); });
    rows.add("v_maximum3_#",
             [](T a, T b, T c) { return greatest(greatest(a, b), c); });
    rows.add("v_minimummaximum_#",
             [](T a, T b, T c) { return greatest(least(a, b), c); });
    rows.add("v_maximumminimum_#",
             [](T a, T b, T c) { return least(greatest(a, b), c); });
    rows.add("v_med3_#", [](T a, T b, T c) {
      if (std::isnan(a) || std::isnan(b) || std::isnan(c))
        return smaller(smaller(a, b), c);
      return larger(smaller(a, b), smaller(larger(a, b), c));
    });
  }
}

template <typename T>
static void addFloatArithmetic(FormulaRows rows) {
  using Exponent = std::conditional_t<sizeof(T) == 2, i16, i32>;
  addFloatComparisons<T>(rows);
  addFloatExtremes<T>(rows);
  rows.add("v_add_# s_add_#", [](T a, T b) -> T { return a + b; });
  rows.add("v_sub_# s_sub_#", [](T a, T b) -> T { return a - b; });
  rows.add("v_subrev_#", [](T a, T b) -> T { return b - a; });
  rows.add("v_mul_# s_mul_#", [](T a, T b) -> T { return a * b; });
  rows.add("v_fma_# v_fmac_# v_fmaak_# v_fmamk_# s_fmac_# s_fmaak_# s_fmamk_#",
           [](T a, T b, T c) -> T { return std::fma(a, b, c); });
  rows.add("v_floor_# s_floor_#", [](T a) -> T { return std::floor(a); });
  rows.add("v_ceil_# s_ceil_#", [](T a) -> T { return std::ceil(a); });
  rows.add("v_trunc_# s_trunc_#", [](T a) -> T { return std::trunc(a); });
  rows.add("v_rndne_# s_rndne_#", [](T a) -> T { return std::rint(a); });
  rows.add("v_ldexp_#",
           [](T a, Exponent by) -> T { return std::ldexp(a, by); });
  rows.add("v_frexp_mant_#", [](T a) -> T {
    int exponent;
    return std::frexp(a, &exponent);
  });
  rows.add("v_frexp_exp_i32_# v_frexp_exp_i16_#", [](T a) -> Exponent {
    return std::isfinite(a) && a != 0 ? std::ilogb(a) + 1 : 0;
  });

  rows.add("v_rcp_# v_rcp_iflag_# v_s_rcp_#",
           [](T a) { return flushed<T>(1 / flushed(a)); });
  rows.add("v_sqrt_# v_s_sqrt_#",
           [](T a) -> T { return std::sqrt(flushed(a)); });
  rows.add("v_rsq_# v_s_rsq_#",
           [](T a) -> T { return 1 / std::sqrt(f64(flushed(a))); });
  rows.add("v_exp_# v_s_exp_#",
           [](T a) { return flushed<T>(std::exp2(f64(a))); });
  rows.add("v_log_# v_s_log_#",
           [](T a) -> T { return std::log2(f64(flushed(a))); });

  // The last step of a division, which settles the special cases.
  rows.add("v_div_fixup_#", [](T quotient, T divisor, T dividend) -> T {
    if (!std::isfinite(divisor) || !std::isfinite(dividend) || divisor == 0 ||
        dividend == 0)
      return dividend / divisor;
    T magnitude = std::isnan(quotient) ? T(INFINITY) : T(std::fabs(quotient));
    return std::signbit(divisor) == std::signbit(dividend) ? magnitude
                                                           : T(-magnitude);
  });
}

/// Division scales its operands by 2^`Scale`, to keep the Newton steps clear of
/// subnormals. A flag says that the quotient must be scaled back.
///
/// This departs from the manuals' pseudocode where that cannot divide: it has
/// a huge divisor scaled up, and the quotient never scaled down.
template <typename T, int Scale, int HugeGap>
static void addDivision(FormulaRows rows) {
  using Limits = std::numeric_limits<T>;
  rows.add("v_div_scale_#", [](T a, T divisor, T dividend) -> Flagged<T> {
    auto exponent = [](T x) {
      return int(std::bit_cast<typename Stored<T>::Bits>(std::abs(x)) >>
                 (Limits::digits - 1));
    };
    auto scaleOnly = [&](T which, int by) {
      return Flagged<T>{a == which ? std::ldexp(a, by) : a, true};
    };
    if (divisor == 0 || dividend == 0)
      return {Limits::quiet_NaN(), false};
    if (exponent(dividend) - exponent(divisor) >= HugeGap)
      return scaleOnly(divisor, Scale);
    if (exponent(divisor) == 0)
      return {std::ldexp(a, Scale), false};
    bool hasHugeDivisor = exponent(1 / divisor) == 0;
    if (exponent(dividend / divisor) == 0)
      return hasHugeDivisor ? scaleOnly(divisor, -Scale)
                            : scaleOnly(dividend, Scale);
    if (hasHugeDivisor)
      return {std::ldexp(a, -Scale), false};
    return {exponent(dividend) <= Limits::digits ? std::ldexp(a, Scale) : a,
            false};
  });
  rows.add("v_div_fmas_#", [](T a, T b, T c, bool isScaled) -> T {
    if (!isScaled)
      return std::fma(a, b, c);
    // A subnormal result must be rounded once only.
    constexpr RoundingMode nearest = RoundingMode::NearestTiesToEven;
    bool isInexact;
    APFloat wide[] = {APFloat(a), APFloat(b), APFloat(c)};
    for (APFloat &value : wide)
      value.convert(APFloat::IEEEquad(), nearest, &isInexact);
    wide[0].fusedMultiplyAdd(wide[1], wide[2], nearest);
    APFloat result =
        scalbn(wide[0], std::abs(c) >= 1 ? Scale : -Scale, nearest);
    result.convert(APFloat(c).getSemantics(), nearest, &isInexact);
    return result.convertToDouble();
  });
}

static u32 toBrain(f32 a) {
  u32 bits = std::bit_cast<u32>(a);
  return std::isnan(a) ? bits >> 16 | 0x40
                       : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

static void addConversions(FormulaRows rows) {
  rows.add("v_cvt_f16_i16", [](i16 a) { return f16(a); });
  rows.add("v_cvt_f16_u16", [](u16 a) { return f16(a); });
  rows.add("v_cvt_f16_f32 s_cvt_f16_f32", [](f32 a) { return f16(a); });
  rows.add("v_cvt_f32_i32 s_cvt_f32_i32", [](i32 a) { return f32(a); });
  rows.add("v_cvt_f32_u32 s_cvt_f32_u32", [](u32 a) { return f32(a); });
  rows.add("v_cvt_f32_f16 s_cvt_f32_f16", [](f16 a) { return f32(a); });
  rows.add("s_cvt_hi_f32_f16",
           [](u32 a) { return f32(std::bit_cast<f16>(u16(a >> 16))); });
  rows.add("v_cvt_f32_bf16",
           [](u16 a) { return std::bit_cast<f32>(u32(a) << 16); });
  rows.add("v_cvt_f32_f64", [](f64 a) { return f32(a); });
  rows.add("v_cvt_f32_ubyte0", [](u32 a) { return f32(u8(a)); });
  rows.add("v_cvt_f32_ubyte1", [](u32 a) { return f32(u8(a >> 8)); });
  rows.add("v_cvt_f32_ubyte2", [](u32 a) { return f32(u8(a >> 16)); });
  rows.add("v_cvt_f32_ubyte3", [](u32 a) { return f32(u8(a >> 24)); });
  rows.add("v_cvt_f64_i32", [](i32 a) { return f64(a); });
  rows.add("v_cvt_f64_u32", [](u32 a) { return f64(a); });
  rows.add("v_cvt_f64_f32", [](f32 a) { return f64(a); });
  rows.add("v_cvt_i16_f16", [](f16 a) { return truncated<i16>(a); });
  rows.add("v_cvt_u16_f16", [](f16 a) { return truncated<u16>(a); });
  rows.add("v_cvt_i32_f32 s_cvt_i32_f32",
           [](f32 a) { return truncated<i32>(a); });
  rows.add("v_cvt_u32_f32 s_cvt_u32_f32",
           [](f32 a) { return truncated<u32>(a); });
  rows.add("v_cvt_i32_f64", [](f64 a) { return truncated<i32>(a); });
  rows.add("v_cvt_u32_f64", [](f64 a) { return truncated<u32>(a); });
  rows.add("v_pack_b32_f16",
           [](f16 a, f16 b) { return a.bits | u32(b.bits) << 16; });
  rows.add("v_cvt_pk_f16_f32",
           [](f32 a, f32 b) { return f16(a).bits | u32(f16(b).bits) << 16; });
  rows.add("v_cvt_pk_bf16_f32",
           [](f32 a, f32 b) { return toBrain(a) | toBrain(b) << 16; });
}

void addFloatFormulas(FormulaRows rows) {
  addFloatArithmetic<f16>(rows.withSuffix("f16"));
  addFloatArithmetic<f32>(rows.withSuffix("f32"));
  addFloatArithmetic<f64>(rows.withSuffix("f64"));
  addDivision<f32, 64, 96>(rows.withSuffix("f32"));
  addDivision<f64, 128, 768>(rows.withSuffix("f64"));
  addConversions(rows);

  rows.add("v_mad_f32 v_mac_f32 v_madak_f32 v_madmk_f32",
           [](f32 a, f32 b, f32 c) {
             return flushed(flushed(flushed(a) * flushed(b)) + flushed(c));
           });
  rows.add("v_fma_mix_f32",
           [](f32 a, f32 b, f32 c) { return std::fma(a, b, c); });
  rows.add("v_fma_mixlo_f16 v_fma_mixhi_f16",
           [](f32 a, f32 b, f32 c) { return f16(std::fma(a, b, c)); });
}

} // namespace qdialect::emulator
