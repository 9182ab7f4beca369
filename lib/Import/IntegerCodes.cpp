//===- IntegerCodes.cpp - Stores codes that a model holds in floats -------===//

#include "IntegerCodes.h"

#include "QDialect/Evaluator/Evaluator.h"

using namespace mlir;
using namespace mlir::q;

static std::optional<Tensor> evaluateAs(Value value, Type type) {
  std::optional<Tensor> known = evaluateConstant(value);
  return known ? known->convertExactly(*toElementType(type)) : std::nullopt;
}

std::optional<StoredParameters>
StoredParameters::get(Term tensor, Term scale, Term zeroPoint, Type type) {
  Node &node = tensor.getNode();
  GraphBuilder &b = node.builder();
  SmallVector<Value> both = *node.broadcastTogether({scale, zeroPoint});
  ArrayRef<int64_t> shape = shapeOf(both.front());
  auto varies = [](int64_t size) { return size != 1; };
  std::optional<Tensor> zeros = evaluateAs(both.back(), type);
  if (!zeros || llvm::count_if(shape, varies) > 1)
    return std::nullopt;

  const int64_t *length = llvm::find_if(shape, varies);
  if (length == shape.end())
    return StoredParameters{b.reshape(scale, {}),
                            b.constant(zeros->reshape({})), nullptr};
  return StoredParameters{
      b.reshape(both.front(), Size(*length)),
      b.constant(zeros->reshape(*length)),
      b.getI64IntegerAttr(rankOf(tensor) - (shape.end() - length))};
}

Value StoredParameters::quantize(GraphBuilder &b, Value real) const {
  Type type = elementTypeOf(zeroPoint);
  return b.build<QuantizeOp>(type, real, scale, zeroPoint, axis, IntegerAttr(),
                             canSaturate(type));
}

Value StoredParameters::dequantize(GraphBuilder &b, Value stored) const {
  return b.build<DequantizeOp>(b.getF32Type(), stored, scale, zeroPoint, axis);
}

Type q::findByteType(Term lowest, Term highest) {
  GraphBuilder &b = lowest.getNode().builder();
  for (Type type : {b.getIntegerType(8, /*isSigned=*/false), b.getI8Type()})
    if (evaluateAs(lowest, type) && evaluateAs(highest, type))
      return type;
  return nullptr;
}

Value q::scaleCodes(Term codes, Term lowest, Term highest, Term scale,
                    Term zeroPoint) {
  GraphBuilder &b = codes.getNode().builder();
  Type type = findByteType(lowest, highest);
  std::optional<StoredParameters> parameters =
      type ? StoredParameters::get(codes, scale, zeroPoint, type)
           : std::nullopt;
  if (!parameters)
    return (isEverywhere(zeroPoint, 0) ? codes : codes - zeroPoint) * scale;
  StoredParameters unit{b.splat(b.getF32Type(), 1), b.splat(type, 0), nullptr};
  return parameters->dequantize(b, unit.quantize(b, codes));
}
