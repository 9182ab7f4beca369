//===- Verification.cpp - Compiled code against the evaluator -------------===//
//
// Three checks make the whole. Each kernel is compared with the evaluator's
// result for the same `q` operations. The outputs are compared with those of
// the optimized graph. If only the latter fails, the evaluator runs both
// graphs, which must then agree.
//
//===----------------------------------------------------------------------===//

#include "QDialect/Explain/Verification.h"

#include "Observers.h"
#include "QDialect/Dialect/IR/Nodes.h"
#include "QDialect/Dialect/IR/Ops.h"
#include "QDialect/Explain/Text.h"
#include "QDialect/Support/Error.h"
#include "QDialect/Target/Gpu.h"
#include "Recorder.h"
#include "Reference.h"
#include "Tolerance.h"
#include "llvm/ADT/StringExtras.h"

#include <format>

using namespace mlir;
using namespace mlir::q;

namespace json = llvm::json;

static constexpr StringRef kResults[] = {"equal", "close", "flips", "diverges"};

namespace {
/// A call to a kernel, over all the times that it runs.
struct CheckedLayer : NodeName {
  explicit CheckedLayer(func::CallOp call);

  std::string kernel;
  /// All that are fused in it.
  SmallVector<std::string> nodes;
  int64_t elements = 0;
  Comparison worst;
};
} // namespace

struct Verification::Impl {
  llvm::Error checkLayer(func::CallOp call, func::FuncOp kernel,
                         ArrayRef<Tensor> operands, Tensor &result);
  void noteDivergence(size_t number, const std::string &text);
  llvm::Error checkLayers(const Model &outlined, ArrayRef<Tensor> inputs);
  llvm::Error checkPreparation(const Model &outlined, ArrayRef<Tensor> inputs);

  ArrayRef<TensorSpec> getSpecs() const {
    return executable->getSignature().outputs;
  }

  Recorder recorder;
  std::optional<Executable> executable;
  /// Only if evaluating it with its parts' rounding would make a difference.
  std::optional<Snapshot> optimized;
  SmallVector<Tensor> expected;
  SmallVector<Tensor> outputs;

  /// By the calls' numbers, in the order in which they first ran.
  llvm::MapVector<size_t, CheckedLayer> layers;
  std::optional<size_t> firstDiverging;
  /// What is wrong with the code.
  SmallVector<std::string> faults;
  /// How the outputs differ from `expected`, which need not be a fault.
  std::string outputDifference;
};

CheckedLayer::CheckedLayer(func::CallOp call)
    : NodeName(NodeName::get(
          findMarkedContraction(call.getLoc()).value_or(call.getLoc()))),
      kernel(call.getCallee()) {
  for (NodeId node : getNodes(call.getLoc())) {
    if (!llvm::is_contained(nodes, node.name))
      nodes.push_back(node.name.str());
    // The conversions at a layer's edges do not give it its name.
    if (opType == "DequantizeLinear" ||
        (opType == "QuantizeLinear" && node.opType != "DequantizeLinear")) {
      name = node.name;
      opType = node.opType;
    }
  }
}

//===----------------------------------------------------------------------===//
// Checks
//===----------------------------------------------------------------------===//

static bool isReturned(Operation *op) {
  return llvm::any_of(op->getUsers(), [](Operation *user) {
    return isa<func::ReturnOp>(user) ||
           (isa<ReshapeOp>(user) && isReturned(user));
  });
}

void Verification::Impl::noteDivergence(size_t number,
                                        const std::string &text) {
  CheckedLayer &layer = layers.find(number)->second;
  layer.worst.kind = Comparison::Diverges;
  if (firstDiverging)
    return;
  firstDiverging = number;
  faults.push_back("the first layer that diverges is " + layer.describe() +
                   ", in kernel " + layer.kernel + ": " + text);
  if (layer.nodes.size() > 1)
    faults.push_back("that kernel computes '" +
                     llvm::join(layer.nodes, "', '") + "'");
}

