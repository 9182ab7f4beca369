//===- Functions.cpp - Operators that other operators define --------------===//

#include "Functions.h"

#include "Node.h"
#include "QDialect/Import/Schema.h"
#include "QDialect/Support/Error.h"
#include "Unsupported.h"
#include "onnx/defs/schema.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::q;

LocalFunctions::LocalFunctions(const onnx::ModelProto &model) {
  for (const onnx::FunctionProto &function : model.functions())
    functions.try_emplace(
        {getRuleName(function.domain(), function.name()), function.overload()},
        &function);
}

const onnx::FunctionProto *
LocalFunctions::find(const onnx::NodeProto &call) const {
  auto found = functions.find(
      {getRuleName(call.domain(), call.op_type()), call.overload()});
  return found == functions.end() ? nullptr : found->second;
}

using AttributeMap = llvm::StringMap<const onnx::AttributeProto *>;

/// A reference to an attribute that has no value is dropped.
static void resolveReferences(NodeList &nodes, const AttributeMap &given) {
  for (onnx::NodeProto &node : nodes) {
    google::protobuf::RepeatedPtrField<onnx::AttributeProto> written;
    written.Swap(node.mutable_attribute());
    for (onnx::AttributeProto &attribute : written) {
      if (attribute.ref_attr_name().empty()) {
        if (attribute.has_g())
          resolveReferences(*attribute.mutable_g()->mutable_node(), given);
        node.add_attribute()->Swap(&attribute);
      } else if (const auto *value = given.lookup(attribute.ref_attr_name())) {
        onnx::AttributeProto *resolved = node.add_attribute();
        *resolved = *value;
        resolved->set_name(attribute.name());
      }
    }
  }
}

static Function bindAttributes(const onnx::NodeProto &call,
                               onnx::FunctionProto body, AttributeMap values,
                               int opset) {
  for (const onnx::AttributeProto &attribute : call.attribute())
    values[attribute.name()] = &attribute;
  resolveReferences(*body.mutable_node(), values);
  return {std::move(body), opset};
}

static int64_t getOpsetOf(const onnx::FunctionProto &function, int fallback) {
  for (const onnx::OperatorSetIdProto &opset : function.opset_import())
    if (isDefaultDomain(opset.domain()))
      return opset.version();
  return fallback;
}

llvm::Expected<Function> q::bindCall(const onnx::NodeProto &call,
                                     const onnx::FunctionProto &callee,
                                     int opset) {
  int64_t own = getOpsetOf(callee, opset);
  if (own < kOldestOpset || own > getNewestOpset())
    return makeError("expected the function's opset to be from {0} to {1}, "
                     "got {2}",
                     kOldestOpset, getNewestOpset(), own);
  AttributeMap defaults;
  for (const onnx::AttributeProto &attribute : callee.attribute_proto())
    defaults[attribute.name()] = &attribute;
  for (const onnx::AttributeProto &attribute : call.attribute())
    if (!defaults.contains(attribute.name()) &&
        !llvm::is_contained(callee.attribute(), attribute.name()))
      return makeError("the function has no attribute '{0}'", attribute.name());
  return bindAttributes(call, callee, defaults, static_cast<int>(own));
}

//===----------------------------------------------------------------------===//
// Bodies in schemas
//===----------------------------------------------------------------------===//

static onnx::TypeProto describeInput(Value input) {
  onnx::TypeProto type;
  if (!input)
    return type;
  onnx::TypeProto::Tensor *tensor = type.mutable_tensor_type();
  tensor->set_elem_type(getInfo(*toElementType(elementTypeOf(input))).onnxCode);
  onnx::TensorShapeProto *shape = tensor->mutable_shape();
  for (int64_t size : shapeOf(input))
    if (auto *dim = shape->add_dim(); !ShapedType::isDynamic(size))
      dim->set_dim_value(size);
  return type;
}

