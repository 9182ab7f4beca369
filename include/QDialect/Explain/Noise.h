//===- Noise.h - Where quantization hurts -----------------------*- C++ -*-===//

#ifndef QDIALECT_EXPLAIN_NOISE_H
#define QDIALECT_EXPLAIN_NOISE_H

#include "QDialect/Support/Tensor.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir::q {

/// The signal-to-noise ratio of each tensor that a quantized model shares with
/// the float model that it was made from. The evaluator runs both as they are
/// written, so the figures are the models' and not a target's.
class Noise {
public:
  /// Both ratios are in decibels, and infinite where there is no noise.
  struct Layer {
    /// As the float model has them.
    std::string node;
    std::string opType;
    std::string tensor;
    /// Against the float layer, given the quantized model's inputs to it.
    double own;
    /// Against the float model, so with all the noise that it inherits.
    double total;
  };

  /// Takes two ONNX models, the first one's inputs, and `shapes` as
  /// `importOnnx` does.
  static llvm::Expected<Noise> measure(llvm::MemoryBufferRef quantized,
                                       llvm::MemoryBufferRef original,
                                       ArrayRef<Tensor> inputs,
                                       ArrayRef<std::string> shapes = {});

  /// The lowest `own` first.
  ArrayRef<Layer> getLayers() const { return layers; }
  void print(raw_ostream &os) const;
  llvm::json::Value toJSON() const;

private:
  std::vector<Layer> layers;
};

} // namespace mlir::q

#endif // QDIALECT_EXPLAIN_NOISE_H
