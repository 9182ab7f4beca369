//===- LowerEntry.cpp - Gives models a C signature ------------------------===//

#include "QDialect/Conversion/Passes.h"

#include "QDialect/Support/Marks.h"
#include "QDialect/Support/Values.h"
#include "RuntimeBuilder.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::q {
#define GEN_PASS_DEF_LOWERENTRYPASS
#include "QDialect/Conversion/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

namespace {
/// Rewrites a function of a context, weights and inputs as a `QrtEntry`.
class EntryLowering {
public:
  EntryLowering(RuntimeBuilder &b, func::FuncOp function)
      : b(b), function(function),
        program(b.getSymbols().lookup<LLVM::GlobalOp>(kProgramName)),
        pointer(b.getPointerType()),
        tensorType(LLVM::LLVMStructType::getLiteral(b.getContext(),
                                                    {pointer, pointer})) {}

  LogicalResult run();

private:
  /// The fields of a `QrtTensor`.
  enum Field : uint8_t { Data, Shape };

  Value getField(Value tensors, int32_t index, Field field) {
    return b.getAddress(tensorType, tensors, {index, int32_t{field}});
  }
  Value getSizeAddress(Value tensors, int32_t index, int64_t axis);
  Value readInput(Value inputs, int32_t index, MemRefType type);
  void lowerLoads(Value input);
  void mapCache(Value input);
  void writeOutput(Value outputs, int32_t index, Value buffer);
  void returnUnless(Value condition, function_ref<Value()> getMessage);
  void lowerCheck(cf::AssertOp check, bool hasBegun);
  Value beginRun(Value weights, Size arenaBytes);
  void lowerAllocation(memref::AllocOp alloc, Value weights);
  Value endRun() {
    return b.call("qrtEndRun", pointer, function.getArgument(0));
  }

  RuntimeBuilder &b;
  func::FuncOp function;
  /// Set if the arena and the weights are on a GPU.
  LLVM::GlobalOp program;
  Type pointer;
  Type tensorType;
};
} // namespace

/// `--q-plan-arena` gives an alignment to every other allocation.
static bool isArena(memref::AllocOp alloc) { return !alloc.getAlignment(); }

static auto getArenas(func::FuncOp function) {
  return llvm::filter_to_vector(function.front().getOps<memref::AllocOp>(),
                                isArena);
}

/// Only a block of the function itself can return early.
static LogicalResult flattenRegions(func::FuncOp function) {
  RewritePatternSet patterns(function.getContext());
  populateSCFToControlFlowConversionPatterns(patterns);
  ConversionTarget target(*function.getContext());
  target.addIllegalDialect<scf::SCFDialect>();
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  return applyPartialConversion(function, target, std::move(patterns));
}

Value EntryLowering::getSizeAddress(Value tensors, int32_t index,
                                    int64_t axis) {
  Value sizes =
      b.create<LLVM::LoadOp>(pointer, getField(tensors, index, Shape));
  return b.getAddress(b.getI64Type(), sizes, {static_cast<int32_t>(axis)});
}

Value EntryLowering::readInput(Value inputs, int32_t index, MemRefType type) {
  auto shape =
      llvm::map_to_vector(llvm::seq(type.getRank()), [&](int64_t axis) -> Size {
        if (!type.isDynamicDim(axis))
          return type.getDimSize(axis);
        Value size = b.create<LLVM::LoadOp>(
            b.getI64Type(), getSizeAddress(inputs, index, axis));
        return {b, b.castTo(b.getIndexType(), size)};
      });
  return b.makeBuffer(
      type, b.create<LLVM::LoadOp>(pointer, getField(inputs, index, Data)),
      shape);
}

/// An input is on the device if the caller has given a stream.
void EntryLowering::lowerLoads(Value input) {
  for (Operation *user : llvm::to_vector(input.getUsers()))
    if (auto load = dyn_cast<memref::LoadOp>(user))
      b.replaceLoad(load, "qrtReadInput");
}

