//===- Resources.cpp - The memory of large constants ----------------------===//

#include "Resources.h"

#include "Footprint.h"
#include "QDialect/Support/Marks.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace mlir::q;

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
