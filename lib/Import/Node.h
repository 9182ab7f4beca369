//===- Node.h - What an import rule works with ------------------*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_NODE_H
#define QDIALECT_LIB_IMPORT_NODE_H

#include "QDialect/Dialect/IR/Builder.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

namespace onnx {
class AttributeProto;
class NodeProto;
} // namespace onnx

namespace mlir::q {

class Node;
class PartialEvaluator;
class TensorReader;

/// One function imports every version of an operator.
using Rule = LogicalResult (*)(Node &);
/// By operator, after "domain." for any domain but the default.
using RuleTable = llvm::StringMap<Rule>;

/// What the nodes of one graph share.
struct GraphState {
  GraphBuilder &builder;
  SizeTracker &sizes;
  PartialEvaluator &contents;
  TensorReader &tensors;
  const RuleTable &rules;
  int opset;
};

/// One ONNX node. In the default domain its schema has been checked: required
/// inputs and attributes are there, with the right types. Accessors that can
/// fail report their own errors, and the operations that a rule builds are
/// verified after it returns.
class Node {
public:
  Node(const onnx::NodeProto &proto, ArrayRef<Value> inputs, GraphState &graph);

  int opset() const { return graph.opset; }
  GraphBuilder &builder() const { return graph.builder; }
  InFlightDiagnostic error() const { return graph.builder.emitError(); }

  /// Null if the input is absent.
  Value input(size_t i) const {
    return i < values.size() ? values[i] : nullptr;
  }
  ArrayRef<Value> inputs() const { return values; }
  SmallVector<Size> sizesOf(Value tensor) const;

  /// Stands in for a schema. Has a letter for each input: `b` for 8-bit
  /// integers, `f` for float32, `i` for int32, `c` for bool, `a` for any. A
  /// capital marks an optional input.
  LogicalResult checkInputs(StringRef letters) const;
  /// The contents of an input, which must be known now.
  FailureOr<Tensor> constantInput(size_t i) const;
  /// Likewise for an input that may depend on the sizes of other tensors.
  FailureOr<SmallVector<Size>> sizesInput(size_t i) const;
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
  FailureOr<Tensor> tensorAttr(StringRef name);
  FailureOr<Type> typeAttr(StringRef name);
  FailureOr<int64_t> axisAttr(StringRef name, int64_t fallback, int64_t rank);
  /// Fails unless the attribute is absent or is `value`.
  LogicalResult requireIntAttr(StringRef name, int64_t value);
  /// Declares that the attributes cannot affect the result.
  void ignoreAttrs(ArrayRef<StringRef> names) { read.insert_range(names); }

  /// Resolves negative axes, and refuses repeats and those out of range.
  FailureOr<SmallVector<int64_t>> normalizeAxes(ArrayRef<int64_t> axes,
                                                int64_t rank) const;
  /// The shape that NumPy's rule gives. Unknown sizes are taken not to be 1.
  FailureOr<SmallVector<Size>>
  broadcastShapes(ArrayRef<SmallVector<Size>> shapes) const;
  FailureOr<Value> broadcastTo(Value tensor, ArrayRef<Size> shape) const;
  FailureOr<SmallVector<Value>> broadcastTogether(ValueRange tensors) const;

  /// Imports this node as the operator `name` of `opset` with other inputs.
  FailureOr<Value> importAs(StringRef name, ArrayRef<Value> inputs, int opset);

  size_t getNumOutputs() const;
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
  SmallVector<Value, 1> outputs;
};

void addContractionRules(RuleTable &rules);
void addDataRules(RuleTable &rules);
void addOperatorFormRules(RuleTable &rules);
void addPointwiseRules(RuleTable &rules);
void addQuantizationRules(RuleTable &rules);
void addReductionRules(RuleTable &rules);
void addResizeRules(RuleTable &rules);
void addShapeRules(RuleTable &rules);

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_NODE_H
