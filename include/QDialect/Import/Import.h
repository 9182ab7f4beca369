//===- Import.h - From ONNX to the q dialect --------------------*- C++ -*-===//

#ifndef QDIALECT_IMPORT_IMPORT_H
#define QDIALECT_IMPORT_IMPORT_H

#include "QDialect/Support/Tensor.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::q {

/// Imports a model in ONNX's binary or text form as a module with one function,
/// `@main`. The buffer's identifier is its path, beside which external data is
/// looked for. The module does not refer to the buffer. `nodes`, if given,
/// receives the location of each node, even of one that leaves no operation.
///
/// Each of `shapes` fixes sizes: an input's, as in "images=1x3x224x224" where a
/// "?" fixes none, or a named dimension's, as in "batch=1". With
/// "batch?=1", the model need not have that dimension.
llvm::Expected<OwningOpRef<ModuleOp>>
importOnnx(llvm::MemoryBufferRef file, MLIRContext *context,
           SmallVectorImpl<Location> *nodes = nullptr,
           ArrayRef<std::string> shapes = {});

/// Likewise, but after the graph's outputs `@main` returns each other tensor
/// that the main graph names and computes or reads, sorted by name.
llvm::Expected<OwningOpRef<ModuleOp>>
importOnnxWithAllTensors(llvm::MemoryBufferRef file, MLIRContext *context,
                         ArrayRef<std::string> shapes = {});

/// Maps each file of external data that an ONNX model names, in a fixed order.
/// Fails for a file that is missing, even if `importOnnx` would not read it.
llvm::Expected<SmallVector<std::shared_ptr<llvm::MemoryBuffer>>>
mapExternalData(llvm::MemoryBufferRef model);

/// Reads a serialized TensorProto.
llvm::Expected<Tensor> readOnnxTensor(llvm::MemoryBufferRef file);

/// The names of the operators that `importOnnx` takes, sorted.
SmallVector<StringRef> getSupportedOperators();

/// Prints those operators, with their types and limits, as Markdown.
void describeSupportedOperators(raw_ostream &os);

} // namespace mlir::q

#endif // QDIALECT_IMPORT_IMPORT_H
