//===- Export.cpp - From the q dialect to an ONNX model -------------------===//

#include "QDialect/Export/Export.h"

#include "QDialect/Dialect/IR/Nodes.h"
#include "QDialect/Import/Schema.h"
#include "QDialect/Support/Error.h"
#include "QDialect/Support/Files.h"
#include "QDialect/Support/Packing.h"
#include "TensorProto.h"
#include "Writer.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::q;

/// One that nearly every runtime takes.
static constexpr int kPreferredOpset = 17;

/// A message holds under 2 GiB, so this leaves room for the nodes.
static constexpr int64_t kMaxInlineBytes = int64_t{7} << 28;

/// Shape inference reads small tensors, and only from the model's own file.
static constexpr int64_t kMinExternalBytes = 1024;

/// The oldest IR version that has the opset, and initializers that are no
/// inputs.
static int64_t getIrVersion(int opset) {
  static constexpr int kFirstOpsets[] = {10, 11, 12, 15, 19, 21, 23, 24, 25};
  return 4 + llvm::count_if(kFirstOpsets,
                            [&](int first) { return first <= opset; });
}

//===----------------------------------------------------------------------===//
// The graph
//===----------------------------------------------------------------------===//

namespace {
/// An input or an output of the model.
struct Port {
  std::string name;
  RankedTensorType type;
  ArrayAttr axisNames;
};
} // namespace

static llvm::Expected<SmallVector<Port>>
getPorts(StringRef role, ArrayRef<Type> types, ArrayAttr allAttrs) {
  SmallVector<Port> ports;
  for (auto [i, type] : llvm::enumerate(types)) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    if (!tensor || !toElementType(tensor.getElementType()))
      return makeError("expected {0} {1} to be a tensor of numbers, got {2}",
                       role, i, type);
    auto attrs = allAttrs ? cast<DictionaryAttr>(allAttrs[i])
                          : DictionaryAttr::get(type.getContext());
    auto name = attrs.getAs<StringAttr>(kNameAttr);
    ports.push_back(
        {name && !name.empty() ? name.str() : (role + "_" + Twine(i)).str(),
         tensor, attrs.getAs<ArrayAttr>(kAxisNamesAttr)});
  }
  return ports;
}

static void writePort(const Port &port, onnx::ValueInfoProto &proto) {
  proto.set_name(port.name);
  onnx::TypeProto::Tensor &type = *proto.mutable_type()->mutable_tensor_type();
  type.set_elem_type(
      getInfo(*toElementType(port.type.getElementType())).onnxCode);
  onnx::TensorShapeProto &shape = *type.mutable_shape();
  for (auto [axis, size] : llvm::enumerate(port.type.getShape())) {
    onnx::TensorShapeProto::Dimension &dim = *shape.add_dim();
    auto name = port.axisNames && axis < port.axisNames.size()
                    ? dyn_cast<StringAttr>(port.axisNames[axis])
                    : nullptr;
    if (!ShapedType::isDynamic(size))
      dim.set_dim_value(size);
    else if (name && !name.empty())
      dim.set_dim_param(name.str());
  }
}

static Wire writeOp(Writer &w, Operation *op) {
  return llvm::TypeSwitch<Operation *, Wire>(op)
      .Case<QuantizeOp, DequantizeOp, RequantizeOp, ElementwiseOp, CastOp,
            MatMulOp, ConvOp, ReduceOp, PoolOp, SoftmaxOp, NormOp, SortOp,
            ConstantOp, DimOp, FromSizesOp, ToSizeOp, IotaOp, ReshapeOp,
            TransposeOp, BroadcastOp, SliceOp, PadOp, GatherOp, BitcastOp,
            ScanOp, ScatterOp, ConcatOp>(
          [&](auto typed) { return write(w, typed); })
      .Case([&](UpdateOp update) { return write(w, update); })
      .Default([&](Operation *) { return writeScalarOp(w, op); });
}

static llvm::Expected<Graph> buildGraph(func::FuncOp function,
                                        ArrayRef<Port> inputs,
                                        ArrayRef<Port> outputs, int opset) {
  Graph graph(opset);
  Writer w(graph, function.getContext());
  llvm::StringMap<Value> owners;
  for (auto [port, argument] : llvm::zip(inputs, function.getArguments())) {
    if (!owners.try_emplace(port.name, argument).second)
      return makeError("two inputs are named '{0}'", port.name);
    w.set(argument, graph.addInput(port.name, port.type.getElementType()));
  }

  for (Operation &op : function.front().without_terminator()) {
    // Runtimes check sizes for themselves.
    if (isa<cf::AssertOp>(op))
      continue;
    if (op.getNumRegions() > 0)
      return makeError("{0}: loops and branches cannot be exported",
                       describeOrigin(&op));
    if (op.getNumResults() != 1)
      return makeError("'{0}' has no form in ONNX", op.getName());
    w.nameAfter(&op);
    w.set(op.getResult(0), writeOp(w, &op));
  }

  Operation *terminator = function.front().getTerminator();
  w.nameAfter(terminator);
  for (auto [port, result] : llvm::zip(outputs, terminator->getOperands())) {
    auto [owner, isNew] = owners.try_emplace(port.name, result);
    if (owner->second != result)
      return makeError("two tensors are named '{0}'", port.name);
    if (isNew)
      graph.addOutput(port.name, w.get(result));
  }
  if (llvm::Error error = graph.finish())
    return error;
  for (const Port &port : llvm::concat<const Port>(inputs, outputs))
    if (ElementType type = *toElementType(port.type.getElementType());
        !Schema::find("Identity", opset)->allowsResult(type))
      return makeError("'{0}' cannot be {1} in opset {2}", port.name,
                       getInfo(type).name, opset);
  return graph;
}

