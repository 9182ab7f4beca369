//===- Options.h - How models are compiled and run --------------*- C++ -*-===//

#ifndef QDIALECT_COMPILER_OPTIONS_H
#define QDIALECT_COMPILER_OPTIONS_H

#include "QDialect/Compiler/Pipelines.h"
#include "QDialect/Dialect/Transforms/KeepCaches.h"

namespace mlir::q {

/// From a `Model` to machine code.
struct CompileOptions {
  /// "host", an LLVM CPU name, or an AMD GPU such as "gfx942".
  std::string target = "host";
  /// Runs the target's schedule on this CPU, without the instructions it lacks,
  /// or interprets a GPU's machine code.
  bool emulate = false;
  /// Whether `--q-optimize` runs first.
  bool optimize = true;
  bool channelsLast = true;
  Schedule schedule = Schedule::Tiles;
  /// 0 for one on each available CPU.
  int threads = 0;
  /// Makes code that times each kernel.
  bool profile = false;
  /// Makes slow code for a CPU that faults if a kernel leaves its buffers.
  bool guardPages = false;
};

/// From a file to a model that runs.
struct SessionOptions {
  /// "host", an LLVM CPU name, an AMD GPU such as "gfx942", or "evaluator".
  std::string target = "host";
  /// Runs a target that this machine is not, slowly.
  bool emulate = false;
  /// 0 for one on each available CPU.
  int threads = 0;
  /// Sizes to compile for, such as "images=1x3x?x?" or "batch=1".
  std::vector<std::string> shapes = {};
  /// The inputs and outputs to keep in a `Cache`. An empty list stands for all
  /// that are named like `past_key_values.X` and `present.X`.
  std::optional<std::vector<CachePair>> caches = {};
  /// Takes the compiler's warnings, which are otherwise printed.
  std::function<void(StringRef)> onWarning = {};

  /// The folder that keeps compiled models, or "off". The default is the one in
  /// the environment variable QDIALECT_COMPILE_CACHE, or else the user's own.
  std::optional<std::string> compileCache = {};

  // As in `CompileOptions`.
  bool optimize = true;
  bool channelsLast = true;
  Schedule schedule = Schedule::Tiles;
  bool profile = false;

  // The compile cache cannot know what these two do, so they turn it off.

  /// Adds another project's dialects and import rules.
  std::function<void(DialectRegistry &)> registerExtensions = {};
  /// Adds passes that run on the imported module, before ours.
  std::function<void(OpPassManager &)> addPasses = {};

  /// Sees each pass manager before it runs, to add instrumentation.
  std::function<void(PassManager &)> observe = {};
};

} // namespace mlir::q

#endif // QDIALECT_COMPILER_OPTIONS_H
