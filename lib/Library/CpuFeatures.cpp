//===- CpuFeatures.cpp - Where a CPU shows its instructions ---------------===//

#include "Parts.h"

#include "QDialect/Support/Error.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace mlir::q;

namespace {
/// A word that `cpuid` or `getauxval` returns.
struct FeatureWord {
  constexpr CpuFeature bit(StringRef name, int position,
                           uint64_t state = 0) const {
    return {name, leaf, subleaf, word, uint64_t{1} << position, 1, state};
  }

  uint64_t leaf;
  uint64_t subleaf = 0;
  uint64_t word = 0;
};
} // namespace

static constexpr FeatureWord kLeaf1C{1, 0, 2}, kLeaf1D{1, 0, 3};
static constexpr FeatureWord kLeaf7B{7, 0, 1}, kLeaf7C{7, 0, 2},
    kLeaf7D{7, 0, 3};
static constexpr FeatureWord kLeaf71A{7, 1, 0}, kLeaf71D{7, 1, 3};
static constexpr FeatureWord kExtendedC{0x80000001, 0, 2};
/// Bits of XCR0.
static constexpr uint64_t kYmm = 0x6, kZmm = 0xE6, kMoreRegisters = 1 << 19;

static constexpr CpuFeature getAvx10(StringRef name, uint64_t version) {
  return {name, 0x24, 0, 1, 0xFF, version, kZmm};
}

static constexpr CpuFeature kX86Features[] = {
    kLeaf1D.bit("sse", 25),
    kLeaf1D.bit("sse2", 26),
    kLeaf1C.bit("sse3", 0),
    kLeaf1C.bit("ssse3", 9),
    kLeaf1C.bit("fma", 12, kYmm),
    kLeaf1C.bit("sse4.1", 19),
    kLeaf1C.bit("sse4.2", 20),
    kLeaf1C.bit("movbe", 22),
    kLeaf1C.bit("popcnt", 23),
    kLeaf1C.bit("avx", 28, kYmm),
    kLeaf1C.bit("f16c", 29, kYmm),
    kLeaf7B.bit("bmi", 3),
    kLeaf7B.bit("avx2", 5, kYmm),
    kLeaf7B.bit("bmi2", 8),
    kLeaf7B.bit("avx512f", 16, kZmm),
    kLeaf7B.bit("avx512dq", 17, kZmm),
    kLeaf7B.bit("avx512ifma", 21, kZmm),
    kLeaf7B.bit("avx512cd", 28, kZmm),
    kLeaf7B.bit("avx512bw", 30, kZmm),
    kLeaf7B.bit("avx512vl", 31, kZmm),
    kLeaf7C.bit("avx512vbmi", 1, kZmm),
    kLeaf7C.bit("avx512vbmi2", 6, kZmm),
    kLeaf7C.bit("gfni", 8),
    kLeaf7C.bit("avx512vnni", 11, kZmm),
    kLeaf7C.bit("avx512bitalg", 12, kZmm),
    kLeaf7C.bit("avx512vpopcntdq", 14, kZmm),
    kLeaf7D.bit("avx512vp2intersect", 8, kZmm),
    kLeaf7D.bit("avx512fp16", 23, kZmm),
    kLeaf71A.bit("avxvnni", 4, kYmm),
    kLeaf71A.bit("avx512bf16", 5, kZmm),
    kLeaf71A.bit("avxifma", 23, kYmm),
    kLeaf71D.bit("avxvnniint8", 4, kYmm),
    kLeaf71D.bit("avxneconvert", 5, kYmm),
    kLeaf71D.bit("avxvnniint16", 10, kYmm),
    kLeaf71D.bit("egpr", 21, kMoreRegisters),
    getAvx10("avx10.1-256", 1),
    getAvx10("avx10.1-512", 1),
    getAvx10("avx10.2-256", 2),
    getAvx10("avx10.2-512", 2),
    kExtendedC.bit("lzcnt", 5),
    kExtendedC.bit("sse4a", 6),
    kExtendedC.bit("xop", 11, kYmm),
    kExtendedC.bit("fma4", 16, kYmm),
    kExtendedC.bit("tbm", 21),
};

/// Linux's AT_HWCAP and AT_HWCAP2.
static constexpr FeatureWord kHwcap{16}, kHwcap2{26};

static constexpr CpuFeature kAArch64Features[] = {
    kHwcap.bit("lse", 8),      kHwcap.bit("fullfp16", 10),
    kHwcap.bit("rdm", 12),     kHwcap.bit("complxnum", 14),
    kHwcap.bit("rcpc", 15),    kHwcap.bit("sha3", 17),
    kHwcap.bit("dotprod", 20), kHwcap.bit("sve", 22),
    kHwcap.bit("fp16fml", 23), kHwcap2.bit("sve2", 1),
    kHwcap2.bit("i8mm", 13),   kHwcap2.bit("bf16", 14),
    kHwcap2.bit("cssc", 34),   kHwcap2.bit("mops", 43),
};

llvm::Expected<SmallVector<CpuFeature, 0>>
q::findFeatures(const CpuTarget &cpu) {
  ArrayRef<CpuFeature> known = kX86Features;
  if (llvm::Triple(cpu.triple).isAArch64())
    known = kAArch64Features;
  SmallVector<CpuFeature, 0> features;
  for (StringRef name : cpu.getRequiredFeatures()) {
    const CpuFeature *feature = llvm::find_if(
        known, [&](const CpuFeature &each) { return each.name == name; });
    if (feature == known.end())
      return makeError("a library cannot test a CPU for {0}, which '{1}' has",
                       name, cpu.cpu);
    features.push_back(*feature);
  }
  return features;
}
