//===- q-run.cpp - Compiles a model and runs it ---------------------------===//

#include "Inputs.h"

#include "Outputs.h"
#include "QDialect/Compiler/Executable.h"
#include "QDialect/Compiler/GpuEmulator.h"
#include "QDialect/Compiler/Report.h"
#include "QDialect/Support/Error.h"
#include "QDialect/Target/Gpu.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"

#include <chrono>

using namespace mlir;
using namespace mlir::q;

namespace cl = llvm::cl;

namespace {
struct Options {
  cl::OptionCategory category{"q-run options"};
  cl::cat own{category};

  cl::opt<std::string> model{cl::Positional,
                             cl::desc("<model.onnx or model.mlir>"),
                             cl::Required, own};
  cl::list<std::string> inputs{"input",
                               cl::desc("An input, in a .npy or .pb file"),
                               cl::value_desc("[name=]file"), own};
  cl::opt<std::string> inputDir{"input-dir",
                                cl::desc("Read input_N.pb or .npy from here"),
                                cl::value_desc("folder"), own};
  cl::list<std::string> inputShapes{"input-shape",
                                    cl::desc("The shape of a random input"),
                                    cl::value_desc("[name=]1x3x224x224"), own};
  cl::list<std::string> shapes{
      "shape", cl::desc("Fix an input's shape, or a named dimension's size"),
      cl::value_desc("name=1x3x224x224"), own};
  cl::opt<std::string> outputDir{"output-dir",
                                 cl::desc("Write output_N files here"),
                                 cl::value_desc("folder"), own};
  cl::opt<OutputFormat> outputFormat{
      "output-format", cl::desc("The format of those files"),
      cl::init(OutputFormat::Protobuf),
      cl::values(clEnumValN(OutputFormat::Protobuf, "pb", "ONNX's TensorProto"),
                 clEnumValN(OutputFormat::Npy, "npy", "NumPy's")),
      own};

  cl::opt<std::string> target{
      "target", cl::desc("host, an LLVM CPU name, an AMD GPU, or evaluator"),
      cl::value_desc("name"), cl::init("host"), own};
  cl::opt<bool> emulate{
      "emulate", cl::desc("Run a target whose instructions this CPU lacks"),
      own};
  cl::opt<unsigned> threads{
      "threads", cl::desc("Threads to run on (default: one per CPU)"), own};
  cl::opt<bool> optimize{
      "optimize", cl::desc("Fold constants and fuse Q/DQ (default: true)"),
      cl::init(true), own};
  cl::opt<bool> channelsLast{
      "channels-last",
      cl::desc("Run convolutions with channels last (default: true)"),
      cl::init(true), own};
  cl::opt<Schedule> schedule{"schedule", cl::desc("How far kernels are tuned"),
                             cl::init(Schedule::Tiles), getScheduleValues(),
                             own};

  cl::opt<bool> report{
      "report", cl::desc("Say for each node whether it runs in integers"), own};
  cl::opt<bool> verify{
      "verify", cl::desc("Compare the outputs with the evaluator's"), own};
  cl::opt<bool> counters{
      "counters", cl::desc("Print what an emulated GPU has counted"), own};
  cl::opt<bool> benchmark{"benchmark", cl::desc("Time repeated runs"), own};
  cl::opt<double> benchmarkSeconds{"benchmark-seconds",
                                   cl::desc("For how long (default: 2)"),
                                   cl::init(2), own};
};

using Outputs = llvm::Expected<SmallVector<Tensor>>;
} // namespace

static llvm::Error benchmark(function_ref<Outputs()> run, double seconds) {
  using Clock = std::chrono::steady_clock;
  SmallVector<double> times;
  // The first tenth of the time warms up caches and the clock.
  for (double spent = -seconds / 10; spent < seconds || times.empty();) {
    Clock::time_point start = Clock::now();
    if (llvm::Error error = run().takeError())
      return error;
    double time = std::chrono::duration<double>(Clock::now() - start).count();
    if (spent >= 0)
      times.push_back(1000 * time);
    spent += time;
  }
  llvm::sort(times);
  llvm::outs() << llvm::formatv(
      "latency: median {0:f3} ms, min {1:f3} ms, max {2:f3} ms over {3} runs\n",
      times[times.size() / 2], times.front(), times.back(), times.size());
  return llvm::Error::success();
}