llvm::Error Verification::Impl::checkLayer(func::CallOp call,
                                           func::FuncOp kernel,
                                           ArrayRef<Tensor> operands,
                                           Tensor &result) {
  // A call whose result only gives a size is not compiled.
  size_t number = *Recorder::getNumber(call);
  std::optional<std::string> bytes = recorder.take(number);
  if (!bytes)
    return llvm::Error::success();
  CheckedLayer &layer = layers.try_emplace(number, call).first->second;
  layer.elements += result.size();
  std::string type = describeTensor(result.getElementType(), result.getShape());
  if (bytes->size() != result.getBytes().size()) {
    noteDivergence(number,
                   std::format("it has {} bytes, but the evaluator gives {}",
                               bytes->size(), type));
    return llvm::Error::success();
  }

  auto owner = std::make_shared<std::string>(std::move(*bytes));
  Tensor actual(result.getElementType(), result.getShape(),
                {owner, owner->data()});
  // An output that cancellation has ruined is wrong, whatever the reason.
  llvm::Expected<Comparison> found = compareKernel(
      actual, result, kernel, operands, /*mayCancel=*/!isReturned(call));
  if (!found)
    return found.takeError();
  if (found->kind > layer.worst.kind) {
    layer.worst = *found;
  } else if (found->kind == layer.worst.kind) {
    layer.worst.count += found->count;
    layer.worst.largest = std::max(layer.worst.largest, found->largest);
  }
  if (found->kind == Comparison::Diverges)
    noteDivergence(
        number,
        std::format("its {} {}; {} of {} elements differ, by up to {:g}", type,
                    describeElement(actual, result, found->first), found->count,
                    result.size(), found->largest));
  result = actual;
  return llvm::Error::success();
}

llvm::Error Verification::Impl::checkLayers(const Model &outlined,
                                            ArrayRef<Tensor> inputs) {
  llvm::Expected<SmallVector<Tensor>> stored = evaluateKernels(
      outlined, inputs, std::bind_front(&Impl::checkLayer, this));
  // Wrong values may be more than the evaluator can go on with.
  if (firstDiverging) {
    consumeError(stored.takeError());
    return llvm::Error::success();
  }
  if (!stored)
    return stored.takeError();
  if (std::string text = findDifference(getSpecs(), outputs, *stored);
      !text.empty())
    faults.push_back("every layer is right, but " + text +
                     " from the layers' results");
  return llvm::Error::success();
}

/// The kernels are right, yet the outputs differ. That is rounding which has
/// spread, unless the graph was changed on its way to the kernels.
llvm::Error Verification::Impl::checkPreparation(const Model &outlined,
                                                 ArrayRef<Tensor> inputs) {
  auto prepared = evaluateKernels(outlined, inputs);
  if (!prepared)
    return prepared.takeError();
  std::string difference = findDifference(getSpecs(), *prepared, expected);
  if (!difference.empty() && optimized) {
    llvm::Expected<Model> model = std::move(*optimized).load();
    if (!model)
      return model.takeError();
    auto decomposed = evaluateDecomposed(*model, inputs);
    difference = decomposed ? findDifference(getSpecs(), *prepared, *decomposed)
                            : toString(decomposed.takeError());
  }
  if (!difference.empty())
    faults.push_back("every kernel is right, but the passes that prepare them "
                     "have changed the graph: " +
                     difference);
  return llvm::Error::success();
}

