//===- Schema.cpp - What an opset allows ----------------------------------===//

#include "QDialect/Import/Schema.h"

#include "Protos.h"
#include "Rules.h"

#include "QDialect/Support/Error.h"
#include "onnx/defs/schema.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;
using namespace mlir::q;

int q::getNewestOpset() {
  return onnx::OpSchemaRegistry::DomainToVersionRange::Instance()
      .Map()
      .at(onnx::ONNX_DOMAIN)
      .second;
}

static bool allows(const onnx::OpSchema::FormalParameter &parameter,
                   ElementType type) {
  std::string name = "tensor(" + getOnnxName(type) + ")";
  return llvm::any_of(parameter.GetTypes(), [&](const std::string *allowed) {
    return *allowed == name;
  });
}

std::optional<Schema> Schema::find(StringRef opType, int opset) {
  const onnx::OpSchema *schema =
      onnx::OpSchemaRegistry::Schema(opType.str(), opset);
  if (!schema || schema->Deprecated())
    return std::nullopt;
  return Schema(*schema);
}

int Schema::getVersion() const { return schema->since_version(); }

bool Schema::allowsInput(size_t i, ElementType type) const {
  return i < schema->inputs().size() && allows(schema->inputs()[i], type);
}

bool Schema::allowsResult(ElementType type) const {
  return allows(schema->outputs().front(), type);
}

llvm::Error q::checkAgainstSchema(const onnx::NodeProto &node, int opset,
                                  ArrayRef<Type> inputTypes) {
  const onnx::OpSchema *schema = nullptr;
  std::string domain = isDefaultDomain(node.domain()) ? "" : node.domain();
  const onnx::OpSchema *newest =
      onnx::OpSchemaRegistry::Schema(node.op_type(), domain);
  if (!newest)
    return llvm::Error::success();
  try {
    schema = onnx::OpSchemaRegistry::Schema(node.op_type(), opset, domain);
    if (!schema)
      return makeError("the operator does not exist in opset {0}", opset);
    // libonnx cannot check a form that it deprecated for a corrected one.
    if (schema->Deprecated() && !newest->Deprecated())
      schema = newest;
    schema->Verify(node);
  } catch (const std::exception &exception) {
    return makeError("invalid in opset {0}: {1}", opset,
                     joinLines(exception.what()));
  }

  llvm::StringMap<ElementType> typeVariables;
  for (auto [i, type] : llvm::enumerate(inputTypes)) {
    // The last parameter stands for all the rest.
    const auto &parameter =
        schema->inputs()[std::min(i, schema->inputs().size() - 1)];
    if (!type && parameter.GetOption() == onnx::OpSchema::Optional)
      continue;
    if (!type)
      return makeError("input {0} is missing", i);
    ElementType element = *toElementType(type);
    if (!allows(parameter, element))
      return makeError("input '{0}' cannot be {1} in opset {2}",
                       parameter.GetName(), getOnnxName(element), opset);
    if (!parameter.GetIsHomogeneous())
      continue;
    ElementType bound =
        typeVariables.try_emplace(parameter.GetTypeStr(), element)
            .first->second;
    if (bound != element)
      return makeError("expected input '{0}' to have the same type as an "
                       "earlier input, {1}, in opset {2}, got {3}",
                       parameter.GetName(), getOnnxName(bound), opset,
                       getOnnxName(element));
  }
  return llvm::Error::success();
}
