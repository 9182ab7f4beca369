//===- Node.h - What an import rule works with ------------------*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_NODE_H
#define QDIALECT_LIB_IMPORT_NODE_H

#include "QDialect/Dialect/IR/Builder.h"
#include "Rules.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/VersionTuple.h"

namespace onnx {
class AttributeProto;
class GraphProto;
class NodeProto;
} // namespace onnx

namespace mlir::q {

class GraphImporter;
class PartialEvaluator;
class TensorReader;

/// What the nodes of one graph share.
struct GraphState {
  GraphBuilder &builder;
  SizeTracker &sizes;
  PartialEvaluator &contents;
  TensorReader &tensors;
  const RuleTable &rules;
  GraphImporter &importer;
  int opset;
  /// The tool that wrote the model, and its version.
  StringRef producer;
  StringRef producerVersion;
};

/// One ONNX node. In the default domain its schema has been checked: required
/// inputs and attributes are there, with the right types. Accessors that can
/// fail report their own errors, and the operations that a rule builds are
/// verified after it returns.
class Node {
public:
  Node(const onnx::NodeProto &proto, ArrayRef<Value> inputs, GraphState &graph);

  int opset() const { return graph.opset; }
  /// Whether release `version` or a later one of this tool wrote the model.
  bool isProducedBy(StringRef producer, llvm::VersionTuple version) const;
  GraphBuilder &builder() const { return graph.builder; }
  InFlightDiagnostic error() const { return graph.builder.emitError(); }

  /// Null if the input is absent.
  Value input(size_t i) const {
    return i < values.size() ? values[i] : nullptr;
  }
  ArrayRef<Value> inputs() const { return values; }
  SmallVector<Size> sizesOf(Value tensor) const;

  /// Stands in for a schema. Has a letter for each input: `b` for 8-bit
  /// integers, `f` for float32, `r` for floats of 16 or 32 bits, `i` for int32,
  /// `c` for bool, `a` for any. A capital marks an optional input.
  LogicalResult checkInputs(StringRef letters) const;
  /// The contents of an input, which must be known now.
  FailureOr<Tensor> constantInput(size_t i) const;
  /// The elements of a small integer input. Those that are known only at run
  /// time may be any numbers at all.
  FailureOr<SmallVector<Size>> sizesInput(size_t i) const;
  /// Likewise for a tensor that the rule has built.
  std::optional<SmallVector<Size>> readSizes(Value tensor) const;
  /// Requires such numbers to be the sizes of a tensor that could exist.
  LogicalResult requireShape(ArrayRef<Size> shape) const;
  /// Fails now if the sizes are known not to be so related, and else at run
  /// time.
  LogicalResult requireSize(Size actual,
                            ShapeRules::Requirement::Relation relation,
                            Size bound, const Twine &subject) const;
  /// The contents of a value that is known now.
  std::optional<Tensor> lookUpConstant(Value value) const;
  /// A list that older opsets give as an attribute. Empty if it is absent.
  FailureOr<SmallVector<int64_t>> intsInputOrAttr(size_t i, StringRef name);
  /// Likewise for axes of a tensor of `rank`, which are then normalized.
  FailureOr<SmallVector<int64_t>> axesInputOrAttr(size_t i, int64_t rank);
  /// Whether a quantization parameter serves a whole tensor.
  static bool isPerTensor(Value parameter) {
    return rankOf(parameter) <= 1 && countElements(shapeOf(parameter)) == 1;
  }
  /// An input with one element, as a scalar.
  FailureOr<Value> scalarInput(size_t i) const;

  bool hasAttr(StringRef name) const;
  int64_t intAttr(StringRef name, int64_t fallback);
  double floatAttr(StringRef name, double fallback);
  StringRef stringAttr(StringRef name, StringRef fallback);
  SmallVector<int64_t> intsAttr(StringRef name,
                                ArrayRef<int64_t> fallback = {});
  SmallVector<double> floatsAttr(StringRef name);
  SmallVector<StringRef> stringsAttr(StringRef name);
  FailureOr<Tensor> tensorAttr(StringRef name);
  FailureOr<Type> typeAttr(StringRef name);
  /// Likewise for the result's type, which the opset must allow.
  FailureOr<Type> resultTypeAttr(StringRef name);
  FailureOr<int64_t> axisAttr(StringRef name, int64_t fallback, int64_t rank);
  /// Fails unless the attribute is absent or is `value`.
  LogicalResult requireIntAttr(StringRef name, int64_t value);
  /// Overrides the fallback of a rule that `importAs` borrows.
  void setDefault(StringRef name, int64_t value) { defaults[name] = value; }
  /// Declares that the attributes cannot affect the result.
  void ignoreAttrs(ArrayRef<StringRef> names) { read.insert_range(names); }

  /// Resolves negative axes, and refuses repeats and those out of range.
  FailureOr<SmallVector<int64_t>> normalizeAxes(ArrayRef<int64_t> axes,
                                                int64_t rank) const;
  /// The shape that NumPy's rule gives.
  FailureOr<SmallVector<Size>>
  broadcastShapes(ArrayRef<SmallVector<Size>> shapes) const;
  FailureOr<Value> broadcastTo(Value tensor, ArrayRef<Size> shape) const;
  FailureOr<SmallVector<Value>> broadcastTogether(ValueRange tensors) const;

  /// Imports this node as the operator `name` of `opset` with other inputs.
  FailureOr<Value> importAs(StringRef name, ArrayRef<Value> inputs, int opset);

  /// Applies `rule` with 16-bit float inputs widened, and rounds its output
  /// once.
  LogicalResult importInFloat32(ImportFunction rule);

  /// Imports the function body that ONNX's schema gives for this node.
  LogicalResult importBody();
  /// Verifies what the rule has added to the builder's block so far, and
  /// follows its sizes and contents, as otherwise happens when the rule
  /// returns.
  LogicalResult track() const;
  /// A subgraph that the schema requires.
  const onnx::GraphProto &graphAttr(StringRef name);
  GraphState &state() const { return graph; }

  size_t getNumOutputs() const;
  /// Whether the node gives that output a name.
  bool hasOutput(size_t i) const;
  LogicalResult define(ValueRange results);
  LogicalResult defineOrFail(FailureOr<Value> result) {
    return failed(result) ? failure() : define(*result);
  }
  ArrayRef<Value> getOutputs() const { return outputs; }
  /// Fails if the rule did not read an attribute, which it might have misread.
  LogicalResult checkAttrsWereRead() const;

private:
  const onnx::AttributeProto *lookUpAttr(StringRef name) const;
  /// An attribute of another `type` stays unread.
  const onnx::AttributeProto *readAttr(StringRef name, int type);
  LogicalResult reportUnknownInput(size_t i) const;

  const onnx::NodeProto &proto;
  ArrayRef<Value> values;
  GraphState &graph;
  llvm::StringSet<> read;
  llvm::StringMap<int64_t> defaults;
  SmallVector<Value, 1> outputs;
};

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_NODE_H