/// Runs once, checks against `expected` if that has outputs, and delivers.
static llvm::Error execute(const Options &options, const Signature &signature,
                           function_ref<Outputs()> run,
                           ArrayRef<Tensor> expected) {
  Outputs outputs = run();
  if (!outputs)
    return outputs.takeError();
  if (!expected.empty()) {
    if (llvm::Error error = compareOutputs(signature, *outputs, expected))
      return error;
    llvm::outs() << "verified: the outputs match the evaluator's\n";
  }
  if (options.outputDir.empty())
    summarizeOutputs(signature, *outputs, llvm::outs());
  else if (llvm::Error error = writeOutputs(
               signature, *outputs, options.outputDir, options.outputFormat))
    return error;
  return options.benchmark ? benchmark(run, options.benchmarkSeconds)
                           : llvm::Error::success();
}

static llvm::Error compileAndRun(const Options &options, Model model,
                                 ArrayRef<Tensor> inputs) {
  SmallVector<Tensor> expected;
  if (options.verify) {
    if (llvm::Error error = model.evaluate(inputs).moveInto(expected))
      return error;
    for (Tensor &output : expected) // It may be one of the model's constants.
      if (llvm::Error error = output.clone().moveInto(output))
        return error;
  }
  llvm::Expected<Executable> executable = Executable::compile(
      std::move(model),
      {.target = options.target,
       .emulate = options.emulate,
       .optimize = false,
       .channelsLast = options.channelsLast,
       .schedule = options.schedule,
       .threads = static_cast<int>(std::min(options.threads + 0U, 1U << 16))});
  if (!executable)
    return executable.takeError();
  if (llvm::Error error = execute(
          options, executable->getSignature(),
          [&] { return executable->run(inputs); }, expected))
    return error;
  if (!options.counters)
    return llvm::Error::success();
  HipEmulatorCounters counters = getGpuEmulatorCounters();
  llvm::outs() << llvm::formatv(
      "launches: {0}\nmatrix instructions: {1}\nother instructions: {2}\n"
      "global bytes: {3}\nLDS bank conflicts: {4}\n",
      counters.launches, counters.matrixInstructions,
      counters.otherInstructions, counters.globalBytes,
      counters.ldsBankConflicts);
  return llvm::Error::success();
}

static llvm::Error run(const Options &options) {
  bool evaluates = options.target == "evaluator";
  if (evaluates && options.verify)
    return makeError("--verify compares compiled code with the evaluator; "
                     "choose another target");
  if (options.counters &&
      !(options.emulate && GpuTarget::isGpuName(options.target)))
    return makeError("--counters needs a GPU as the target, and --emulate");
  llvm::Expected<Model> model = Model::load(options.model, options.shapes);
  if (!model)
    return model.takeError();
  Outputs inputs =
      loadInputs(model->getSignature(),
                 {options.inputs, options.inputDir, options.inputShapes});
  if (!inputs)
    return inputs.takeError();

  // The evaluator is the reference, so by default it takes the model as it is.
  if (options.optimize.getNumOccurrences() ? options.optimize : !evaluates)
    if (llvm::Error error =
            model->transform(getOptimizePipeline(options.target)))
      return error;
  if (options.report)
    printReport(*model, llvm::outs());
  if (options.report && GpuTarget::isGpuName(options.target))
    printHostWork(*model, llvm::outs());
  if (!evaluates)
    return compileAndRun(options, std::move(*model), *inputs);
  return execute(options, model->getSignature(),
                 [&] { return model->evaluate(*inputs); }, {});
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  // libLLVM takes this name for its link-time optimizer, which is not used
  // here.
  if (cl::Option *taken = cl::getRegisteredOptions().lookup("threads"))
    taken->removeArgument();
  Options options;
  cl::HideUnrelatedOptions(options.category);
  cl::SetVersionPrinter(
      [](raw_ostream &os) { os << "QDialect " QDIALECT_VERSION "\n"; });
  cl::ParseCommandLineOptions(argc, argv, "Compiles a model and runs it\n");
  return reportToUser(addSubject(options.model, run(options)));
}
