//===- RuntimeBuilder.h - Talks to the runtime ------------------*- C++ -*-===//

#ifndef QDIALECT_LIB_CONVERSION_TOLLVM_RUNTIMEBUILDER_H
#define QDIALECT_LIB_CONVERSION_TOLLVM_RUNTIMEBUILDER_H

#include "QDialect/Support/Size.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::q {

/// On an `llvm.call`: its first operand stands for the context, until functions
/// have one.
constexpr StringLiteral kNeedsContextAttr = "q.needs_context";

/// Builds LLVM operations amid others, joined by casts that the final
/// conversion removes. `QDialect/Runtime.h` declares the functions that they
/// call.
class RuntimeBuilder : public ImplicitLocOpBuilder {
public:
  explicit RuntimeBuilder(ModuleOp module)
      : ImplicitLocOpBuilder(module.getLoc(), module.getContext()),
        symbols(module), types(module.getContext()) {}

  SymbolTable &getSymbols() { return symbols; }
  Type getPointerType() { return LLVM::LLVMPointerType::get(getContext()); }
  Type convertType(Type type) const { return types.convertType(type); }

  Value toLLVM(Value value) {
    return castTo(convertType(value.getType()), value);
  }
  Value castTo(Type type, Value value);
  /// Returns null for a function with no `result`.
  Value call(StringRef name, Type result, ValueRange arguments);
  /// The address of a field, as `llvm.getelementptr` finds it.
  Value getAddress(Type type, Value base, ArrayRef<LLVM::GEPArg> path);
  /// The address of a new constant, which ends with a 0 byte.
  Value getString(StringRef text, StringRef name, uint64_t alignment = 0);
  /// The address of a struct of `fields`.
  Value storeOnStack(ValueRange fields);

  /// The address of a buffer's first element.
  Value getStart(Value buffer);
  Value getBytes(Value buffer);
  /// Whether a buffer of `type` can be made from its address and its sizes.
  bool canMakeBuffer(MemRefType type) const;
  /// An integer type that takes as much memory as an element of `buffer`.
  IntegerType getStorageType(Value buffer);
  /// A row-major buffer at `pointer`.
  Value makeBuffer(MemRefType type, Value pointer, ArrayRef<Size> shape);
  /// Has a function like `qrtRead` do the load, which must be of an integer.
  void replaceLoad(memref::LoadOp load, StringRef reader);

private:
  SymbolTable symbols;
  LLVMTypeConverter types;
};

} // namespace mlir::q

#endif // QDIALECT_LIB_CONVERSION_TOLLVM_RUNTIMEBUILDER_H
