//===- CustomRules.cpp - The rules that a context has been given ----------===//

#include "CustomRules.h"

#include "Protos.h"

using namespace mlir;
using namespace mlir::q;

//===----------------------------------------------------------------------===//
// Registration
//===----------------------------------------------------------------------===//

namespace {
/// Keeps a context's rules in its `q` dialect.
struct CustomRuleTable : DialectInterface::Base<CustomRuleTable> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CustomRuleTable)
  explicit CustomRuleTable(Dialect *dialect) : Base(dialect) {}

  llvm::StringMap<ImportRule> rules;
};

struct CustomRuleExtension : DialectExtension<CustomRuleExtension, QDialect> {
  CustomRuleExtension(std::string name, ImportRule rule)
      : name(std::move(name)), rule(std::move(rule)) {}

  void apply(MLIRContext *, QDialect *dialect) const final {
    if (!dialect->getRegisteredInterface<CustomRuleTable>())
      dialect->addInterface<CustomRuleTable>();
    dialect->getRegisteredInterface<CustomRuleTable>()->rules[name] = rule;
  }

  /// A registry keeps one extension of each ID, and copies share theirs.
  std::shared_ptr<SelfOwningTypeID> id = std::make_shared<SelfOwningTypeID>();
  std::string name;
  ImportRule rule;
};
} // namespace

void q::addImportRule(DialectRegistry &registry, StringRef domain,
                      StringRef opType, ImportRule rule) {
  auto extension = std::make_unique<CustomRuleExtension>(
      getRuleName(domain, opType), std::move(rule));
  TypeID id = *extension->id;
  registry.addExtension(id, std::move(extension));
}

const ImportRule *q::findCustomRule(MLIRContext *context, StringRef name) {
  auto *table = context->getOrLoadDialect<QDialect>()
                    ->getRegisteredInterface<CustomRuleTable>();
  if (!table)
    return nullptr;
  auto found = table->rules.find(name);
  return found == table->rules.end() ? nullptr : &found->second;
}

//===----------------------------------------------------------------------===//
// What a rule sees
//===----------------------------------------------------------------------===//

struct ImportNode::Impl {
  using AttrType = onnx::AttributeProto::AttributeType;

  /// Reports an attribute of another type, for which a fallback would stand in.
  Node &expect(StringRef name, AttrType type) {
    auto describe = [](AttrType type) {
      return StringRef(onnx::AttributeProto::AttributeType_Name(type)).lower();
    };
    for (const onnx::AttributeProto &attribute : proto.attribute()) {
      if (attribute.name() != name || attribute.type() == type)
        continue;
      node.error() << "expected attribute '" << name << "' to be of type "
                   << describe(type) << ", got " << describe(attribute.type());
      hasWrongAttr = true;
    }
    return node;
  }

  Node &node;
  const onnx::NodeProto &proto;
  int64_t opset;
  bool hasWrongAttr = false;
};

LogicalResult q::applyCustomRule(const ImportRule &rule, Node &node,
                                 const onnx::NodeProto &proto, int64_t opset) {
  OpBuilder::InsertionGuard guard(node.builder());
  ImportNode::Impl impl{node, proto, opset};
  ImportNode view(impl);
  return success(succeeded(rule(view)) && !impl.hasWrongAttr);
}

int64_t ImportNode::getOpset() const { return impl.opset; }
GraphBuilder &ImportNode::getBuilder() const { return impl.node.builder(); }

LogicalResult ImportNode::checkInputs(size_t required, size_t optional) const {
  size_t count = getInputs().size();
  if (count > required && count - required > optional)
    return emitError() << "expected at most " << required + optional
                       << " inputs, got " << count;
  for (size_t i : llvm::seq(required))
    if (!getInput(i))
      return emitError() << "input " << i << " is missing";
  return success();
}

ArrayRef<Value> ImportNode::getInputs() const { return impl.node.inputs(); }
Value ImportNode::getInput(size_t i) const { return impl.node.input(i); }

FailureOr<Tensor> ImportNode::getConstantInput(size_t i) const {
  if (!getInput(i))
    return emitError() << "input " << i << " is missing";
  return impl.node.constantInput(i);
}

FailureOr<SmallVector<Value>> ImportNode::broadcast(ValueRange tensors) const {
  if (failed(impl.node.track()))
    return failure();
  return impl.node.broadcastTogether(tensors);
}

bool ImportNode::hasAttr(StringRef name) const {
  return impl.node.hasAttr(name);
}

int64_t ImportNode::getIntAttr(StringRef name, int64_t fallback) {
  return impl.expect(name, onnx::AttributeProto::INT).intAttr(name, fallback);
}

double ImportNode::getFloatAttr(StringRef name, double fallback) {
  return impl.expect(name, onnx::AttributeProto::FLOAT)
      .floatAttr(name, fallback);
}

StringRef ImportNode::getStringAttr(StringRef name, StringRef fallback) {
  return impl.expect(name, onnx::AttributeProto::STRING)
      .stringAttr(name, fallback);
}

SmallVector<int64_t> ImportNode::getIntsAttr(StringRef name) {
  return impl.expect(name, onnx::AttributeProto::INTS).intsAttr(name);
}

SmallVector<double> ImportNode::getFloatsAttr(StringRef name) {
  return impl.expect(name, onnx::AttributeProto::FLOATS).floatsAttr(name);
}

SmallVector<StringRef> ImportNode::getStringsAttr(StringRef name) {
  return impl.expect(name, onnx::AttributeProto::STRINGS).stringsAttr(name);
}

FailureOr<Tensor> ImportNode::getTensorAttr(StringRef name) {
  if (!hasAttr(name))
    return emitError() << "attribute '" << name << "' is missing";
  impl.expect(name, onnx::AttributeProto::TENSOR);
  if (impl.hasWrongAttr)
    return failure();
  return impl.node.tensorAttr(name);
}

void ImportNode::ignoreAttr(StringRef name) { impl.node.ignoreAttrs(name); }

size_t ImportNode::getNumOutputs() const { return impl.node.getNumOutputs(); }

LogicalResult ImportNode::define(ValueRange outputs) {
  for (auto [i, output] : llvm::enumerate(outputs))
    if (output && !(isa<RankedTensorType>(output.getType()) &&
                    toElementType(elementTypeOf(output))))
      return emitError() << "expected the rule to make output " << i
                         << " a ranked tensor of a type that ONNX has, got "
                         << output.getType();
  return impl.node.define(outputs);
}
