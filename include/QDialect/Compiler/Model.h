//===- Model.h - A model in the q dialect -----------------------*- C++ -*-===//

#ifndef QDIALECT_COMPILER_MODEL_H
#define QDIALECT_COMPILER_MODEL_H

#include "QDialect/Compiler/Metadata.h"
#include "QDialect/Compiler/Signature.h"
#include "QDialect/Dialect/Transforms/KeepCaches.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::q {

using WarningHandler = std::function<void(StringRef)>;

/// A module whose `@main` is the model, with the context that it lives in.
class Model {
public:
  /// Reads `q` IR or ONNX, each as text or binary. `shapes` fix the sizes of an
  /// ONNX model's inputs, as in `importOnnx`.
  static llvm::Expected<Model> load(StringRef path,
                                    ArrayRef<std::string> shapes = {});
  /// Likewise from memory. Without a handler, warnings are printed.
  static llvm::Expected<Model>
  load(std::unique_ptr<llvm::MemoryBuffer> file,
       WarningHandler onWarning = nullptr, ArrayRef<std::string> shapes = {},
       const std::function<void(DialectRegistry &)> &registerExtensions = {});

  ModuleOp getModule() const { return *module; }
  func::FuncOp getMain() const;
  const Signature &getSignature() const { return signature; }
  Metadata getMetadata() const { return Metadata::get(*module); }
  /// The locations of the model's nodes as it was read, in order.
  ArrayRef<Location> getNodes() const { return nodes; }

  /// Runs the passes that `build` adds, and frees the constants that they drop.
  llvm::Error transform(function_ref<void(OpPassManager &)> build);
  /// Shows `configure` the pass manager of each later `transform`.
  void observe(std::function<void(PassManager &)> configure) {
    observers.push_back(std::move(configure));
  }
  /// Like `transform`, for passes that may change the inputs and outputs.
  llvm::Error rewrite(function_ref<void(OpPassManager &)> build);
  /// Does what `--q-keep-caches` does, which changes the signature.
  llvm::Expected<SmallVector<KeptCache>> keepCaches(ArrayRef<CachePair> pairs);
  /// Runs the evaluator. The results must not outlive the model or the inputs.
  llvm::Expected<SmallVector<Tensor>> evaluate(ArrayRef<Tensor> inputs) const;

private:
  Model(const DialectRegistry &registry, WarningHandler onWarning);
  llvm::Error parse(std::unique_ptr<llvm::MemoryBuffer> file,
                    ArrayRef<std::string> shapes);

  std::unique_ptr<MLIRContext> context;
  OwningOpRef<ModuleOp> module;
  Signature signature;
  SmallVector<Location> nodes;
  SmallVector<std::function<void(PassManager &)>, 0> observers;
};

/// What is done with a warning that has no handler.
void printWarning(StringRef text);

/// Prints the context's warnings, with the node that each is about.
void printWarnings(MLIRContext &context);

} // namespace mlir::q

#endif // QDIALECT_COMPILER_MODEL_H
