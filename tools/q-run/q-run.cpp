//===- q-run.cpp - Compiles a model and runs it ---------------------------===//

#include "Flags.h"
#include "Inputs.h"
#include "Measurements.h"
#include "QDialect/Compiler/Compile.h"
#include "QDialect/Explain/Noise.h"
#include "QDialect/Explain/Progress.h"
#include "QDialect/Explain/Verification.h"
#include "QDialect/Profile/Profile.h"
#include "QDialect/Support/Error.h"
#include "QDialect/Support/Files.h"
#include "llvm/Support/InitLLVM.h"

using namespace mlir;
using namespace mlir::q;

/// How many runs a profile covers, unless they are emulated.
static constexpr int kProfiledRuns = 10;

namespace {
class Runner {
public:
  Runner(const Flags &flags, Findings &findings)
      : flags(flags), findings(findings), progress(flags.model),
        options(flags.getSessionOptions()) {
    options.onWarning = progress.getWarningHandler();
    options.observe = progress.getObserver();
  }

  llvm::Error run();

private:
  using Outputs = llvm::Expected<SmallVector<Tensor>>;

  llvm::Error runCompiled();
  llvm::Error runModel();
  llvm::Error runVerified(Model model);

  llvm::Error readInputs(const Signature &signature);
  llvm::Error measureNoise();
  /// Ends the compiler's part, whether or not that has succeeded.
  void deliverReport();
  llvm::Error execute(Executable &executable);
  llvm::Error deliver(const Signature &signature, ArrayRef<Tensor> outputs);
  llvm::Error benchmark(function_ref<Outputs()> run);
  llvm::Error measure(Executable &executable);

  const Flags &flags;
  Findings &findings;
  Progress progress;
  SessionOptions options;
  std::unique_ptr<llvm::MemoryBuffer> file;
  SmallVector<Tensor> inputs;
  std::optional<Report> report;
};
} // namespace

llvm::Error Runner::run() {
  if (llvm::Error error = readFile(flags.model).moveInto(file))
    return error;
  if (llvm::Error error = flags.check(isSharedLibrary(*file)))
    return error;
  return flags.needsModel() ? runModel() : runCompiled();
}

llvm::Error Runner::runCompiled() {
  llvm::Expected<Executable> executable = Executable::open(*file, options);
  if (!executable)
    return executable.takeError();
  if (llvm::Error error = readInputs(executable->getSignature()))
    return error;
  return execute(*executable);
}

llvm::Error Runner::runModel() {
  llvm::Expected<Model> model = loadModel(
      llvm::MemoryBuffer::getMemBuffer(*file, /*RequiresNullTerminator=*/false),
      options);
  if (!model)
    return model.takeError();
  if (llvm::Error error = readInputs(model->getSignature()))
    return error;
  if (flags.reporting.needsReport())
    report.emplace(*model, flags.target, inputs);
  if (options.optimize)
    if (llvm::Error error = model->transform(getOptimizePipeline(flags.target)))
      return error;
  if (report) {
    report->addNodes(*model);
    if (llvm::Error error = report->forbid(flags.reporting.fallback)) {
      deliverReport();
      return error;
    }
  }

  if (flags.verify)
    return runVerified(std::move(*model));
  if (!flags.evaluates()) {
    llvm::Expected<Executable> executable =
        Executable::compile(std::move(*model), getCompileOptions(options));
    deliverReport();
    return executable ? execute(*executable) : executable.takeError();
  }
  deliverReport();
  progress.show("evaluating");
  Outputs outputs = model->evaluate(inputs);
  if (!outputs)
    return outputs.takeError();
  if (llvm::Error error = deliver(model->getSignature(), *outputs))
    return error;
  return benchmark([&] { return model->evaluate(inputs); });
}

llvm::Error Runner::runVerified(Model model) {
  llvm::Expected<Verification> verification =
      Verification::run(std::move(model), getCompileOptions(options), inputs,
                        [&](StringRef stage) { progress.show(stage); });
  deliverReport();
  if (!verification)
    return verification.takeError();
  findings.add("verify", *verification);
  if (llvm::Error error = verification->getVerdict())
    return error;
  Executable &executable = verification->getExecutable();
  if (llvm::Error error =
          deliver(executable.getSignature(), verification->getOutputs()))
    return error;
  return measure(executable);
}

llvm::Error Runner::readInputs(const Signature &signature) {
  return loadInputs(signature,
                    {flags.inputs, flags.inputDir, flags.inputShapes})
      .moveInto(inputs);
}

llvm::Error Runner::measureNoise() {
  progress.show("comparing with the float model");
  auto original = readFile(flags.floatModel);
  if (!original)
    return addSubject("float model " + flags.floatModel, original.takeError());
  llvm::Expected<Noise> noise =
      Noise::measure(*file, **original, inputs, flags.shapes);
  if (!noise)
    return noise.takeError();
  progress.pause();
  findings.add("sqnr", *noise);
  return llvm::Error::success();
}

void Runner::deliverReport() {
  progress.pause();
  if (flags.reporting.report)
    findings.add("report", *report);
}

llvm::Error Runner::execute(Executable &executable) {
  progress.show("running");
  Outputs outputs = executable.run(inputs);
  if (!outputs)
    return outputs.takeError();
  if (llvm::Error error = deliver(executable.getSignature(), *outputs))
    return error;
  return measure(executable);
}

llvm::Error Runner::deliver(const Signature &signature,
                            ArrayRef<Tensor> outputs) {
  progress.pause();
  if (!flags.floatModel.empty())
    if (llvm::Error error = measureNoise())
      return error;
  if (!flags.outputDir.empty())
    return writeOutputs(signature, outputs, flags.outputDir,
                        flags.outputFormat);
  findings.add("outputs", OutputSummary{signature, outputs});
  return llvm::Error::success();
}

llvm::Error Runner::benchmark(function_ref<Outputs()> run) {
  if (!flags.benchmark)
    return llvm::Error::success();
  llvm::Expected<Latency> latency = Latency::measure(
      [&] { return run().takeError(); }, flags.benchmarkSeconds);
  if (!latency)
    return latency.takeError();
  findings.add("benchmark", *latency);
  return llvm::Error::success();
}

/// The first run is over, and has warmed up what these measure.
llvm::Error Runner::measure(Executable &executable) {
  if (flags.counters)
    findings.add("counters", Counters());
  auto run = [&] { return executable.run(inputs); };
  if (llvm::Error error = benchmark(run))
    return error;
  if (!flags.profiles())
    return llvm::Error::success();

  Profile profile(executable.getContext(), flags.emulate);
  for (int i = 0; i < (flags.emulate ? 1 : kProfiledRuns); ++i)
    if (llvm::Error error = run().takeError())
      return error;
  if (flags.profile)
    findings.add("profile", profile);
  if (flags.trace.empty())
    return llvm::Error::success();
  return writeFile(flags.trace, [&](raw_ostream &os) {
    profile.printTrace(os);
    return llvm::Error::success();
  });
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  // libLLVM takes this name for its link-time optimizer, which is not used
  // here.
  if (cl::Option *taken = cl::getRegisteredOptions().lookup("threads"))
    taken->removeArgument();
  Flags flags;
  parseCommandLine(argc, argv, flags.category,
                   "Compiles a model and runs it\n");
  Findings findings(flags.reporting);
  llvm::Error outcome = Runner(flags, findings).run();
  return reportToUser(
      findings.finish(addSubject(flags.model, std::move(outcome))));
}
