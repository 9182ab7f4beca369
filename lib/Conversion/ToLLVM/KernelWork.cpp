//===- KernelWork.cpp - What one call of a kernel does --------------------===//

#include "KernelWork.h"

#include "QDialect/Dialect/IR/Ops.h"
#include "QDialect/Support/ElementType.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::q;

static bool isArithmetic(Operation *op) {
  return isa<ElementwiseOp, CastOp, QuantizeOp, DequantizeOp, RequantizeOp>(op);
}

Operation *q::findMainStep(func::FuncOp kernel) {
  auto rank = [](Operation &op) {
    if (isa<AttentionOp, BlockMatMulOp, ConvOp, MatMulOp, PoolOp, ReduceOp>(op))
      return 5;
    if (isa<ConcatOp, GatherOp, ScanOp, ScatterOp, SortOp, UpdateOp>(op))
      return 4;
    if (isa<ElementwiseOp>(op))
      return 3;
    return isArithmetic(&op) || isa<TransposeOp>(op) ? 2
           : isa<ShapedOpInterface>(op)              ? 1
                                                     : 0;
  };
  Operation *main = nullptr;
  for (Operation &op : kernel.front())
    if (rank(op) >= (main ? rank(*main) : 1))
      main = &op;
  return main;
}

std::string q::getStepName(Operation *op) {
  std::string name = op->getName().stripDialect().str();
  return TypeSwitch<Operation *, std::string>(op)
      .Case([](ElementwiseOp step) {
        return stringifyEnum(step.getKind()).str();
      })
      .Case<PoolOp, ReduceOp, ScanOp>([&](auto step) {
        return name + " " + stringifyEnum(step.getKind()).str();
      })
      .Default(name);
}

namespace {
/// Works on a copy of a kernel's operations in its caller, where their sizes
/// follow from those of the call's operands.
class WorkMeter {
public:
  WorkMeter(ImplicitLocOpBuilder &b, ArrayRef<Operation *> steps)
      : steps(steps), sizes(b) {}

  void measureMain(Operation *main, Value result);
  void measureBytes(ValueRange operands, Value result);

  KernelWork work;

private:
  Size count(Value tensor) { return product(sizes.getShape(tensor)); }
  Size countNeeded(Value operand);
  void describe(StringRef label, ArrayRef<Size> shape);
  void describeWindow(ArrayRef<Size> shape, ArrayRef<int64_t> strides);
  void measureProduct(Value input, Value weights, Value result);
  void measure(ConvOp op);
  void measure(PoolOp op);
  void measure(AttentionOp op);

  ArrayRef<Operation *> steps;
  SizeTracker sizes;
};
} // namespace

static std::string describeTypes(Value left, StringRef between, Value right) {
  return getTypeName(elementTypeOf(left)) + between.str() +
         getTypeName(elementTypeOf(right));
}

/// Weights of 2 or 4 bits stay packed.
static Size toBytes(Size elements, Value tensor) {
  int64_t bits = elementTypeOf(tensor).getIntOrFloatBitWidth();
  return bits == 2 || bits == 4 ? ceilDiv(elements, 8 / bits)
                                : elements * llvm::divideCeilSigned(bits, 8);
}

/// Adds a word such as "m?" or "1x7x7".
void WorkMeter::describe(StringRef label, ArrayRef<Size> shape) {
  work.shape += (work.shape.empty() ? "" : " ") + label.str();
  if (shape.empty())
    work.shape += "1";
  for (auto [i, size] : llvm::enumerate(shape)) {
    std::optional<int64_t> known = size.getConstant();
    work.shape += (i ? "x" : "") + (known ? std::to_string(*known) : "?");
    if (!known)
      work.unknownSizes.push_back(size);
  }
}

void WorkMeter::describeWindow(ArrayRef<Size> shape,
                               ArrayRef<int64_t> strides) {
  describe("w", shape);
  SmallVector<Size> steps(strides.begin(), strides.end());
  if (!llvm::all_equal(strides))
    describe("s", steps);
  else if (strides.front() != 1)
    describe("s", steps.front());
}

void WorkMeter::measureProduct(Value input, Value weights, Value result) {
  SmallVector<Size> left = sizes.getShape(input);
  SmallVector<Size> right = sizes.getShape(weights);
  ArrayRef<Size> batch = ArrayRef(right).drop_back(2);
  if (!batch.empty())
    describe("b", product(batch));
  describe("m", product(ArrayRef(left).drop_front(batch.size()).drop_back()));
  describe("k", left.back());
  describe("n", right.back());
  work.types = describeTypes(input, " x ", weights);
  work.operations = count(result) * left.back() * 2;
}

