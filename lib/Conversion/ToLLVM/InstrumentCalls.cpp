//===- InstrumentCalls.cpp - Has the runtime time each kernel -------------===//

#include "QDialect/Conversion/Passes.h"

#include "KernelWork.h"
#include "QDialect/Dialect/IR/Nodes.h"
#include "QDialect/Dialect/IR/Ops.h"
#include "QDialect/Support/Marks.h"
#include "RuntimeBuilder.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/Support/JSON.h"

namespace mlir::q {
#define GEN_PASS_DEF_INSTRUMENTCALLSPASS
#include "QDialect/Conversion/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

namespace json = llvm::json;

static std::string toJsonText(StringRef bytes) {
  return json::isUTF8(bytes) ? bytes.str() : json::fixUTF8(bytes);
}

static bool isQuantizer(NodeId node) {
  return node.opType == "QuantizeLinear" || node.opType == "DequantizeLinear";
}

/// The kernel's own locations are those of its first call, so they give only
/// the type of this call's main node.
static json::Array describeNodes(func::CallOp call, Operation *mainStep) {
  SmallVector<NodeId> models = getNodes(mainStep->getLoc());
  const NodeId *model = llvm::find_if_not(models, isQuantizer);
  SmallVector<NodeId> nodes = getNodes(call.getLoc());
  std::ranges::stable_sort(nodes, {}, [&](NodeId node) {
    return model != models.end() && node.opType == model->opType
               ? 0
               : 1 + isQuantizer(node);
  });
  json::Array described;
  DenseSet<std::pair<StringRef, StringRef>> seen;
  for (auto [name, opType] : nodes)
    if (seen.insert({name, opType}).second)
      described.push_back(json::Object{{"name", toJsonText(name)},
                                       {"op_type", toJsonText(opType)}});
  return described;
}

static std::string describeSite(func::CallOp call, func::FuncOp kernel,
                                const KernelWork &work) {
  json::Array steps;
  for (auto step : kernel.getOps<ShapedOpInterface>())
    steps.push_back(getStepName(step));
  json::Value site =
      json::Object{{"kernel", toJsonText(kernel.getName())},
                   {"kind", work.kind},
                   {"types", work.types},
                   {"shape", work.shape},
                   {"steps", std::move(steps)},
                   {"nodes", describeNodes(call, findMainStep(kernel))}};
  return llvm::formatv("{0}", site);
}

static void instrument(RuntimeBuilder &b, func::CallOp call,
                       func::FuncOp kernel, LLVM::LLVMFuncOp begin,
                       LLVM::LLVMFuncOp end) {
  b.setLoc(call.getLoc());
  b.setInsertionPoint(call);
  KernelWork work = KernelWork::measure(b, call, kernel);
  SmallVector<Size> numbers = {work.operations, work.bytesRead,
                               work.bytesWritten};
  llvm::append_range(numbers, work.unknownSizes);
  numbers.insert(numbers.begin(), std::ssize(numbers));

  Value context = b.create<LLVM::PoisonOp>(b.getPointerType());
  SmallVector<Value> arguments = {
      context, b.getString(describeSite(call, kernel, work), "site")};
  for (Size number : numbers)
    arguments.push_back(b.createOrFold<arith::IndexCastOp>(
        b.getI64Type(), number.materialize(b)));
  b.create<LLVM::CallOp>(begin, context)
      ->setAttr(kNeedsContextAttr, b.getUnitAttr());
  b.setInsertionPointAfter(call);
  b.create<LLVM::CallOp>(end, arguments)
      ->setAttr(kNeedsContextAttr, b.getUnitAttr());
}

/// Whether `function` is as `--q-outline-kernels` leaves a kernel.
static bool isOutlined(func::FuncOp function) {
  return function && function->hasAttr(kKernelAttr) &&
         function.getBody().hasOneBlock() && function.getNumResults() == 1 &&
         findMainStep(function);
}

namespace {
struct InstrumentCalls : q::impl::InstrumentCallsPassBase<InstrumentCalls> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    RuntimeBuilder b(module);
    auto declare = [&](StringRef name, ArrayRef<Type> types, bool isVariadic) {
      auto type = LLVM::LLVMFunctionType::get(
          LLVM::LLVMVoidType::get(&getContext()), types, isVariadic);
      auto function =
          OpBuilder(&getContext())
              .create<LLVM::LLVMFuncOp>(module.getLoc(), name, type);
      b.getSymbols().insert(function);
      return function;
    };
    if (b.getSymbols().lookup("qrtBeginKernel")) {
      module.emitError("the calls are instrumented already");
      return signalPassFailure();
    }
    Type pointer = b.getPointerType();
    auto begin = declare("qrtBeginKernel", pointer, false);
    auto end =
        declare("qrtEndKernel", {pointer, pointer, b.getI64Type()}, true);

    for (auto caller : llvm::to_vector(module.getOps<func::FuncOp>())) {
      if (caller->hasAttr(kKernelAttr))
        continue;
      caller.walk([&](func::CallOp call) {
        auto kernel = b.getSymbols().lookup<func::FuncOp>(call.getCallee());
        if (isOutlined(kernel))
          instrument(b, call, kernel, begin, end);
      });
      eraseUnusedOps(caller);
    }
  }
};
} // namespace
