//===- Reasons.h - Why a node runs in float ---------------------*- C++ -*-===//

#ifndef QDIALECT_LIB_EXPLAIN_REASONS_H
#define QDIALECT_LIB_EXPLAIN_REASONS_H

#include "QDialect/Compiler/Report.h"
#include "QDialect/Explain/Report.h"

namespace mlir::q {

struct FloatReason {
  std::string text;
  /// The least strict setting that forbids the node.
  Fallback fallback = Fallback::None;
};

/// Remembers what the model quantized, and what kept the passes from using it.
class FloatReasons {
public:
  /// Takes the model before constants are folded, which erases quantizers.
  explicit FloatReasons(func::FuncOp imported);

  /// Takes the model just after `--q-fuse-quantized`.
  void noteObstacles(Operation *function);

  FloatReason explain(Location node, const NodeWork &work) const;

private:
  /// Where a tensor of floats comes from.
  struct Origin {
    enum Kind : uint8_t {
      Floats,
      Constant,
      Dequantized,
      /// From a quantizer that the importer could not write as Q/DQ.
      Rounded
    };
    bool isQuantized() const { return kind >= Dequantized; }
    std::string describe() const;

    Kind kind = Floats;
    Type stored = nullptr;
  };

  /// A node as the model has it.
  struct Imported {
    /// The input and the weights of each of its float contractions.
    SmallVector<std::pair<Origin, Origin>, 1> factors;
    bool readsFloats = false;
    bool readsQuantized = false;
    bool givesFloats = false;
  };

  static Origin findOrigin(Operation *op,
                           const DenseMap<Value, Origin> &origins);
  FloatReason explainSums(Location node, const NodeWork &work) const;
  FloatReason explainOthers(Location node, const NodeWork &work) const;

  DenseMap<Location, Imported> nodes;
  DenseMap<Location, std::string> obstacles;
  bool isOptimized = false;
};

} // namespace mlir::q

#endif // QDIALECT_LIB_EXPLAIN_REASONS_H
