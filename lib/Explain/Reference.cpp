//===- Reference.cpp - What compiled code should give ---------------------===//

#include "Reference.h"

#include "QDialect/Dialect/IR/Ops.h"
#include "QDialect/Dialect/Transforms/Passes.h"
#include "QDialect/Support/Error.h"
#include "Tolerance.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir;
using namespace mlir::q;

Snapshot::Snapshot(ModuleOp module) {
  llvm::raw_string_ostream os(bytecode);
  // It fails only for a version that is asked for.
  (void)writeBytecodeToFile(module, os);
}

llvm::Expected<Model> Snapshot::load() && {
  std::string bytes = std::move(bytecode);
  return Model::load(llvm::MemoryBuffer::getMemBuffer(bytes),
                     /*onWarning=*/[](StringRef) {});
}

llvm::Expected<SmallVector<Tensor>>
q::evaluateKernels(const Model &outlined, ArrayRef<Tensor> inputs,
                   function_ref<llvm::Error(func::CallOp, func::FuncOp,
                                            ArrayRef<Tensor>, Tensor &)>
                       onCall) {
  SymbolTable symbols(outlined.getModule());
  auto intercept = [&](Operation *op, ArrayRef<Tensor> operands,
                       auto evaluate) -> llvm::Expected<Tensor> {
    auto call = dyn_cast<func::CallOp>(op);
    if (!call)
      return evaluate();
    auto kernel = symbols.lookup<func::FuncOp>(call.getCallee());
    auto results = evaluateFunction(kernel, operands);
    if (!results)
      return results.takeError();
    if (onCall)
      if (llvm::Error error = onCall(call, kernel, operands, results->front()))
        return error;
    return results->front();
  };
  return evaluateFunction(outlined.getMain(), inputs, intercept);
}

bool q::isDecomposed(Operation *op) {
  return isa<NormOp, RotaryOp, SoftmaxOp>(op);
}

/// Evaluates what the pipelines make of `op`.
static llvm::Expected<Tensor> evaluateParts(Operation *op,
                                            ArrayRef<Tensor> operands) {
  OpBuilder b(op->getContext());
  OwningOpRef<func::FuncOp> parts = func::FuncOp::create(
      op->getLoc(), "parts",
      b.getFunctionType(op->getOperandTypes(), op->getResultTypes()));
  b.setInsertionPointToEnd(parts->addEntryBlock());
  Operation *copy = b.clone(*op);
  copy->setOperands(parts->getArguments());
  b.create<func::ReturnOp>(op->getLoc(), copy->getResults());

  auto pm = PassManager::on<func::FuncOp>(op->getContext());
  pm.addPass(createWidenSumsPass());
  pm.addPass(createDecomposePass());
  if (failed(pm.run(*parts)))
    return makeError("it cannot be decomposed");
  auto results = evaluateFunction(*parts, operands);
  if (!results)
    return results.takeError();
  return results->front();
}

llvm::Expected<SmallVector<Tensor>>
q::evaluateDecomposed(const Model &model, ArrayRef<Tensor> inputs) {
  auto intercept = [&](Operation *op, ArrayRef<Tensor> operands,
                       auto evaluate) -> llvm::Expected<Tensor> {
    llvm::Expected<Tensor> whole = evaluate();
    if (!whole || !isDecomposed(op))
      return whole;
    llvm::Expected<Tensor> parts = evaluateParts(op, operands);
    if (!parts)
      return parts;
    Comparison found = compareTensors(*parts, *whole);
    if (found.kind == Comparison::Diverges)
      return makeError("once decomposed, it {0}",
                       describeElement(*parts, *whole, found.first));
    return parts;
  };
  return evaluateFunction(model.getMain(), inputs, intercept);
}
