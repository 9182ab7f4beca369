//===- NodeOrder.cpp - Sorts a graph's nodes ------------------------------===//

#include "NodeOrder.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;
using namespace mlir::q;

static bool isRepeat(onnx::NodeProto node, const onnx::NodeProto &earlier) {
  onnx::NodeProto original = earlier;
  node.clear_name();
  original.clear_name();
  return node.SerializeAsString() == original.SerializeAsString();
}

SmallVector<const onnx::NodeProto *>
q::orderNodes(const onnx::GraphProto &graph) {
  llvm::StringMap<const onnx::NodeProto *> producers;
  DenseSet<const onnx::NodeProto *> seen = {nullptr};
  for (const onnx::NodeProto &node : graph.node()) {
    for (const std::string &output : node.output()) {
      if (output.empty())
        continue;
      const onnx::NodeProto *first =
          producers.try_emplace(output, &node).first->second;
      if (first != &node && isRepeat(node, *first))
        seen.insert(&node);
    }
  }

  // Depth first, with a stack of nodes and of the next input to visit in each.
  SmallVector<const onnx::NodeProto *> order;
  SmallVector<std::pair<const onnx::NodeProto *, int>> stack;
  auto visit = [&](const onnx::NodeProto *node) {
    if (seen.insert(node).second)
      stack.emplace_back(node, 0);
  };
  for (const onnx::NodeProto &root : graph.node()) {
    for (visit(&root); !stack.empty();) {
      auto &[node, next] = stack.back();
      if (next < node->input_size())
        visit(producers.lookup(node->input(next++)));
      else
        order.push_back(stack.pop_back_val().first);
    }
  }
  return order;
}
