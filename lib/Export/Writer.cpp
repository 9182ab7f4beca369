//===- Writer.cpp - Writes operations as ONNX nodes -----------------------===//

#include "Writer.h"

#include "QDialect/Dialect/IR/Builder.h"
#include "QDialect/Dialect/IR/Nodes.h"
#include "QDialect/Import/Schema.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace mlir::q;

Wire Writer::addSelecting(StringRef opType, ArrayRef<Wire> inputs,
                          ArrayRef<OnnxAttr> attrs) {
  Type type = inputs.front().type;
  std::optional<Schema> schema = Schema::find(opType, opset());
  bool isSmall = isStorageOnly(type) || type.isInteger(8) || type.isInteger(16);
  if (!isSmall || !schema || schema->allowsInput(0, *toElementType(type)))
    return add(opType, inputs, attrs);
  Type carrier = isStorageOnly(type) && type.isInteger()
                     ? Type(types.getI8Type())
                     : getF32Type();
  auto widened = llvm::map_to_vector(inputs, [&](Wire input) {
    return input.type == type ? cast(input, carrier) : input;
  });
  return cast(addSelecting(opType, widened, attrs), type);
}

Wire Writer::addWithAxes(StringRef opType, Wire input, ArrayRef<int64_t> axes,
                         int inputOpset, ArrayRef<OnnxAttr> attrs) {
  if (opset() >= inputOpset)
    return add(opType, {input, ints(axes)}, attrs);
  SmallVector<OnnxAttr> all(attrs);
  all.push_back({"axes", llvm::to_vector(axes)});
  return add(opType, input, all);
}

Wire Writer::refuse(Value result, const Twine &problem) {
  Type type = getElementTypeOrSelf(result);
  return graph.addRefusal(problem, toElementType(type) ? type : getI64Type());
}

Wire Writer::constantFor(Value original, const Tensor &value) {
  auto op = original.getDefiningOp<ConstantOp>();
  StringRef name;
  if (auto location = dyn_cast<NameLoc>(op.getLoc());
      location && !NodeId::get(location))
    name = location.getName();
  else if (auto resource = dyn_cast<DenseResourceElementsAttr>(op.getValue()))
    name = resource.getRawHandle().getKey();
  Type type = toMLIRType(value.getElementType(), op.getContext());
  Wire &wire =
      constantForms[{original, RankedTensorType::get(value.getShape(), type)}];
  if (!wire)
    wire = constant(value, name);
  return wire;
}

Wire Writer::splat(Type type, double value, ArrayRef<int64_t> shape) {
  return constant(
      Tensor::fromFloats(*toElementType(type), shape,
                         SmallVector<double>(*countElements(shape), value)));
}

Wire Writer::ints(ArrayRef<int64_t> values) {
  Wire &wire = lists[llvm::to_vector(values)];
  if (!wire)
    wire = constant(
        Tensor::fromInts(ElementType::I64, std::ssize(values), values));
  return wire;
}

Wire Writer::sizes(ArrayRef<OpFoldResult> list) {
  if (std::optional<SmallVector<int64_t>> known = getConstantIntValues(list))
    return ints(*known);
  auto parts = llvm::map_to_vector(list, [&](OpFoldResult size) {
    std::optional<int64_t> known = getConstantIntValue(size);
    return known ? ints(*known) : get(llvm::cast<Value>(size));
  });
  return parts.size() == 1 ? parts.front()
                           : add("Concat", parts, {{"axis", 0}});
}

Wire Writer::cast(Wire input, Type type) {
  if (input.type == type)
    return input;
  SmallVector<OnnxAttr> attrs = {makeTypeAttr("to", type)};
  if (canSaturate(type))
    attrs.push_back({"saturate", 0});
  return addTyped(type, "Cast", input, attrs);
}

Wire Writer::findNarrow(Value value, Type type) {
  if (elementTypeOf(value) == type)
    return get(value);
  if (auto op = value.getDefiningOp<CastOp>();
      op && elementTypeOf(op.getInput()) == type)
    return get(op.getInput());
  std::optional<Tensor> known = getConstant(value);
  if (known)
    known = known->convertExactly(*toElementType(type));
  return known ? constantFor(value, *known) : Wire();
}

Wire Writer::transpose(Wire input, ArrayRef<int64_t> permutation) {
  if (llvm::is_sorted(permutation))
    return input;
  return add("Transpose", input, {{"perm", llvm::to_vector(permutation)}});
}

Wire Writer::unsqueeze(Value value, ArrayRef<int64_t> axes) {
  if (axes.empty())
    return get(value);
  std::optional<Tensor> known = getConstant(value);
  if (!known)
    return addWithAxes("Unsqueeze", get(value), axes, 13);
  SmallVector<int64_t> shape(known->getShape());
  for (int64_t axis : axes)
    shape.insert(shape.begin() + axis, 1);
  return constantFor(value, known->reshape(shape));
}

Wire Writer::align(BroadcastOp op) {
  // ONNX adds the leading axes itself.
  int64_t first = op.getAxes().empty() ? rankOf(op) : op.getAxes().front();
  SmallVector<int64_t> added;
  for (int64_t axis : getOtherAxes(op.getAxes(), rankOf(op)))
    if (axis > first)
      added.push_back(axis - first);
  return unsqueeze(op.getInput(), added);
}
