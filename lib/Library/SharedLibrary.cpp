//===- SharedLibrary.cpp - Links an object against the C library ----------===//
//
// The machine may have no C library to link against, or not the target's. Stubs
// stand in for it: they have its names and versions, and no code.
//
//===----------------------------------------------------------------------===//

#include "Parts.h"

#include "QDialect/Conversion/Linker.h"
#include "QDialect/Support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace mlir::q;

namespace {
struct SystemFunctions {
  StringRef library;
  /// The version on x86-64, after "GLIBC_".
  StringRef version;
  StringRef names;
};
} // namespace

/// All that compiled code and the runtime may call, where glibc 2.17 has it.
/// Without a version, the loader would choose the oldest, such as a slow
/// `memcpy`. Later releases keep these, even where they have moved to libc.
static constexpr SystemFunctions kSystemFunctions[] = {
    {"libc.so.6", "2.2.5",
     "bcmp calloc free getpid madvise malloc memchr memcmp memmove memset mmap "
     "munmap realloc sched_yield sigdelset sigfillset snprintf strchr strcmp "
     "strcpy strcspn strdup strlen strncmp vasprintf vsnprintf"},
    {"libc.so.6", "2.3.4", "sched_getaffinity"},
    {"libc.so.6", "2.6", "__sched_cpucount"},
    {"libc.so.6", "2.14", "memcpy"},
    {"libc.so.6", "2.16", "aligned_alloc getauxval"},
    {"libc.so.6", "2.17", "clock_gettime secure_getenv"},
    {"libdl.so.2", "2.2.5", "dlerror dlopen dlsym"},
    {"libpthread.so.0", "2.2.5",
     "pthread_create pthread_join pthread_mutex_lock pthread_mutex_unlock "
     "pthread_sigmask"},
    {"libpthread.so.0", "2.3.2", "pthread_cond_broadcast pthread_cond_wait"},
    {"libm.so.6", "2.2.5",
     "atan atanf ceil ceilf cos cosf erf erff exp expf exp2 exp2f exp10 exp10f "
     "expm1 expm1f floor floorf fma fmaf fmax fmaxf fmin fminf fmod fmodf "
     "ldexp ldexpf llrint llrintf log logf log10 log10f log1p log1pf log2 "
     "log2f lrint lrintf nearbyint nearbyintf pow powf rint rintf round roundf "
     "sin sinf sincos sincosf sqrt sqrtf tan tanf tanh tanhf trunc truncf"},
    // Only x86-64 without SSE4.1 calls these.
    {"libm.so.6", "2.25", "roundeven roundevenf"},
};

/// A linker script that defines the functions of `library`.
static void printStub(StringRef library, bool isAArch64, raw_ostream &os) {
  llvm::MapVector<StringRef, SmallVector<StringRef>> versions;
  for (const SystemFunctions &functions : kSystemFunctions) {
    // AArch64's history starts at 2.17.
    bool isOlder = isAArch64 && functions.version.compare_numeric("2.17") < 0;
    if (functions.library == library)
      llvm::SplitString(functions.names,
                        versions[isOlder ? "2.17" : functions.version]);
  }
  for (const auto &[version, names] : versions) {
    for (StringRef name : names)
      os << name << " = 0;\n";
    os << "VERSION { GLIBC_" << version << " { " << llvm::join(names, "; ")
       << "; }; }\n";
  }
}

static llvm::Error addStub(Linker &linker, StringRef library, bool isAArch64) {
  Linker stubLinker;
  if (llvm::Error error = stubLinker.addInput("stub.ld", [&](raw_ostream &os) {
        printStub(library, isAArch64, os);
      }))
    return error;
  std::string stub;
  llvm::raw_string_ostream os(stub);
  if (llvm::Error error =
          stubLinker.link(os, {"-m", isAArch64 ? "aarch64linux" : "elf_x86_64",
                               "-soname", library.str()}))
    return error;
  return linker.addInput(library, stub);
}

llvm::Error q::linkSharedLibrary(const ObjectFile &object, const CpuTarget &cpu,
                                 StringRef soname, raw_ostream &os) {
  Linker linker;
  if (llvm::Error error = linker.addInput(
          "model.o", [&](raw_ostream &file) { object.write(file); }))
    return error;
  // Before all else, the weights part no code from its data.
  if (llvm::Error error = linker.addInput(
          "layout.ld", llvm::formatv("SECTIONS {{ .weights : {{ *({0}) } } "
                                     "INSERT BEFORE .dynsym;",
                                     kWeightsSection)
                           .str()))
    return error;
  llvm::SmallSetVector<StringRef, 4> libraries;
  for (const SystemFunctions &functions : kSystemFunctions)
    if (libraries.insert(functions.library))
      if (llvm::Error error = addStub(linker, functions.library,
                                      llvm::Triple(cpu.triple).isAArch64()))
        return error;
  return addSubject(
      "cannot link the library",
      linker.link(os, {"--soname=" + soname.str(), "--as-needed",
                       "--eh-frame-hdr", "-z", "now", "-z", "noexecstack"}));
}
