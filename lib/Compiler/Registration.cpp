//===- Registration.cpp - Makes QDialect known to MLIR --------------------===//

#include "QDialect/Compiler/Registration.h"

#include "QDialect/Codegen/AMDGPU/Passes.h"
#include "QDialect/Codegen/CPU/Passes.h"
#include "QDialect/Codegen/Common/Passes.h"
#include "QDialect/Codegen/GPU/Passes.h"
#include "QDialect/Compiler/Pipelines.h"
#include "QDialect/Conversion/Passes.h"
#include "QDialect/Dialect/IR/Ops.h"
#include "QDialect/Dialect/Transforms/Passes.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Bufferization/Transforms/FuncBufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/AllInterfaces.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tensor/IR/TensorInferTypeOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Tensor/Transforms/SubsetInsertionOpInterfaceImpl.h"
#include "mlir/Dialect/Vector/Transforms/BufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Vector/Transforms/SubsetOpInterfaceImpl.h"
#include "mlir/Target/LLVM/ROCDL/Target.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/ROCDL/ROCDLToLLVMIRTranslation.h"
#include "llvm/Support/Threading.h"

using namespace mlir;
using namespace mlir::q;

void q::registerDialects(DialectRegistry &registry) {
  registry.insert<QDialect, arith::ArithDialect, cf::ControlFlowDialect,
                  func::FuncDialect, gpu::GPUDialect, memref::MemRefDialect,
                  linalg::LinalgDialect, math::MathDialect, scf::SCFDialect,
                  tensor::TensorDialect>();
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
  arith::registerConvertArithToLLVMInterface(registry);
  cf::registerConvertControlFlowToLLVMInterface(registry);
  registerConvertMemRefToLLVMInterface(registry);
  ub::registerConvertUBToLLVMInterface(registry);
  vector::registerConvertVectorToLLVMInterface(registry);
  registerConvertFuncToLLVMInterface(registry);
  registerConvertMathToLLVMInterface(registry);
  ROCDL::registerROCDLTargetInterfaceExternalModels(registry);
  registerGPUDialectTranslation(registry);
  registerROCDLDialectTranslation(registry);
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
}

static void registerPassesAndPipelines() {
  registerQTransformsPasses();
  registerQConversionPasses();
  registerQCodegenCommonPasses();
  registerQCodegenCPUPasses();
  registerQCodegenGPUPasses();
  registerQCodegenAMDGPUPasses();
  PassPipelineRegistration<>("q-optimize",
                             "Folds constants and fuses Q/DQ, for any target",
                             buildOptimizePipeline);
  PassPipelineRegistration<ToLinalgOptions>(
      "q-to-linalg", "Lowers the q dialect to kernels in linalg",
      buildToLinalgPipeline);
  PassPipelineRegistration<ToLLVMOptions>(
      "q-to-llvm", "Compiles the q dialect for a CPU, down to the LLVM dialect",
      buildToLLVMPipeline);
  PassPipelineRegistration<ToROCDLOptions>(
      "q-to-rocdl", "Compiles the q dialect for an AMD GPU, down to ROCDL",
      buildToROCDLPipeline);
  PassPipelineRegistration<>(
      "q-rocdl-to-llvm",
      "Embeds the kernels as a code object, and lowers the host's code",
      buildROCDLToLLVMPipeline);
}

void q::registerPasses() {
  // MLIR does not allow a pipeline to be registered twice.
  static llvm::once_flag once;
  llvm::call_once(once, registerPassesAndPipelines);
}

void q::printLocationsByDefault() {
  llvm::cl::Option *flag =
      llvm::cl::getRegisteredOptions().lookup("mlir-print-debuginfo");
  if (flag && flag->getNumOccurrences() == 0)
    flag->addOccurrence(0, flag->ArgStr, "true");
}
