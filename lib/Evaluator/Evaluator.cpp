//===- Evaluator.cpp - Runs operations and functions ----------------------===//

#include "QDialect/Evaluator/Evaluator.h"

#include "QDialect/Dialect/IR/Nodes.h"
#include "QDialect/Support/Error.h"
#include "Semantics.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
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
            ConcatOp>(
          [&](auto typed) { semantics::compute(typed, operands, *result); })
      .Default([](Operation *) { llvm_unreachable("not a q operation"); });
  return result;
}

static Tensor makeScalar(int64_t value) {
  return Tensor::fromInts(ElementType::I64, {}, value);
}

/// Arithmetic on sizes means what its folder says.
static llvm::Expected<Tensor>
foldScalarOp(Operation *op, ArrayRef<Tensor> operands,
             const DenseMap<Value, Tensor> &values) {
  auto isScalar = [](Type type) { return type.isIntOrIndexOrFloat(); };
  SmallVector<OpFoldResult> results;
  if (op->getNumResults() == 1 && isScalar(op->getResultTypes().front()) &&
      llvm::all_of(op->getOperandTypes(), isScalar)) {
    SmallVector<Attribute> constants;
    for (auto [type, operand] : llvm::zip(op->getOperandTypes(), operands))
      constants.push_back(
          operand.isFloat()
              ? Attribute(FloatAttr::get(type, operand.getFloat(0)))
              : IntegerAttr::get(type, operand.getInt(0)));
    (void)op->fold(constants, results);
  }
  if (results.size() == 1) {
    if (auto known = values.find(dyn_cast<Value>(results.front()));
        known != values.end())
      return known->second;
    if (std::optional<int64_t> value = getConstantIntValue(results.front()))
      return makeScalar(*value);
    if (auto real = dyn_cast_if_present<FloatAttr>(
            dyn_cast<Attribute>(results.front())))
      return Tensor::fromFloats(ElementType::F64, {}, real.getValueAsDouble());
  }
  return makeError("cannot evaluate '{0}'", op->getName());
}

static llvm::Expected<Tensor>
evaluateAny(Operation *op, ArrayRef<Tensor> operands,
            const DenseMap<Value, Tensor> &values) {
  if (isa<ShapedOpInterface>(op))
    return evaluateOp(op, operands);
  if (auto constant = dyn_cast<ConstantOp>(op))
    return Tensor::fromAttr(constant.getValue());
  if (auto dim = dyn_cast<DimOp>(op))
    return makeScalar(operands.front().getShape()[dim.getAxis()]);
  if (auto element = dyn_cast<ToSizeOp>(op))
    return makeScalar(
        operands.front().getInt(element.getPositionAttr().getInt()));
  return foldScalarOp(op, operands, values);
}

static std::optional<Tensor> evaluateWithin(Value value, unsigned depth,
                                            DenseMap<Value, Tensor> &values) {
  if (auto known = values.find(value); known != values.end())
    return known->second;
  Operation *op = value.getDefiningOp();
  if (!op || depth == 0)
    return std::nullopt;
  SmallVector<Tensor> operands;
  for (Value operand : op->getOperands()) {
    std::optional<Tensor> known = evaluateWithin(operand, depth - 1, values);
    if (!known)
      return std::nullopt;
    operands.push_back(*known);
  }
  std::optional<Tensor> result =
      llvm::expectedToOptional(evaluateAny(op, operands, values));
  if (result)
    values[value] = *result;
  return result;
}

std::optional<Tensor> q::evaluateConstant(Value value) {
  DenseMap<Value, Tensor> values;
  return evaluateWithin(value, /*depth=*/64, values);
}

llvm::Expected<SmallVector<Tensor>>
q::evaluateFunction(func::FuncOp function, ArrayRef<Tensor> inputs) {
  DenseMap<Value, Tensor> values;
  for (auto [argument, input] :
       llvm::zip_equal(function.getArguments(), inputs))
    values[argument] = input;

  for (Operation &op : function.front()) {
    SmallVector<Tensor> operands = llvm::map_to_vector(
        op.getOperands(), [&](Value operand) { return values.at(operand); });
    if (isa<func::ReturnOp>(op))
      return operands;
    if (auto check = dyn_cast<cf::AssertOp>(op)) {
      if (operands.front().getInt(0) == 0)
        return makeError("{0}", check.getMsg());
      continue;
    }
    llvm::Expected<Tensor> result = evaluateAny(&op, operands, values);
    if (!result)
      return addSubject(describeOrigin(&op), result.takeError());
    values[op.getResult(0)] = std::move(*result);
  }
  llvm_unreachable("any other terminator cannot be evaluated");
}
