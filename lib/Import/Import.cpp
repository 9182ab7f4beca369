//===- Import.cpp - Walks an ONNX graph -----------------------------------===//

#include "QDialect/Import/Import.h"

#include "Node.h"
#include "PartialEvaluator.h"
#include "Protos.h"
#include "QDialect/Dialect/IR/Nodes.h"
#include "QDialect/Support/Error.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::q;

/// Before this, broadcasting followed other rules.
static constexpr int kOldestOpset = 7;

static const RuleTable &getRules() {
  static const RuleTable rules = [] {
    RuleTable table;
    for (auto add : {addContractionRules, addDataRules, addOperatorFormRules,
                     addPointwiseRules, addQuantizationRules, addReductionRules,
                     addResizeRules, addShapeRules})
      add(table);
    return table;
  }();
  return rules;
}

SmallVector<StringRef> q::getSupportedOperators() {
  auto names = llvm::to_vector(getRules().keys());
  llvm::sort(names);
  return names;
}

static bool isDefaultDomain(StringRef domain) {
  return domain.empty() || domain == "ai.onnx";
}

static std::string getRuleName(const onnx::NodeProto &node) {
  return isDefaultDomain(node.domain()) ? node.op_type()
                                        : node.domain() + "." + node.op_type();
}

/// Names are optional, so a node without one goes by its first output.
static NodeId identify(const onnx::NodeProto &node) {
  bool isNamed = !node.name().empty() || node.output().empty();
  return {isNamed ? node.name() : node.output(0), node.op_type()};
}

static llvm::Expected<int> findOpset(const onnx::ModelProto &model) {
  for (const onnx::OperatorSetIdProto &opset : model.opset_import()) {
    if (!isDefaultDomain(opset.domain()))
      continue;
    if (opset.version() < kOldestOpset || opset.version() > getNewestOpset())
      return makeError("expected an opset from {0} to {1}, got {2}",
                       kOldestOpset, getNewestOpset(), opset.version());
    return static_cast<int>(opset.version());
  }
  return makeError("the model names no opset; it may be truncated");
}

/// Lists all unsupported operators at once.
static llvm::Error checkOperators(const onnx::GraphProto &graph) {
  std::map<std::string, SmallVector<NodeId>> unsupported;
  for (const onnx::NodeProto &node : graph.node())
    if (std::string name = getRuleName(node); !getRules().contains(name))
      unsupported[name].push_back(identify(node));
  llvm::Error errors = llvm::Error::success();
  for (const auto &[name, nodes] : unsupported) {
    std::string others;
    if (nodes.size() > 1)
      others = " and " + std::to_string(nodes.size() - 1) + " more";
    errors = joinErrors(std::move(errors),
                        makeError("unsupported operator {0}, in node '{1}'{2}",
                                  name, nodes.front().name, others));
  }
  return errors;
}

namespace {
class GraphImporter {
public:
  GraphImporter(const onnx::GraphProto &graph, int opset, StringRef path,
                func::FuncOp function)
      : graph(graph), function(function),
        b(function.getLoc(), function.getContext()), sizes(b), contents(b),
        tensors(path), state{b, sizes, contents, tensors, getRules(), opset} {
    b.setInsertionPointToEnd(function.addEntryBlock());
  }

  llvm::Error run();

private:
  llvm::Error addInput(const onnx::ValueInfoProto &input);
  void nameAxis(BlockArgument argument, int64_t axis, StringRef name);
  llvm::Error addNode(const onnx::NodeProto &proto);
  llvm::Error applyRule(Node &node, Rule rule);
  LogicalResult verifyAndTrack(Operation *op);
  llvm::Expected<Value> lookUp(StringRef name);
  llvm::Error define(StringRef name, Value value);
  llvm::Error addOutputs();

  const onnx::GraphProto &graph;
  func::FuncOp function;
  GraphBuilder b;
  SizeTracker sizes;
  PartialEvaluator contents;
  TensorReader tensors;
  GraphState state;

  llvm::StringMap<const onnx::TensorProto *> initializers;
  llvm::StringMap<Value> values;
  llvm::StringMap<NodeId> missingOutputs;
  llvm::StringMap<Size> namedSizes;
  SmallVector<DictionaryAttr> argumentAttrs;
};
} // namespace

