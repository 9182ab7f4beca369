//===- Chip.h - The chips that can be emulated ------------------*- C++ -*-===//

#ifndef QDIALECT_EMULATOR_CHIP_H
#define QDIALECT_EMULATOR_CHIP_H

#include "llvm/ADT/StringRef.h"

namespace qdialect::emulator {

/// What the chips of one architecture have in common.
struct Architecture {
  /// The major version, as in gfx9 or gfx12.
  int generation;
  int lanes;
  uint32_t ldsBytes = 64 << 10;
  /// The work-item's three ids share v0.
  bool packsItemIds = true;
  /// fp8 and bf8 are the FNUZ encodings, not OCP's.
  bool hasFnuz = false;
  /// Matrix instructions read subnormal f16 and bf16 as zero.
  bool flushesMatrixInputs = false;
};

struct Chip : Architecture {
  llvm::StringRef name;
  /// The EF_AMDGPU_MACH field of its code objects.
  unsigned machine;
};

/// Returns null for an unknown name.
const Chip *findChip(llvm::StringRef name);

} // namespace qdialect::emulator

#endif // QDIALECT_EMULATOR_CHIP_H
