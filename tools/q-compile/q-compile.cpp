//===- q-compile.cpp - Compiles a model to a library for C ----------------===//

#include "QDialect/Compiler/Compile.h"
#include "QDialect/Compiler/Registration.h"
#include "QDialect/Explain/CommandLine.h"
#include "QDialect/Explain/Progress.h"
#include "QDialect/Library/Library.h"
#include "QDialect/Support/Error.h"
#include "QDialect/Support/Files.h"
#include "mlir/IR/AsmState.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::q;

namespace cl = llvm::cl;

namespace {
/// The first four are a `Stage`.
enum class Emit : uint8_t { Q, Linalg, LLVM, Assembly, Object, Library };

struct Options {
  cl::OptionCategory category{"q-compile options"};
  cl::cat own{category};

  cl::opt<std::string> model{cl::Positional,
                             cl::desc("<model.onnx or model.mlir>"),
                             cl::Required, own};
  cl::opt<std::string> output{
      "o", cl::desc("The file to write, or - for the standard output"),
      cl::value_desc("file"), own};
  cl::opt<Emit> emit{
      "emit", cl::desc("What to write (default: by the file's extension)"),
      cl::values(clEnumValN(Emit::Q, "q", "The optimized model (.mlir)"),
                 clEnumValN(Emit::Linalg, "linalg", "Its kernels, in linalg"),
                 clEnumValN(Emit::LLVM, "llvm", "Optimized LLVM IR (.ll)"),
                 clEnumValN(Emit::Assembly, "asm", "Assembly (.s)"),
                 clEnumValN(Emit::Object, "object", "An object file (.o)"),
                 clEnumValN(Emit::Library, "library", "A shared library")),
      own};
  cl::opt<std::string> name{
      "name",
      cl::desc("Call the C function NAME_model (default: the file's stem)"),
      cl::value_desc("NAME"), own};
  cl::opt<std::string> header{
      "header",
      cl::desc("The C header to write, if any (default: beside the file)"),
      cl::value_desc("file"), own};

  cl::opt<std::string> target{
      "target", cl::desc("host, an LLVM CPU name, aarch64, or an AMD GPU"),
      cl::value_desc("name"), cl::init("host"), own};
  cl::opt<std::string> hostCpu{
      "host-cpu", cl::desc("The CPU beside a GPU (default: the plainest)"),
      cl::value_desc("name"), own};
  cl::list<std::string> shapes{
      "shape", cl::desc("Fix an input's shape, or a named dimension's size"),
      cl::value_desc("name=1x3x224x224"), own};
  cl::list<std::string> caches{
      "keep-caches",
      cl::desc("Extend a decoder's keys and values in the caller's buffers"),
      cl::value_desc("input=output"), cl::ValueOptional, own};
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
  ReportFlags reporting{category};
};
} // namespace

static Emit chooseEmit(const Options &options) {
  if (options.emit.getNumOccurrences())
    return options.emit;
  return llvm::StringSwitch<Emit>(llvm::sys::path::extension(options.output))
      .Case(".mlir", Emit::Q)
      .Case(".ll", Emit::LLVM)
      .Case(".s", Emit::Assembly)
      .Case(".o", Emit::Object)
      .Default(Emit::Library);
}

static llvm::Expected<SessionOptions>
getSessionOptions(const Options &options) {
  SessionOptions session{.target = options.target,
                         .shapes = ArrayRef<std::string>(options.shapes),
                         .optimize = options.optimize,
                         .channelsLast = options.channelsLast,
                         .schedule = options.schedule};
  if (!options.caches.empty())
    session.caches.emplace();
  for (StringRef pair : options.caches) {
    auto [input, output] = pair.split('=');
    if (pair.empty())
      continue;
    if (input.empty() || output.empty())
      return makeError("expected --keep-caches=INPUT=OUTPUT, got '{0}'", pair);
    session.caches->push_back({input.str(), output.str()});
  }
  return session;
}

static llvm::Error emit(const Options &options, Model &model,
                        ArrayRef<KeptCache> caches,
                        const CompileOptions &compile) {
  Emit kind = chooseEmit(options);
  if (kind < Emit::Object) {
    std::string path = options.output.empty() ? "-" : options.output.c_str();
    if (path != "-")
      printLocationsByDefault();
    std::string text;
    llvm::raw_string_ostream buffer(text);
    if (llvm::Error error =
            printStage(model, static_cast<Stage>(kind), compile, buffer))
      return error;
    return writeFile(path, [&](raw_ostream &os) {
      os << text;
      return llvm::Error::success();
    });
  }
  // Only a report is wanted, which needs no machine code.
  if (options.output.empty())
    return model.transform(
        [&](OpPassManager &pm) { buildLoweringPipeline(pm, compile); });

  LibraryOptions library{.name = options.name,
                         .kind = kind == Emit::Object ? FileKind::Object
                                                      : FileKind::SharedLibrary,
                         .hostCpu = options.hostCpu};
  if (options.header.getNumOccurrences())
    library.header = options.header;
  return compileToFile(model, caches, options.output, compile, library);
}

static llvm::Error checkPaths(const Options &options) {
  bool isText = chooseEmit(options) < Emit::Object;
  if (options.output.empty() && !isText && !options.reporting.needsReport())
    return makeError("expected a file to write, as in -o model.so");
  if (options.reporting.report &&
      (options.output == "-" || (options.output.empty() && isText)))
    return makeError("the report and the output cannot share the standard "
                     "output; name a file with -o");
  for (StringRef path : {options.output.getValue(), options.header.getValue(),
                         options.reporting.json.getValue()})
    if (llvm::sys::fs::equivalent(options.model, path))
      return makeError("the output would replace the model");
  return llvm::Error::success();
}

static llvm::Error compile(const Options &options, Findings &findings) {
  if (llvm::Error error = checkPaths(options))
    return error;
  llvm::Expected<SessionOptions> session = getSessionOptions(options);
  if (!session)
    return session.takeError();
  Progress progress(options.model);
  session->onWarning = progress.getWarningHandler();
  session->observe = progress.getObserver();

  auto file = readFile(options.model);
  llvm::Expected<Model> model =
      file ? loadModel(std::move(*file), *session) : file.takeError();
  if (!model)
    return model.takeError();
  std::optional<Report> report;
  if (options.reporting.needsReport())
    report.emplace(*model, options.target);
  llvm::Expected<SmallVector<KeptCache>> caches =
      prepareModel(*model, *session);
  if (!caches)
    return caches.takeError();

  if (report)
    report->addNodes(*model);
  llvm::Error outcome = report ? report->forbid(options.reporting.fallback)
                               : llvm::Error::success();
  if (!outcome)
    outcome = emit(options, *model, *caches, getCompileOptions(*session));
  progress.pause();
  if (options.reporting.report)
    findings.add("report", *report);
  return outcome;
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  registerAsmPrinterCLOptions();
  Options options;
  parseCommandLine(argc, argv, options.category,
                   "Compiles a model to a library with a C header\n");
  Findings findings(options.reporting);
  return reportToUser(
      findings.finish(addSubject(options.model, compile(options, findings))));
}
