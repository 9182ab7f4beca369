// Kernels for faults.py. A macro selects those that are refused when loaded.

#include "kernel.h"

#if defined(UNKNOWN)
KERNEL void unknown(f32 *data) {
  data[ITEM] = __builtin_amdgcn_sinf(data[ITEM]);
  asm volatile("v_mul_f32_e64 v1, v1, v1 div:2");
}
#elif defined(SCRATCH)
KERNEL void spill(u32 *data) {
  volatile u32 stack[100];
  stack[ITEM] = 1;
}
#endif

SHARED volatile u32 tile[128];

KERNEL void load(u32 *data, i64 at) { data[ITEM] = data[ITEM + at]; }
KERNEL void store(u32 *data, i64 at) { data[ITEM + at] = 1; }
KERNEL void scalarLoad(u32 *restrict data, i64 at, u32 *restrict out) {
  *out = data[at];
}
KERNEL void localStore(i64 at) { tile[ITEM + at] = 1; }
KERNEL void trap(void) { __builtin_trap(); }

// Only the first workgroup writes.
KERNEL void stale(u32 *data) {
  if (GROUP == 0)
    tile[ITEM] = 1;
  BARRIER();
  data[ITEM] = tile[ITEM];
}

// Two lanes touch one word. Bit 0 of `writes` is for `first`, and bit 1 for
// `second`.
KERNEL void race(i64 first, i64 second, i64 writes, i64 hasBarrier) {
  tile[ITEM] = 0;
  BARRIER();
  if (ITEM == first)
    writes & 1 ? tile[5] = 1 : tile[5];
  if (hasBarrier)
    BARRIER();
  if (ITEM == second)
    writes & 2 ? tile[5] = 2 : tile[5];
}

KERNEL void unfenced(u32 *data) {
  SHARED u32 words[128];
  words[ITEM] = 1;
  __builtin_amdgcn_s_barrier();
  data[ITEM] = words[127 - ITEM];
}

KERNEL void fresh(u32 *data) { asm("v_mov_b32 %0, v20" : "=v"(data[ITEM])); }

__attribute__((amdgpu_flat_work_group_size(1, 64))) KERNEL void
small(u32 *data) {
  data[ITEM] = 1;
}
