//===- Pipelines.h - From q to LLVM, in three stages ------------*- C++ -*-===//

#ifndef QDIALECT_COMPILER_PIPELINES_H
#define QDIALECT_COMPILER_PIPELINES_H

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassOptions.h"

namespace mlir::q {

/// How far kernels are tuned. Each level is an oracle for the ones above it.
enum class Schedule : uint8_t {
  /// Register tiles for contractions, and vector loops for the rest.
  Tiles,
  /// Vector loops for everything.
  Vectors,
  /// Upstream's scalar loops, on one thread.
  Loops
};

/// The spellings of `Schedule`, for a command-line option.
llvm::cl::ValuesClass getScheduleValues();

struct ToLinalgOptions : PassPipelineOptions<ToLinalgOptions> {
  Option<bool> channelsLast{
      *this, "channels-last",
      llvm::cl::desc("Run convolutions with channels last"),
      llvm::cl::init(true)};
};

/// What the pipelines for all targets share.
template <typename Derived>
struct LoweringOptions : PassPipelineOptions<Derived> {
  template <typename T>
  using Option = typename PassPipelineOptions<Derived>::template Option<T>;

  Option<bool> optimize{*this, "optimize",
                        llvm::cl::desc("Run --q-optimize first"),
                        llvm::cl::init(true)};
  Option<bool> channelsLast{
      *this, "channels-last",
      llvm::cl::desc("Run convolutions with channels last"),
      llvm::cl::init(true)};
  Option<Schedule> schedule{
      *this, "schedule", llvm::cl::desc("How far kernels are tuned"),
      llvm::cl::init(Schedule::Tiles), getScheduleValues()};
  Option<bool> profile{*this, "profile",
                       llvm::cl::desc("Have the runtime time each kernel")};
};

struct ToLLVMOptions : LoweringOptions<ToLLVMOptions> {
  Option<std::string> target{*this, "target",
                             llvm::cl::desc("`host` or an LLVM CPU name"),
                             llvm::cl::init("host")};
  Option<bool> guardPages{*this, "guard-pages",
                          llvm::cl::desc("Run --q-guard-calls")};
};

struct ToROCDLOptions : LoweringOptions<ToROCDLOptions> {
  Option<std::string> chip{*this, "chip", llvm::cl::desc("An AMD GPU"),
                           llvm::cl::init("gfx942")};
};

/// `--q-optimize`: folds constants and fuses Q/DQ. Knows no target or layout.
void buildOptimizePipeline(OpPassManager &pm);

/// `--q-optimize`, and the fusions whose result only compiled code can use.
void buildOptimizeForTargetPipeline(OpPassManager &pm);
/// That, and the fusions that only a CPU has kernels for.
void buildOptimizeForCpuPipeline(OpPassManager &pm);
/// The one of those two that suits a CPU's or a GPU's name.
function_ref<void(OpPassManager &)> getOptimizePipeline(StringRef target);

/// What `q-translate --export-onnx` does first: canonicalizes and, if
/// `usesQDQ`, writes integer layers as Q/DQ.
void buildPrepareExportPipeline(OpPassManager &pm, bool usesQDQ);

/// `--q-to-linalg`: from `q` to kernels in upstream's dialects, for any target.
void buildToLinalgPipeline(OpPassManager &pm, const ToLinalgOptions &options);

/// `--q-to-llvm`: from `q`, or from either stage above, to a CPU.
void buildToLLVMPipeline(OpPassManager &pm, const ToLLVMOptions &options);

/// `--q-to-rocdl`: from `q` to kernels in ROCDL, and a host function that
/// launches them.
void buildToROCDLPipeline(OpPassManager &pm, const ToROCDLOptions &options);

/// `--q-rocdl-to-llvm`: from there to a module like that of `--q-to-llvm`.
void buildROCDLToLLVMPipeline(OpPassManager &pm);
/// Likewise, with the launching code for another CPU than this one.
void buildROCDLToHostPipeline(OpPassManager &pm, StringRef hostCpu);

} // namespace mlir::q

#endif // QDIALECT_COMPILER_PIPELINES_H
