//===- Session.cpp - Compiles a model, and runs it many times -------------===//

#include "QDialect/Compiler/Session.h"

#include "Footprint.h"
#include "QDialect/Compiler/Executable.h"
#include "QDialect/Support/Error.h"
#include "QDialect/Support/Files.h"
#include "QDialect/Support/Marks.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::q;

namespace {
/// The inputs or the outputs that callers see, and where the model has them.
class Ports {
public:
  Ports() = default;
  Ports(StringRef role, ArrayRef<TensorSpec> all, ArrayRef<unsigned> hidden)
      : role(role) {
    for (auto [position, spec] : llvm::enumerate(all)) {
      if (llvm::is_contained(hidden, position))
        continue;
      indices.try_emplace(spec.name, specs.size());
      specs.push_back(spec);
      positions.push_back(position);
    }
  }

  /// The index in `specs` and `positions`.
  llvm::Expected<unsigned> find(StringRef name) const {
    if (auto known = indices.find(name); known != indices.end())
      return known->second;
    auto names = llvm::map_range(specs, std::mem_fn(&TensorSpec::name));
    return makeError("unknown {0} '{1}'; expected one of: {2}", role, name,
                     llvm::join(names, ", "));
  }

  SmallVector<TensorSpec, 0> specs;
  SmallVector<unsigned> positions;

private:
  StringRef role;
  llvm::StringMap<unsigned> indices;
};
} // namespace

struct Session::Impl {
  llvm::Error compile(std::unique_ptr<llvm::MemoryBuffer> file,
                      const SessionOptions &options);
  void findPorts();
  llvm::Expected<SmallVector<Tensor>> arrange(ArrayRef<Input> given) const;

  /// One of the two is set.
  std::optional<Executable> executable;
  std::optional<Model> evaluated;

  /// With the caches, and their length.
  Signature signature;
  Ports inputs;
  Ports outputs;
  Cache::Layout caches;
  /// Guards the executable's arena, and so the outputs until they are copied.
  std::mutex mutex;
};

llvm::Error Session::Impl::compile(std::unique_ptr<llvm::MemoryBuffer> file,
                                   const SessionOptions &options) {
  if (options.threads < 0)
    return makeError("expected 0 or more threads, got {0}", options.threads);
  llvm::Expected<Model> model =
      Model::load(std::move(file), options.onWarning, options.shapes);
  if (!model)
    return model.takeError();
  // Stored IR may allow it, but a run must not overwrite its caller's tensors.
  for (unsigned i : llvm::seq(model->getMain().getNumArguments()))
    model->getMain().removeArgAttr(i, kCacheAttr);
  // The evaluator is the reference, so it takes the model as it is if it can.
  bool evaluates = options.target == "evaluator";
  if (!evaluates || options.caches)
    if (llvm::Error error =
            model->transform(getOptimizePipeline(options.target)))
      return error;
  if (options.caches) {
    auto kept = model->keepCaches(*options.caches);
    if (!kept)
      return kept.takeError();
    caches = std::make_shared<SmallVector<KeptCache>>(std::move(*kept));
  }
  signature = model->getSignature();
  findPorts();
  if (evaluates) {
    evaluated.emplace(std::move(*model));
    return llvm::Error::success();
  }
  llvm::Error error =
      Executable::compile(std::move(*model), {.target = options.target,
                                              .emulate = options.emulate,
                                              .optimize = false,
                                              .threads = options.threads})
          .moveInto(executable);
  dropCompilerCode();
  return error;
}

void Session::Impl::findPorts() {
  SmallVector<unsigned> hiddenInputs;
  SmallVector<unsigned> hiddenOutputs;
  if (caches) {
    hiddenInputs.push_back(signature.inputs.size() - 1);
    hiddenOutputs.push_back(signature.outputs.size() - 1);
    for (const KeptCache &cache : *caches) {
      hiddenInputs.push_back(cache.input);
      hiddenOutputs.push_back(cache.output);
    }
  }
  inputs = {"input", signature.inputs, hiddenInputs};
  outputs = {"output", signature.outputs, hiddenOutputs};
}

