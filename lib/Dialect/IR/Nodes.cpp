//===- Nodes.cpp - What the IR remembers of the model ---------------------===//

#include "QDialect/Dialect/IR/Nodes.h"

using namespace mlir;
using namespace mlir::q;

std::optional<NodeId> NodeId::get(Location location) {
  auto name = dyn_cast<NameLoc>(location);
  auto opType = name ? dyn_cast<NameLoc>(name.getChildLoc()) : nullptr;
  if (!opType)
    return std::nullopt;
  return NodeId{name.getName(), opType.getName()};
}

Location NodeId::getLocation(MLIRContext *context) const {
  return NameLoc::get(StringAttr::get(context, name),
                      NameLoc::get(StringAttr::get(context, opType)));
}

std::string NodeId::describe() const {
  return ("node '" + name + "' (" + opType + ")").str();
}

SmallVector<NodeId> q::getNodes(Location location) {
  SmallVector<NodeId> nodes;
  location->walk([&](Location part) {
    if (std::optional<NodeId> node = NodeId::get(part))
      nodes.push_back(*node);
    return WalkResult::advance();
  });
  return nodes;
}

std::string q::describeLocation(Location location) {
  if (SmallVector<NodeId> nodes = getNodes(location); !nodes.empty())
    return nodes.front().describe();
  if (auto place = location->findInstanceOf<FileLineColLoc>())
    return "line " + std::to_string(place.getLine());
  return "";
}

std::string q::describeOrigin(Operation *op) {
  SmallVector<NodeId> nodes = getNodes(op->getLoc());
  return nodes.empty() ? op->getName().getStringRef().str()
                       : nodes.front().describe();
}
