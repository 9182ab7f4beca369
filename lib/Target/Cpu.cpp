//===- Cpu.cpp - Facts about CPUs -----------------------------------------===//

#include "QDialect/Target/Cpu.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/AArch64TargetParser.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/X86TargetParser.h"

#include <mutex>

using namespace mlir;
using namespace mlir::q;

static constexpr int64_t kKiB = 1024;

static constexpr Packing kAvx2Packing = {
    "llvm.x86.avx.cvt.ps2dq.256", "llvm.x86.avx2.packssdw",
    "llvm.x86.avx2.packsswb", "llvm.x86.avx2.packuswb"};
static constexpr Packing kAvx512Packing = {
    "llvm.x86.avx512.mask.cvtps2dq.512", "llvm.x86.avx512.packssdw.512",
    "llvm.x86.avx512.packsswb.512", "llvm.x86.avx512.packuswb.512"};

static constexpr VectorIsa kAvx512Vnni = {
    .name = "AVX-512 VNNI",
    .features = "+avx512bw,+avx512vl,+avx512vnni",
    .registerBits = 512,
    .registers = 32,
    .byteDot = "llvm.x86.avx512.vpdpbusd.512",
    .wordDot = "llvm.x86.avx512.pmaddw.d.512",
    .cacheBytes = 1024 * kKiB,
    .byteShuffle = "llvm.x86.avx512.pshuf.b.512",
    .packing = kAvx512Packing};

static constexpr VectorIsa withBf16(VectorIsa isa) {
  isa.features = "+avx512bw,+avx512vl,+avx512vnni,+avx512bf16";
  isa.halfDot = "llvm.x86.avx512bf16.dpbf16ps.512";
  return isa;
}

/// From the best to the plainest, as is the next list.
static constexpr VectorIsa kX86Isas[] = {
    withBf16(kAvx512Vnni),
    kAvx512Vnni,
    {.name = "AVX-VNNI",
     .features = "+avx2,+avxvnni",
     .registerBits = 256,
     .registers = 16,
     .byteDot = "llvm.x86.avx512.vpdpbusd.256",
     .wordDot = "llvm.x86.avx2.pmadd.wd",
     .cacheBytes = 1024 * kKiB,
     .byteShuffle = "llvm.x86.avx2.pshuf.b",
     .packing = kAvx2Packing},
    {.name = "AVX-512",
     .features = "+avx512bw,+avx512vl",
     .registerBits = 512,
     .registers = 32,
     .byteDot = "",
     .wordDot = "llvm.x86.avx512.pmaddw.d.512",
     .cacheBytes = 1024 * kKiB,
     .pairDot = "llvm.x86.avx512.pmaddubs.w.512",
     .byteShuffle = "llvm.x86.avx512.pshuf.b.512",
     .packing = kAvx512Packing},
    {.name = "AVX2",
     .features = "+avx2",
     .registerBits = 256,
     .registers = 16,
     .byteDot = "",
     .wordDot = "llvm.x86.avx2.pmadd.wd",
     .cacheBytes = 256 * kKiB,
     .pairDot = "llvm.x86.avx2.pmadd.ub.sw",
     .byteShuffle = "llvm.x86.avx2.pshuf.b",
     .packing = kAvx2Packing},
    {"portable", "", 128, 16, "", "", 256 * kKiB},
};

static constexpr VectorIsa kAArch64Isas[] = {
    {.name = "NEON with dot products",
     .features = "+dotprod",
     .registerBits = 128,
     .registers = 32,
     .byteDot = "",
     .wordDot = "",
     .cacheBytes = 256 * kKiB,
     .signedByteDot = "llvm.aarch64.neon.sdot"},
    {"portable", "", 128, 32, "", "", 256 * kKiB},
};

static std::string getHostFeatures() {
  SmallVector<std::string> features;
  for (const auto &feature : llvm::sys::getHostCPUFeatures())
    features.push_back((feature.second ? "+" : "-") + feature.first().str());
  llvm::sort(features);
  return llvm::join(features, ",");
}

/// Null if LLVM was built without the architecture.
static std::unique_ptr<llvm::MCSubtargetInfo>
describe(StringRef triple, StringRef cpu = "", StringRef features = "") {
  static std::once_flag once;
  std::call_once(once, [] {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
    llvm::InitializeAllAsmParsers();
  });
  std::string problem;
  const llvm::Target *backend =
      llvm::TargetRegistry::lookupTarget(triple, problem);
  return std::unique_ptr<llvm::MCSubtargetInfo>(
      backend ? backend->createMCSubtargetInfo(triple, cpu, features)
              : nullptr);
}

