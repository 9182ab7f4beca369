//===- Schema.h - What an opset allows --------------------------*- C++ -*-===//

#ifndef QDIALECT_IMPORT_SCHEMA_H
#define QDIALECT_IMPORT_SCHEMA_H

#include "QDialect/Support/ElementType.h"

#include "llvm/Support/Error.h"

namespace onnx {
class NodeProto;
class OpSchema;
} // namespace onnx

namespace mlir::q {

/// Before this, broadcasting followed other rules.
constexpr int kOldestOpset = 7;

/// The newest opset of the default domain that libonnx describes.
int getNewestOpset();

/// An operator of the default domain, as one opset defines it.
class Schema {
public:
  static std::optional<Schema> find(StringRef opType, int opset);

  /// The opset in which the operator last changed.
  int getVersion() const;
  /// False also if the operator has no such input.
  bool allowsInput(size_t i, ElementType type) const;
  bool allowsResult(ElementType type) const;

private:
  explicit Schema(const onnx::OpSchema &schema) : schema(&schema) {}

  const onnx::OpSchema *schema;
};

/// Checks a node against its schema: the counts, the attributes, and
/// `inputTypes`, in which an absent input is null. An operator that no opset
/// defines passes, so its rule must check for itself.
llvm::Error checkAgainstSchema(const onnx::NodeProto &node, int opset,
                               ArrayRef<Type> inputTypes);

} // namespace mlir::q

#endif // QDIALECT_IMPORT_SCHEMA_H