void WorkMeter::measure(ConvOp op) {
  int64_t channelAxis = op.getResultChannelAxis();
  SmallVector<Size> pixels = sizes.getShape(op);
  SmallVector<Size> window = sizes.getShape(op.getWeights());
  Size filters = window.front();
  Size channels = window[channelAxis];
  pixels.erase(pixels.begin() + channelAxis);
  window.erase(window.begin() + channelAxis);
  window.erase(window.begin());
  auto groups = static_cast<int64_t>(op.getGroups());
  describe("", pixels);
  describe("c", channels * groups);
  describe("n", filters);
  describeWindow(window, op.getStrides());
  if (groups > 1 && channels == 1)
    work.kind = "depthwise";
  else if (groups > 1)
    describe("g", Size(groups));
  work.types = describeTypes(op.getInput(), " x ", op.getWeights());
  work.operations = count(op) * channels * product(window) * 2;
}

void WorkMeter::measure(PoolOp op) {
  SmallVector<Size> window(op.getWindowShape().begin(),
                           op.getWindowShape().end());
  describe("", sizes.getShape(op));
  describeWindow(window, op.getStrides());
  work.operations = count(op) * product(window);
}

/// Keys that a query's limits skip count too.
void WorkMeter::measure(AttentionOp op) {
  SmallVector<Size> query = sizes.getShape(op.getQuery());
  Size keys = sizes.getDim(op.getKey(), 2);
  describe("b", query[0]);
  describe("h", query[2]);
  describe("q", query[1]);
  describe("k", keys);
  describe("d", query[3]);
  work.operations = (count(op.getQuery()) + count(op)) * keys * 2;
}

void WorkMeter::measureMain(Operation *main, Value result) {
  work.kind = isa<ElementwiseOp>(main) ? "elementwise" : getStepName(main);
  work.types = getTypeName(elementTypeOf(main->getResult(0)));
  TypeSwitch<Operation *>(main)
      .Case<ConvOp, PoolOp, AttentionOp>([&](auto op) { measure(op); })
      .Case<MatMulOp, BlockMatMulOp>(
          [&](auto op) { measureProduct(op.getInput(), op.getWeights(), op); })
      .Case([&](ReduceOp op) {
        describe("", sizes.getShape(op.getInput()));
        describe("to ", count(op));
        work.operations = count(op.getInput());
      })
      .Case<ScatterOp, UpdateOp>(
          [&](auto op) { describe("", sizes.getShape(op.getValues())); })
      .Case<ScanOp, SortOp>([&](auto op) {
        describe("", sizes.getShape(op.getInput()));
        work.operations = count(op.getInput());
      })
      .Default([&](Operation *) {
        describe("", sizes.getShape(result));
        for (Operation *step : llvm::make_filter_range(steps, isArithmetic))
          work.operations = work.operations + count(step->getResult(0));
      });
}

/// A table or a cache is far larger than what a kernel reads of it.
Size WorkMeter::countNeeded(Value operand) {
  Size needed = 0;
  for (Operation *step : steps) {
    for (OpOperand &use : step->getOpOperands()) {
      if (use.get() != operand)
        continue;
      if (use.getOperandNumber() > 0 || !isa<GatherOp, SliceOp, UpdateOp>(step))
        return count(operand);
      if (!isa<UpdateOp>(step))
        needed = needed + count(step->getResult(0));
    }
  }
  return min(needed, count(operand));
}

void WorkMeter::measureBytes(ValueRange operands, Value result) {
  for (Value operand : operands)
    if (isa<TensorType>(operand.getType()))
      work.bytesRead = work.bytesRead + toBytes(countNeeded(operand), operand);
  auto update = result.getDefiningOp<UpdateOp>();
  work.bytesWritten =
      toBytes(count(update ? update.getValues() : result), result);
}

KernelWork KernelWork::measure(ImplicitLocOpBuilder &b, func::CallOp call,
                               func::FuncOp kernel) {
  IRMapping copies;
  copies.map(kernel.getArguments(), call.getOperands());
  auto steps =
      llvm::map_to_vector(kernel.front().without_terminator(),
                          [&](Operation &op) { return b.clone(op, copies); });
  Value result = copies.lookup(kernel.front().getTerminator()->getOperand(0));
  WorkMeter meter(b, steps);
  meter.measureMain(copies.lookup(findMainStep(kernel)), result);
  meter.measureBytes(call.getOperands(), result);
  return std::move(meter.work);
}