/// Puts the tensors in the model's order, with gaps for the caches.
llvm::Expected<SmallVector<Tensor>>
Session::Impl::arrange(ArrayRef<Input> given) const {
  SmallVector<Tensor> arguments(signature.inputs.size());
  llvm::BitVector isGiven(inputs.specs.size());
  for (const auto &[name, tensor] : given) {
    llvm::Expected<unsigned> index = inputs.find(name);
    if (!index)
      return index.takeError();
    if (isGiven[*index])
      return makeError("input '{0}' is given twice", name);
    isGiven.set(*index);
    arguments[inputs.positions[*index]] = tensor;
  }
  if (int missing = isGiven.find_first_unset(); missing >= 0)
    return makeError("input '{0}' is missing: expected {1}",
                     inputs.specs[missing].name,
                     inputs.specs[missing].describe());
  return arguments;
}

Session::Session(std::unique_ptr<Impl> impl) : impl(std::move(impl)) {}
Session::Session(Session &&) noexcept = default;
Session &Session::operator=(Session &&) noexcept = default;
Session::~Session() = default;

llvm::Expected<Session> Session::open(StringRef path,
                                      const SessionOptions &options) {
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> file = readFile(path);
  if (!file)
    return addSubject(path, file.takeError());
  auto impl = std::make_unique<Impl>();
  if (llvm::Error error = impl->compile(std::move(*file), options))
    return addSubject(path, std::move(error));
  return Session(std::move(impl));
}

llvm::Expected<Session> Session::open(llvm::MemoryBufferRef model,
                                      const SessionOptions &options) {
  auto impl = std::make_unique<Impl>();
  if (llvm::Error error =
          impl->compile(llvm::MemoryBuffer::getMemBuffer(
                            model, /*RequiresNullTerminator=*/false),
                        options))
    return error;
  return Session(std::move(impl));
}

ArrayRef<TensorSpec> Session::getInputs() const { return impl->inputs.specs; }
ArrayRef<TensorSpec> Session::getOutputs() const { return impl->outputs.specs; }

static llvm::Error refuseCache() {
  return makeError("the session keeps no caches; open it with that option");
}

llvm::Expected<std::unique_ptr<Cache>>
Session::createCache(int64_t capacity, int64_t batch) const {
  if (!impl->caches)
    return refuseCache();
  return Cache::create(impl->caches, impl->signature, capacity, batch);
}

llvm::Expected<SmallVector<Tensor>> Session::run(ArrayRef<Input> inputs,
                                                 ArrayRef<StringRef> outputs,
                                                 Cache *cache) const {
  if (cache && !impl->caches)
    return refuseCache();
  if (impl->caches && (!cache || cache->layout != impl->caches))
    return makeError("expected a cache that this session has created");
  llvm::Expected<SmallVector<Tensor>> arguments = impl->arrange(inputs);
  if (!arguments)
    return arguments.takeError();
  SmallVector<unsigned> wanted;
  for (StringRef name : outputs) {
    llvm::Expected<unsigned> index = impl->outputs.find(name);
    if (!index)
      return index.takeError();
    wanted.push_back(impl->outputs.positions[*index]);
  }
  if (outputs.empty())
    wanted = impl->outputs.positions;

  std::scoped_lock lock(impl->mutex);
  std::unique_lock<std::mutex> cacheLock;
  if (cache) {
    cacheLock = std::unique_lock(cache->mutex);
    cache->beginRun(*arguments);
  }
  auto fail = [&](llvm::Error error) {
    return cache ? cache->abandonRun(std::move(error)) : std::move(error);
  };
  llvm::Expected<SmallVector<Tensor>> results =
      impl->executable ? impl->executable->runAndBorrow(*arguments)
                       : impl->evaluated->evaluate(*arguments);
  if (!results)
    return fail(results.takeError());
  SmallVector<Tensor> copies(wanted.size());
  for (auto [position, copy] : llvm::zip_equal(wanted, copies))
    if (llvm::Error error = (*results)[position].clone().moveInto(copy))
      return fail(std::move(error));
  if (cache)
    cache->endRun(*results);
  return copies;
}
