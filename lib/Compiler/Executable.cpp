//===- Executable.cpp - A model compiled for this process -----------------===//

#include "QDialect/Compiler/Executable.h"

#include "CompileCache.h"
#include "Footprint.h"
#include "LoadedCode.h"
#include "QDialect/Compiler/Compile.h"
#include "QDialect/Compiler/GpuEmulator.h"
#include "QDialect/Support/Error.h"
#include "QDialect/Support/Files.h"
#include "QDialect/Target/Gpu.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::q;

using Loaded = llvm::Expected<std::unique_ptr<LoadedCode>>;

static Loaded linkFor(StringRef target, llvm::Expected<MachineCode> code) {
  Loaded linked = code ? linkInMemory(std::move(*code)) : code.takeError();
  trimHeap();
  if (linked)
    (*linked)->target = target;
  return linked;
}

static llvm::Expected<MachineCode> compileFile(llvm::MemoryBufferRef file,
                                               SessionOptions options) {
  std::vector<std::string> warnings;
  options.onWarning = [&, warn = options.onWarning](StringRef text) {
    warnings.emplace_back(text);
    warn(text);
  };
  llvm::Expected<Model> model = loadModel(
      llvm::MemoryBuffer::getMemBuffer(file, /*RequiresNullTerminator=*/false),
      options);
  if (!model)
    return model.takeError();
  auto caches = prepareModel(*model, options);
  if (!caches)
    return caches.takeError();
  llvm::Expected<MachineCode> code =
      MachineCode::compile(std::move(*model), getCompileOptions(options));
  if (code) {
    code->description.caches = std::move(*caches);
    code->warnings = std::move(warnings);
  }
  return code;
}

static Loaded loadSource(llvm::MemoryBufferRef file, SessionOptions options) {
  if (!options.onWarning)
    options.onWarning = printWarning;
  return linkFor(options.target, findOrCompile(file, options, [&] {
                   return compileFile(file, options);
                 }));
}

/// What a library was compiled with cannot change, so must not be asked for.
static llvm::Error checkLibraryOptions(const LoadedCode &library,
                                       const SessionOptions &options) {
  if (options.target != "host" && options.target != library.target)
    return makeError("the library is compiled for '{0}', not for '{1}'",
                     library.target, options.target);
  if (!options.shapes.empty())
    return makeError("shapes can be fixed in an ONNX model, but not in a "
                     "compiled one");
  if (options.profile)
    return makeError("a model can be profiled, but not a compiled library");
  if (options.caches && library.description.caches.empty())
    return makeError("the library was compiled without caches");
  return llvm::Error::success();
}

void Executable::ContextDeleter::operator()(QrtContext *context) const {
  code->destroyContext(context);
}

llvm::Expected<Executable>
Executable::start(std::shared_ptr<const LoadedCode> code, int threads,
                  bool emulate) {
  if (threads < 0)
    return makeError("expected 0 or more threads, got {0}", threads);
  bool isGpu = GpuTarget::isGpuName(code->target);
  llvm::Expected<QrtContext *> context =
      code->createContext(isGpu ? 1 : threads);
  if (!context)
    return context.takeError();
  Executable executable;
  const LoadedCode &loaded = *code;
  executable.context = {*context, {std::move(code)}};
  executable.emulate = emulate;
  if (isGpu && emulate) {
    llvm::Expected<std::string> emulator = loadGpuEmulator(loaded.target);
    if (!emulator)
      return emulator.takeError();
    loaded.useHipLibrary(*context, emulator->c_str());
  }
  return executable;
}

llvm::Expected<Executable> Executable::compile(Model model,
                                               const CompileOptions &options) {
  llvm::Expected<MachineCode> code =
      MachineCode::compile(std::move(model), options);
  Loaded loaded = linkFor(options.target, std::move(code));
  if (!loaded)
    return loaded.takeError();
  return start(std::move(*loaded), options.threads, options.emulate);
}

llvm::Expected<Executable> Executable::open(StringRef path,
                                            const SessionOptions &options) {
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> file = readFile(path);
  if (!file)
    return file.takeError();
  return open(**file, options);
}

llvm::Expected<Executable> Executable::open(llvm::MemoryBufferRef file,
                                            const SessionOptions &options) {
  Loaded loaded =
      isSharedLibrary(file) ? loadLibrary(file) : loadSource(file, options);
  if (!loaded)
    return loaded.takeError();
  if ((*loaded)->isLibrary)
    if (llvm::Error error = checkLibraryOptions(**loaded, options))
      return error;
  return start(std::move(*loaded), options.threads, options.emulate);
}

llvm::Expected<Executable> Executable::share(int threads) const {
  return start(context.get_deleter().code, threads, emulate);
}

const Executable::Description &Executable::getDescription() const {
  return getCode().description;
}

StringRef Executable::getTarget() const { return getCode().target; }

QrtContext *Executable::getContext() const {
  return getCode().isLibrary ? nullptr : context.get();
}

llvm::Expected<SmallVector<Tensor>>
Executable::runAndBorrow(ArrayRef<Tensor> inputs) {
  const Signature &signature = getSignature();
  if (llvm::Error error = signature.checkInputs(inputs))
    return error;
  // Compiled code may assume that elements are aligned, and writes no input but
  // a cache.
  alignedInputs.clear();
  if (!llvm::all_of(inputs, std::mem_fn(&Tensor::isAligned))) {
    alignedInputs.assign(inputs.begin(), inputs.end());
    for (Tensor &input : alignedInputs)
      if (!input.isAligned())
        if (llvm::Error error = input.clone().moveInto(input))
          return error;
    inputs = alignedInputs;
  }
  SmallVector<SmallVector<int64_t>, 1> shapes = llvm::map_to_vector<1>(
      signature.outputs, [](const TensorSpec &output) { return output.shape; });
  auto results = llvm::map_to_vector(shapes, [](SmallVector<int64_t> &shape) {
    return QrtTensor{nullptr, shape.data()};
  });
  if (const char *message = getCode().run(context.get(), inputs, results))
    return makeError("{0}", message);

  SmallVector<Tensor> outputs;
  outputs.reserve(results.size());
  for (auto [spec, shape, result] :
       llvm::zip_equal(signature.outputs, shapes, results))
    outputs.push_back(Tensor::borrow(spec.type, shape, result.data));
  return outputs;
}

llvm::Expected<SmallVector<Tensor>> Executable::run(ArrayRef<Tensor> inputs) {
  llvm::Expected<SmallVector<Tensor>> outputs = runAndBorrow(inputs);
  if (outputs)
    for (Tensor &output : *outputs)
      if (llvm::Error error = output.clone().moveInto(output))
        return error;
  return outputs;
}
