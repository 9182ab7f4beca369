//===- Graph.h - An ONNX graph under construction ---------------*- C++ -*-===//

#ifndef QDIALECT_LIB_EXPORT_GRAPH_H
#define QDIALECT_LIB_EXPORT_GRAPH_H

#include "QDialect/Support/Tensor.h"
#include "llvm/ADT/StringSet.h"

#include <variant>

namespace onnx {
class GraphProto;
class NodeProto;
} // namespace onnx

namespace mlir::q {

/// A tensor of the graph. A null one is an input that is left out.
struct Wire {
  explicit operator bool() const { return type != nullptr; }

  size_t id = 0;
  Type type;
};

// Moving the variant cannot throw, though its alternatives do not say so.
// NOLINTNEXTLINE(bugprone-exception-escape)
struct OnnxAttr {
  StringRef name;
  std::variant<int64_t, float, StringRef, SmallVector<int64_t>> value;
};

inline OnnxAttr makeTypeAttr(StringRef name, Type type) {
  return {name, getInfo(*toElementType(type)).onnxCode};
}

/// Collects nodes for one opset. Only those that the outputs need are checked
/// and written, so a node may be added that a later pattern makes unnecessary.
class Graph {
public:
  struct Initializer {
    Wire wire;
    Tensor value;
  };

  explicit Graph(int opset) : opset(opset) {}
  int getOpset() const { return opset; }

  /// The operation that later nodes are named after, and blamed on.
  void setOrigin(Operation *op) { origin = op; }

  Wire addInput(StringRef name, Type type);
  Wire addInitializer(const Tensor &value, MLIRContext *context,
                      StringRef hint);
  SmallVector<Wire> addNode(StringRef opType, ArrayRef<Wire> inputs,
                            ArrayRef<Type> results,
                            ArrayRef<OnnxAttr> attrs = {});
  /// A tensor that the opset cannot compute.
  Wire addRefusal(const Twine &problem, Type type);
  void addOutput(StringRef name, Wire wire);

  /// Drops what the outputs do not need, checks the rest, and names it.
  llvm::Error finish();

  // These are for a finished graph.

  void writeNodes(onnx::GraphProto &graph) const;
  ArrayRef<Initializer> getInitializers() const { return initializers; }
  StringRef getName(Wire wire) const { return wireNames[wire.id]; }

private:
  struct Node {
    StringRef opType;
    SmallVector<Wire> inputs;
    SmallVector<Wire, 1> outputs;
    SmallVector<OnnxAttr, 0> attrs;
    Operation *origin;
    std::string problem = {};
    std::string name = {};
  };

  Wire makeWire(Type type, StringRef hint = {});
  void prune();
  void assignNames();
  llvm::Error check(const Node &node) const;
  void write(const Node &node, onnx::NodeProto &proto) const;

  int opset;
  Operation *origin = nullptr;
  std::vector<Node> nodes;
  std::vector<Initializer> initializers;
  SmallVector<Wire> outputs;
  /// Only a hint, unless the wire is in `named`.
  std::vector<std::string> wireNames;
  DenseSet<size_t> named;
};

} // namespace mlir::q

#endif // QDIALECT_LIB_EXPORT_GRAPH_H