/// Has all that needs more than the cache's sizes use the device's memory.
void EntryLowering::mapCache(Value input) {
  auto uses = llvm::filter_to_vector(
      llvm::make_pointer_range(input.getUses()),
      [](OpOperand *use) { return !isa<memref::DimOp>(use->getOwner()); });
  if (uses.empty())
    return;
  Value start =
      b.call("qrtMapCache", pointer,
             {function.getArgument(0), b.getStart(input), b.getBytes(input)});
  Value mapped =
      b.makeBuffer(cast<MemRefType>(input.getType()), start,
                   toSizes(b, memref::getMixedSizes(b, b.getLoc(), input)));
  for (OpOperand *use : uses)
    use->set(mapped);
}

void EntryLowering::writeOutput(Value outputs, int32_t index, Value buffer) {
  Value address = b.getStart(buffer);
  if (program)
    address = b.call("qrtDownload", pointer,
                     {function.getArgument(0), address, b.getBytes(buffer)});
  b.create<LLVM::StoreOp>(address, getField(outputs, index, Data));
  for (int64_t axis : llvm::seq(rankOf(buffer))) {
    Value size = b.toLLVM(b.createOrFold<memref::DimOp>(buffer, axis));
    b.create<LLVM::StoreOp>(size, getSizeAddress(outputs, index, axis));
  }
}

Value EntryLowering::beginRun(Value weights, Size arenaBytes) {
  Value context = function.getArgument(0);
  if (!program)
    return b.call("qrtBeginRun", pointer, {context, arenaBytes.materialize(b)});
  Value address = b.create<LLVM::AddressOfOp>(program);
  return b.call("qrtBeginDeviceRun", pointer,
                {context, address, weights, arenaBytes.materialize(b)});
}

/// Splits the block at the builder, which then is at the start of the rest.
void EntryLowering::returnUnless(Value condition,
                                 function_ref<Value()> getMessage) {
  Block *before = b.getInsertionBlock();
  Block *rest = before->splitBlock(b.getInsertionPoint());
  Block *refusal = b.createBlock(rest);
  b.create<func::ReturnOp>(getMessage());
  b.setInsertionPointToEnd(before);
  b.create<cf::CondBranchOp>(condition, rest, refusal);
  b.setInsertionPointToStart(rest);
}

void EntryLowering::lowerCheck(cf::AssertOp check, bool hasBegun) {
  returnUnless(check.getArg(), [&] {
    Value message = b.getString(check.getMsg(), "message");
    return hasBegun ? b.call("qrtFailRun", pointer,
                             {function.getArgument(0), message})
                    : message;
  });
}

void EntryLowering::lowerAllocation(memref::AllocOp alloc, Value weights) {
  SmallVector<Size> shape = toSizes(b, alloc.getMixedSizes());
  Value start = isArena(alloc)
                    ? beginRun(weights, shape.front())
                    : b.call("qrtAllocate", pointer,
                             {function.getArgument(0),
                              getAlignedBytes(b.getStorageType(alloc), shape)
                                  .materialize(b)});
  Value null = b.create<LLVM::ZeroOp>(pointer);
  returnUnless(b.create<LLVM::ICmpOp>(LLVM::ICmpPredicate::ne, start, null),
               [&] { return endRun(); });
  alloc.replaceAllUsesWith(b.makeBuffer(alloc.getType(), start, shape));
}

