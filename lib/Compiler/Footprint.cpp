//===- Footprint.cpp - Gives the compiler's memory back -------------------===//

#include "Footprint.h"

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

#include <link.h>
#include <sys/mman.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

using namespace mlir;

void q::trimHeap() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

static int dropIfCompiler(dl_phdr_info *library, size_t, void *) {
  StringRef name = llvm::sys::path::filename(library->dlpi_name);
  if (!name.starts_with("libMLIR") && !name.starts_with("libLLVM"))
    return 0;
  uint64_t page = llvm::sys::Process::getPageSizeEstimate();
  for (const auto &segment :
       ArrayRef(library->dlpi_phdr, library->dlpi_phnum)) {
    // Only pages that equal the file's can be read from it again.
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W))
      continue;
    uint64_t start = library->dlpi_addr + segment.p_vaddr;
    uint64_t begin = llvm::alignTo(start, page);
    uint64_t end = llvm::alignDown(start + segment.p_filesz, page);
    if (begin < end)
      madvise(llvm::bit_cast<void *>(begin), end - begin, MADV_DONTNEED);
  }
  return 0;
}

void q::dropCompilerCode() { dl_iterate_phdr(dropIfCompiler, nullptr); }
