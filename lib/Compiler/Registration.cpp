//===- Registration.cpp - Makes QDialect known to MLIR --------------------===//

#include "QDialect/Compiler/Registration.h"

#include "QDialect/Codegen/CPU/Passes.h"
#include "QDialect/Codegen/Common/Passes.h"
#include "QDialect/Compiler/Pipelines.h"
#include "QDialect/Conversion/Passes.h"
#include "QDialect/Dialect/IR/Ops.h"
#include "QDialect/Dialect/Transforms/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Bufferization/Transforms/FuncBufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/AllInterfaces.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tensor/IR/TensorInferTypeOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/Transforms/SubsetInsertionOpInterfaceImpl.h"
#include "mlir/Dialect/Vector/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Vector/Transforms/SubsetOpInterfaceImpl.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"

using namespace mlir;
using namespace mlir::q;

void q::registerDialects(DialectRegistry &registry) {
  registry.insert<QDialect, arith::ArithDialect, cf::ControlFlowDialect,
                  func::FuncDialect, linalg::LinalgDialect, math::MathDialect,
                  scf::SCFDialect, tensor::TensorDialect>();
  arith::registerBufferizableOpInterfaceExternalModels(registry);
  bufferization::func_ext::registerBufferizableOpInterfaceExternalModels(
      registry);
  linalg::registerAllDialectInterfaceImplementations(registry);
  scf::registerBufferizableOpInterfaceExternalModels(registry);
  tensor::registerBufferizableOpInterfaceExternalModels(registry);
  tensor::registerInferTypeOpInterfaceExternalModels(registry);
  tensor::registerSubsetOpInterfaceExternalModels(registry);
  vector::registerBufferizableOpInterfaceExternalModels(registry);
  vector::registerSubsetOpInterfaceExternalModels(registry);
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
}

void q::registerPasses() {
  registerQTransformsPasses();
  registerQConversionPasses();
  registerQCodegenCommonPasses();
  registerQCodegenCPUPasses();
  PassPipelineRegistration<>("q-optimize",
                             "Folds constants and fuses Q/DQ, for any target",
                             buildOptimizePipeline);
  PassPipelineRegistration<ToLinalgOptions>(
      "q-to-linalg", "Lowers the q dialect to kernels in linalg",
      buildToLinalgPipeline);
  PassPipelineRegistration<ToLLVMOptions>(
      "q-to-llvm", "Compiles the q dialect for a CPU, down to the LLVM dialect",
      buildToLLVMPipeline);
}

void q::printLocationsByDefault() {
  llvm::cl::Option *flag =
      llvm::cl::getRegisteredOptions().lookup("mlir-print-debuginfo");
  if (flag && flag->getNumOccurrences() == 0)
    flag->addOccurrence(0, flag->ArgStr, "true");
}
