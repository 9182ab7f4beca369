//===- Import.cpp - Walks an ONNX graph -----------------------------------===//

#include "QDialect/Import/Import.h"

#include "Node.h"
#include "NodeOrder.h"
#include "PartialEvaluator.h"
#include "QDialect/Dialect/IR/Nodes.h"
#include "QDialect/Import/Schema.h"
#include "QDialect/Support/Error.h"
#include "QDialect/Support/Marks.h"
#include "TensorReader.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::q;

static std::string getRuleName(const onnx::NodeProto &node) {
  return getRuleName(node.domain(), node.op_type());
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
  if (!model.opset_import().empty() &&
      llvm::none_of(model.graph().node(), [](const onnx::NodeProto &node) {
        return isDefaultDomain(node.domain());
      }))
    return getNewestOpset();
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

/// The name of each axis, or "". Some exporters write "?" for none.
static SmallVector<StringRef> getAxisNames(const onnx::ValueInfoProto &value) {
  return llvm::map_to_vector(
      value.type().tensor_type().shape().dim(), [](const auto &dim) {
        return dim.dim_param() == "?" ? "" : StringRef(dim.dim_param());
      });
}

/// Whether `value` is a scalar float32 constant, repeated and rearranged.
static bool isFloat32Fill(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op || !op->hasTrait<MovesData>() || !elementTypeOf(value).isF32())
    return false;
  while (op && op->hasTrait<MovesData>())
    op = (value = op->getOperand(0)).getDefiningOp();
  return isa_and_present<ConstantOp>(op) && rankOf(value) == 0;
}

namespace {
class GraphImporter {
public:
  GraphImporter(const onnx::ModelProto &model, int opset, StringRef path,
                func::FuncOp function)
      : graph(model.graph()), function(function),
        b(function.getLoc(), function.getContext()), sizes(b), contents(b),
        tensors(path), state{b,
                             sizes,
                             contents,
                             tensors,
                             getRules(),
                             opset,
                             model.producer_name(),
                             model.producer_version()} {
    b.setInsertionPointToEnd(function.addEntryBlock());
  }