/// Builds the graph in the opset that was asked for, or else the first that
/// can.
static llvm::Expected<Graph>
chooseOpset(std::optional<int> wanted,
            function_ref<llvm::Expected<Graph>(int)> build) {
  int first = wanted.value_or(kPreferredOpset);
  if (first < kOldestOpset || first > getNewestOpset())
    return makeError("expected an opset from {0} to {1}, got {2}", kOldestOpset,
                     getNewestOpset(), first);
  llvm::Expected<Graph> graph = build(first);
  if (graph)
    return graph;
  std::string problem = toString(graph.takeError());
  for (int opset = first + 1; opset <= getNewestOpset(); ++opset) {
    std::optional<Graph> later = llvm::expectedToOptional(build(opset));
    if (later && wanted)
      return makeError("{0}; the model needs opset {1}", problem, opset);
    if (later)
      return std::move(*later);
  }
  return makeError("{0}", problem);
}

//===----------------------------------------------------------------------===//
// The files
//===----------------------------------------------------------------------===//

static int64_t getBytes(const Tensor &tensor) {
  return getPackedBytes(tensor.getElementType(), tensor.size());
}

namespace {
/// The file beside the model that holds its large tensors.
class ExternalData {
public:
  explicit ExternalData(StringRef modelPath)
      : path((modelPath + ".data").str()) {}

  void add(const Tensor &tensor, onnx::TensorProto &proto);
  llvm::Error write(FileGroup *files) const;

private:
  std::string path;
  SmallVector<std::pair<uint64_t, Tensor>> entries;
  uint64_t size = 0;
};
} // namespace

void ExternalData::add(const Tensor &tensor, onnx::TensorProto &proto) {
  // So that a runtime can map a tensor, and use it in place.
  uint64_t offset = llvm::alignTo(size, getBytes(tensor) < 1 << 20 ? 64 : 4096);
  entries.emplace_back(offset, tensor);
  size = offset + getBytes(tensor);
  proto.set_data_location(onnx::TensorProto::EXTERNAL);
  for (const auto &[key, value] :
       {std::pair("location", llvm::sys::path::filename(path).str()),
        std::pair("offset", std::to_string(offset)),
        std::pair("length", std::to_string(getBytes(tensor)))}) {
    onnx::StringStringEntryProto &entry = *proto.add_external_data();
    entry.set_key(key);
    entry.set_value(value);
  }
}

llvm::Error ExternalData::write(FileGroup *files) const {
  if (entries.empty())
    return llvm::Error::success();
  auto writeAll = [&](raw_ostream &os) {
    uint64_t written = 0;
    for (const auto &[offset, tensor] : entries) {
      os.write_zeros(offset - written) << packElements(tensor);
      written = offset + getBytes(tensor);
    }
    return llvm::Error::success();
  };
  return files ? files->add(path, writeAll) : writeFile(path, writeAll);
}

static void writeHeader(ModuleOp module, int opset, onnx::ModelProto &model) {
  model.set_ir_version(getIrVersion(opset));
  model.set_producer_name("QDialect");
  model.add_opset_import()->set_version(opset);
  model.mutable_graph()->set_name("main");
  if (auto metadata = module->getAttrOfType<DictionaryAttr>(kMetadataAttr)) {
    for (NamedAttribute entry : metadata) {
      if (auto text = dyn_cast<StringAttr>(entry.getValue())) {
        onnx::StringStringEntryProto &proto = *model.add_metadata_props();
        proto.set_key(entry.getName().str());
        proto.set_value(text.str());
      }
    }
  }
}

llvm::Error q::exportOnnx(ModuleOp module, const ExportOptions &options,
                          raw_ostream &os) {
  auto function = module.lookupSymbol<func::FuncOp>("main");
  if (!function || !function.getBody().hasOneBlock() ||
      function.getNumResults() == 0)
    return makeError("expected a function @main with one block and a result");
  SmallVector<Port> inputs;
  SmallVector<Port> outputs;
  if (llvm::Error error = getPorts("input", function.getArgumentTypes(),
                                   function.getArgAttrsAttr())
                              .moveInto(inputs))
    return error;
  if (llvm::Error error = getPorts("output", function.getResultTypes(),
                                   function.getResAttrsAttr())
                              .moveInto(outputs))
    return error;
  llvm::Expected<Graph> graph = chooseOpset(options.opset, [&](int opset) {
    return buildGraph(function, inputs, outputs, opset);
  });
  if (!graph)
    return graph.takeError();

  onnx::ModelProto model;
  writeHeader(module, graph->getOpset(), model);
  onnx::GraphProto &proto = *model.mutable_graph();
  graph->writeNodes(proto);
  for (const Port &port : inputs)
    writePort(port, *proto.add_input());
  for (const Port &port : outputs)
    writePort(port, *proto.add_output());

  int64_t totalBytes = 0;
  for (const Graph::Initializer &initializer : graph->getInitializers())
    totalBytes += getBytes(initializer.value);
  bool isExternal = options.externalData || totalBytes > kMaxInlineBytes;
  if (isExternal && (options.path.empty() || options.path == "-"))
    return makeError("a model with external data needs a named output file");
  ExternalData external(options.path);
  for (const auto &[wire, value] : graph->getInitializers()) {
    onnx::TensorProto &tensor = *proto.add_initializer();
    describeInProto(value, graph->getName(wire), tensor);
    if (isExternal && getBytes(value) >= kMinExternalBytes)
      external.add(value, tensor);
    else
      tensor.set_raw_data(packElements(value));
  }
  if (llvm::Error error = serialize(model, os))
    return error;
  return external.write(options.files);
}