llvm::Expected<Verification>
Verification::run(Model model, const CompileOptions &options,
                  ArrayRef<Tensor> inputs,
                  function_ref<void(StringRef)> onStage) {
  auto announce = [&](StringRef stage) {
    if (onStage)
      onStage(stage);
  };
  CompileOptions lowering = options;
  if (std::exchange(lowering.optimize, false))
    if (llvm::Error error =
            model.transform(getOptimizePipeline(options.target)))
      return error;
  announce("evaluating");
  auto impl = std::make_unique<Impl>();
  if (llvm::Error error = model.evaluate(inputs).moveInto(impl->expected))
    return error;
  for (Tensor &output : impl->expected) // It may be one of the constants.
    if (llvm::Error error = output.clone().moveInto(output))
      return error;
  model.getMain().walk([&](Operation *op) {
    if (isDecomposed(op) && !impl->optimized)
      impl->optimized.emplace(model.getModule());
  });

  std::optional<Snapshot> kernels;
  markContractions(model);
  observeAfter(model, kOutlinePass, [&](Operation *module) {
    impl->recorder.numberCalls(cast<ModuleOp>(module));
    kernels.emplace(cast<ModuleOp>(module));
  });
  observeBefore(model, kLowerTasksPass, [&](Operation *module) {
    impl->recorder.instrument(cast<ModuleOp>(module));
  });
  if (llvm::Error error = Executable::compile(std::move(model), lowering)
                              .moveInto(impl->executable))
    return error;
  announce("checking each layer");
  impl->recorder.start(GpuTarget::isGpuName(options.target)
                           ? impl->executable->getContext()
                           : nullptr);
  if (llvm::Error error = impl->executable->run(inputs).moveInto(impl->outputs))
    return error;
  impl->recorder.stop();

  llvm::Expected<Model> outlined = std::move(*kernels).load();
  if (!outlined)
    return outlined.takeError();
  if (llvm::Error error = impl->checkLayers(*outlined, inputs))
    return error;
  impl->outputDifference =
      findDifference(impl->getSpecs(), impl->outputs, impl->expected);
  if (impl->faults.empty() && !impl->outputDifference.empty())
    if (llvm::Error error = impl->checkPreparation(*outlined, inputs))
      return error;
  return Verification(std::move(impl));
}

//===----------------------------------------------------------------------===//
// Results
//===----------------------------------------------------------------------===//

Verification::Verification(std::unique_ptr<Impl> impl)
    : impl(std::move(impl)) {}
Verification::Verification(Verification &&) noexcept = default;
Verification &Verification::operator=(Verification &&) noexcept = default;
Verification::~Verification() = default;

ArrayRef<Tensor> Verification::getOutputs() const { return impl->outputs; }
Executable &Verification::getExecutable() { return *impl->executable; }

llvm::Error Verification::getVerdict() const {
  if (impl->faults.empty())
    return llvm::Error::success();
  auto lines = llvm::map_to_vector(impl->faults, toPrintable);
  if (!impl->outputDifference.empty())
    lines.push_back(toPrintable(impl->outputDifference));
  return llvm::createStringError(llvm::join(lines, "\n"));
}

void Verification::print(raw_ostream &os) const {
  SmallVector<SmallVector<std::string>> rows = {
      {"Result", "Elements", "Differ", "By up to", "Kernel", "Node"}};
  for (const auto &[number, layer] : impl->layers)
    rows.push_back(
        {kResults[layer.worst.kind].str(), std::to_string(layer.elements),
         std::to_string(layer.worst.count),
         std::format("{:.3g}", layer.worst.largest), layer.kernel, layer.name});
  printTable(rows, os);
  if (!impl->faults.empty())
    return;
  if (impl->outputDifference.empty())
    os << "verified: the outputs match the evaluator's\n";
  else
    os << "verified: every layer matches the evaluator's, though rounding "
          "spreads: "
       << toPrintable(impl->outputDifference) << '\n';
}

json::Value Verification::toJSON() const {
  auto toArray = [](ArrayRef<std::string> texts) {
    return json::Array(llvm::map_range(texts, toJSONString));
  };
  json::Array layers;
  json::Value first = nullptr;
  for (const auto &[number, layer] : impl->layers) {
    layers.push_back(json::Object{
        {"node", toJSONString(layer.name)},
        {"operator", toJSONString(layer.opType)},
        {"nodes", toArray(layer.nodes)},
        {"kernel", toJSONString(layer.kernel)},
        {"result", kResults[layer.worst.kind]},
        {"elements", layer.elements},
        {"differing", layer.worst.count},
        {"largest_difference", toJSONNumber(layer.worst.largest)}});
    if (number == impl->firstDiverging)
      first = toJSONString(layer.name);
  }
  return json::Object{{"verified", impl->faults.empty()},
                      {"outputs_match", impl->outputDifference.empty()},
                      {"first_diverging", std::move(first)},
                      {"faults", toArray(impl->faults)},
                      {"layers", std::move(layers)}};
}
