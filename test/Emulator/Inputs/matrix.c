// Kernels for matrix.py. Each gives every lane its operands as they are in
// memory, and runs one instruction.

#include "kernel.h"

#define PRODUCT(name, In, Out, ...)                                            \
  KERNEL void name(In *as, In *bs, Out *cs) {                                  \
    In a = as[ITEM], b = bs[ITEM];                                             \
    Out c = cs[ITEM];                                                          \
    cs[ITEM] = __VA_ARGS__;                                                    \
  }
#define MFMA(name, In, Out, shape)                                             \
  PRODUCT(name, In, Out, __builtin_amdgcn_mfma_##shape(a, b, c, 0, 0, 0))
#define WMMA(name, In, Out, shape)                                             \
  PRODUCT(name, In, Out, __builtin_amdgcn_wmma_##shape(a, b, c))

#if defined(__gfx90a__)
MFMA(i8_i8_16x16, i32, VECTOR(i32, 4), i32_16x16x16i8)
MFMA(i8_i8_32x8, i32, VECTOR(i32, 16), i32_32x32x8i8)
#elif defined(__GFX9__)
MFMA(i8_i8_16x32, i64, VECTOR(i32, 4), i32_16x16x32_i8)
MFMA(i8_i8_32x16, i64, VECTOR(i32, 16), i32_32x32x16_i8)
MFMA(fp8_fp8_16x32, i64, VECTOR(f32, 4), f32_16x16x32_fp8_fp8)
MFMA(fp8_bf8_16x32, i64, VECTOR(f32, 4), f32_16x16x32_fp8_bf8)
MFMA(bf8_fp8_16x32, i64, VECTOR(f32, 4), f32_16x16x32_bf8_fp8)
MFMA(bf8_bf8_16x32, i64, VECTOR(f32, 4), f32_16x16x32_bf8_bf8)
#endif

#ifdef __GFX9__
MFMA(f16_f16_16x16, VECTOR(f16, 4), VECTOR(f32, 4), f32_16x16x16f16)
MFMA(bf16_bf16_16x16, VECTOR(i16, 4), VECTOR(f32, 4), f32_16x16x16bf16_1k)
MFMA(f32_f32_16x4, f32, VECTOR(f32, 4), f32_16x16x4f32)
#endif

#ifdef __gfx950__
MFMA(i8_i8_16x64, VECTOR(i32, 4), VECTOR(i32, 4), i32_16x16x64_i8)
MFMA(i8_i8_32x32, VECTOR(i32, 4), VECTOR(i32, 16), i32_32x32x32_i8)
MFMA(f16_f16_16x32, VECTOR(f16, 8), VECTOR(f32, 4), f32_16x16x32_f16)
MFMA(bf16_bf16_16x32, VECTOR(bf16, 8), VECTOR(f32, 4), f32_16x16x32_bf16)
#endif

#ifdef __GFX11__
#define BYTES(name, signA, signB)                                              \
  PRODUCT(                                                                     \
      name, VECTOR(i32, 4), VECTOR(i32, 8),                                    \
      __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(signA, a, signB, b, c, 0))
WMMA(f16_f16_16x16, VECTOR(f16, 16), VECTOR(f32, 8), f32_16x16x16_f16_w32)
WMMA(bf16_bf16_16x16, VECTOR(i16, 16), VECTOR(f32, 8), f32_16x16x16_bf16_w32)
#endif

#ifdef __GFX12__
#define BYTES(name, signA, signB)                                              \
  PRODUCT(name, VECTOR(i32, 2), VECTOR(i32, 8),                                \
          __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32_gfx12(signA, a, signB, b, \
                                                           c, 0))
#define WMMA12(name, In, types)                                                \
  WMMA(name, In, VECTOR(f32, 8), f32_16x16x16_##types##_w32_gfx12)
WMMA12(f16_f16_16x16, VECTOR(f16, 8), f16)
WMMA12(bf16_bf16_16x16, VECTOR(i16, 8), bf16)
WMMA12(fp8_fp8_16x16, VECTOR(i32, 2), fp8_fp8)
WMMA12(fp8_bf8_16x16, VECTOR(i32, 2), fp8_bf8)
WMMA12(bf8_fp8_16x16, VECTOR(i32, 2), bf8_fp8)
WMMA12(bf8_bf8_16x16, VECTOR(i32, 2), bf8_bf8)
#endif

#ifdef BYTES
BYTES(i8_i8_16x16, 1, 1)
BYTES(u8_i8_16x16, 0, 1)
BYTES(i8_u8_16x16, 1, 0)
BYTES(u8_u8_16x16, 0, 0)
#endif
