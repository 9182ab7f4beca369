//===- Cpu.cpp - Facts about CPUs -----------------------------------------===//

#include "QDialect/Target/Cpu.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace mlir;
using namespace mlir::q;

static constexpr int64_t kKiB = 1024;

/// From the best to the plainest.
static constexpr VectorIsa kVectorIsas[] = {
    {"AVX-512 VNNI", "+avx512bw,+avx512vl,+avx512vnni", 512, 32,
     "llvm.x86.avx512.vpdpbusd.512", "llvm.x86.avx512.pmaddw.d.512",
     1024 * kKiB},
    {"AVX-VNNI", "+avx2,+avxvnni", 256, 16, "llvm.x86.avx512.vpdpbusd.256",
     "llvm.x86.avx2.pmadd.wd", 1024 * kKiB},
    {"AVX-512", "+avx512bw,+avx512vl", 512, 32, "",
     "llvm.x86.avx512.pmaddw.d.512", 1024 * kKiB,
     "llvm.x86.avx512.pmaddubs.w.512"},
    {"AVX2", "+avx2", 256, 16, "", "llvm.x86.avx2.pmadd.wd", 256 * kKiB,
     "llvm.x86.avx2.pmadd.ub.sw"},
    {"portable", "", 128, 16, "", "", 256 * kKiB},
};

static std::string getHostFeatures() {
  SmallVector<std::string> features;
  for (const auto &feature : llvm::sys::getHostCPUFeatures())
    features.push_back((feature.second ? "+" : "-") + feature.first().str());
  llvm::sort(features);
  return llvm::join(features, ",");
}

llvm::Expected<CpuTarget> CpuTarget::get(StringRef name) {
  static const bool isUnavailable = llvm::InitializeNativeTarget() ||
                                    llvm::InitializeNativeTargetAsmPrinter();
  CpuTarget target{llvm::sys::getProcessTriple(), name.str(), ""};
  if (name == "host") {
    target.cpu = llvm::sys::getHostCPUName();
    target.features = getHostFeatures();
  }

  std::string problem;
  const llvm::Target *backend =
      llvm::TargetRegistry::lookupTarget(target.triple, problem);
  if (isUnavailable || !backend)
    return llvm::createStringError("LLVM cannot compile for " + target.triple);
  auto describe = [&](StringRef cpu, StringRef features) {
    return std::unique_ptr<llvm::MCSubtargetInfo>(
        backend->createMCSubtargetInfo(target.triple, cpu, features));
  };
  bool isX86 = llvm::Triple(target.triple).isX86();
  if (!describe("", "")->isCPUStringValid(target.cpu) ||
      (isX86 && name != "host" &&
       llvm::X86::parseArchX86(name, /*Only64Bit=*/true) == llvm::X86::CK_None))
    return llvm::createStringError(
        "unknown target '" + name +
        "'; expected 'host' or an LLVM CPU name, such as 'x86-64-v3'");

  auto subtarget = describe(target.cpu, target.features);
  target.convertsHalves = !isX86 || subtarget->checkFeatures("+f16c");
  target.isa = llvm::find_if(kVectorIsas, [&](const VectorIsa &isa) {
    return isa.features.empty() ||
           (isX86 && subtarget->checkFeatures(isa.features));
  });
  return target;
}

FailureOr<CpuTarget> CpuTarget::get(StringRef name, Location location) {
  llvm::Expected<CpuTarget> target = get(name);
  if (!target)
    return emitError(location, toString(target.takeError()));
  return *target;
}

SmallVector<StringRef> CpuTarget::getFeaturesMissingOnHost() const {
  // Only the host has a list of features of its own.
  SmallVector<StringRef> needed;
  if (features.empty() && llvm::Triple(triple).isX86())
    llvm::X86::getFeaturesForCPU(cpu, needed);

  // Others, such as those for system software, LLVM never emits unasked, and
  // virtual machines often hide them.
  static constexpr StringRef kEmitted[] = {"sse",   "ssse",   "avx",  "fma",
                                           "bmi",   "f16c",   "gfni", "lzcnt",
                                           "movbe", "popcnt", "xop",  "tbm"};
  llvm::StringMap<bool> host = llvm::sys::getHostCPUFeatures();
  llvm::erase_if(needed, [&](StringRef feature) {
    return host.lookup(feature) ||
           llvm::none_of(kEmitted, [&](StringRef prefix) {
             return feature.starts_with(prefix);
           });
  });
  return needed;
}
