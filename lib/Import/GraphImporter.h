//===- GraphImporter.h - Applies the rules to a graph's nodes ---*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_GRAPHIMPORTER_H
#define QDIALECT_LIB_IMPORT_GRAPHIMPORTER_H

#include "Functions.h"
#include "Node.h"
#include "PartialEvaluator.h"
#include "TensorReader.h"

namespace mlir::q {

/// NumPy's limit. Kernels take time and stack for each axis.
constexpr int64_t kMaxRank = 64;

/// The names of one graph or function. A subgraph also sees its parent's.
class Scope {
public:
  explicit Scope(Scope *parent = nullptr) : parent(parent) {}

  llvm::Error addInitializers(const onnx::GraphProto &graph);
  bool isInitializer(StringRef name) const {
    return initializers.contains(name);
  }
  /// `value` is null for an input that a function's caller leaves out.
  llvm::Error define(StringRef name, Value value);
  const llvm::StringMap<Value> &getValues() const { return values; }

private:
  friend class GraphImporter;

  Scope *parent;
  llvm::StringMap<const onnx::TensorProto *> initializers;
  llvm::StringMap<Value> values;
  llvm::StringMap<NodeId> missingOutputs;
};

/// The branch that is compiled where those of an If give different ranks.
struct BranchGuess {
  bool isThen = true;
  bool wasNeeded = false;
};

/// Builds the operations of a model's nodes at the end of its builder's block.
/// What it knows of sizes and contents is keyed by value, so no operation may
/// be erased while it lives.
class GraphImporter {
public:
  GraphImporter(const onnx::ModelProto &model, int opset, StringRef path,
                Block &entry, Location location);

  GraphState &getState() { return state; }
  BranchGuess &getBranchGuess() { return guess; }

  llvm::Error addNodes(Scope &scope, const NodeList &nodes);
  llvm::Expected<SmallVector<Value>>
  lookUpOutputs(Scope &scope, const onnx::GraphProto &graph);

  /// Imports a subgraph of the current node, and returns its outputs.
  llvm::Expected<SmallVector<Value>>
  importSubgraph(const onnx::GraphProto &graph, ValueRange arguments);
  /// Likewise. An output that the function does not compute is null.
  llvm::Expected<SmallVector<Value>> importFunction(const Function &function,
                                                    ArrayRef<Value> arguments);

  /// Verifies what is new in the builder's block, and follows its sizes.
  LogicalResult trackNewOps() { return track(*b.getInsertionBlock()); }

private:
  llvm::Expected<Value> readInitializer(const onnx::TensorProto &initializer);
  llvm::Expected<Value> lookUp(Scope &scope, StringRef name);
  llvm::Error checkInputs(const onnx::NodeProto &proto, const Rule &rule,
                          MutableArrayRef<Value> inputs);
  LogicalResult track(Block &block);
  llvm::Expected<SmallVector<Value>> applyRule(const onnx::NodeProto &proto,
                                               MutableArrayRef<Value> inputs);
  int64_t getOpset(StringRef domain) const;
  llvm::Error addNode(const onnx::NodeProto &proto);
  llvm::Error addNestedNodes(Scope &scope, const NodeList &nodes);
  llvm::Expected<SmallVector<Value>> importCall(const onnx::NodeProto &proto,
                                                ArrayRef<Value> inputs);

  const onnx::ModelProto &model;
  Block &entry;
  GraphBuilder b;
  SizeTracker sizes;
  PartialEvaluator contents;
  TensorReader tensors;
  LocalFunctions functions;
  GraphState state;
  BranchGuess guess;

  Scope *current = nullptr;
  /// The function whose body is being imported, if any.
  const onnx::FunctionProto *callee = nullptr;
  DenseMap<Block *, Operation *> lastTracked;
  size_t depth = 0;
  int64_t nestedNodes = 0;
  bool isInQuantizer = false;
  bool hasWarnedOfBFloat16 = false;
};

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_GRAPHIMPORTER_H