  llvm::Error run();

private:
  llvm::Error addInput(const onnx::ValueInfoProto &input);
  void nameAxis(BlockArgument argument, int64_t axis, StringRef name);
  llvm::Error addNode(const onnx::NodeProto &proto);
  llvm::Error checkInputs(const onnx::NodeProto &proto, const Rule &rule,
                          MutableArrayRef<Value> inputs);
  llvm::Error applyRule(Node &node, const Rule &rule);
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
  bool hasWarnedOfBFloat16 = false;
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
    return makeError("'{0}' is not defined by an input, an initializer or a "
                     "node, or depends on itself",
                     name);
  llvm::Expected<Tensor> tensor = tensors.read(*initializer);
  if (!tensor)
    return addSubject("initializer '" + name + "'", tensor.takeError());
  ElementsAttr value = tensor->toAttr(b.getContext(), name);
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
  SmallVector<StringRef> axisNames = getAxisNames(input);
  for (const auto &dim : declared.shape().dim()) {
    // Some exporters write an unknown size as -1.
    bool isKnown = dim.has_dim_value() && dim.dim_value() >= 0;
    shape.push_back(isKnown ? dim.dim_value() : ShapedType::kDynamic);
    knownSizes.push_back(isKnown ? dim.dim_value() : 1);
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
  contents.visit(argument);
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

llvm::Error GraphImporter::applyRule(Node &node, const Rule &rule) {
  ErrorCollector errors(b.getContext());
  Block &block = function.front();
  Operation *previous = block.empty() ? nullptr : &block.back();
  if (failed(rule.import(node)) || failed(node.checkAttrsWereRead()))
    return errors.take();
  auto first = previous ? std::next(previous->getIterator()) : block.begin();
  for (Operation &op : llvm::make_range(first, block.end())) {
    if (rule.isQuantizer && isa<ElementwiseOp, CastOp, ReduceOp, PoolOp>(op))
      op.setAttr(kQuantizerAttr, b.getUnitAttr());
    if (failed(verifyAndTrack(&op)))
      return errors.take();
  }
  return llvm::Error::success();
}

llvm::Error GraphImporter::checkInputs(const onnx::NodeProto &proto,
                                       const Rule &rule,
                                       MutableArrayRef<Value> inputs) {
  auto types = llvm::map_to_vector(inputs, [](Value input) {
    return input ? elementTypeOf(input) : Type();
  });
  // libonnx describes no other domain, so their rules check for themselves.
  llvm::Error error = isDefaultDomain(proto.domain()) && rule.hasSchema
                          ? checkAgainstSchema(proto, state.opset, types)
                          : llvm::Error::success();

  // Converters that turn each float32 initializer into bfloat16 leave the opset
  // and ConstantOfShape as they were.
  Type bfloat16 = b.getBF16Type();
  if (error && llvm::is_contained(types, bfloat16) &&
      !StringRef(proto.op_type()).ends_with_insensitive("quantizelinear")) {
    SmallVector<Type> before;
    for (auto [input, type] : llvm::zip(inputs, types)) {
      if (type && type.isF32() && !isFloat32Fill(input))
        return error;
      before.push_back(type == bfloat16 ? b.getF32Type() : type);
    }
    if (errorToBool(checkAgainstSchema(proto, state.opset, before)))
      return error;
    std::string problem =
        toString(std::exchange(error, llvm::Error::success()));
    if (!std::exchange(hasWarnedOfBFloat16, true))
      b.emitWarning() << problem << "; taking bfloat16 wherever float may be";
    for (Value &input : inputs) {
      if (input && isFloat32Fill(input)) {
        input = b.cast(input, bfloat16);
        (void)verifyAndTrack(input.getDefiningOp());
      }
    }
  }
  Type data = rule.dataInput < types.size() ? types[rule.dataInput] : nullptr;
  if (!error && data && !rule.takes(data))
    return makeError("an input of {0} is not supported",
                     getOnnxName(*toElementType(data)));
  return error;
}

llvm::Error GraphImporter::addNode(const onnx::NodeProto &proto) {
  SmallVector<Value> inputs;
  for (const std::string &name : proto.input()) {
    llvm::Expected<Value> value = name.empty() ? Value() : lookUp(name);
    if (!value)
      return value.takeError();
    inputs.push_back(*value);
  }

  b.setLoc(identify(proto).getLocation(b.getContext()));
  const Rule &rule = getRules().at(getRuleName(proto));
  if (llvm::Error error = checkInputs(proto, rule, inputs))
    return error;
  Node node(proto, inputs, state);
  if (llvm::Error error = applyRule(node, rule))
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
    NamedAttrList attrs;
    attrs.set(kNameAttr, b.getStringAttr(output.name()));
    if (SmallVector<StringRef> names = getAxisNames(output);
        std::ssize(names) == rankOf(*value) &&
        !llvm::all_of(names, std::mem_fn(&StringRef::empty)))
      attrs.set(kAxisNamesAttr, b.getStrArrayAttr(names));
    resultAttrs.push_back(attrs.getDictionary(b.getContext()));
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
  for (const onnx::NodeProto *node : orderNodes(graph))
    if (llvm::Error error = addNode(*node))
      return addSubject(identify(*node).describe(), std::move(error));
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
  NamedAttrList metadata;
  for (const onnx::StringStringEntryProto &entry : model.metadata_props())
    if (!entry.key().empty())
      metadata.set(entry.key(), b.getStringAttr(entry.value()));
  if (!metadata.empty())
    (*module)->setAttr(kMetadataAttr, metadata.getDictionary(context));
  b.setInsertionPointToEnd(module->getBody());
  auto function = b.create<func::FuncOp>(b.getUnknownLoc(), "main",
                                         b.getFunctionType({}, {}));
  if (llvm::Error error =
          GraphImporter(model, *opset, file.getBufferIdentifier(), function)
              .run())
    return error;
  if (nodes)
    for (const onnx::NodeProto &node : model.graph().node())
      nodes->push_back(identify(node).getLocation(context));
  return module;
}
