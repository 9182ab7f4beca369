//===- Report.h - How a model runs, and why ---------------------*- C++ -*-===//

#ifndef QDIALECT_EXPLAIN_REPORT_H
#define QDIALECT_EXPLAIN_REPORT_H

#include "QDialect/Compiler/Model.h"
#include "llvm/Support/JSON.h"

namespace mlir::q {

/// Which quantized work must not run in float.
enum class Fallback : uint8_t {
  None,
  /// Convolutions and matrix products of two factors that are both integers.
  Products,
  /// Also any other node between a dequantize and a quantize.
  All
};

/// What runs in integers, what stayed in float and why, with which instructions
/// and in how much memory. It watches the compiler rather than predicting it,
/// and may outlive the model.
///
/// ```
/// Report report(model, target);
/// model.transform(getOptimizePipeline(target));
/// report.addNodes(model);
/// Executable::compile(std::move(model), options);
/// report.print(llvm::outs());
/// ```
class Report {
public:
  /// Takes the model as it was loaded. `inputs` give the sizes for an arena
  /// that depends on them.
  Report(Model &model, StringRef target, ArrayRef<Tensor> inputs = {});

  /// Takes the same model once it is optimized. If it is lowered after this,
  /// the report gains instructions and sizes.
  void addNodes(const Model &model);

  /// Fails with a line for each node of that kind which runs in float.
  llvm::Error forbid(Fallback fallback) const;

  void print(raw_ostream &os) const;
  llvm::json::Value toJSON() const;

private:
  struct Impl;
  std::shared_ptr<Impl> impl;
};

} // namespace mlir::q

#endif // QDIALECT_EXPLAIN_REPORT_H
