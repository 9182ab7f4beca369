//===- Flags.cpp - q-run's command line -----------------------------------===//

#include "Flags.h"

#include "QDialect/Support/Error.h"
#include "QDialect/Target/Gpu.h"

using namespace mlir;
using namespace mlir::q;

llvm::Error Flags::check(bool isLibrary) const {
  if (evaluates() && verify)
    return makeError("--verify compares compiled code with the evaluator; "
                     "choose another target");
  if (evaluates() && profiles())
    return makeError("--profile and --trace time compiled kernels; choose "
                     "another target");
  if (counters && !(emulate && (isLibrary || GpuTarget::isGpuName(target))))
    return makeError("--counters needs a GPU as the target, and --emulate");
  if (trace == "-")
    return makeError("--trace needs a file, and not the standard output");
  if (!floatModel.empty() && StringRef(model).contains(".mlir"))
    return makeError("--float-model goes by the names of tensors, which q IR "
                     "lacks; give the ONNX model");
  if (!isLibrary)
    return llvm::Error::success();
  for (const cl::Option *flag : std::initializer_list<const cl::Option *>{
           &reporting.report, &reporting.fallback, &verify, &floatModel,
           &profile, &trace, &optimize, &channelsLast, &schedule})
    if (flag->getNumOccurrences() > 0)
      return makeError("--{0} needs the model, but this is a compiled library",
                       flag->ArgStr);
  if (evaluates())
    return makeError("the evaluator needs the model, but this is a compiled "
                     "library");
  return llvm::Error::success();
}

SessionOptions Flags::getSessionOptions() const {
  SessionOptions options;
  options.target = target;
  options.emulate = emulate;
  options.threads = static_cast<int>(std::min(threads + 0U, 1U << 16));
  options.shapes.assign(shapes.begin(), shapes.end());
  if (compileCache.getNumOccurrences() > 0)
    options.compileCache = compileCache;
  // The evaluator is the reference, so by default it takes the model as it is.
  options.optimize = optimize.getNumOccurrences() > 0 ? optimize : !evaluates();
  options.channelsLast = channelsLast;
  options.schedule = schedule;
  options.profile = profiles();
  return options;
}
