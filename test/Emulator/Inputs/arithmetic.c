// Each case is compiled for the host and for a GPU, and both must give the same
// bits. On the GPU it runs three ways, which select different instructions: one
// element a lane, four elements a lane, and one element a wave (scalar code).

#include "kernel.h"

#define PARAMETERS(In, Out)                                                    \
  In *restrict x, In *restrict y, In *restrict z, Out *restrict r
#ifdef __AMDGPU__
#define AT (GROUP * 64 + ITEM)
#define LAUNCHERS(name, In, Out)                                               \
  KERNEL void name##_lane(PARAMETERS(In, Out)) {                               \
    r[AT] = name(x[AT], y[AT], z[AT]);                                         \
  }                                                                            \
  KERNEL void name##_wave(PARAMETERS(In, Out)) {                               \
    r[GROUP] = name(x[GROUP], y[GROUP], z[GROUP]);                             \
  }                                                                            \
  KERNEL void name##_four(PARAMETERS(In, Out)) {                               \
    _Pragma("unroll") for (u64 i = 0, at = AT * 4; i < 4; ++i) r[at + i] =     \
        name(x[at + i], y[at + i], z[at + i]);                                 \
  }
#define FMA(T, a, b, c) OP(fma, (T)(a), b, c)
#else
// The host would round an f16 sum to f32 first.
#define FMA(T, a, b, c)                                                        \
  (T)(sizeof(T) == 4 ? __builtin_fmaf(a, b, c) : __builtin_fma(a, b, c))
#define LAUNCHERS(name, In, Out)                                               \
  void name##_host(PARAMETERS(In, Out), int count) {                           \
    for (int i = 0; i < count; ++i)                                            \
      r[i] = name(x[i], y[i], z[i]);                                           \
  }
#endif

