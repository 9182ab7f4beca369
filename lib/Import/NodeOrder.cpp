//===- NodeOrder.cpp - Sorts a graph's nodes ------------------------------===//

#include "NodeOrder.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::q;

static bool isRepeat(onnx::NodeProto node, const onnx::NodeProto &earlier) {
  onnx::NodeProto original = earlier;
  node.clear_name();
  original.clear_name();
  return node.SerializeAsString() == original.SerializeAsString();
}

/// The node's inputs, and the names that its subgraphs take from around them.
static SmallVector<StringRef> getReadNames(const onnx::NodeProto &node) {
  auto names = llvm::to_vector_of<StringRef>(node.input());
  for (const onnx::AttributeProto &attribute : node.attribute()) {
    const onnx::GraphProto &graph = attribute.g();
    llvm::StringSet<> own;
    SmallVector<StringRef> read;
    for (const onnx::ValueInfoProto &input : graph.input())
      own.insert(input.name());
    for (const onnx::TensorProto &initializer : graph.initializer())
      own.insert(initializer.name());
    for (const onnx::NodeProto &nested : graph.node()) {
      own.insert_range(nested.output());
      read.append(getReadNames(nested));
    }
    for (const onnx::ValueInfoProto &output : graph.output())
      read.push_back(output.name());
    llvm::copy_if(read, std::back_inserter(names),
                  [&](StringRef name) { return !own.contains(name); });
  }
  return names;
}

SmallVector<const onnx::NodeProto *> q::orderNodes(const NodeList &nodes) {
  llvm::StringMap<const onnx::NodeProto *> producers;
  DenseSet<const onnx::NodeProto *> seen = {nullptr};
  for (const onnx::NodeProto &node : nodes) {
    for (const std::string &output : node.output()) {
      if (output.empty())
        continue;
      const onnx::NodeProto *first =
          producers.try_emplace(output, &node).first->second;
      if (first != &node && isRepeat(node, *first))
        seen.insert(&node);
    }
  }

  // Depth first, with a stack of nodes and of the names that each has yet to
  // read.
  SmallVector<const onnx::NodeProto *> order;
  SmallVector<std::pair<const onnx::NodeProto *, SmallVector<StringRef>>> stack;
  auto visit = [&](const onnx::NodeProto *node) {
    if (seen.insert(node).second)
      stack.emplace_back(node, llvm::reverse(getReadNames(*node)));
  };
  for (const onnx::NodeProto &root : nodes) {
    for (visit(&root); !stack.empty();) {
      auto &[node, unread] = stack.back();
      if (!unread.empty())
        visit(producers.lookup(unread.pop_back_val()));
      else
        order.push_back(stack.pop_back_val().first);
    }
  }
  return order;
}
