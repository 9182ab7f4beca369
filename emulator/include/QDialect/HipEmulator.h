//===- HipEmulator.h - Controls of the emulated AMD GPU -----------*- C -*-===//
//
// libQDialectHipEmulator stands in for libamdhip64, and interprets the machine
// code that it is given. These are the functions that it has beyond HIP's.
//
// If the environment variable QDIALECT_EMULATED_MEMORY is set, hipMalloc hands
// out at most that many bytes at a time.
//
//===----------------------------------------------------------------------===//

#ifndef QDIALECT_HIPEMULATOR_H
#define QDIALECT_HIPEMULATOR_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Totals since the library was loaded. An instruction counts once per wave.
typedef struct HipEmulatorCounters {
  int64_t launches;
  /// MFMA and WMMA.
  int64_t matrixInstructions;
  int64_t otherInstructions;
  /// What the active lanes loaded and stored, and what scalar loads read.
  int64_t globalBytes;
  /// Cycles lost in a model with 32 banks of 4 bytes. Consecutive lanes are
  /// served together: 32 for an access of up to 4 bytes, 16 for 8 bytes and 8
  /// for more. Lanes that want the same word share it, and a group takes as
  /// many cycles as its busiest bank has words. read2 and write2 are two
  /// accesses.
  int64_t ldsBankConflicts;
} HipEmulatorCounters;

/// Names the one device, as in "gfx942". Without a call, or with null, the
/// environment variable QDIALECT_EMULATED_CHIP does. With neither, or with a
/// name that the emulator does not know, there is no device.
void hipEmulatorSetChip(const char *chip);

HipEmulatorCounters hipEmulatorGetCounters(void);

#ifdef __cplusplus
}
#endif

#endif // QDIALECT_HIPEMULATOR_H
