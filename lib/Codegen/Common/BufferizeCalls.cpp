//===- BufferizeCalls.cpp - Callers allocate kernels' results -------------===//

#include "QDialect/Codegen/Common/Passes.h"

#include "Ownership.h"
#include "QDialect/Codegen/Common/Buffers.h"
#include "QDialect/Support/Marks.h"
#include "QDialect/Support/Values.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tensor/Utils/Utils.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::q {
#define GEN_PASS_DEF_BUFFERIZECALLSPASS
#include "QDialect/Codegen/Common/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

namespace {
/// Where a kernel's result goes.
struct KernelResult {
  /// The values in the kernel that give its dynamic sizes.
  SmallVector<Value> sizes;
  /// Set if it needs no buffer of its own.
  std::optional<unsigned> updatedArgument;
};
} // namespace

using KernelResults = DenseMap<StringAttr, KernelResult>;

/// Computes the result's dynamic sizes from the kernel's arguments alone.
static FailureOr<SmallVector<Value>> exposeResultSizes(func::FuncOp kernel) {
  // As operands of the terminator the sizes survive being rewritten.
  Operation *terminator = kernel.front().getTerminator();
  OpBuilder b(terminator);
  terminator->insertOperands(
      1, tensor::createDynamicDimValues(b, kernel.getLoc(),
                                        terminator->getOperand(0)));
  if (failed(resolveTensorSizes(kernel)))
    return failure();
  SmallVector<Value> sizes(terminator->getOperands().drop_front());
  terminator->eraseOperands(1, sizes.size());
  return sizes;
}

static void bufferizeSignature(func::FuncOp kernel) {
  Block &body = kernel.front();
  auto b = ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &body);
  for (BlockArgument argument : body.getArguments()) {
    Type type = argument.getType();
    if (!isa<TensorType>(type))
      continue;
    argument.setType(getBufferType(type));
    auto tensor =
        b.create<bufferization::ToTensorOp>(type, argument, /*restrict=*/true);
    argument.replaceAllUsesExcept(tensor, tensor);
  }

  Operation *terminator = body.getTerminator();
  b.setInsertionPoint(terminator);
  Value result = terminator->getOperand(0);
  b.create<bufferization::MaterializeInDestinationOp>(
      Type(), result,
      body.addArgument(getBufferType(result.getType()), b.getLoc()),
      /*restrict=*/true, /*writable=*/true);
  terminator->setOperands({});
  kernel.setType(b.getFunctionType(body.getArgumentTypes(), {}));
}

namespace {
class CallerBufferizer {
public:
  CallerBufferizer(func::FuncOp caller, const KernelResults &results)
      : caller(caller), results(results),
        b(caller.getLoc(), caller.getContext()) {}

  LogicalResult run();

private:
  /// A tensor's memory, whose own type may have another shape.
  struct Buffer {
    Value memory;
    SmallVector<Size> shape;
  };

  LogicalResult convert(Operation *op);
  LogicalResult convertCall(func::CallOp call);
  void convertRead(tensor::ExtractOp read);
  void convertControlFlow(Operation *op);
  void retype(ValueRange values);
  Value copySize(Value size, func::CallOp call, IRMapping &copies);
  void record(Value tensor, Value memory, ArrayRef<Size> shape);
  SmallVector<Value> getBuffers(ValueRange values);

  func::FuncOp caller;
  const KernelResults &results;
  ImplicitLocOpBuilder b;
  DenseMap<Value, Buffer> buffers;
};

struct BufferizeCalls : q::impl::BufferizeCallsPassBase<BufferizeCalls> {
  void runOnOperation() override;
};
} // namespace

void CallerBufferizer::record(Value tensor, Value memory,
                              ArrayRef<Size> shape) {
  // The type may know a size that the arithmetic does not.
  Buffer buffer{memory, llvm::to_vector(shape)};
  for (auto [size, known] : llvm::zip_equal(buffer.shape, shapeOf(tensor)))
    if (!ShapedType::isDynamic(known))
      size = known;
  buffers[tensor] = buffer;
}

