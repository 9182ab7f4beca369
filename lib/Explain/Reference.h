//===- Reference.h - What compiled code should give -------------*- C++ -*-===//

#ifndef QDIALECT_LIB_EXPLAIN_REFERENCE_H
#define QDIALECT_LIB_EXPLAIN_REFERENCE_H

#include "QDialect/Compiler/Model.h"
#include "QDialect/Evaluator/Evaluator.h"

namespace mlir::q {

/// A copy of a module that lasts when the compiler has consumed its model.
class Snapshot {
public:
  explicit Snapshot(ModuleOp module);
  llvm::Expected<Model> load() &&;

private:
  std::string bytecode;
};

/// Evaluates a model whose kernels are outlined. `onCall` is given each call's
/// operands and the evaluator's result, which it may replace.
llvm::Expected<SmallVector<Tensor>> evaluateKernels(
    const Model &outlined, ArrayRef<Tensor> inputs,
    function_ref<llvm::Error(func::CallOp, func::FuncOp kernel,
                             ArrayRef<Tensor> operands, Tensor &result)>
        onCall = nullptr);

/// Whether `op` is split into kernels that each round their result.
bool isDecomposed(Operation *op);

/// Evaluates a model with such operations rounded as their parts round them.
/// Fails if that takes one of them beyond the tolerance.
llvm::Expected<SmallVector<Tensor>> evaluateDecomposed(const Model &model,
                                                       ArrayRef<Tensor> inputs);

} // namespace mlir::q

#endif // QDIALECT_LIB_EXPLAIN_REFERENCE_H
