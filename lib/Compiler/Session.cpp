//===- Session.cpp - Compiles a model, and runs it many times -------------===//

#include "QDialect/Compiler/Session.h"

#include "ExecutablePool.h"
#include "Footprint.h"
#include "QDialect/Compiler/Compile.h"
#include "QDialect/Support/Error.h"
#include "QDialect/Support/Files.h"
#include "QDialect/Target/Gpu.h"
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
  llvm::Error open(llvm::MemoryBufferRef file, const SessionOptions &options);
  llvm::Error openForEvaluator(llvm::MemoryBufferRef file,
                               const SessionOptions &options);
  void findPorts();
  llvm::Expected<SmallVector<Tensor>> arrange(ArrayRef<Input> given) const;

  /// One of the two is set.
  std::optional<ExecutablePool> executables;
  std::optional<Model> evaluated;

  Executable::Description description;
  Ports inputs;
  Ports outputs;
  Cache::Layout caches;
};

llvm::Error Session::Impl::openForEvaluator(llvm::MemoryBufferRef file,
                                            const SessionOptions &options) {
  if (options.profile)
    return makeError("the evaluator has no kernels to profile");
  if (llvm::Error error = loadModel(llvm::MemoryBuffer::getMemBuffer(
                                        file, /*RequiresNullTerminator=*/false),
                                    options)
                              .moveInto(evaluated))
    return error;
  if (llvm::Error error =
          prepareModel(*evaluated, options).moveInto(description.caches))
    return error;
  description.signature = evaluated->getSignature();
  description.metadata = evaluated->getMetadata();
  return llvm::Error::success();
}

llvm::Error Session::Impl::open(llvm::MemoryBufferRef file,
                                const SessionOptions &options) {
  if (options.threads < 0)
    return makeError("expected 0 or more threads, got {0}", options.threads);
  if (options.target == "evaluator" && !isSharedLibrary(file)) {
    if (llvm::Error error = openForEvaluator(file, options))
      return error;
  } else {
    llvm::Expected<Executable> executable = Executable::open(file, options);
    dropCompilerCode();
    if (!executable)
      return executable.takeError();
    description = executable->getDescription();
    bool takesTurns =
        options.profile || GpuTarget::isGpuName(executable->getTarget());
    executables.emplace(std::move(*executable), takesTurns);
  }
  if (!description.caches.empty())
    caches = std::make_shared<SmallVector<KeptCache>>(description.caches);
  findPorts();
  return llvm::Error::success();
}

void Session::Impl::findPorts() {
  const Signature &signature = description.signature;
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
  SmallVector<Tensor> arguments(description.signature.inputs.size());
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
  llvm::Expected<Session> session = open(**file, options);
  if (!session)
    return addSubject(path, session.takeError());
  return session;
}

llvm::Expected<Session> Session::open(llvm::MemoryBufferRef model,
                                      const SessionOptions &options) {
  auto impl = std::make_unique<Impl>();
  if (llvm::Error error = impl->open(model, options))
    return error;
  return Session(std::move(impl));
}

ArrayRef<TensorSpec> Session::getInputs() const { return impl->inputs.specs; }
ArrayRef<TensorSpec> Session::getOutputs() const { return impl->outputs.specs; }

const Metadata &Session::getMetadata() const {
  return impl->description.metadata;
}

StringRef Session::getTarget() const {
  return impl->executables ? impl->executables->getFirst().getTarget()
                           : "evaluator";
}

QrtContext *Session::getContext() const {
  return impl->executables ? impl->executables->getFirst().getContext()
                           : nullptr;
}

static llvm::Error refuseCache() {
  return makeError("the session keeps no caches; open it with that option");
}

llvm::Expected<std::unique_ptr<Cache>>
Session::createCache(int64_t capacity, int64_t batch) const {
  if (!impl->caches)
    return refuseCache();
  return Cache::create(impl->caches, impl->description.signature, capacity,
                       batch);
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

  std::unique_lock<std::mutex> cacheLock;
  if (cache) {
    cacheLock = std::unique_lock(cache->mutex);
    cache->beginRun(*arguments);
  }
  auto fail = [&](llvm::Error error) {
    return cache ? cache->abandonRun(std::move(error)) : std::move(error);
  };
  // The results lie in the executable's memory until they are copied.
  std::optional<ExecutablePool::Lease> lease;
  if (impl->executables)
    lease = impl->executables->take();
  QrtContext *context = lease ? lease->executable->getContext() : nullptr;
  if (cache && context)
    qrtUseMirrors(context, cache->mirrors.data(), std::ssize(cache->mirrors));
  llvm::Expected<SmallVector<Tensor>> results =
      lease ? lease->executable->runAndBorrow(*arguments)
            : impl->evaluated->evaluate(*arguments);
  if (cache && context)
    qrtUseMirrors(context, nullptr, 0);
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