LogicalResult EntryLowering::run() {
  if (failed(flattenRegions(function)))
    return failure();
  Block &body = function.front();
  // A GPU's weights and the other buffers need a run, even if it has no arena.
  bool allocates =
      function.walk([](memref::AllocOp) { return WalkResult::interrupt(); })
          .wasInterrupted();
  if ((program || allocates) && getArenas(function).empty())
    OpBuilder::atBlockBegin(&body).create<memref::AllocOp>(
        function.getLoc(), MemRefType::get(0, b.getI8Type()));
  SmallVector<Value> buffers(body.getArguments().drop_front());
  b.setLoc(function.getLoc());
  for (BlockArgument input : body.getArguments().drop_front(2)) {
    if (program && function.getArgAttr(input.getArgNumber(), kCacheAttr)) {
      b.setInsertionPointAfter(getArenas(function).front());
      mapCache(input);
    } else if (program) {
      lowerLoads(input);
    }
  }
  auto ops = llvm::to_vector(llvm::make_pointer_range(function.getOps()));
  b.setInsertionPointToStart(&body);
  Value weights = body.addArgument(pointer, b.getLoc());
  Value inputs = body.addArgument(pointer, b.getLoc());
  Value outputs = body.addArgument(pointer, b.getLoc());
  for (auto [i, buffer] : llvm::enumerate(llvm::drop_begin(buffers)))
    buffer.replaceAllUsesWith(readInput(inputs, static_cast<int32_t>(i),
                                        cast<MemRefType>(buffer.getType())));
  // The device has its copy once the run has begun, which is before any view.
  Value address = weights;
  if (program) {
    b.setInsertionPointAfter(getArenas(function).front());
    address = b.call("qrtGetDeviceWeights", pointer, body.getArgument(0));
  }
  auto weightsType = cast<MemRefType>(buffers.front().getType());
  buffers.front().replaceAllUsesWith(
      b.makeBuffer(weightsType, address, Size(weightsType.getNumElements())));
  body.eraseArguments(1, buffers.size());

  // From the back, so that each split moves few operations.
  bool hasBegun = program || allocates;
  for (Operation *op : llvm::reverse(ops)) {
    b.setInsertionPoint(op);
    if (auto check = dyn_cast<cf::AssertOp>(op)) {
      lowerCheck(check, hasBegun);
    } else if (auto alloc = dyn_cast<memref::AllocOp>(op)) {
      lowerAllocation(alloc, weights);
      hasBegun &= !isArena(alloc);
    } else if (auto release = dyn_cast<memref::DeallocOp>(op)) {
      b.call("qrtFree", Type(),
             {function.getArgument(0), b.getStart(release.getMemref())});
    } else if (isa<func::ReturnOp>(op)) {
      for (auto [i, result] : llvm::enumerate(op->getOperands()))
        writeOutput(outputs, static_cast<int32_t>(i), result);
      b.create<func::ReturnOp>(endRun());
    } else {
      continue;
    }
    op->erase();
  }

  function.setFunctionType(b.getFunctionType(body.getArgumentTypes(), pointer));
  function.removeArgAttrsAttr();
  function.removeResAttrsAttr();
  function.setName(("q_" + function.getName()).str());
  return success();
}

/// Whether the earlier passes have left the function as this one needs it.
static bool isReady(func::FuncOp function) {
  ArrayRef<Type> arguments = function.getArgumentTypes();
  auto isBuffer = llvm::IsaPred<MemRefType>;
  return function.getBody().hasOneBlock() && arguments.size() >= 2 &&
         isa<LLVM::LLVMPointerType>(arguments.front()) &&
         llvm::all_of(arguments.drop_front(), isBuffer) &&
         llvm::all_of(function.getResultTypes(), isBuffer) &&
         getArenas(function).size() <= 1;
}

namespace {
struct LowerEntry : q::impl::LowerEntryPassBase<LowerEntry> {
  void runOnOperation() override {
    RuntimeBuilder b(getOperation());
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      if (!function.isPublic())
        continue;
      if (!isReady(function)) {
        function.emitOpError(
            "expected a context, weights and buffers as arguments, "
            "buffers as results, and one arena");
        return signalPassFailure();
      }
      if (failed(EntryLowering(b, function).run()))
        return signalPassFailure();
    }
  }
};
} // namespace
