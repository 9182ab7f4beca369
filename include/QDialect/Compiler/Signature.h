//===- Signature.h - A model's inputs and outputs ---------------*- C++ -*-===//

#ifndef QDIALECT_COMPILER_SIGNATURE_H
#define QDIALECT_COMPILER_SIGNATURE_H

#include "QDialect/Support/Tensor.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::q {

struct TensorSpec {
  /// As in "float32[batch, 3, ?]".
  std::string describe() const;

  std::string name;
  ElementType type;
  /// `ShapedType::kDynamic` for a size that each run chooses.
  SmallVector<int64_t> shape;
  /// For each axis, its name or "". Axes of one name have one size.
  SmallVector<std::string> axisNames;
};

struct Signature {
  static llvm::Expected<Signature> get(func::FuncOp function);

  /// Explains the first way in which `tensors` are not valid inputs.
  llvm::Error checkInputs(ArrayRef<Tensor> tensors) const;

  SmallVector<TensorSpec, 1> inputs;
  SmallVector<TensorSpec, 1> outputs;
};

} // namespace mlir::q

#endif // QDIALECT_COMPILER_SIGNATURE_H
