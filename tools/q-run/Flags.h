//===- Flags.h - q-run's command line ---------------------------*- C++ -*-===//

#ifndef QDIALECT_TOOLS_Q_RUN_FLAGS_H
#define QDIALECT_TOOLS_Q_RUN_FLAGS_H

#include "Outputs.h"
#include "QDialect/Compiler/Options.h"
#include "QDialect/Explain/CommandLine.h"

namespace mlir::q {

namespace cl = llvm::cl;

struct Flags {
  /// Refuses flags that contradict each other, or a library as the model.
  llvm::Error check(bool isLibrary) const;
  SessionOptions getSessionOptions() const;

  bool evaluates() const { return target == "evaluator"; }
  bool profiles() const { return profile || !trace.empty(); }
  /// Whether compiled code alone, as the cache has it, will not do.
  bool needsModel() const {
    return evaluates() || verify || reporting.needsReport();
  }

  cl::OptionCategory category{"q-run options"};
  cl::cat own{category};

  cl::opt<std::string> model{cl::Positional,
                             cl::desc("<model.onnx, model.mlir or model.so>"),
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
  cl::opt<std::string> compileCache{"compile-cache",
                                    cl::desc("Where compiled models are kept"),
                                    cl::value_desc("folder|off"), own};

  ReportFlags reporting{category};
  cl::opt<bool> verify{"verify",
                       cl::desc("Compare each layer with the evaluator"), own};
  cl::opt<std::string> floatModel{
      "float-model",
      cl::desc("Print each layer's signal-to-noise ratio against this model"),
      cl::value_desc("model.onnx"), own};
  cl::opt<bool> profile{
      "profile", cl::desc("Print the time and the rate of each kernel"), own};
  cl::opt<std::string> trace{
      "trace", cl::desc("Write the kernels' times as a trace for Perfetto"),
      cl::value_desc("file"), own};
  cl::opt<bool> counters{
      "counters", cl::desc("Print what an emulated GPU has counted"), own};
  cl::opt<bool> benchmark{"benchmark", cl::desc("Time repeated runs"), own};
  cl::opt<double> benchmarkSeconds{"benchmark-seconds",
                                   cl::desc("For how long (default: 2)"),
                                   cl::init(2), own};
};

} // namespace mlir::q

#endif // QDIALECT_TOOLS_Q_RUN_FLAGS_H