// The test reads the types from the name: what_In_Out.
#define CASE(what, In, Out, ...)                                               \
  static inline __attribute__((always_inline)) Out what##_##In##_##Out(        \
      In a, In b, In c) {                                                      \
    return __VA_ARGS__;                                                        \
  }                                                                            \
  LAUNCHERS(what##_##In##_##Out, In, Out)

#define OP(name, ...) __builtin_elementwise_##name(__VA_ARGS__)
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define BITS(T) (8 * sizeof(T))
#define ORDER(a, b)                                                            \
  (a < b) + 2 * (a <= c) + 4 * (b == c) + 8 * (b > c) + 16 * (c >= 3) +        \
      32 * (a != b)

#define INTEGER(T)                                                             \
  CASE(add, T, T, a + b - c + 77)                                              \
  CASE(multiply, T, T, (a * b) + c)                                            \
  CASE(divide, T, T, b == 0 || b == (T) - 1 ? c : a / b + c % b)               \
  CASE(constants, T, T, a / 7 + b % 56 + c * 1000 + (a << 2))                  \
  CASE(logic, T, T, ((a & b) | (~a & c)) ^ (b | ~c) ^ (a >> 3 & 15))           \
  CASE(shift, T, T, (a << (b & (BITS(T) - 1))) ^ (c >> (a & (BITS(T) - 1))))   \
  CASE(extremes, T, T,                                                         \
       MIN(MIN(a, b), c) ^ MAX(MAX(a, b), c) ^ MIN(MAX(a, 3), 100))            \
  CASE(compare, T, u8, ORDER(a, b))                                            \
  CASE(saturate, T, T, OP(add_sat, a, b) ^ OP(sub_sat, a, c))                  \
  CASE(count, T, T,                                                            \
       __builtin_popcountl(a) + __builtin_clzl(b | 1) +                        \
           __builtin_ctzl(c | 64) + OP(bitreverse, a))                         \
  CASE(absolute, T, T, (a < 0 ? -a : a) + (b > c ? b - c : c - b))             \
  CASE(widen, T, i64, c + (i64)a * b)                                          \
  CASE(narrow, T, i8, MIN(MAX(a >> 2, (T) - 128), 127))                        \
  CASE(loop, T, T, ({                                                          \
         for (int i = a & 7; i > 0 && b != 3; --i)                             \
           b = b & 1 ? b * 3 + c : b >> 1;                                     \
         b;                                                                    \
       }))                                                                     \
  CASE(convert, T, f16, a)                                                     \
  CASE(convert, T, f32, a)                                                     \
  CASE(convert, T, f64, a)
INTEGER(i8)
INTEGER(u8)
INTEGER(i16)
INTEGER(u16)
INTEGER(i32)
INTEGER(u32)
INTEGER(i64)
INTEGER(u64)

// Adding zero hides the sign of a zero, which `min` and `max` leave open.
#define REAL(T)                                                                \
  CASE(add, T, T, (T)(a + b) - (T)(c * (T)0.5))                                \
  CASE(fma, T, T,                                                              \
       FMA(T, FMA(T, -a, OP(abs, b), c), (T)1.25, FMA(T, a, c, (T)9)))         \
  CASE(divide, T, T, a / b)                                                    \
  CASE(reciprocal, T, T, 1 / a)                                                \
  CASE(root, T, T, OP(sqrt, a))                                                \
  CASE(round, T, T,                                                            \
       (T)(OP(roundeven, a) + OP(floor, b)) - (T)(OP(ceil, c) * OP(trunc, a))) \
  CASE(extremes, T, T, OP(min, OP(max, OP(max, a, b), c), (T)6) + (T)0)        \
  CASE(propagate, T, T, OP(minimum, OP(maximum, OP(maximum, a, b), c), b))     \
  CASE(clamp, T, T,                                                            \
       (T)(OP(min, OP(max, (T)(a * b), (T)0), (T)1) +                          \
           OP(min, OP(max, (T)(c + c), (T) - 2), (T)4)))                       \
  CASE(compare, T, u8,                                                         \
       ORDER(a, b) + 64 * __builtin_isunordered(a, c) + 128 * !(a < c))        \
  CASE(classify, T, u8,                                                        \
       __builtin_isinf(a) + 2 * __builtin_isnormal(b) +                        \
           4 * __builtin_isfinite(c))                                          \
  CASE(choose, T, T, a < b ? -c : OP(abs, a))                                  \
  CASE(convert, T, i8, OP(abs, a) < 127 ? a : 0)                               \
  CASE(convert, T, u16, a > 0 && a < 60000 ? a : 0)                            \
  CASE(convert, T, i32, OP(abs, a) < 2e9 ? a : 0)                              \
  CASE(convert, T, u32, a > 0 && a < 4e9 ? a : 0)                              \
  CASE(convert, T, i64, OP(abs, a) < 9e18 ? a : 0)                             \
  CASE(convert, T, f16, a)                                                     \
  CASE(convert, T, f32, a)                                                     \
  CASE(convert, T, f64, a)
REAL(f16)
REAL(f32)
REAL(f64)

// Not for f16: LLVM 21 takes the wrong half's sign on gfx11.
CASE(away, f32, f32, OP(copysign, OP(round, a), b))
CASE(away, f64, f64, OP(copysign, OP(round, a), b))
CASE(mixed, f16, f32, OP(fma, (f32)a, (f32)b, (f32)c))
CASE(mixed, f32, f16, OP(fma, (f32)(f16)a, b, c))
CASE(brain, f32, u16,
     a == a ? __builtin_bit_cast(u16, (bf16)(OP(abs, a) < 1e-30f ? 0 : a)) : 0)
CASE(scale, f32, f32, __builtin_ldexpf(a, (__builtin_bit_cast(i32, b) >> 23)))
CASE(scale, f64, f64, __builtin_ldexp(a, (__builtin_bit_cast(i64, b) >> 52)))
CASE(split, f32, f32, ({
       int e;
       a = __builtin_frexpf(a, &e);
       a + e;
     }))
CASE(split, f64, f64, ({
       int e;
       a = __builtin_frexp(a, &e);
       a + e;
     }))
CASE(bytes, u32, u32,
     __builtin_bswap32(a) + __builtin_rotateleft32(b, c) +
         ((a >> 8 & 255) | (b & 0xffff0000)))
CASE(bytes, u32, f32, (f32)(a >> 8 & 255) + (f32)(b >> 24) + (f32)(i8)(c >> 16))
CASE(fields, i32, i32,
     (a << 8 >> 8) * (b << 12 >> 12) + (c << 5 >> 20) +
         (i8)(a >> 8) * (u8)(b >> 16))
CASE(power, f32, i32,
     __builtin_exp2f(__builtin_bit_cast(i32, a) % 20) +
         __builtin_log2f(1 << (__builtin_bit_cast(u32, b) % 20)))
CASE(table, u32, u32, ({
       static const u32 primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};
       primes[a % 8];
     }))
CASE(index, u32, u32, ({
       VECTOR(u32, 16) v = (VECTOR(u32, 16)){1, 2, 3, 4, 5, 6, 7, 8, 9} * a + b;
       v[b % 16] = c;
       v[c % 16];
     }))