llvm::Error GraphImporter::define(StringRef name, Value value) {
  if (initializers.contains(name) || !values.try_emplace(name, value).second)
    return makeError("'{0}' is defined twice", name);
  return llvm::Error::success();
}

llvm::Expected<Value> GraphImporter::lookUp(StringRef name) {
  if (Value value = values.lookup(name))
    return value;
  if (auto missing = missingOutputs.find(name); missing != missingOutputs.end())
    return makeError("output '{0}' of {1} is not supported", name,
                     missing->second.describe());
  // Initializers are read on first use, so unused ones may be of any type.
  const onnx::TensorProto *initializer = initializers.lookup(name);
  if (!initializer)
    return makeError("'{0}' is not defined by an input, an initializer or an "
                     "earlier node",
                     name);
  llvm::Expected<Tensor> tensor = tensors.read(*initializer);
  if (!tensor)
    return addSubject("initializer '" + name + "'", tensor.takeError());
  // Only some characters may be in a resource's key.
  std::string key = "_" + name.str();
  std::ranges::replace_if(key, std::not_fn(llvm::isAlnum), '_');
  ElementsAttr value = tensor->toAttr(b.getContext(), key);
  return values[name] = ConstantOp::create(
             b, NameLoc::get(b.getStringAttr(name)), value.getType(), value);
}

/// Axes of one name share a size, which is checked on entry.
void GraphImporter::nameAxis(BlockArgument argument, int64_t axis,
                             StringRef name) {
  Size size = sizes.getDim(argument, axis);
  auto [first, isNew] = namedSizes.try_emplace(name, size);
  if (isNew)
    return;
  sizes.setDim(argument, axis, first->second);
  b.checkSizes(size, ShapeRules::Requirement::Equal, first->second,
               "the inputs disagree on dimension '" + name + "'");
}

llvm::Error GraphImporter::addInput(const onnx::ValueInfoProto &input) {
  if (!input.type().has_tensor_type() ||
      !input.type().tensor_type().has_shape())
    return makeError("expected a tensor of known rank");
  const onnx::TypeProto::Tensor &declared = input.type().tensor_type();
  llvm::Expected<ElementType> type = convertElementType(declared.elem_type());
  if (!type)
    return type.takeError();

  SmallVector<int64_t> shape;
  SmallVector<int64_t> knownSizes;
  SmallVector<StringRef> axisNames;
  for (const auto &dim : declared.shape().dim()) {
    // Some exporters write an unknown size as -1, or name it "?".
    bool isKnown = dim.has_dim_value() && dim.dim_value() >= 0;
    shape.push_back(isKnown ? dim.dim_value() : ShapedType::kDynamic);
    knownSizes.push_back(isKnown ? dim.dim_value() : 1);
    axisNames.push_back(dim.dim_param() == "?" ? ""
                                               : StringRef(dim.dim_param()));
  }
  if (!countElements(knownSizes))
    return makeError("{0} is too large", describeTensor(*type, shape));

  b.setLoc(NameLoc::get(b.getStringAttr(input.name())));
  BlockArgument argument = function.front().addArgument(
      RankedTensorType::get(shape, toMLIRType(*type, b.getContext())),
      b.getLoc());
  NamedAttrList attrs;
  attrs.set(kNameAttr, b.getStringAttr(input.name()));
  for (auto [axis, name] : llvm::enumerate(axisNames)) {
    if (name.empty())
      continue;
    attrs.set(kAxisNamesAttr, b.getStrArrayAttr(axisNames));
    nameAxis(argument, static_cast<int64_t>(axis), name);
  }
  argumentAttrs.push_back(attrs.getDictionary(b.getContext()));
  return define(input.name(), argument);
}

LogicalResult GraphImporter::verifyAndTrack(Operation *op) {
  if (failed(verify(op)))
    return failure();
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(op);
  sizes.visit(op);
  if (auto shaped = dyn_cast<ShapedOpInterface>(op))
    contents.visit(shaped);
  return success();
}

llvm::Error GraphImporter::applyRule(Node &node, Rule rule) {
  ErrorCollector errors(b.getContext());
  Block &block = function.front();
  Operation *previous = block.empty() ? nullptr : &block.back();
  if (failed(rule(node)) || failed(node.checkAttrsWereRead()))
    return errors.take();
  auto first = previous ? std::next(previous->getIterator()) : block.begin();
  for (Operation &op : llvm::make_range(first, block.end()))
    if (failed(verifyAndTrack(&op)))
      return errors.take();
  return llvm::Error::success();
}

