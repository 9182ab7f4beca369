//===- GraphImporter.cpp - Applies the rules to a graph's nodes -----------===//

#include "GraphImporter.h"

#include "CustomRules.h"
#include "Functions.h"
#include "NodeOrder.h"
#include "QDialect/Import/Schema.h"
#include "QDialect/Support/Error.h"
#include "QDialect/Support/Marks.h"
#include "mlir/IR/Verifier.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::q;

/// Calls can nest and multiply, so a small file could exhaust stack or time.
static constexpr size_t kMaxNesting = 48;
static constexpr int64_t kMaxNestedNodes = int64_t{1} << 18;

GraphImporter::GraphImporter(const onnx::ModelProto &model, int opset,
                             StringRef path, Block &entry, Location location)
    : model(model), entry(entry), b(location, &entry, entry.end()), sizes(b),
      contents(b), tensors(path), functions(model),
      state{b,
            sizes,
            contents,
            tensors,
            getRules(),
            *this,
            opset,
            model.producer_name(),
            model.producer_version()} {}

//===----------------------------------------------------------------------===//
// Names
//===----------------------------------------------------------------------===//

llvm::Error Scope::addInitializers(const onnx::GraphProto &graph) {
  for (const onnx::TensorProto &initializer : graph.initializer())
    if (!initializers.try_emplace(initializer.name(), &initializer).second)
      return makeError("initializer '{0}' is defined twice",
                       initializer.name());
  return llvm::Error::success();
}

static llvm::Error checkRank(StringRef name, int64_t rank) {
  if (rank <= kMaxRank)
    return llvm::Error::success();
  return makeError("'{0}' has rank {1}, and the limit is {2}", name, rank,
                   kMaxRank);
}

llvm::Error Scope::define(StringRef name, Value value) {
  if (llvm::Error error = checkRank(name, value ? rankOf(value) : 0))
    return error;
  if (initializers.contains(name) || !values.try_emplace(name, value).second)
    return makeError("'{0}' is defined twice", name);
  return llvm::Error::success();
}

llvm::Expected<Value>
GraphImporter::readInitializer(const onnx::TensorProto &initializer) {
  StringRef name = initializer.name();
  if (llvm::Error error = checkRank(name, initializer.dims_size()))
    return error;
  llvm::Expected<Tensor> tensor = tensors.read(initializer);
  if (!tensor)
    return addSubject("initializer '" + name + "'", tensor.takeError());
  // Its next reader may be outside the region of its first.
  OpBuilder::InsertionGuard guard(b);
  if (b.getInsertionBlock() != &entry)
    b.setInsertionPointToStart(&entry);
  ElementsAttr value = tensor->toAttr(b.getContext(), name);
  return ConstantOp::create(b, NameLoc::get(b.getStringAttr(name)),
                            value.getType(), value);
}

llvm::Expected<Value> GraphImporter::lookUp(Scope &scope, StringRef name) {
  for (Scope *owner = &scope; owner; owner = owner->parent) {
    if (auto known = owner->values.find(name); known != owner->values.end())
      return known->second;
    if (auto missing = owner->missingOutputs.find(name);
        missing != owner->missingOutputs.end())
      return makeError("output '{0}' of {1} is not supported", name,
                       missing->second.describe());
    // Initializers are read on first use, so unused ones may be of any type.
    if (const onnx::TensorProto *proto = owner->initializers.lookup(name)) {
      llvm::Expected<Value> value = readInitializer(*proto);
      if (value)
        owner->values[name] = *value;
      return value;
    }
  }
  return makeError("'{0}' is not defined by an input, an initializer or a "
                   "node, or depends on itself",
                   name);
}

llvm::Expected<SmallVector<Value>>
GraphImporter::lookUpOutputs(Scope &scope, const onnx::GraphProto &graph) {
  SmallVector<Value> results;
  for (const onnx::ValueInfoProto &output : graph.output()) {
    llvm::Expected<Value> value = lookUp(scope, output.name());
    if (!value)
      return addSubject("output '" + output.name() + "'", value.takeError());
    if (!*value)
      return makeError("output '{0}' is an absent input", output.name());
    results.push_back(*value);
  }
  return results;
}

//===----------------------------------------------------------------------===//
// Nodes
//===----------------------------------------------------------------------===//

