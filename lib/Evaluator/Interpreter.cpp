//===- Interpreter.cpp - Runs functions, loops and branches ---------------===//

#include "QDialect/Evaluator/Evaluator.h"

#include "QDialect/Dialect/IR/Nodes.h"
#include "QDialect/Dialect/IR/Ops.h"
#include "QDialect/Support/Error.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::q;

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
  if (auto choice = dyn_cast<arith::SelectOp>(op);
      choice && choice.getCondition().getType().isInteger())
    return operands[operands.front().getInt(0) ? 1 : 2];
  return foldScalarOp(op, operands, values);
}

/// A broadcast in a tiny file could otherwise take any time and memory.
static bool growsMuch(Value value, ArrayRef<Tensor> operands) {
  int64_t allowed = int64_t{1} << 16;
  for (const Tensor &operand : operands)
    allowed += operand.size();
  return value.getDefiningOp<ShapedOpInterface>() &&
         countElements(shapeOf(value)).value_or(INT64_MAX) > allowed;
}

static std::optional<Tensor> evaluateWithin(Value value, unsigned depth,
                                            DenseMap<Value, Tensor> &values) {
  if (auto known = values.find(value); known != values.end())
    return known->second;
  Operation *op = value.getDefiningOp();
  if (!op || depth == 0 || op->getNumRegions() > 0)
    return std::nullopt;
  SmallVector<Tensor> operands;
  for (Value operand : op->getOperands()) {
    std::optional<Tensor> known = evaluateWithin(operand, depth - 1, values);
    if (!known)
      return std::nullopt;
    operands.push_back(*known);
  }
  if (growsMuch(value, operands))
    return std::nullopt;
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

namespace {
class Interpreter {
public:
  using Results = llvm::Expected<SmallVector<Tensor>>;

  explicit Interpreter(Interceptor intercept) : intercept(intercept) {}

  /// Returns the operands of the region's terminator.
  Results run(Region &region, ArrayRef<Tensor> arguments);

private:
  Results run(Operation *op, ArrayRef<Tensor> operands);
  Results runFor(scf::ForOp loop, ArrayRef<Tensor> operands);
  Results runWhile(scf::WhileOp loop, ArrayRef<Tensor> operands);

  Interceptor intercept;
  DenseMap<Value, Tensor> values;
};
} // namespace

Interpreter::Results Interpreter::runFor(scf::ForOp loop,
                                         ArrayRef<Tensor> operands) {
  int64_t end = operands[1].getInt(0);
  int64_t step = operands[2].getInt(0);
  if (step <= 0)
    return makeError("expected a loop's step to be positive, got {0}", step);
  SmallVector<Tensor> state(operands.drop_front(loop.getNumControlOperands()));
  for (int64_t i = operands[0].getInt(0); i < end;) {
    state.insert(state.begin(), makeScalar(i));
    if (llvm::Error error = run(loop.getRegion(), state).moveInto(state))
      return error;
    if (llvm::AddOverflow(i, step, i))
      break;
  }
  return state;
}

Interpreter::Results Interpreter::runWhile(scf::WhileOp loop,
                                           ArrayRef<Tensor> operands) {
  for (SmallVector<Tensor> state(operands);;) {
    if (llvm::Error error = run(loop.getBefore(), state).moveInto(state))
      return error;
    bool continues = state.front().getInt(0);
    state.erase(state.begin());
    if (!continues)
      return state;
    if (llvm::Error error = run(loop.getAfter(), state).moveInto(state))
      return error;
  }
}

Interpreter::Results Interpreter::run(Operation *op,
                                      ArrayRef<Tensor> operands) {
  if (auto check = dyn_cast<cf::AssertOp>(op)) {
    if (operands.front().getInt(0) == 0)
      return makeError("{0}", check.getMsg());
    return SmallVector<Tensor>();
  }
  if (isa<scf::IfOp>(op))
    return run(op->getRegion(operands.front().getInt(0) ? 0 : 1), {});
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return runFor(loop, operands);
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return runWhile(loop, operands);
  auto evaluate = [&] { return evaluateAny(op, operands, values); };
  llvm::Expected<Tensor> result = intercept && op->getNumResults() == 1
                                      ? intercept(op, operands, evaluate)
                                      : evaluate();
  if (!result)
    return addSubject(describeOrigin(op), result.takeError());
  return SmallVector<Tensor>{*result};
}

Interpreter::Results Interpreter::run(Region &region,
                                      ArrayRef<Tensor> arguments) {
  if (region.empty())
    return SmallVector<Tensor>();
  for (auto [argument, tensor] :
       llvm::zip_equal(region.getArguments(), arguments))
    values[argument] = tensor;
  for (Operation &op : region.front()) {
    SmallVector<Tensor> operands = llvm::map_to_vector(
        op.getOperands(), [&](Value operand) { return values.at(operand); });
    if (isa<func::ReturnOp, scf::YieldOp, scf::ConditionOp>(op))
      return operands;
    Results results = run(&op, operands);
    if (!results)
      return results;
    for (auto [value, tensor] : llvm::zip_equal(op.getResults(), *results))
      values[value] = tensor;
  }
  llvm_unreachable("any other terminator cannot be evaluated");
}

llvm::Expected<SmallVector<Tensor>> q::evaluateFunction(func::FuncOp function,
                                                        ArrayRef<Tensor> inputs,
                                                        Interceptor intercept) {
  return Interpreter(intercept).run(function.getBody(), inputs);
}
