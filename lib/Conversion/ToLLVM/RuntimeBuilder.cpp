//===- RuntimeBuilder.cpp - Talks to the runtime --------------------------===//

#include "RuntimeBuilder.h"

#include "QDialect/Support/Values.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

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

Value RuntimeBuilder::getString(StringRef text, StringRef name,
                                uint64_t alignment) {
  std::string bytes = text.str() + '\0';
  auto global =
      OpBuilder(getContext())
          .create<LLVM::GlobalOp>(
              getLoc(), LLVM::LLVMArrayType::get(getI8Type(), bytes.size()),
              /*isConstant=*/true, LLVM::Linkage::Private, name,
              getStringAttr(bytes), alignment);
  symbols.insert(global);
  return create<LLVM::AddressOfOp>(global);
}

Value RuntimeBuilder::storeOnStack(ValueRange fields) {
  auto type = LLVM::LLVMStructType::getLiteral(
      getContext(), llvm::to_vector(fields.getTypes()));
  Value address = create<LLVM::AllocaOp>(getPointerType(), type,
                                         toLLVM(Size(1).materialize(*this)));
  for (auto [i, field] : llvm::enumerate(fields))
    create<LLVM::StoreOp>(
        field, getAddress(type, address, {0, static_cast<int32_t>(i)}));
  return address;
}

Value RuntimeBuilder::getStart(Value buffer) {
  // Not `memref.extract_aligned_pointer_as_index`: upstream folds that through
  // a `memref.view`, and so loses the offset in the arena.
  return MemRefDescriptor(toLLVM(buffer)).alignedPtr(*this, getLoc());
}

Value RuntimeBuilder::getBytes(Value buffer) {
  Size count =
      product(toSizes(*this, memref::getMixedSizes(*this, getLoc(), buffer)));
  return (count * (getStorageType(buffer).getWidth() / 8)).materialize(*this);
}

bool RuntimeBuilder::canMakeBuffer(MemRefType type) const {
  return type.getLayout().isIdentity() && !type.getMemorySpace() &&
         convertType(type);
}

IntegerType RuntimeBuilder::getStorageType(Value buffer) {
  Type element = convertType(elementTypeOf(buffer));
  DataLayout layout;
  return getIntegerType(
      8 * llvm::alignTo(layout.getTypeSize(element).getKnownMinValue(),
                        layout.getTypeABIAlignment(element)));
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

void RuntimeBuilder::replaceLoad(memref::LoadOp load, StringRef reader) {
  setInsertionPoint(load);
  Value buffer = load.getMemRef();
  Size offset =
      linearize(toSizes(*this, getAsOpFoldResult(load.getIndices())),
                toSizes(*this, memref::getMixedSizes(*this, getLoc(), buffer)));
  IntegerType stored = getStorageType(buffer);
  Value address =
      getAddress(stored, getStart(buffer), {toLLVM(offset.materialize(*this))});
  Value bits = call(reader, getI64Type(),
                    {load->getParentOfType<func::FuncOp>().getArgument(0),
                     address, Size(stored.getWidth() / 8).materialize(*this)});
  Type type = load.getType();
  load.replaceAllUsesWith(convertType(type).isInteger(64)
                              ? castTo(type, bits)
                              : create<arith::TruncIOp>(type, bits));
  load.erase();
}