/// Whether `value` is a scalar float32 constant, repeated and rearranged.
static bool isFloat32Fill(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op || !op->hasTrait<MovesData>() || !elementTypeOf(value).isF32())
    return false;
  while (op && op->hasTrait<MovesData>())
    op = (value = op->getOperand(0)).getDefiningOp();
  return isa_and_present<ConstantOp>(op) && rankOf(value) == 0;
}

llvm::Error GraphImporter::checkInputs(const onnx::NodeProto &proto,
                                       const Rule &rule,
                                       MutableArrayRef<Value> inputs) {
  auto types = llvm::map_to_vector(inputs, [](Value input) {
    return input ? elementTypeOf(input) : Type();
  });
  llvm::Error error = rule.hasSchema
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
    for (Value &input : inputs)
      if (input && isFloat32Fill(input))
        input = b.cast(input, bfloat16);
    (void)trackNewOps();
  }
  Type data = rule.dataInput < types.size() ? types[rule.dataInput] : nullptr;
  if (!error && data && !rule.takes(data))
    return makeError("an input of {0} is not supported",
                     getOnnxName(*toElementType(data)));
  return error;
}

LogicalResult GraphImporter::track(Block &block) {
  Operation *last = lastTracked.lookup(&block);
  auto first = last ? std::next(last->getIterator()) : block.begin();
  OpBuilder::InsertionGuard guard(b);
  for (Operation &op : llvm::make_range(first, block.end())) {
    if (isInQuantizer && isa<ElementwiseOp, CastOp, ReduceOp, PoolOp>(op))
      op.setAttr(kQuantizerAttr, b.getUnitAttr());
    for (Region &region : op.getRegions())
      for (Block &nested : region)
        if (failed(track(nested)))
          return failure();
    // Control flow is checked against what is around it, which is unfinished.
    if (!op.hasTrait<OpTrait::IsTerminator>() && op.getNumRegions() == 0 &&
        failed(verify(&op)))
      return failure();
    b.setInsertionPoint(&op);
    sizes.visit(&op);
    if (auto shaped = dyn_cast<ShapedOpInterface>(op))
      contents.visit(shaped);
    lastTracked[&block] = &op;
  }
  return success();
}

int64_t GraphImporter::getOpset(StringRef domain) const {
  if (isDefaultDomain(domain))
    return state.opset;
  for (const auto *opsets :
       {callee ? &callee->opset_import() : nullptr, &model.opset_import()})
    if (opsets)
      for (const onnx::OperatorSetIdProto &opset : *opsets)
        if (opset.domain() == domain)
          return opset.version();
  return 1;
}

llvm::Expected<SmallVector<Value>>
GraphImporter::applyRule(const onnx::NodeProto &proto,
                         MutableArrayRef<Value> inputs) {
  std::string name = getRuleName(proto.domain(), proto.op_type());
  const ImportRule *custom = findCustomRule(b.getContext(), name);
  Rule rule = custom ? Rule() : getRules().lookup(name);
  if (!custom && !rule.import)
    return importCall(proto, inputs);
  if (!custom)
    if (llvm::Error error = checkInputs(proto, rule, inputs))
      return error;
  llvm::SaveAndRestore mark(isInQuantizer, rule.isQuantizer);
  ErrorCollector errors(b.getContext());
  Node node(proto, inputs, state);
  LogicalResult result =
      custom ? applyCustomRule(*custom, node, proto, getOpset(proto.domain()))
             : rule.import(node);
  if (succeeded(result) && succeeded(node.checkAttrsWereRead()) &&
      succeeded(trackNewOps()))
    return llvm::to_vector_of<Value>(node.getOutputs());
  std::string message = toString(errors.take());
  return llvm::createStringError(
      message.empty() ? "its import rule failed without a message" : message);
}

llvm::Error GraphImporter::addNode(const onnx::NodeProto &proto) {
  if (depth > 0 && ++nestedNodes > kMaxNestedNodes)
    return makeError("functions and subgraphs expand to more than {0} nodes",
                     kMaxNestedNodes);
  SmallVector<Value> inputs;
  for (const std::string &name : proto.input()) {
    llvm::Expected<Value> value =
        name.empty() ? Value() : lookUp(*current, name);
    if (!value)
      return value.takeError();
    inputs.push_back(*value);
  }

  // What a function's nodes build goes by the node that calls it.
  if (!callee)
    b.setLoc(identify(proto).getLocation(b.getContext()));
  llvm::Expected<SmallVector<Value>> outputs = applyRule(proto, inputs);
  if (!outputs)
    return outputs.takeError();

  for (auto [i, name] : llvm::enumerate(proto.output())) {
    if (name.empty())
      continue;
    // An output that the rule lacks is a problem only if something reads it.
    if (i >= outputs->size() || !(*outputs)[i])
      current->missingOutputs[name] = identify(proto);
    else if (llvm::Error error = current->define(name, (*outputs)[i]))
      return error;
  }
  return llvm::Error::success();
}