SmallVector<Value> CallerBufferizer::getBuffers(ValueRange values) {
  return llvm::map_to_vector(values, [&](Value value) {
    auto found = buffers.find(value);
    if (found == buffers.end())
      return value;
    auto &[memory, shape] = found->second;
    MemRefType type = getBufferType(value.getType());
    bool fits = memory.getType() == type && type.getNumDynamicDims() <= 1;
    return fits ? memory : reshapeBuffer(b, memory, type, shape);
  });
}

/// Repeats a kernel's index arithmetic before a call to it. Returns null for a
/// size that depends on the contents of a tensor.
Value CallerBufferizer::copySize(Value size, func::CallOp call,
                                 IRMapping &copies) {
  if (auto argument = dyn_cast<BlockArgument>(size))
    return isa<TensorType>(size.getType())
               ? nullptr
               : call.getOperand(argument.getArgNumber());
  if (Value copy = copies.lookupOrNull(size))
    return copy;
  Operation *op = size.getDefiningOp();
  if (auto dim = dyn_cast<tensor::DimOp>(op)) {
    auto source = dyn_cast<BlockArgument>(dim.getSource());
    if (!source || !dim.getConstantIndex())
      return nullptr;
    const Buffer &buffer = buffers.at(call.getOperand(source.getArgNumber()));
    return buffer.shape[*dim.getConstantIndex()].materialize(b);
  }
  for (Value operand : op->getOperands()) {
    Value copy = copySize(operand, call, copies);
    if (!copy)
      return nullptr;
    copies.map(operand, copy);
  }
  b.clone(*op, copies);
  return copies.lookup(size);
}

LogicalResult CallerBufferizer::convertCall(func::CallOp call) {
  auto known = results.find(call.getCalleeAttr().getAttr());
  if (known == results.end())
    return call.emitOpError("calls a function that is not a kernel; inline it");
  if (std::optional<unsigned> updated = known->second.updatedArgument) {
    buffers[call.getResult(0)] = Buffer(buffers.at(call.getOperand(*updated)));
    SmallVector<Value> operands = getBuffers(call.getOperands());
    operands.push_back(operands[*updated]);
    b.create<func::CallOp>(call.getCalleeAttr(), TypeRange(), operands);
    return success();
  }
  IRMapping copies;
  SmallVector<Value> sizes =
      llvm::map_to_vector(known->second.sizes, [&](Value size) {
        return copySize(size, call, copies);
      });
  if (llvm::is_contained(sizes, nullptr))
    return call.emitOpError("has a result whose size is not known beforehand");

  auto result =
      b.create<memref::AllocOp>(getBufferType(call.getType(0)), sizes);
  record(call.getResult(0), result, toSizes(b, result.getMixedSizes()));
  SmallVector<Value> operands = getBuffers(call.getOperands());
  operands.push_back(result);
  b.create<func::CallOp>(call.getCalleeAttr(), TypeRange(), operands);
  return success();
}

/// Loads from the memory itself, so that an input's element is seen to be one.
void CallerBufferizer::convertRead(tensor::ExtractOp read) {
  const auto &[memory, shape] = buffers.at(read->getOperand(0));
  SmallVector<Size> index = toSizes(b, getAsOpFoldResult(read.getIndices()));
  index = delinearize(linearize(index, shape), getBufferShape(b, memory));
  read.replaceAllUsesWith(
      b.create<memref::LoadOp>(
           memory,
           llvm::map_to_vector(index, [&](Size i) { return i.materialize(b); }))
          .getResult());
}

/// Makes buffers of the tensors among arguments or results.
void CallerBufferizer::retype(ValueRange values) {
  for (Value value : values) {
    if (isa<TensorType>(value.getType())) {
      value.setType(getBufferType(value.getType()));
      record(value, value, getBufferShape(b, value));
    }
  }
}

void CallerBufferizer::convertControlFlow(Operation *op) {
  op->setOperands(getBuffers(op->getOperands()));
  for (Region &region : op->getRegions()) {
    for (Block &block : region) {
      b.setInsertionPointToStart(&block);
      retype(block.getArguments());
    }
  }
  b.setInsertionPointAfter(op);
  retype(op->getResults());
}

