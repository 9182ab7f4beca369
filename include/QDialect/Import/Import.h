//===- Import.h - From ONNX to the q dialect --------------------*- C++ -*-===//

#ifndef QDIALECT_IMPORT_IMPORT_H
#define QDIALECT_IMPORT_IMPORT_H

#include "QDialect/Support/Tensor.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir::q {

/// Imports a model in ONNX's binary or text form as a module with one function,
/// `@main`. The buffer's identifier is its path, beside which external data is
/// looked for. The module does not refer to the buffer. `nodes`, if given,
/// receives the location of each node, even of one that leaves no operation.
///
/// Each of `shapes` fixes sizes: an input's, as in "images=1x3x224x224" where a
/// "?" fixes none, or a named dimension's, as in "batch=1".
llvm::Expected<OwningOpRef<ModuleOp>>
importOnnx(llvm::MemoryBufferRef file, MLIRContext *context,
           SmallVectorImpl<Location> *nodes = nullptr,
           ArrayRef<std::string> shapes = {});

/// Reads a serialized TensorProto.
llvm::Expected<Tensor> readOnnxTensor(llvm::MemoryBufferRef file);

/// The names of the operators that `importOnnx` takes, sorted.
SmallVector<StringRef> getSupportedOperators();

/// Prints those operators, with their types and limits, as Markdown.
void describeSupportedOperators(raw_ostream &os);

} // namespace mlir::q

#endif // QDIALECT_IMPORT_IMPORT_H
