//===- Nodes.h - What the IR remembers of the model -------------*- C++ -*-===//

#ifndef QDIALECT_DIALECT_IR_NODES_H
#define QDIALECT_DIALECT_IR_NODES_H

#include "mlir/IR/Operation.h"

namespace mlir::q {

/// On a function's arguments and results: the name in the model.
constexpr StringLiteral kNameAttr = "q.name";
/// On a module: the model's metadata, as a dictionary of strings.
constexpr StringLiteral kMetadataAttr = "q.metadata";
/// On a module: a dictionary with those that the model sets of the strings
/// `producer`, `graph`, `domain`, `description` and `graph_description`, and
/// the integer `version`.
constexpr StringLiteral kOriginAttr = "q.origin";

/// On a function's arguments and results: the model's name for each axis, or
/// "".
constexpr StringLiteral kAxisNamesAttr = "q.axis_names";

/// A node of the model. Its operations have the location `"name"("OpType")`.
struct NodeId {
  static std::optional<NodeId> get(Location location);
  Location getLocation(MLIRContext *context) const;
  /// "node 'name' (OpType)".
  std::string describe() const;

  StringRef name;
  StringRef opType;
};

/// The nodes that a location, which may be a fused one, stands for.
SmallVector<NodeId> getNodes(Location location);

/// Names a location's node, or else its line, for a message. May be empty.
std::string describeLocation(Location location);

/// Names the node that `op` came from, or else `op` itself, for a message.
std::string describeOrigin(Operation *op);

} // namespace mlir::q

#endif // QDIALECT_DIALECT_IR_NODES_H