llvm::Error GraphImporter::addNodes(Scope &scope, const NodeList &nodes) {
  // The checks of the model's inputs must keep comparing their own sizes.
  if (!current && !entry.empty())
    lastTracked[&entry] = &entry.back();
  llvm::SaveAndRestore inScope(current, &scope);
  for (const onnx::NodeProto *node : orderNodes(nodes))
    if (llvm::Error error = addNode(*node))
      return addSubject(identify(*node).describe(), std::move(error));
  return llvm::Error::success();
}

//===----------------------------------------------------------------------===//
// Nested graphs
//===----------------------------------------------------------------------===//

llvm::Error GraphImporter::addNestedNodes(Scope &scope, const NodeList &nodes) {
  if (depth == kMaxNesting)
    return makeError("functions and subgraphs nest more than {0} deep",
                     kMaxNesting);
  ErrorCollector errors(b.getContext());
  if (failed(trackNewOps()))
    return errors.take();
  llvm::SaveAndRestore deeper(depth, depth + 1);
  Location location = b.getLoc();
  llvm::Error error = addNodes(scope, nodes);
  b.setLoc(location);
  return error;
}

llvm::Expected<SmallVector<Value>>
GraphImporter::importSubgraph(const onnx::GraphProto &graph,
                              ValueRange arguments) {
  Scope scope(current);
  if (llvm::Error error = scope.addInitializers(graph))
    return error;
  SmallVector<StringRef> names;
  for (const onnx::ValueInfoProto &input : graph.input())
    if (!scope.isInitializer(input.name()))
      names.push_back(input.name());
  if (names.size() != arguments.size())
    return makeError("expected {0} inputs, got {1}", arguments.size(),
                     names.size());
  for (auto [name, argument] : llvm::zip_equal(names, arguments))
    if (llvm::Error error = scope.define(name, argument))
      return error;
  if (llvm::Error error = addNestedNodes(scope, graph.node()))
    return error;
  return lookUpOutputs(scope, graph);
}

llvm::Expected<SmallVector<Value>>
GraphImporter::importFunction(const Function &function,
                              ArrayRef<Value> arguments) {
  const onnx::FunctionProto &body = function.body;
  if (std::ssize(arguments) > body.input_size())
    return makeError("expected at most {0} inputs, got {1}", body.input_size(),
                     arguments.size());
  Scope scope;
  for (auto [i, name] : llvm::enumerate(body.input()))
    if (llvm::Error error =
            scope.define(name, i < arguments.size() ? arguments[i] : Value()))
      return error;
  llvm::SaveAndRestore inFunction(callee, &body);
  llvm::SaveAndRestore inOpset(state.opset, function.opset);
  if (llvm::Error error = addNestedNodes(scope, body.node()))
    return error;
  return llvm::map_to_vector(body.output(), [&](const std::string &name) {
    return scope.values.lookup(name);
  });
}

llvm::Expected<SmallVector<Value>>
GraphImporter::importCall(const onnx::NodeProto &proto,
                          ArrayRef<Value> inputs) {
  const onnx::FunctionProto *called = functions.find(proto);
  if (!called)
    return makeError("unsupported operator {0}",
                     getRuleName(proto.domain(), proto.op_type()));
  llvm::Expected<Function> function = bindCall(proto, *called, state.opset);
  if (!function)
    return function.takeError();
  return importFunction(*function, inputs);
}

LogicalResult Node::track() const { return graph.importer.trackNewOps(); }

const onnx::GraphProto &Node::graphAttr(StringRef name) {
  return readAttr(name, onnx::AttributeProto::GRAPH)->g();
}

LogicalResult Node::importBody() {
  llvm::Expected<Function> function = getSchemaBody(proto, opset(), values);
  if (!function)
    return error() << toString(function.takeError());
  llvm::Expected<SmallVector<Value>> results =
      graph.importer.importFunction(*function, values);
  if (!results)
    return error() << toString(
               addSubject("in ONNX's definition of it", results.takeError()));
  // The schema knows each attribute, and the body has had its pick.
  for (const onnx::AttributeProto &attribute : proto.attribute())
    read.insert(attribute.name());
  return define(*results);
}
