//===- Evaluator.cpp - Runs one operation ---------------------------------===//

#include "QDialect/Evaluator/Evaluator.h"

#include "QDialect/Support/Error.h"
#include "Semantics.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::q;

/// Checks the operands' sizes, and returns the result's.
static llvm::Expected<SmallVector<int64_t>>
resolveShape(Operation *op, ArrayRef<Tensor> operands) {
  ShapeRules rules(op);
  SmallVector<Size> symbols = rules.bind([&](const ShapeRules::Unknown &size) {
    const Tensor &operand =
        operands[llvm::find(op->getOperands(), size.value).getIndex()];
    return size.axis ? operand.getShape()[*size.axis] : operand.getInt(0);
  });
  auto resolve = [&](AffineExpr size) {
    return *evaluate(size, symbols).getConstant();
  };
  for (const ShapeRules::Requirement &requirement : rules.getRequirements()) {
    int64_t actual = resolve(requirement.actual);
    int64_t bound = resolve(requirement.bound);
    if (!requirement.holds(actual, bound))
      return makeError("{0}", requirement.explain(actual, bound));
  }
  return llvm::map_to_vector(rules.getResultShape(), resolve);
}

llvm::Expected<Tensor> q::evaluateOp(Operation *op, ArrayRef<Tensor> operands) {
  llvm::Expected<SmallVector<int64_t>> shape = resolveShape(op, operands);
  if (!shape)
    return shape.takeError();
  llvm::Expected<Tensor> result =
      Tensor::allocate(*toElementType(elementTypeOf(op->getResult(0))), *shape);
  if (!result || result->size() == 0)
    return result;
  llvm::TypeSwitch<Operation *>(op)
      .Case<QuantizeOp, DequantizeOp, RequantizeOp, ElementwiseOp, CastOp,
            MatMulOp, ConvOp, BlockMatMulOp, ReduceOp, PoolOp, SoftmaxOp,
            NormOp, RotaryOp, AttentionOp, SortOp, IotaOp, FromSizesOp,
            ReshapeOp, TransposeOp, BroadcastOp, SliceOp, PadOp, GatherOp,
            ConcatOp, UpdateOp, BitcastOp, ScanOp, ScatterOp>(
          [&](auto typed) { semantics::compute(typed, operands, *result); })
      .Default([](Operation *) { llvm_unreachable("not a q operation"); });
  return result;
}
