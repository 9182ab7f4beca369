//===- Import.cpp - Makes a module of an ONNX model -----------------------===//

#include "QDialect/Import/Import.h"

#include "Broadcasts.h"
#include "FixedShapes.h"
#include "GraphImporter.h"
#include "QDialect/Import/Schema.h"
#include "QDialect/Support/Error.h"
#include "Regions.h"
#include "SparseTensors.h"
#include "Unsupported.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::q;

/// Whether no operator of the model changed between `opset` and the oldest one.
static bool suitsOldestOpset(const onnx::ModelProto &model, int64_t opset) {
  auto isUnchanged = [&](const onnx::NodeProto &node) {
    std::optional<Schema> schema = Schema::find(node.op_type(), kOldestOpset);
    return isDefaultDomain(node.domain()) && schema &&
           schema->getVersion() <= opset &&
           llvm::none_of(node.attribute(),
                         std::mem_fn(&onnx::AttributeProto::has_g));
  };
  return opset > 0 && llvm::all_of(model.graph().node(), isUnchanged);
}

static llvm::Expected<int> findOpset(const onnx::ModelProto &model) {
  for (const onnx::OperatorSetIdProto &opset : model.opset_import()) {
    if (!isDefaultDomain(opset.domain()))
      continue;
    if (opset.version() < kOldestOpset &&
        suitsOldestOpset(model, opset.version()))
      return kOldestOpset;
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

/// The name of each axis, or "". Some exporters write "?" for none.
static SmallVector<StringRef> getAxisNames(const onnx::ValueInfoProto &value) {
  return llvm::map_to_vector(
      value.type().tensor_type().shape().dim(), [](const auto &dim) {
        return dim.dim_param() == "?" ? "" : StringRef(dim.dim_param());
      });
}

namespace {
/// Makes a function of the model's main graph.
class ModelImporter {
public:
  ModelImporter(const onnx::ModelProto &model, int opset, StringRef path,
                func::FuncOp function)
      : graph(model.graph()), function(function),
        importer(model, opset, path, *function.addEntryBlock(),
                 function.getLoc()),
        b(importer.getState().builder), sizes(importer.getState().sizes),
        contents(importer.getState().contents) {}

  llvm::Error run(bool returnsAll);
  BranchGuess &getBranchGuess() { return importer.getBranchGuess(); }

private:
  llvm::Error addInput(const onnx::ValueInfoProto &input);
  void nameAxis(BlockArgument argument, int64_t axis, StringRef name);
  llvm::Error addOutputs(bool returnsAll);

  const onnx::GraphProto &graph;
  func::FuncOp function;
  GraphImporter importer;
  GraphBuilder &b;
  SizeTracker &sizes;
  PartialEvaluator &contents;

  Scope scope;
  llvm::StringMap<Size> namedSizes;
  SmallVector<DictionaryAttr> argumentAttrs;
};
} // namespace

/// Axes of one name share a size, which is checked on entry.
void ModelImporter::nameAxis(BlockArgument argument, int64_t axis,
                             StringRef name) {
  Size size = sizes.getDim(argument, axis);
  auto [first, isNew] = namedSizes.try_emplace(name, size);
  if (isNew)
    return;
  sizes.setDim(argument, axis, first->second);
  b.checkSizes(size, ShapeRules::Requirement::Equal, first->second,
               "the inputs disagree on dimension '" + name + "'");
}

llvm::Error ModelImporter::addInput(const onnx::ValueInfoProto &input) {
  if (input.type().has_sequence_type() || input.type().has_optional_type() ||
      input.type().has_map_type())
    return makeError("expected a tensor, got {0}, which is out of scope",
                     input.type().has_sequence_type() ? "a sequence"
                     : input.type().has_map_type()    ? "a map"
                                                      : "an optional value");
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
  return scope.define(input.name(), argument);
}

llvm::Error ModelImporter::addOutputs(bool returnsAll) {
  llvm::Expected<SmallVector<Value>> results =
      importer.lookUpOutputs(scope, graph);
  if (!results)
    return results.takeError();
  SmallVector<DictionaryAttr> resultAttrs;
  for (auto [output, value] : llvm::zip_equal(graph.output(), *results)) {
    NamedAttrList attrs;
    attrs.set(kNameAttr, b.getStringAttr(output.name()));
    if (SmallVector<StringRef> names = getAxisNames(output);
        std::ssize(names) == rankOf(value) &&
        !llvm::all_of(names, std::mem_fn(&StringRef::empty)))
      attrs.set(kAxisNamesAttr, b.getStrArrayAttr(names));
    resultAttrs.push_back(attrs.getDictionary(b.getContext()));
  }
  if (results->empty())
    return makeError("the graph has no outputs");
  if (returnsAll) {
    std::map<StringRef, Value> others;
    for (const auto &[name, value] : scope.getValues())
      others[name] = value;
    for (const onnx::ValueInfoProto &output : graph.output())
      others.erase(output.name());
    for (auto [name, value] : others) {
      results->push_back(value);
      resultAttrs.push_back(b.getDictionaryAttr(
          b.getNamedAttr(kNameAttr, b.getStringAttr(name))));
    }
  }
  func::ReturnOp::create(b, function.getLoc(), *results);
  function.setType(b.getFunctionType(function.front().getArgumentTypes(),
                                     ValueRange(*results).getTypes()));
  function.setAllArgAttrs(argumentAttrs);
  function.setAllResultAttrs(resultAttrs);
  return llvm::Error::success();
}

llvm::Error ModelImporter::run(bool returnsAll) {
  if (llvm::Error error = scope.addInitializers(graph))
    return error;
  for (const onnx::ValueInfoProto &input : graph.input())
    if (!scope.isInitializer(input.name()))
      if (llvm::Error error = addInput(input))
        return addSubject("input '" + input.name() + "'", std::move(error));
  if (llvm::Error error = importer.addNodes(scope, graph.node()))
    return error;
  if (llvm::Error error = addOutputs(returnsAll))
    return error;
  contents.replaceChains();
  dropImpossibleStretches(function, b, sizes);
  Draft::eraseAll(function);
  eraseUnusedOps(function);
  return llvm::Error::success();
}

static bool hasDeclaredRanks(func::FuncOp function,
                             const onnx::GraphProto &graph) {
  for (auto [type, output] :
       llvm::zip(function.getResultTypes(), graph.output()))
    if (const onnx::TypeProto::Tensor &declared = output.type().tensor_type();
        declared.has_shape() &&
        declared.shape().dim_size() != cast<ShapedType>(type).getRank())
      return false;
  return true;
}

/// Where branches give different ranks, the rest of the model shows which one
/// it was written for.
static llvm::Expected<OwningOpRef<func::FuncOp>>
importMain(const onnx::ModelProto &model, int opset, StringRef path,
           bool returnsAll, OpBuilder &b) {
  bool hasGuessed = false;
  auto attempt = [&](bool isThen) -> llvm::Expected<OwningOpRef<func::FuncOp>> {
    OwningOpRef<func::FuncOp> function = func::FuncOp::create(
        b.getUnknownLoc(), "main", b.getFunctionType({}, {}));
    ModelImporter importer(model, opset, path, *function);
    importer.getBranchGuess().isThen = isThen;
    llvm::Error error = importer.run(returnsAll);
    hasGuessed = importer.getBranchGuess().wasNeeded;
    if (error)
      return error;
    return function;
  };
  auto first = attempt(/*isThen=*/true);
  if (!hasGuessed || (first && hasDeclaredRanks(**first, model.graph())))
    return first;
  auto second = llvm::expectedToOptional(attempt(/*isThen=*/false));
  if (!second || (first && !hasDeclaredRanks(**second, model.graph())))
    return first;
  consumeError(first.takeError());
  return std::move(*second);
}

static void recordMetadata(const onnx::ModelProto &model, ModuleOp module) {
  Builder b(module);
  NamedAttrList metadata;
  for (const onnx::StringStringEntryProto &entry : model.metadata_props())
    if (!entry.key().empty())
      metadata.set(entry.key(), b.getStringAttr(entry.value()));
  if (!metadata.empty())
    module->setAttr(kMetadataAttr, metadata.getDictionary(b.getContext()));

  NamedAttrList origin;
  auto record = [&](StringRef key, StringRef value) {
    if (!value.empty())
      origin.set(key, b.getStringAttr(value));
  };
  record("producer", model.producer_name());
  record("graph", model.graph().name());
  record("domain", model.domain());
  record("description", model.doc_string());
  record("graph_description", model.graph().doc_string());
  if (model.has_model_version())
    origin.set("version", b.getI64IntegerAttr(model.model_version()));
  if (!origin.empty())
    module->setAttr(kOriginAttr, origin.getDictionary(b.getContext()));
}

static llvm::Expected<OwningOpRef<ModuleOp>>
importModule(llvm::MemoryBufferRef file, MLIRContext *context,
             SmallVectorImpl<Location> *nodes, ArrayRef<std::string> shapes,
             bool returnsAll) {
  onnx::ModelProto model;
  if (llvm::Error error = parseModel(file.getBuffer(), model))
    return error;
  if (llvm::Error error = makeTensorsDense(model, file.getBufferIdentifier()))
    return error;
  if (llvm::Error error = fixShapes(*model.mutable_graph(), shapes))
    return error;
  llvm::Expected<int> opset = findOpset(model);
  if (!opset)
    return opset.takeError();
  if (llvm::Error error = checkOperators(model, context))
    return error;

  context->loadDialect<QDialect, cf::ControlFlowDialect, func::FuncDialect,
                       scf::SCFDialect>();
  OpBuilder b(context);
  OwningOpRef<ModuleOp> module = ModuleOp::create(b.getUnknownLoc());
  recordMetadata(model, *module);
  llvm::Expected<OwningOpRef<func::FuncOp>> function =
      importMain(model, *opset, file.getBufferIdentifier(), returnsAll, b);
  if (!function)
    return function.takeError();
  module->push_back(function->release());
  if (nodes)
    for (const onnx::NodeProto &node : model.graph().node())
      nodes->push_back(identify(node).getLocation(context));
  return module;
}

llvm::Expected<OwningOpRef<ModuleOp>>
q::importOnnx(llvm::MemoryBufferRef file, MLIRContext *context,
              SmallVectorImpl<Location> *nodes, ArrayRef<std::string> shapes) {
  return importModule(file, context, nodes, shapes, /*returnsAll=*/false);
}

llvm::Expected<OwningOpRef<ModuleOp>>
q::importOnnxWithAllTensors(llvm::MemoryBufferRef file, MLIRContext *context,
                            ArrayRef<std::string> shapes) {
  return importModule(file, context, /*nodes=*/nullptr, shapes,
                      /*returnsAll=*/true);
}
