//===- CompileKey.cpp - All that machine code depends on ------------------===//

#include "CompileKey.h"

#include "GuardPages.h"
#include "MachineCode.h"
#include "QDialect/Compiler/Compile.h"
#include "QDialect/Import/Import.h"
#include "llvm-c/Core.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/HashBuilder.h"
#include "llvm/Support/Path.h"

#include <link.h>

using namespace mlir;
using namespace mlir::q;

using KeyBuilder = llvm::HashBuilder<llvm::BLAKE3, llvm::endianness::native>;

/// The linker's digest of a program or a library, if these notes have it.
static StringRef findBuildId(StringRef notes, uint64_t alignment) {
  while (notes.size() >= sizeof(ElfW(Nhdr))) {
    const auto *note = reinterpret_cast<const ElfW(Nhdr) *>(notes.data());
    uint64_t start = llvm::alignTo(sizeof(*note) + note->n_namesz, alignment);
    if (note->n_type == NT_GNU_BUILD_ID &&
        notes.substr(sizeof(*note)).starts_with("GNU"))
      return notes.substr(start, note->n_descsz);
    notes = notes.substr(llvm::alignTo(start + note->n_descsz, alignment));
  }
  return "";
}

/// Adds the program or library that this code is in. It is read in memory,
/// since an upgrade may have replaced its file.
static int addIfCompiler(dl_phdr_info *binary, size_t, void *builder) {
  ArrayRef segments(binary->dlpi_phdr, binary->dlpi_phnum);
  auto getBytes = [&](const ElfW(Phdr) & segment) {
    return StringRef(
        llvm::bit_cast<const char *>(binary->dlpi_addr + segment.p_vaddr),
        segment.p_filesz);
  };
  const auto *here = reinterpret_cast<const char *>(&addIfCompiler);
  if (llvm::none_of(segments, [&](const auto &segment) {
        return getBytes(segment).begin() <= here &&
               here < getBytes(segment).end();
      }))
    return 0;

  KeyBuilder &key = *static_cast<KeyBuilder *>(builder);
  for (const auto &segment : segments) {
    if (segment.p_type != PT_NOTE)
      continue;
    if (StringRef id = findBuildId(getBytes(segment),
                                   std::max<uint64_t>(segment.p_align, 4));
        !id.empty()) {
      key.add(id);
      return 1;
    }
  }
  for (const auto &segment : segments)
    if (segment.p_type == PT_LOAD && !(segment.p_flags & PF_W))
      key.add(getBytes(segment));
  return 1;
}

static llvm::BLAKE3Result<> identifyCompiler() {
  KeyBuilder key;
  dl_iterate_phdr(addIfCompiler, &key);
  unsigned major = 0;
  unsigned minor = 0;
  unsigned patch = 0;
  LLVMGetVersion(&major, &minor, &patch);
  return key.add(major, minor, patch).final();
}

llvm::Expected<std::string> q::getCompileKey(llvm::MemoryBufferRef file,
                                             const SessionOptions &options) {
  static const llvm::BLAKE3Result<> compiler = identifyCompiler();
  llvm::Expected<CpuTarget> machine = getMachine(getCompileOptions(options));
  if (!machine)
    return machine.takeError();
  KeyBuilder key;
  key.addRange(compiler).add(machine->triple, machine->cpu, machine->features);
  key.add(options.target, options.emulate, options.optimize,
          options.channelsLast, options.schedule, options.profile,
          areGuardPagesOn());
  key.addRange(options.shapes).add(options.caches.has_value());
  std::vector<CachePair> caches =
      options.caches.value_or(std::vector<CachePair>());
  key.add(caches.size());
  for (const CachePair &pair : caches)
    key.add(pair.input, pair.output);

  // The extension says how the file is read.
  key.add(llvm::sys::path::extension(file.getBufferIdentifier()),
          file.getBuffer());
  auto externalData = mapExternalData(file);
  if (!externalData)
    return externalData.takeError();
  for (const auto &data : *externalData)
    key.add(data->getBuffer());
  return llvm::toHex(key.final(), /*LowerCase=*/true);
}
