//===- Executable.cpp - A model compiled for this process -----------------===//

#include "QDialect/Compiler/Executable.h"

#include "Footprint.h"
#include "NativeCode.h"
#include "QDialect/Compiler/GpuEmulator.h"
#include "QDialect/Support/Error.h"
#include "QDialect/Support/Marks.h"
#include "QDialect/Target/Gpu.h"
#include "Resources.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::q;

/// The CPU that machine code is generated for.
static llvm::Expected<CpuTarget> getMachine(const CompileOptions &options) {
  if (GpuTarget::isGpuName(options.target)) {
    if (llvm::Error error = GpuTarget::get(options.target).takeError())
      return error;
    return CpuTarget::get("host");
  }
  llvm::Expected<CpuTarget> target = CpuTarget::get(options.target);
  if (!target)
    return target;
  if (options.emulate)
    return CpuTarget::get("host");
  if (SmallVector<StringRef> missing = target->getFeaturesMissingOnHost();
      !missing.empty())
    return makeError(
        "target '{0}' needs {1}, which this CPU lacks; it can be emulated",
        options.target, llvm::join(missing, ", "));
  return target;
}

static void addLowering(OpPassManager &pm, const CompileOptions &options) {
  auto configure = [&](auto &lowering) {
    lowering.optimize = options.optimize;
    lowering.channelsLast = options.channelsLast;
    lowering.schedule = options.schedule;
  };
  if (GpuTarget::isGpuName(options.target)) {
    ToROCDLOptions lowering;
    lowering.chip = options.target;
    configure(lowering);
    buildToROCDLPipeline(pm, lowering);
    return buildROCDLToLLVMPipeline(pm);
  }
  ToLLVMOptions lowering;
  lowering.target = options.target;
  configure(lowering);
  buildToLLVMPipeline(pm, lowering);
}

llvm::Expected<Executable> Executable::build(Model model,
                                             const CompileOptions &options) {
  llvm::Expected<CpuTarget> machine = getMachine(options);
  if (!machine)
    return machine.takeError();
  if (llvm::Error error =
          model.transform([&](OpPassManager &pm) { addLowering(pm, options); }))
    return error;

  Executable executable;
  executable.signature = model.getSignature();
  auto object = compileToObject(model.getModule(), *machine, options.emulate);
  if (!object)
    return object.takeError();
  if (llvm::Error error =
          loadEntry(std::move(*object), "q_main").moveInto(executable.entry))
    return error;
  auto weights = model.getModule()->getAttrOfType<ElementsAttr>(kWeightsAttr);
  if (llvm::Error error = takeContents(weights).moveInto(executable.weights))
    return error;
  bool isGpu = GpuTarget::isGpuName(options.target);
  executable.context.reset(qrtCreateContext(isGpu ? 1 : options.threads));
  if (!executable.context)
    return makeError("not enough memory to start the runtime");
  if (isGpu && options.emulate)
    if (llvm::Error error =
            useGpuEmulator(executable.context.get(), options.target))
      return error;
  return executable;
}

llvm::Expected<Executable> Executable::compile(Model model,
                                               const CompileOptions &options) {
  llvm::Expected<Executable> executable = build(std::move(model), options);
  trimHeap();
  return executable;
}

llvm::Expected<SmallVector<Tensor>>
Executable::runAndBorrow(ArrayRef<Tensor> inputs) {
  if (llvm::Error error = signature.checkInputs(inputs))
    return error;
  // Compiled code may assume that elements are aligned, and writes no input but
  // a cache.
  alignedInputs.clear();
  SmallVector<QrtTensor> arguments;
  for (const Tensor &input : inputs) {
    if (!input.isAligned())
      if (llvm::Error error =
              input.clone().moveInto(alignedInputs.emplace_back()))
        return error;
    arguments.push_back(
        {(input.isAligned() ? input : alignedInputs.back()).data(),
         const_cast<int64_t *>(input.getShape().data())});
  }
  SmallVector<SmallVector<int64_t>, 1> shapes = llvm::map_to_vector<1>(
      signature.outputs, [](const TensorSpec &output) { return output.shape; });
  auto results = llvm::map_to_vector(shapes, [](SmallVector<int64_t> &shape) {
    return QrtTensor{nullptr, shape.data()};
  });
  if (const char *message = (*entry)(context.get(), weights.data(),
                                     arguments.data(), results.data()))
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