LogicalResult CallerBufferizer::convert(Operation *op) {
  if (auto call = dyn_cast<func::CallOp>(op))
    return convertCall(call);
  if (auto view = dyn_cast<bufferization::ToTensorOp>(op)) {
    record(view, view.getBuffer(), getBufferShape(b, view.getBuffer()));
    return success();
  }
  if (auto dim = dyn_cast<tensor::DimOp>(op); dim && dim.getConstantIndex()) {
    Size size = buffers.at(op->getOperand(0)).shape[*dim.getConstantIndex()];
    dim.replaceAllUsesWith(size.materialize(b));
    return success();
  }
  if (auto read = dyn_cast<tensor::ExtractOp>(op)) {
    convertRead(read);
    return success();
  }
  if (!isa<tensor::CastOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp>(op))
    return op->emitOpError("works on tensors outside a kernel");

  Buffer source = buffers.at(op->getOperand(0));
  SmallVector<Size> shape = source.shape;
  if (auto expand = dyn_cast<tensor::ExpandShapeOp>(op))
    shape = toSizes(b, expand.getMixedOutputShape());
  if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(op))
    shape = llvm::map_to_vector(
        collapse.getReassociationIndices(), [&](ArrayRef<int64_t> group) {
          return product(
              ArrayRef(source.shape).slice(group.front(), group.size()));
        });
  record(op->getResult(0), source.memory, shape);
  return success();
}

LogicalResult CallerBufferizer::run() {
  Block &body = caller.front();
  auto isTensor = llvm::IsaPred<TensorType>;
  SmallVector<Operation *> ops;
  body.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (llvm::any_of(op->getOperandTypes(), isTensor) ||
        llvm::any_of(op->getResultTypes(), isTensor) || isControlFlow(op))
      ops.push_back(op);
  });
  b.setInsertionPointToStart(&body);
  retype(body.getArguments());

  SmallVector<Operation *> replaced;
  for (Operation *op : ops) {
    b.setInsertionPoint(op);
    b.setLoc(op->getLoc());
    if (isControlFlow(op) || isa<func::ReturnOp>(op)) {
      convertControlFlow(op);
      continue;
    }
    if (failed(convert(op)))
      return failure();
    replaced.push_back(op);
  }

  caller.setType(b.getFunctionType(body.getArgumentTypes(),
                                   body.getTerminator()->getOperandTypes()));
  for (Operation *op : llvm::reverse(replaced))
    op->erase();
  eraseUnusedOps(caller);
  return success();
}

static LogicalResult checkForm(func::FuncOp function) {
  ArrayRef<Type> results = function.getResultTypes();
  bool givesTensor = results.size() == 1 && isa<RankedTensorType>(results[0]);
  if (function.getBody().hasOneBlock() &&
      (givesTensor || !function->hasAttr(kKernelAttr)))
    return success();
  return function.emitOpError(
      "expected one block, and of a kernel one tensor result");
}

void BufferizeCalls::runOnOperation() {
  for (auto function : getOperation().getOps<func::FuncOp>())
    if (failed(checkForm(function)))
      return signalPassFailure();
  insertCopies(getOperation());
  SmallVector<func::FuncOp> kernels;
  SmallVector<func::FuncOp> callers;
  for (auto function : getOperation().getOps<func::FuncOp>())
    (function->hasAttr(kKernelAttr) ? kernels : callers).push_back(function);

  KernelResults kernelResults;
  for (func::FuncOp kernel : kernels) {
    FailureOr<SmallVector<Value>> sizes = exposeResultSizes(kernel);
    if (failed(sizes))
      return signalPassFailure();
    kernelResults[kernel.getNameAttr()] = {*sizes, getUpdatedArgument(kernel)};
  }
  for (func::FuncOp caller : callers)
    if (failed(CallerBufferizer(caller, kernelResults).run()))
      return signalPassFailure();
  for (func::FuncOp kernel : kernels) {
    bufferizeSignature(kernel);
    eraseUnusedOps(kernel);
  }
}