/// The target's triple, CPU and features.
static std::optional<CpuTarget> findByName(StringRef name) {
  constexpr StringLiteral kX86 = "x86_64-unknown-linux-gnu";
  constexpr StringLiteral kAArch64 = "aarch64-unknown-linux-gnu";
  if (name == "host")
    return CpuTarget{llvm::sys::getProcessTriple(),
                     llvm::sys::getHostCPUName().str(), getHostFeatures()};
  if (name == "aarch64")
    return CpuTarget{kAArch64.str(), "generic", ""};
  if (llvm::X86::parseArchX86(name, /*Only64Bit=*/true) != llvm::X86::CK_None)
    return CpuTarget{kX86.str(), name.str(), ""};
  if (name != "generic" && llvm::AArch64::parseCpu(name))
    return CpuTarget{kAArch64.str(), name.str(), ""};
  return std::nullopt;
}

llvm::Expected<CpuTarget> CpuTarget::get(StringRef name) {
  std::optional<CpuTarget> target = findByName(name);
  auto architecture = target ? describe(target->triple) : nullptr;
  if (target && !architecture)
    return llvm::createStringError("LLVM cannot compile for " + target->triple);
  if (!target || !architecture->isCPUStringValid(target->cpu))
    return llvm::createStringError(
        "unknown target '" + name +
        "'; expected 'host' or an LLVM CPU name, such as 'x86-64-v3'");

  auto subtarget = describe(target->triple, target->cpu, target->features);
  bool isX86 = subtarget->getTargetTriple().isX86();
  target->convertsHalves = !isX86 || subtarget->checkFeatures("+f16c");
  if (isX86 && subtarget->checkFeatures("+avx512vbmi,+avx512vl"))
    target->bytePermute = "llvm.x86.avx512.vpermi2var.qi.512";
  target->isa = llvm::find_if(
      isX86 ? ArrayRef(kX86Isas) : kAArch64Isas, [&](const VectorIsa &isa) {
        return isa.features.empty() || subtarget->checkFeatures(isa.features);
      });
  return *target;
}

FailureOr<CpuTarget> CpuTarget::get(StringRef name, Location location) {
  llvm::Expected<CpuTarget> target = get(name);
  if (!target)
    return emitError(location, toString(target.takeError()));
  return *target;
}

/// Others, such as those for system software, LLVM never emits unasked, and
/// virtual machines often hide them.
static bool isEmitted(const llvm::Triple &triple, StringRef feature) {
  static constexpr StringRef kAArch64Features[] = {
      "bf16", "complxnum", "cssc", "dotprod", "fp16fml", "fullfp16", "i8mm",
      "lse",  "mops",      "rcpc", "rdm",     "sha3",    "sve",      "sve2"};
  static constexpr StringRef kX86Families[] = {
      "avx",   "bmi",    "egpr", "f16c", "fma", "gfni", "lzcnt",
      "movbe", "popcnt", "sse",  "ssse", "tbm", "xop"};
  if (!triple.isX86())
    return llvm::is_contained(kAArch64Features, feature);
  return feature != "sse-unaligned-mem" &&
         llvm::any_of(kX86Families, [&](StringRef prefix) {
           return feature.starts_with(prefix);
         });
}

SmallVector<StringRef> CpuTarget::getRequiredFeatures() const {
  auto subtarget = describe(triple, cpu, features);
  SmallVector<StringRef> required;
  for (const auto &feature : subtarget->getEnabledProcessorFeatures())
    if (isEmitted(subtarget->getTargetTriple(), feature.Key))
      required.push_back(feature.Key);
  return required;
}

bool CpuTarget::isForeign() const {
  return llvm::Triple(triple).getArch() !=
         llvm::Triple(llvm::sys::getProcessTriple()).getArch();
}

SmallVector<StringRef> CpuTarget::getFeaturesMissingOnHost() const {
  SmallVector<StringRef> missing = getRequiredFeatures();
  if (isForeign())
    return missing;
  SmallVector<StringRef> present = cantFail(get("host")).getRequiredFeatures();
  llvm::erase_if(missing, [&](StringRef feature) {
    return llvm::is_contained(present, feature);
  });
  return missing;
}
