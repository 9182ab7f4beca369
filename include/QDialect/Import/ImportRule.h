//===- ImportRule.h - Rules for another project's operators -----*- C++ -*-===//

#ifndef QDIALECT_IMPORT_IMPORTRULE_H
#define QDIALECT_IMPORT_IMPORTRULE_H

#include "QDialect/Dialect/IR/Builder.h"
#include "mlir/IR/DialectRegistry.h"

namespace mlir::q {

/// One ONNX node, while its rule runs. No schema has checked it. Methods that
/// can fail report their own errors.
class ImportNode {
public:
  struct Impl;
  explicit ImportNode(Impl &impl) : impl(impl) {}

  /// The version of the node's domain, or 1 if the model names none.
  int64_t getOpset() const;
  /// Builds at the node's place and location. What the rule builds is verified
  /// when it returns. It must not erase or change other operations.
  GraphBuilder &getBuilder() const;
  Location getLoc() const { return getBuilder().getLoc(); }
  InFlightDiagnostic emitError() const { return getBuilder().emitError(); }

  /// Fails unless the first `required` inputs are there, and at most `optional`
  /// more.
  LogicalResult checkInputs(size_t required, size_t optional = 0) const;
  /// Ranked tensors, with null for an input that is left out.
  ArrayRef<Value> getInputs() const;
  /// Null also after the last input.
  Value getInput(size_t i) const;
  /// Fails unless the input's contents are known at compile time.
  FailureOr<Tensor> getConstantInput(size_t i) const;
  /// Brings tensors to one shape by NumPy's rule, which `q` never applies.
  FailureOr<SmallVector<Value>> broadcast(ValueRange tensors) const;

  // The import fails if the node has an attribute that the rule does not read,
  // or reads as another type.
  bool hasAttr(StringRef name) const;
  int64_t getIntAttr(StringRef name, int64_t fallback);
  double getFloatAttr(StringRef name, double fallback);
  StringRef getStringAttr(StringRef name, StringRef fallback);
  /// Lists are empty if they are absent.
  SmallVector<int64_t> getIntsAttr(StringRef name);
  SmallVector<double> getFloatsAttr(StringRef name);
  SmallVector<StringRef> getStringsAttr(StringRef name);
  FailureOr<Tensor> getTensorAttr(StringRef name);
  /// Declares that the attribute cannot affect the result.
  void ignoreAttr(StringRef name);

  size_t getNumOutputs() const;
  /// Takes ranked tensors of `q`'s element types. An output that is null or
  /// left out is an error only if the model reads it.
  LogicalResult define(ValueRange outputs);

private:
  Impl &impl;
};

/// Builds a node's operations and defines its outputs. It may be called more
/// than once for a node, and from several threads for different models.
using ImportRule = std::function<LogicalResult(ImportNode &)>;

/// Makes `importOnnx` apply `rule` to this operator, in each context that has
/// `registry`. The rule comes before QDialect's own, a function of the model,
/// and any rule that was added earlier.
void addImportRule(DialectRegistry &registry, StringRef domain,
                   StringRef opType, ImportRule rule);

/// Likewise for a rule that builds operations of other dialects, which are
/// registered now and loaded before it runs.
template <typename First, typename... Rest>
void addImportRule(DialectRegistry &registry, StringRef domain,
                   StringRef opType, ImportRule rule) {
  registry.insert<First, Rest...>();
  addImportRule(registry, domain, opType,
                [rule = std::move(rule)](ImportNode &node) {
                  node.getLoc().getContext()->loadDialect<First, Rest...>();
                  return rule(node);
                });
}

} // namespace mlir::q

#endif // QDIALECT_IMPORT_IMPORTRULE_H