/// The last of the sorted `versions` that is not after `opset`, or the first.
static int pickVersion(ArrayRef<int> versions, int opset) {
  const int *next = llvm::upper_bound(versions, opset);
  return next == versions.begin() ? *next : *std::prev(next);
}

/// libonnx copies a node's graphs into a body through its text form, which
/// takes only identifiers as names.
static void encodeNamesInGraphs(onnx::NodeProto &node) {
  auto encode = [](std::string *name) {
    if (!name->empty())
      *name = "v" + llvm::toHex(*name);
  };
  for (onnx::AttributeProto &attribute : *node.mutable_attribute()) {
    if (!attribute.has_g())
      continue;
    onnx::GraphProto &graph = *attribute.mutable_g();
    graph.clear_value_info();
    for (auto *ports : {graph.mutable_input(), graph.mutable_output()})
      for (onnx::ValueInfoProto &port : *ports)
        encode(port.mutable_name());
    for (onnx::TensorProto &initializer : *graph.mutable_initializer())
      encode(initializer.mutable_name());
    for (onnx::NodeProto &inner : *graph.mutable_node()) {
      inner.clear_name();
      for (auto *names : {inner.mutable_input(), inner.mutable_output()})
        for (std::string &name : *names)
          encode(&name);
      encodeNamesInGraphs(inner);
    }
  }
}

static std::optional<onnx::FunctionProto>
buildSchemaBody(const onnx::OpSchema &schema, onnx::NodeProto node, int opset,
                ArrayRef<Value> inputs) {
  if (schema.HasFunction())
    return *schema.GetFunction(
        pickVersion(schema.function_opset_versions(), opset));
  if (!schema.HasContextDependentFunction())
    return std::nullopt;

  // In a function, an input can have a name and still be absent.
  std::vector<onnx::TypeProto> types;
  node.clear_input();
  for (Value input : inputs) {
    node.add_input(input ? "present" : "");
    types.push_back(describeInput(input));
  }
  encodeNamesInGraphs(node);
  onnx::FunctionProto body;
  if (!schema.BuildContextDependentFunction(
          onnx::FunctionBodyBuildContextImpl(node, types), body,
          pickVersion(schema.context_dependent_function_opset_versions(),
                      opset)))
    return std::nullopt;
  return body;
}

llvm::Expected<Function> q::getSchemaBody(const onnx::NodeProto &node,
                                          int opset, ArrayRef<Value> inputs) {
  const onnx::OpSchema *schema = onnx::OpSchemaRegistry::Schema(
      node.op_type(), opset,
      isDefaultDomain(node.domain()) ? "" : node.domain());
  std::optional<onnx::FunctionProto> body;
  try {
    if (schema)
      body = buildSchemaBody(*schema, node, opset, inputs);
  } catch (const std::exception &exception) {
    return makeError("invalid in opset {0}: {1}", opset,
                     joinLines(exception.what()));
  }
  if (!body)
    return makeError("not supported with these inputs and attributes in opset "
                     "{0}",
                     opset);

  AttributeMap defaults;
  for (const auto &[name, attribute] : schema->attributes())
    if (attribute.default_value.type() != onnx::AttributeProto::UNDEFINED)
      defaults[name] = &attribute.default_value;
  // A body that is older than its operator must take the operator's types.
  int own = std::max(static_cast<int>(getOpsetOf(*body, opset)),
                     schema->since_version());
  return bindAttributes(node, std::move(*body), defaults, own);
}

static LogicalResult importFromBody(Node &node) { return node.importBody(); }

void q::addBodyRules(RuleTable &rules) {
  for (const onnx::OpSchema &schema : onnx::OpSchemaRegistry::get_all_schemas())
    if ((schema.HasFunction() || schema.HasContextDependentFunction()) &&
        getExcludedFamily(schema.domain(), schema.Name()).empty())
      rules.try_emplace(getRuleName(schema.domain(), schema.Name()),
                        importFromBody);
}
