//===- RuntimeBuilder.cpp - Talks to the runtime --------------------------===//

#include "RuntimeBuilder.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"

using namespace mlir;
using namespace mlir::q;

Value RuntimeBuilder::castTo(Type type, Value value) {
  if (value.getType() == type)
    return value;
  return create<UnrealizedConversionCastOp>(type, value).getResult(0);
}

Value RuntimeBuilder::call(StringRef name, Type result, ValueRange arguments) {
  auto operands = llvm::map_to_vector(
      arguments, [&](Value argument) { return toLLVM(argument); });
  auto callee = symbols.lookup<LLVM::LLVMFuncOp>(name);
  if (!callee) {
    auto type = LLVM::LLVMFunctionType::get(
        result ? result : LLVM::LLVMVoidType::get(getContext()),
        llvm::to_vector(ValueRange(operands).getTypes()));
    callee = OpBuilder(getContext())
                 .create<LLVM::LLVMFuncOp>(getUnknownLoc(), name, type);
    symbols.insert(callee);
  }
  auto op = create<LLVM::CallOp>(callee, operands);
  return result ? op.getResult() : Value();
}

Value RuntimeBuilder::getAddress(Type type, Value base,
                                 ArrayRef<LLVM::GEPArg> path) {
  return create<LLVM::GEPOp>(getPointerType(), type, base, path);
}

Value RuntimeBuilder::makeBuffer(MemRefType type, Value pointer,
                                 ArrayRef<Size> shape) {
  auto descriptor =
      MemRefDescriptor::poison(*this, getLoc(), convertType(type));
  descriptor.setAllocatedPtr(*this, getLoc(), pointer);
  descriptor.setAlignedPtr(*this, getLoc(), pointer);
  descriptor.setConstantOffset(*this, getLoc(), 0);
  for (unsigned axis = 0; axis < shape.size(); ++axis) {
    Size stride = product(shape.drop_front(axis + 1));
    descriptor.setSize(*this, getLoc(), axis,
                       toLLVM(shape[axis].materialize(*this)));
    descriptor.setStride(*this, getLoc(), axis,
                         toLLVM(stride.materialize(*this)));
  }
  return castTo(type, descriptor);
}
