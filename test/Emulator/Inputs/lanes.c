// Kernels for lanes.py. Each runs as one wave.

#include "kernel.h"

#define CASE(name, ...)                                                        \
  KERNEL void name(u32 *data) {                                                \
    u32 x = data[ITEM];                                                        \
    data[ITEM] = __VA_ARGS__;                                                  \
  }
#define DPP(control, rows, banks, readsZero)                                   \
  __builtin_amdgcn_update_dpp(7, x, control, rows, banks, readsZero)

CASE(lane, __builtin_amdgcn_mbcnt_hi(-1, __builtin_amdgcn_mbcnt_lo(-1, 0)))
CASE(first, ITEM < 3 ? 0 : __builtin_amdgcn_readfirstlane(x))
CASE(read, __builtin_amdgcn_readlane(x, 21))
CASE(write, ({
       asm("v_writelane_b32 %0, 7, 21" : "+v"(x));
       x;
     }))
CASE(ballot, __builtin_popcountl(__builtin_amdgcn_ballot_w64(x & 1)))
CASE(permute, __builtin_amdgcn_ds_bpermute(4 * (3 * ITEM + 5), x))
CASE(swizzleXor, __builtin_amdgcn_ds_swizzle(x, 0x1f | 20 << 10))
CASE(swizzleQuad, __builtin_amdgcn_ds_swizzle(x, 0x801b))
CASE(quad, DPP(0x1b, 15, 15, 0))
CASE(shiftLeft, DPP(0x103, 15, 15, 0))
CASE(shiftRight, DPP(0x113, 15, 15, 1) + x)
CASE(rotate, DPP(0x123, 15, 15, 0))
CASE(mirror, DPP(0x140, 2, 5, 0))
CASE(halfMirror, DPP(0x141, 15, 15, 0))

#ifdef __GFX9__
CASE(broadcast15, DPP(0x142, 10, 15, 0))
CASE(broadcast31, DPP(0x143, 12, 15, 0))
CASE(accumulator, ({
       asm("" : "+a"(x));
       x;
     }))
#else
CASE(share, DPP(0x153, 15, 15, 0))
CASE(otherRow, __builtin_amdgcn_permlanex16(x, x, 0x89abcdef, 0x01234567, 0, 0))
CASE(eight, __builtin_amdgcn_mov_dpp8(x, 001234567))
#endif
#ifdef __gfx950__
CASE(swap16, __builtin_amdgcn_permlane16_swap(x, ~x, 0, 0)[0])
CASE(swap32, __builtin_amdgcn_permlane32_swap(x, ~x, 0, 0)[1])
#endif

CASE(unsignedDot, __builtin_amdgcn_udot4(x, ~x, 5, 0))
#if defined(__GFX9__) || defined(__GFX10__)
CASE(signedDot, __builtin_amdgcn_sdot4(x, ~x, 5, 0))
#else
CASE(signedDot, __builtin_amdgcn_sudot4(1, x, 1, ~x, 5, 0))
CASE(mixedDot, __builtin_amdgcn_sudot4(0, x, 1, ~x, 5, 0))
#endif
