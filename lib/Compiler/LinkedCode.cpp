//===- LinkedCode.cpp - Links machine code in memory ----------------------===//

#include "LoadedCode.h"

#include "GuardPages.h"
#include "QDialect/Support/Error.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"

using namespace mlir;
using namespace mlir::q;

namespace orc = llvm::orc;

namespace {
struct LinkedCode : LoadedCode {
  llvm::Expected<QrtContext *> createContext(int threads) const override {
    if (QrtContext *context = qrtCreateContext(threads))
      return context;
    return makeError("not enough memory to start the runtime");
  }
  void destroyContext(QrtContext *context) const override {
    qrtDestroyContext(context);
  }
  void useHipLibrary(QrtContext *context, const char *path) const override {
    qrtUseHipLibrary(context, path);
  }
  const char *run(QrtContext *context, ArrayRef<Tensor> inputs,
                  MutableArrayRef<QrtTensor> outputs) const override {
    auto arguments = llvm::map_to_vector<8>(inputs, [](const Tensor &input) {
      return QrtTensor{input.data(),
                       const_cast<int64_t *>(input.getShape().data())};
    });
    return entry(context, weights.data(), arguments.data(), outputs.data());
  }

  std::unique_ptr<orc::LLJIT> jit;
  QrtEntry *entry = nullptr;
  Tensor weights;
};
} // namespace

static llvm::Error provideRuntime(orc::LLJIT &jit) {
  orc::SymbolMap runtime;
  auto provide = [&](StringRef symbol, auto *function) {
    runtime[jit.mangleAndIntern(symbol)] = orc::ExecutorSymbolDef::fromPtr(
        function, llvm::JITSymbolFlags::Exported);
  };
  provide("qrtBeginRun", qrtBeginRun);
  provide("qrtEndRun", qrtEndRun);
  provide("qrtFailRun", qrtFailRun);
  provide("qrtAllocate", qrtAllocate);
  provide("qrtFree", qrtFree);
  provide("qrtLaunch", qrtLaunch);
  provide("qrtCountThreads", qrtCountThreads);
  provide("qrtBeginDeviceRun", qrtBeginDeviceRun);
  provide("qrtGetDeviceWeights", qrtGetDeviceWeights);
  provide("qrtUpload", qrtUpload);
  provide("qrtLaunchKernel", qrtLaunchKernel);
  provide("qrtDownload", qrtDownload);
  provide("qrtRead", qrtRead);
  provide("qrtReadInput", qrtReadInput);
  provide("qrtMapCache", qrtMapCache);
  provide("qrtBeginKernel", qrtBeginKernel);
  provide("qrtEndKernel", qrtEndKernel);
  provide("qGuard", guardBuffer);
  provide("qFreeGuarded", freeGuarded);
  provide("qLaunchGuarded", launchGuarded);
  return jit.getMainJITDylib().define(orc::absoluteSymbols(runtime));
}

llvm::Expected<std::unique_ptr<LoadedCode>> q::linkInMemory(MachineCode code) {
  auto linked = std::make_unique<LinkedCode>();
  if (llvm::Error error = orc::LLJITBuilder().create().moveInto(linked->jit))
    return error;
  if (llvm::Error error = provideRuntime(*linked->jit))
    return error;
  if (llvm::Error error = linked->jit->addObjectFile(std::move(code.object)))
    return error;
  llvm::Expected<orc::ExecutorAddr> address = linked->jit->lookup("q_main");
  if (!address)
    return address.takeError();
  linked->entry = address->toPtr<QrtEntry *>();
  linked->weights = std::move(code.weights);
  linked->description = std::move(code.description);
  return linked;
}
