//===- GuardPages.cpp - What `--q-guard-calls` needs to run ---------------===//

#include "GuardPages.h"

#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Process.h"

#include <cstring>
#include <sys/mman.h>

using namespace mlir;
using namespace mlir::q;

/// On each side. A row too many may be much further off than one page.
static constexpr size_t kGuardBytes = size_t{1} << 20;

bool q::areGuardPagesOn() {
  return llvm::sys::Process::GetEnv("QDIALECT_GUARD_PAGES") == "1";
}

static size_t roundToPages(size_t bytes) {
  return llvm::alignTo(bytes, llvm::sys::Process::getPageSizeEstimate());
}

static char *getPageStart(void *address) {
  size_t offset = reinterpret_cast<uintptr_t>(address) %
                  llvm::sys::Process::getPageSizeEstimate();
  return static_cast<char *>(address) - offset;
}

static void *allocateGuarded(size_t bytes, bool guardsStart) {
  size_t usable = roundToPages(bytes);
  void *pages = mmap(nullptr, usable + 2 * kGuardBytes, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED)
    llvm::report_bad_alloc_error("no room for guard pages");
  char *start = static_cast<char *>(pages) + kGuardBytes;
  if (mprotect(start, usable, PROT_READ | PROT_WRITE) != 0)
    llvm::report_bad_alloc_error("no room between guard pages");
  return guardsStart ? start : start + usable - bytes;
}

void q::freeGuarded(void *memory, int64_t bytes) {
  munmap(getPageStart(memory) - kGuardBytes,
         roundToPages(bytes) + 2 * kGuardBytes);
}

void *q::guardBuffer(const void *data, int64_t bytes, int64_t guardsStart,
                     int64_t isWritable) {
  void *copy = allocateGuarded(bytes, guardsStart);
  if (bytes > 0)
    std::memcpy(copy, data, bytes);
  if (!isWritable)
    mprotect(getPageStart(copy), roundToPages(bytes), PROT_READ);
  return copy;
}

void q::launchGuarded(QrtContext *context, QrtTask *task, void *closure,
                      int64_t count, int64_t scratchBytes) {
  if (scratchBytes == 0)
    return qrtLaunch(context, task, closure, count, 0);
  auto run = [&](int64_t index) {
    void *scratch = allocateGuarded(scratchBytes, /*guardsStart=*/false);
    // As floats these are NaNs, which spread from wherever they are read.
    std::memset(scratch, 0xFF, scratchBytes);
    task(closure, index, scratch);
    freeGuarded(scratch, scratchBytes);
  };
  auto call = [](void *function, int64_t index, void *) {
    (*static_cast<decltype(run) *>(function))(index);
  };
  qrtLaunch(context, call, &run, count, 0);
}
