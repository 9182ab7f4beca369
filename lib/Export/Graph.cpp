//===- Graph.cpp - An ONNX graph under construction -----------------------===//

#include "Graph.h"

#include "QDialect/Dialect/IR/Nodes.h"
#include "QDialect/Import/Schema.h"
#include "QDialect/Support/Error.h"
#include "onnx/onnx_pb.h"

using namespace mlir;
using namespace mlir::q;

Wire Graph::makeWire(Type type, StringRef hint) {
  wireNames.push_back(hint.str());
  return {wireNames.size() - 1, type};
}

Wire Graph::addInput(StringRef name, Type type) {
  Wire wire = makeWire(type, name);
  named.insert(wire.id);
  return wire;
}

Wire Graph::addInitializer(const Tensor &value, MLIRContext *context,
                           StringRef hint) {
  Wire wire = makeWire(toMLIRType(value.getElementType(), context), hint);
  initializers.push_back({wire, value});
  return wire;
}

SmallVector<Wire> Graph::addNode(StringRef opType, ArrayRef<Wire> inputs,
                                 ArrayRef<Type> results,
                                 ArrayRef<OnnxAttr> attrs) {
  while (!inputs.empty() && !inputs.back())
    inputs = inputs.drop_back();
  SmallVector<Wire> wires =
      llvm::map_to_vector(results, [&](Type type) { return makeWire(type); });
  nodes.push_back({opType, llvm::to_vector(inputs), llvm::to_vector<1>(wires),
                   llvm::to_vector<0>(attrs), origin});
  return wires;
}

Wire Graph::addRefusal(const Twine &problem, Type type) {
  Wire wire = addNode("", {}, type).front();
  nodes.back().problem = problem.str();
  return wire;
}

void Graph::addOutput(StringRef name, Wire wire) {
  if (named.contains(wire.id) && getName(wire) != name)
    wire = addNode("Identity", wire, wire.type).front();
  wireNames[wire.id] = name.str();
  named.insert(wire.id);
  outputs.push_back(wire);
}

void Graph::prune() {
  std::vector<bool> isNeeded(wireNames.size());
  for (Wire output : outputs)
    isNeeded[output.id] = true;
  auto isUnused = [&](const Node &node) {
    return llvm::none_of(node.outputs,
                         [&](Wire x) -> bool { return isNeeded[x.id]; });
  };
  for (const Node &node : llvm::reverse(nodes))
    if (!isUnused(node))
      for (Wire input : node.inputs)
        if (input)
          isNeeded[input.id] = true;
  llvm::erase_if(nodes, isUnused);
  llvm::erase_if(initializers, [&](const Initializer &initializer) {
    return !isNeeded[initializer.wire.id];
  });
}

namespace {
class NameTable {
public:
  bool reserve(StringRef name) { return counts.try_emplace(name, 0).second; }
  std::string makeUnique(StringRef stem) {
    std::string name = stem.str();
    while (!reserve(name))
      name = (stem + "_" + Twine(++counts[stem])).str();
    return name;
  }

private:
  llvm::StringMap<unsigned> counts;
};
} // namespace

void Graph::assignNames() {
  // Of the nodes that one of the model's has become, the one of its own
  // operator takes its name, or else the last.
  NameTable nodeNames;
  for (bool needsSameOperator : {true, false})
    for (Node &node : llvm::reverse(nodes))
      for (NodeId id : getNodes(node.origin->getLoc()))
        if (node.name.empty() && !id.name.empty() &&
            (!needsSameOperator || id.opType == node.opType) &&
            nodeNames.reserve(id.name))
          node.name = id.name.str();

  NameTable tensorNames;
  for (size_t id : named)
    tensorNames.reserve(wireNames[id]);
  auto nameWire = [&](Wire wire, StringRef fallback) {
    std::string &name = wireNames[wire.id];
    if (named.insert(wire.id).second)
      name = tensorNames.makeUnique(name.empty() ? fallback : name);
  };
  for (const Initializer &initializer : initializers)
    nameWire(initializer.wire, "constant");
  for (Node &node : nodes) {
    SmallVector<NodeId> ids = getNodes(node.origin->getLoc());
    if (node.name.empty())
      node.name = nodeNames.makeUnique(
          ((ids.empty() ? "" : ids.front().name.str() + "/") + node.opType)
              .str());
    for (Wire output : node.outputs)
      nameWire(output, node.name);
  }
}

static void writeAttr(const OnnxAttr &attr, onnx::AttributeProto &proto) {
  proto.set_name(attr.name.str());
  if (const auto *integer = std::get_if<int64_t>(&attr.value)) {
    proto.set_type(onnx::AttributeProto::INT);
    proto.set_i(*integer);
  } else if (const auto *real = std::get_if<float>(&attr.value)) {
    proto.set_type(onnx::AttributeProto::FLOAT);
    proto.set_f(*real);
  } else if (const auto *text = std::get_if<StringRef>(&attr.value)) {
    proto.set_type(onnx::AttributeProto::STRING);
    proto.set_s(text->str());
  } else {
    const auto &list = std::get<SmallVector<int64_t>>(attr.value);
    proto.set_type(onnx::AttributeProto::INTS);
    proto.mutable_ints()->Add(list.begin(), list.end());
  }
}

void Graph::write(const Node &node, onnx::NodeProto &proto) const {
  proto.set_name(node.name);
  proto.set_op_type(node.opType.str());
  for (Wire input : node.inputs)
    proto.add_input(input ? getName(input).str() : "");
  for (Wire output : node.outputs)
    proto.add_output(getName(output).str());
  for (const OnnxAttr &attr : node.attrs)
    writeAttr(attr, *proto.add_attribute());
}

llvm::Error Graph::check(const Node &node) const {
  if (!node.problem.empty())
    return makeError("{0}", node.problem);
  onnx::NodeProto proto;
  write(node, proto);
  auto types = llvm::map_to_vector(node.inputs, [](Wire x) { return x.type; });
  if (llvm::Error error = checkAgainstSchema(proto, opset, types))
    return addSubject(node.opType, std::move(error));
  ElementType result = *toElementType(node.outputs.front().type);
  if (!Schema::find(node.opType, opset)->allowsResult(result))
    return makeError("{0} cannot give {1} in opset {2}", node.opType,
                     getInfo(result).name, opset);
  return llvm::Error::success();
}

llvm::Error Graph::finish() {
  prune();
  assignNames();
  for (const Node &node : nodes) {
    if (llvm::Error error = check(node)) {
      std::string place = describeLocation(node.origin->getLoc());
      return addSubject(place.empty() ? describeOrigin(node.origin) : place,
                        std::move(error));
    }
  }
  return llvm::Error::success();
}

void Graph::writeNodes(onnx::GraphProto &graph) const {
  for (const Node &node : nodes)
    write(node, *graph.add_node());
}
