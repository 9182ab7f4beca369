//===- LoadedLibrary.cpp - Loads what q-compile has written ---------------===//

#include "LoadedCode.h"

#include "QDialect/Model.h"
#include "QDialect/Support/Error.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/TargetParser/Host.h"

#include <atomic>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::q;

static constexpr StringLiteral kModelSymbol = "qrtGetModel";

namespace {
struct LoadedLibrary : LoadedCode {
  ~LoadedLibrary() override {
    if (handle)
      dlclose(handle);
  }

  llvm::Expected<QrtContext *> createContext(int threads) const override {
    QrtContext *context = nullptr;
    if (const char *message = model->createContext(threads, &context))
      return makeError("{0}", message);
    return context;
  }
  void destroyContext(QrtContext *context) const override {
    model->destroyContext(context);
  }
  void useHipLibrary(QrtContext *context, const char *path) const override {
    model->useHipLibrary(context, path);
  }
  const char *run(QrtContext *context, ArrayRef<Tensor> inputs,
                  MutableArrayRef<QrtTensor> outputs) const override {
    auto arguments = llvm::map_to_vector<8>(inputs, [](const Tensor &input) {
      return QrtInput{input.data(), std::ssize(input.getBytes()),
                      input.getShape().data()};
    });
    auto results = llvm::map_to_vector<8>(outputs, [](QrtTensor output) {
      return QrtOutput{nullptr, 0, output.shape, nullptr, 0};
    });
    const char *message = model->run(context, arguments.data(), results.data());
    for (auto [output, result] : llvm::zip_equal(outputs, results))
      output.data = const_cast<void *>(result.data);
    return message;
  }

  void *handle = nullptr;
  const QrtModel *model = nullptr;
};
} // namespace

bool q::isSharedLibrary(llvm::MemoryBufferRef file) {
  return llvm::identify_magic(file.getBuffer()) ==
         llvm::file_magic::elf_shared_object;
}

/// The loader would run another library's code, and die on a truncated one.
static llvm::Error checkLibrary(llvm::MemoryBufferRef file) {
  auto object = llvm::object::ELF64LEObjectFile::create(file);
  if (!object)
    return makeError("the library is truncated or damaged: {0}",
                     toString(object.takeError()));
  llvm::Triple::ArchType host =
      llvm::Triple(llvm::sys::getProcessTriple()).getArch();
  if (object->getArch() != host)
    return makeError("expected a library for {0}, got one for {1}",
                     llvm::Triple::getArchTypeName(host),
                     llvm::Triple::getArchTypeName(object->getArch()));
  if (llvm::none_of(object->getDynamicSymbolIterators(), [](auto symbol) {
        return llvm::expectedToOptional(symbol.getName()) == kModelSymbol;
      }))
    return makeError("expected a library that q-compile has written, got one "
                     "without {0}",
                     kModelSymbol);
  return llvm::Error::success();
}

/// The loader takes a name that it has seen for the same library, even if the
/// file has been compiled anew. So each load has a spelling of its own.
static std::string spellAfresh(StringRef path) {
  static std::atomic<uint64_t> loads;
  std::string spelling = "/";
  for (uint64_t bits = ++loads; bits > 0; bits /= 2)
    spelling += bits % 2 ? "./" : "/";
  return spelling + path.drop_front().str();
}

static llvm::Expected<void *> openLibrary(llvm::MemoryBufferRef file) {
  SmallString<256> path;
  int copy = -1;
  if (file.getBufferIdentifier().empty() ||
      llvm::sys::fs::real_path(file.getBufferIdentifier(), path) ||
      !llvm::sys::fs::is_regular_file(path)) {
    copy = memfd_create("model", MFD_CLOEXEC);
    if (copy < 0)
      return llvm::errorCodeToError(llvm::errnoAsErrorCode());
    path = "/proc/self/fd/" + std::to_string(copy);
  }
  std::optional<llvm::raw_fd_ostream> os;
  if (copy >= 0) {
    os.emplace(copy, /*shouldClose=*/true);
    (*os << file.getBuffer()).flush();
    if (std::error_code problem = os->error()) {
      os->clear_error();
      return llvm::errorCodeToError(problem);
    }
  }
  if (void *handle = dlopen(spellAfresh(path).c_str(), RTLD_NOW | RTLD_LOCAL))
    return handle;
  return makeError("cannot load the library: {0}", dlerror());
}

static llvm::Error addLibrarySpecs(SmallVectorImpl<TensorSpec> &specs,
                                   ArrayRef<QrtTensorInfo> tensors) {
  for (const QrtTensorInfo &tensor : tensors) {
    const ElementInfo *element =
        llvm::find_if(getAllElementInfos(), [&](const ElementInfo &info) {
          return info.onnxCode == tensor.type;
        });
    if (element == getAllElementInfos().end())
      return makeError("'{0}' has the unknown type {1}", tensor.name,
                       tensor.type);
    TensorSpec &spec = specs.emplace_back(
        TensorSpec{tensor.name,
                   element->type,
                   {tensor.shape, tensor.shape + tensor.rank},
                   {tensor.axisNames, tensor.axisNames + tensor.rank}});
    llvm::replace(spec.shape, int64_t{-1}, ShapedType::kDynamic);
  }
  return llvm::Error::success();
}

llvm::Expected<std::unique_ptr<LoadedCode>>
q::loadLibrary(llvm::MemoryBufferRef file) {
  if (llvm::Error error = checkLibrary(file))
    return error;
  auto library = std::make_unique<LoadedLibrary>();
  if (llvm::Error error = openLibrary(file).moveInto(library->handle))
    return error;
  auto *getModel = reinterpret_cast<QrtGetModel *>(
      dlsym(library->handle, kModelSymbol.str().c_str()));
  if (!getModel)
    return makeError("the library does not define {0}", kModelSymbol);
  const QrtModel &model = *getModel();
  if (model.formatVersion < 1 || model.formatVersion > QRT_FORMAT_VERSION)
    return makeError("expected a format version up to {0}, got {1}; a newer "
                     "QDialect opens it",
                     QRT_FORMAT_VERSION, model.formatVersion);

  library->model = &model;
  library->target = model.target;
  library->isLibrary = true;
  auto &[signature, caches, metadata] = library->description;
  if (llvm::Error error = addLibrarySpecs(
          signature.inputs, ArrayRef(model.inputs, model.inputCount)))
    return error;
  if (llvm::Error error = addLibrarySpecs(
          signature.outputs, ArrayRef(model.outputs, model.outputCount)))
    return error;
  for (const QrtCacheInfo &cache : ArrayRef(model.caches, model.cacheCount))
    caches.push_back({static_cast<unsigned>(cache.input),
                      static_cast<unsigned>(cache.output), cache.axis,
                      cache.grows != 0});
  for (const char *const *pair = model.metadata; *pair; pair += 2)
    metadata.custom.emplace_back(pair[0], pair[1]);
  return library;
}