llvm::Error GraphImporter::addNode(const onnx::NodeProto &proto) {
  SmallVector<Value> inputs;
  SmallVector<Type> types;
  for (const std::string &name : proto.input()) {
    llvm::Expected<Value> value = name.empty() ? Value() : lookUp(name);
    if (!value)
      return value.takeError();
    inputs.push_back(*value);
    types.push_back(*value ? elementTypeOf(*value) : Type());
  }
  // libonnx describes no other domain, so their rules check for themselves.
  if (isDefaultDomain(proto.domain()))
    if (llvm::Error error = checkAgainstSchema(proto, state.opset, types))
      return error;

  b.setLoc(identify(proto).getLocation(b.getContext()));
  Node node(proto, inputs, state);
  if (llvm::Error error = applyRule(node, getRules().at(getRuleName(proto))))
    return error;
  for (auto [i, name] : llvm::enumerate(proto.output())) {
    // An output that the rule lacks is a problem only if something reads it.
    if (i >= node.getOutputs().size())
      missingOutputs[name] = identify(proto);
    else if (llvm::Error error = name.empty()
                                     ? llvm::Error::success()
                                     : define(name, node.getOutputs()[i]))
      return error;
  }
  return llvm::Error::success();
}

llvm::Error GraphImporter::addOutputs() {
  SmallVector<Value> results;
  SmallVector<DictionaryAttr> resultAttrs;
  for (const onnx::ValueInfoProto &output : graph.output()) {
    llvm::Expected<Value> value = lookUp(output.name());
    if (!value)
      return addSubject("output '" + output.name() + "'", value.takeError());
    results.push_back(*value);
    resultAttrs.push_back(b.getDictionaryAttr(
        b.getNamedAttr(kNameAttr, b.getStringAttr(output.name()))));
  }
  if (results.empty())
    return makeError("the graph has no outputs");
  func::ReturnOp::create(b, function.getLoc(), results);
  function.setType(b.getFunctionType(function.front().getArgumentTypes(),
                                     ValueRange(results).getTypes()));
  function.setAllArgAttrs(argumentAttrs);
  function.setAllResultAttrs(resultAttrs);
  return llvm::Error::success();
}

llvm::Error GraphImporter::run() {
  for (const onnx::TensorProto &initializer : graph.initializer())
    if (!initializers.try_emplace(initializer.name(), &initializer).second)
      return makeError("initializer '{0}' is defined twice",
                       initializer.name());
  for (const onnx::ValueInfoProto &input : graph.input())
    if (!initializers.contains(input.name()))
      if (llvm::Error error = addInput(input))
        return addSubject("input '" + input.name() + "'", std::move(error));
  for (const onnx::NodeProto &node : graph.node())
    if (llvm::Error error = addNode(node))
      return addSubject(identify(node).describe(), std::move(error));
  if (llvm::Error error = addOutputs())
    return error;
  eraseUnusedOps(function);
  return llvm::Error::success();
}

llvm::Expected<OwningOpRef<ModuleOp>>
q::importOnnx(llvm::MemoryBufferRef file, MLIRContext *context,
              SmallVectorImpl<Location> *nodes) {
  onnx::ModelProto model;
  if (llvm::Error error = parseModel(file.getBuffer(), model))
    return error;
  llvm::Expected<int> opset = findOpset(model);
  if (!opset)
    return opset.takeError();
  if (llvm::Error error = checkOperators(model.graph()))
    return error;

  context->loadDialect<QDialect, cf::ControlFlowDialect, func::FuncDialect>();
  OpBuilder b(context);
  OwningOpRef<ModuleOp> module = ModuleOp::create(b.getUnknownLoc());
  b.setInsertionPointToEnd(module->getBody());
  auto function = b.create<func::FuncOp>(b.getUnknownLoc(), "main",
                                         b.getFunctionType({}, {}));
  if (llvm::Error error = GraphImporter(model.graph(), *opset,
                                        file.getBufferIdentifier(), function)
                              .run())
    return error;
  if (nodes)
    for (const onnx::NodeProto &node : model.graph().node())
      nodes->push_back(identify(node).getLocation(context));
  return module;
}
