//===- Signature.cpp - A model's inputs and outputs -----------------------===//

#include "QDialect/Compiler/Signature.h"

#include "QDialect/Dialect/IR/Nodes.h"
#include "QDialect/Support/Error.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::q;

std::string TensorSpec::describe() const {
  return describeTensor(type, shape, axisNames);
}

static llvm::Error addSpec(SmallVectorImpl<TensorSpec> &specs, StringRef role,
                           Type type, DictionaryAttr attrs) {
  auto name = attrs ? attrs.getAs<StringAttr>(kNameAttr) : nullptr;
  auto tensor = dyn_cast<RankedTensorType>(type);
  std::optional<ElementType> element =
      tensor ? toElementType(tensor.getElementType()) : std::nullopt;
  if (!element)
    return makeError("expected {0} {1} to be a tensor of numbers, got {2}",
                     role, specs.size(), type);

  TensorSpec spec{name ? name.str() : (role + "_" + Twine(specs.size())).str(),
                  *element,
                  llvm::to_vector(tensor.getShape()),
                  {}};
  spec.axisNames.resize(tensor.getRank());
  if (auto names = attrs ? attrs.getAs<ArrayAttr>(kAxisNamesAttr) : nullptr)
    for (auto [axisName, attr] : llvm::zip(spec.axisNames, names))
      if (auto text = dyn_cast<StringAttr>(attr))
        axisName = text.str();
  specs.push_back(spec);
  return llvm::Error::success();
}

llvm::Expected<Signature> Signature::get(func::FuncOp function) {
  Signature signature;
  for (auto [i, type] : llvm::enumerate(function.getArgumentTypes()))
    if (llvm::Error error = addSpec(signature.inputs, "input", type,
                                    function.getArgAttrDict(i)))
      return error;
  for (auto [i, type] : llvm::enumerate(function.getResultTypes()))
    if (llvm::Error error = addSpec(signature.outputs, "output", type,
                                    function.getResultAttrDict(i)))
      return error;
  return signature;
}

llvm::Error Signature::checkInputs(ArrayRef<Tensor> tensors) const {
  if (tensors.size() != inputs.size())
    return makeError("expected {0} inputs, got {1}", inputs.size(),
                     tensors.size());

  llvm::StringMap<std::pair<int64_t, StringRef>> namedSizes;
  for (auto [spec, tensor] : llvm::zip_equal(inputs, tensors)) {
    if (tensor.getElementType() != spec.type ||
        failed(verifyCompatibleShape(spec.shape, tensor.getShape())))
      return makeError(
          "input '{0}': expected {1}, got {2}", spec.name, spec.describe(),
          describeTensor(tensor.getElementType(), tensor.getShape()));
    for (auto [axisName, size] :
         llvm::zip_equal(spec.axisNames, tensor.getShape())) {
      auto [known, source] =
          namedSizes.try_emplace(axisName, size, spec.name).first->second;
      if (!axisName.empty() && known != size)
        return makeError(
            "input '{0}': expected dimension '{1}' to be {2}, as in input "
            "'{3}', got {4}",
            spec.name, axisName, known, source, size);
    }
  }
  return llvm::Error::success();
}
