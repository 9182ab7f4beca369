//===- Chip.cpp - The chips that can be emulated --------------------------===//

#include "Chip.h"

#include "llvm/BinaryFormat/ELF.h"

using namespace llvm;

namespace qdialect::emulator {

constexpr Architecture cdna2 = {
    .generation = 9, .lanes = 64, .flushesMatrixInputs = true};
constexpr Architecture cdna3 = {.generation = 9, .lanes = 64, .hasFnuz = true};
constexpr Architecture cdna4 = {
    .generation = 9, .lanes = 64, .ldsBytes = 160 << 10};
constexpr Architecture rdna2 = {
    .generation = 10, .lanes = 32, .packsItemIds = false};
constexpr Architecture rdna3 = {.generation = 11, .lanes = 32};
constexpr Architecture rdna4 = {.generation = 12, .lanes = 32};

constexpr Chip chips[] = {
    {cdna2, "gfx90a", ELF::EF_AMDGPU_MACH_AMDGCN_GFX90A},
    {cdna3, "gfx942", ELF::EF_AMDGPU_MACH_AMDGCN_GFX942},
    {cdna4, "gfx950", ELF::EF_AMDGPU_MACH_AMDGCN_GFX950},
    {rdna2, "gfx1030", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1030},
    {rdna2, "gfx1031", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1031},
    {rdna2, "gfx1032", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1032},
    {rdna2, "gfx1033", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1033},
    {rdna2, "gfx1034", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1034},
    {rdna2, "gfx1035", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1035},
    {rdna2, "gfx1036", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1036},
    {rdna3, "gfx1100", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1100},
    {rdna3, "gfx1101", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1101},
    {rdna3, "gfx1102", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1102},
    {rdna3, "gfx1103", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1103},
    {rdna3, "gfx1150", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1150},
    {rdna3, "gfx1151", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1151},
    {rdna3, "gfx1152", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1152},
    {rdna3, "gfx1153", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1153},
    {rdna4, "gfx1200", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1200},
    {rdna4, "gfx1201", ELF::EF_AMDGPU_MACH_AMDGCN_GFX1201},
};

const Chip *findChip(StringRef name) {
  for (const Chip &chip : chips)
    if (chip.name == name)
      return &chip;
  return nullptr;
}

} // namespace qdialect::emulator
