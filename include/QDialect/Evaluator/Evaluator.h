//===- Evaluator.h - The meaning of each q operation ------------*- C++ -*-===//

#ifndef QDIALECT_EVALUATOR_EVALUATOR_H
#define QDIALECT_EVALUATOR_EVALUATOR_H

#include "QDialect/Support/Tensor.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::q {

/// Runs a `q` operation that has a `ShapedOpInterface`, simply and slowly. An
/// `index` operand is given as an int64 scalar.
llvm::Expected<Tensor> evaluateOp(Operation *op, ArrayRef<Tensor> operands);

/// The contents of `value`, if they follow from constants by a short chain
/// that makes them not much larger.
std::optional<Tensor> evaluateConstant(Value value);

/// Gives the result of an operation that has one and no regions, in the
/// evaluator's place. `evaluate` gives the evaluator's own.
using Interceptor = function_ref<llvm::Expected<Tensor>(
    Operation *op, ArrayRef<Tensor> operands,
    function_ref<llvm::Expected<Tensor>()> evaluate)>;

/// Runs a function of `q` operations and index arithmetic. The results may
/// share bytes with the inputs or with the function's constants.
llvm::Expected<SmallVector<Tensor>>
evaluateFunction(func::FuncOp function, ArrayRef<Tensor> inputs,
                 Interceptor intercept = nullptr);

} // namespace mlir::q

#endif // QDIALECT_EVALUATOR_EVALUATOR_H
