// Kernels for memory.py.

#include "kernel.h"

// Reverses each workgroup's 128 elements through LDS, at any alignment.
#define REVERSE(size, T)                                                       \
  KERNEL void reverse##size(char *data) {                                      \
    SHARED T tile[128];                                                        \
    T value;                                                                   \
    data += 1 + (GROUP * 128 + ITEM) * size;                                   \
    __builtin_memcpy(&value, data, size);                                      \
    tile[ITEM] = value;                                                        \
    BARRIER();                                                                 \
    value = tile[127 - ITEM];                                                  \
    __builtin_memcpy(data, &value, size);                                      \
  }
REVERSE(1, u8)
REVERSE(2, u16)
REVERSE(4, u32)
REVERSE(8, u64)
REVERSE(12, VECTOR(u32, 3))
REVERSE(16, VECTOR(u32, 4))

// Two accesses at a constant distance become read2 and write2.
#define PAIRS(name, T, distance)                                               \
  KERNEL void name(T *data) {                                                  \
    SHARED T tile[distance + 128];                                             \
    tile[ITEM] = data[ITEM];                                                   \
    tile[ITEM + distance] = data[ITEM + 128];                                  \
    BARRIER();                                                                 \
    data[ITEM] = tile[127 - ITEM + distance];                                  \
    data[ITEM + 128] = tile[127 - ITEM];                                       \
  }
PAIRS(near4, u32, 130)
PAIRS(far4, u32, 1024)
PAIRS(near8, u64, 130)
PAIRS(far8, u64, 1024)

// Fills and stores the halves of registers.
KERNEL void halves(i8 *bytes, VECTOR(i16, 2) * pairs, i16 *high) {
  SHARED i8 tile[64];
  tile[ITEM] = bytes[ITEM];
  BARRIER();
  high[ITEM] = pairs[ITEM].y;
  pairs[ITEM] += (VECTOR(i16, 2)){bytes[63 - ITEM], tile[ITEM ^ 1]};
}

// The pointer may be to either memory, so the load is flat.
KERNEL void flat(u32 *data) {
  SHARED u32 tile[64];
  tile[ITEM] = 1000 + ITEM;
  BARRIER();
  data[ITEM] = *(ITEM % 2 ? (u32 *)&tile[63 - ITEM] : &data[ITEM]);
}

// LLVM takes `.space` for the size, so it jumps over this with s_setpc.
KERNEL void longBranch(u32 *data) {
  if (GROUP == 9)
    asm volatile(".if 0\n.space 200000\n.endif\ns_trap 2");
  data[GROUP] = 5;
}

KERNEL void sizes(u32 *data) {
  data[0] = __builtin_amdgcn_workgroup_size_x();
  data[1] = __builtin_amdgcn_grid_size_x();
}

// Writes and reads LDS once, with lanes `stride` elements apart.
#define STRIDED(size, T)                                                       \
  KERNEL void strided##size(T *data, u32 stride) {                             \
    SHARED T tile[32 * 33];                                                    \
    tile[ITEM * stride] = data[ITEM];                                          \
    BARRIER();                                                                 \
    data[ITEM] = tile[(ITEM ^ 1) * stride];                                    \
  }
STRIDED(1, u8)
STRIDED(4, u32)
STRIDED(8, u64)
STRIDED(16, VECTOR(u32, 4))
