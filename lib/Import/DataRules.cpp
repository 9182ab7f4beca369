//===- DataRules.cpp - Operators that make or move elements ---------------===//

#include "Node.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::q;

static FailureOr<Tensor> readConstantValue(Node &node) {
  using enum ElementType;
  if (node.hasAttr("value"))
    return node.tensorAttr("value");
  if (node.hasAttr("value_int"))
    return Tensor::fromInts(I64, {}, node.intAttr("value_int", 0));
  if (node.hasAttr("value_float"))
    return Tensor::fromFloats(F32, {}, node.floatAttr("value_float", 0));
  if (node.hasAttr("value_ints")) {
    SmallVector<int64_t> values = node.intsAttr("value_ints");
    return Tensor::fromInts(I64, std::ssize(values), values);
  }
  if (node.hasAttr("value_floats")) {
    SmallVector<double> values = node.floatsAttr("value_floats");
    return Tensor::fromFloats(F32, std::ssize(values), values);
  }
  return node.error() << "expected a dense numeric value";
}

static LogicalResult importConstant(Node &node) {
  FailureOr<Tensor> value = readConstantValue(node);
  if (failed(value))
    return failure();
  return node.define(node.builder().constant(*value));
}

static LogicalResult importConstantOfShape(Node &node) {
  FailureOr<SmallVector<Size>> shape = node.sizesInput(0);
  FailureOr<Tensor> value = node.hasAttr("value")
                                ? node.tensorAttr("value")
                                : Tensor::fromFloats(ElementType::F32, {}, 0.0);
  if (failed(shape) || failed(value) || failed(node.requireShape(*shape)))
    return failure();
  if (value->size() != 1)
    return node.error() << "expected a value with one element, got "
                        << value->size();
  GraphBuilder &b = node.builder();
  return node.define(b.broadcast(b.constant(value->reshape({})), {}, *shape));
}

static LogicalResult importTranspose(Node &node) {
  int64_t rank = rankOf(node.input(0));
  FailureOr<SmallVector<int64_t>> order = node.normalizeAxes(
      node.intsAttr("perm", llvm::to_vector(llvm::reverse(llvm::seq(rank)))),
      rank);
  if (failed(order))
    return failure();
  if (std::ssize(*order) != rank)
    return node.error() << "expected a permutation of " << rank << " axes, got "
                        << order->size();
  return node.define(node.builder().transpose(node.input(0), *order));
}

static LogicalResult importConcat(Node &node) {
  int64_t rank = rankOf(node.input(0));
  for (Value input : node.inputs())
    if (rankOf(input) != rank)
      return node.error() << "expected inputs of rank " << rank << ", got "
                          << input.getType();
  FailureOr<int64_t> axis = node.axisAttr("axis", 0, rank);
  if (failed(axis))
    return failure();
  return node.define(node.builder().build<ConcatOp>(
      elementTypeOf(node.input(0)), node.inputs(), *axis));
}

/// Moves blocks of channels into space or, unless `ToSpace`, back.
template <bool ToSpace>
static LogicalResult importBlockMove(Node &node) {
  Value input = node.input(0);
  int64_t side = node.intAttr("blocksize", 0);
  StringRef mode = node.stringAttr("mode", "DCR");
  if (rankOf(input) != 4 || side < 1 || !llvm::isInt<24>(side))
    return node.error()
           << "expected an input of rank 4 and a block size from 1 "
              "to 2^23 - 1, got "
           << input.getType() << " and " << side;
  if (mode != "DCR" && mode != "CRD")
    return node.error() << "unknown mode '" << mode << "'";

  SmallVector<Size> shape = node.sizesOf(input);
  auto [batch, channels, rows, columns] =
      std::tuple(shape[0], shape[1], shape[2], shape[3]);
  for (auto [size, divisor] : {std::pair(&channels, ToSpace ? side * side : 1),
                               std::pair(&rows, ToSpace ? 1 : side),
                               std::pair(&columns, ToSpace ? 1 : side)}) {
    if (failed(node.requireSize(*size % divisor, ShapeRules::Requirement::Equal,
                                0, "the remainder after whole blocks")))
      return failure();
    *size = *size / divisor;
  }

  // The axes of the spatial form, and the order that the deep form has them in.
  SmallVector<Size> spatial = {batch, channels, rows, side, columns, side};
  SmallVector<int64_t> order = {0, 3, 5, 1, 2, 4};
  if (mode == "CRD")
    order = {0, 1, 3, 5, 2, 4};
  GraphBuilder &b = node.builder();
  if (!ToSpace)
    return node.define(
        b.reshape(b.transpose(b.reshape(input, spatial), order),
                  {batch, channels * (side * side), rows, columns}));
  Value deep = b.reshape(input, applyPermutation(spatial, order));
  return node.define(
      b.reshape(b.transpose(deep, invertPermutationVector(order)),
                {batch, channels, rows * side, columns * side}));
}

void q::addDataRules(RuleTable &rules) {
  rules["Concat"] = importConcat;
  rules["Constant"] = importConstant;
  rules["ConstantOfShape"] = importConstantOfShape;
  rules["DepthToSpace"] = importBlockMove<true>;
  rules["SpaceToDepth"] = importBlockMove<false>;
  rules["Transpose"] = importTranspose;
}
