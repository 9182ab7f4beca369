//===- Resources.cpp - The memory of large constants ----------------------===//

#include "Resources.h"

#include "QDialect/Support/Marks.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

#include <link.h>
#include <sys/mman.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

using namespace mlir;
using namespace mlir::q;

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

static void freeUnusedResources(ModuleOp module) {
  // By address, since a resource may be a view of another's bytes.
  SmallVector<const char *> used;
  AttrTypeWalker walker;
  walker.addWalk([&](DenseResourceElementsAttr attr) {
    used.push_back(attr.getData().data());
  });
  module.walk([&](Operation *op) { walker.walk(op->getAttrDictionary()); });
  llvm::sort(used);

  DialectResourceBlobManager &manager =
      DenseResourceElementsHandle::getManagerInterface(module.getContext())
          .getBlobManager();
  SmallVector<StringRef> unused;
  manager.getBlobMap([&](const auto &entries) {
    for (const auto &entry : entries) {
      const AsmResourceBlob *blob = entry.second.getBlob();
      if (!blob || blob->getData().empty())
        continue;
      const auto *next = llvm::lower_bound(used, blob->getData().begin());
      if (next == used.end() || *next >= blob->getData().end())
        unused.push_back(entry.first());
    }
  });
  for (StringRef key : unused)
    manager.update(key, AsmResourceBlob());
  if (!unused.empty())
    trimHeap();
}

namespace {
class ResourceCollector : public PassInstrumentation {
  void runAfterPass(Pass *, Operation *op) override {
    auto module = dyn_cast<ModuleOp>(op);
    if (!module || module->getParentOp() || areGathered)
      return;
    freeUnusedResources(module);
    areGathered = module->hasAttr(kWeightsAttr);
  }

  /// Then one resource is left, and the module only grows.
  bool areGathered = false;
};
} // namespace

std::unique_ptr<PassInstrumentation> q::createResourceCollector() {
  return std::make_unique<ResourceCollector>();
}

llvm::Expected<Tensor> q::takeContents(ElementsAttr attr) {
  Tensor view = Tensor::fromAttr(attr);
  auto resource = dyn_cast<DenseResourceElementsAttr>(attr);
  if (!resource ||
      !llvm::isAddrAligned(llvm::Align(kBufferAlignment), view.data()))
    return view.clone();
  auto owner = std::make_shared<AsmResourceBlob>(
      std::move(*resource.getRawHandle().getBlob()));
  return Tensor(view.getElementType(), view.getShape(), {owner, view.data()});
}
