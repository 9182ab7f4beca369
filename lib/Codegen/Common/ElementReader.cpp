//===- ElementReader.cpp - Computes tensors a vector at a time ------------===//

#include "QDialect/Codegen/Common/ElementReader.h"

#include "QDialect/Codegen/Common/Loops.h"
#include "QDialect/Support/Values.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::q;

Point Point::along(ArrayRef<Size> index, size_t axis, int64_t lanes) {
  Point point{llvm::to_vector_of<LaneIndex>(index), lanes, std::nullopt};
  if (lanes > 1)
    point.index[axis].step = 1;
  return point;
}

Value q::loadLanes(ImplicitLocOpBuilder &b, Value buffer, Size offset,
                   int64_t lanes) {
  if (lanes == 1)
    return b.create<memref::LoadOp>(buffer, offset.materialize(b));
  return b.create<vector::LoadOp>(VectorType::get(lanes, elementTypeOf(buffer)),
                                  buffer, offset.materialize(b));
}

void q::storeLanes(ImplicitLocOpBuilder &b, Value buffer, Size offset,
                   Value value) {
  if (isa<VectorType>(value.getType()))
    b.create<vector::StoreOp>(value, buffer, offset.materialize(b));
  else
    b.create<memref::StoreOp>(value, buffer, offset.materialize(b));
}

//===----------------------------------------------------------------------===//
// Lanes
//===----------------------------------------------------------------------===//

Type ElementReader::getLaneType(Type element) const {
  return point.lanes == 1 ? element : VectorType::get(point.lanes, element);
}

Value ElementReader::spread(Value value) {
  if (point.lanes == 1 || isa<VectorType>(value.getType()))
    return value;
  return b.create<vector::BroadcastOp>(getLaneType(value.getType()), value);
}

Value ElementReader::assemble(function_ref<Value(int64_t)> getLane) {
  SmallVector<Value> scalars =
      llvm::map_to_vector(llvm::seq(point.lanes), getLane);
  return b.create<vector::FromElementsOp>(
      getLaneType(scalars.front().getType()), scalars);
}

Point ElementReader::getLane(int64_t lane) const {
  Point single;
  for (const LaneIndex &index : point.index)
    single.index.emplace_back(index.get(lane));
  return single;
}

LaneIndex ElementReader::toIndex(Value value) {
  if (!isa<VectorType>(value.getType()))
    return Size(b, value);
  return LaneIndex(
      llvm::map_to_vector<0>(llvm::seq(point.lanes), [&](int64_t lane) {
        return Size(b, b.createOrFold<vector::ExtractOp>(value, lane));
      }));
}

Value ElementReader::toValue(const LaneIndex &index) {
  if (index.isUniform())
    return index.first.materialize(b);
  return assemble([&](int64_t lane) { return index.get(lane).materialize(b); });
}

LaneIndex ElementReader::apply(AffineExpr expr, ArrayRef<LaneIndex> loops) {
  auto atLane = [&](int64_t lane) {
    return evaluate(expr,
                    llvm::map_to_vector(loops, [&](const LaneIndex &loop) {
                      return loop.get(lane);
                    }));
  };
  if (auto loop = dyn_cast<AffineDimExpr>(expr))
    return loops[loop.getPosition()];
  // An aligned run lies within one block.
  if (expr.getKind() == AffineExprKind::FloorDiv) {
    auto quotient = cast<AffineBinaryOpExpr>(expr);
    auto loop = dyn_cast<AffineDimExpr>(quotient.getLHS());
    int64_t run = loop ? loops[loop.getPosition()].alignedRun : 0;
    if (run && quotient.getRHS().isMultipleOf(run))
      return atLane(0);
  }
  // Lanes stay evenly spaced, unless a division or a remainder involves them.
  bool isLinear = true;
  expr.walk([&](AffineExpr part) {
    bool divides = isa<AffineBinaryOpExpr>(part) &&
                   part.getKind() != AffineExprKind::Add &&
                   part.getKind() != AffineExprKind::Mul;
    for (auto [i, loop] : llvm::enumerate(loops))
      if (part.isFunctionOfDim(i) &&
          (divides ? !loop.isUniform() : !loop.each.empty()))
        isLinear = false;
  });
  if (!isLinear)
    return LaneIndex(llvm::map_to_vector<0>(llvm::seq(point.lanes), atLane));

  auto steps = llvm::map_to_vector(
      loops, [](const LaneIndex &loop) { return Size(loop.step); });
  SmallVector<Size> zeros(loops.size(), 0);
  return {atLane(0),
          *(evaluate(expr, steps) - evaluate(expr, zeros)).getConstant()};
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

LaneIndex ElementReader::getOffsets(Value buffer) {
  if (point.offset)
    return {*point.offset, point.lanes > 1};
  SmallVector<Size> shape = kernel.getShape(buffer);
  auto atLane = [&](int64_t lane) {
    return linearize(llvm::map_to_vector(point.index,
                                         [&](const LaneIndex &index) {
                                           return index.get(lane);
                                         }),
                     shape);
  };
  if (llvm::any_of(point.index,
                   [](const LaneIndex &i) { return !i.each.empty(); }))
    return LaneIndex(llvm::map_to_vector<0>(llvm::seq(point.lanes), atLane));

  Size first = atLane(0);
  Size step = linearize(
      llvm::map_to_vector(
          point.index, [](const LaneIndex &index) { return Size(index.step); }),
      shape);
  if (step.getConstant())
    return {first, *step.getConstant()};
  return LaneIndex(
      llvm::map_to_vector<0>(llvm::seq(point.lanes), [&](int64_t lane) {
        return first + step * lane;
      }));
}

Value ElementReader::load(Value buffer) {
  if (rankOf(buffer) == 0)
    return kernel.loadScalar(buffer);
  Value flat = kernel.flatten(buffer);
  LaneIndex offsets = getOffsets(buffer);
  if (offsets.isUniform() || offsets.step == 1)
    return loadLanes(b, flat, offsets.first, offsets.step ? point.lanes : 1);
  return assemble(
      [&](int64_t lane) { return loadLanes(b, flat, offsets.get(lane), 1); });
}

void ElementReader::write(Value buffer, Value elements) {
  Value flat = kernel.flatten(buffer);
  LaneIndex offsets = getOffsets(buffer);
  elements = spread(elements);
  if (point.lanes == 1 || offsets.step == 1)
    return storeLanes(b, flat, offsets.first, elements);
  for (int64_t lane : llvm::seq(point.lanes))
    storeLanes(b, flat, offsets.get(lane),
               b.createOrFold<vector::ExtractOp>(elements, lane));
}

//===----------------------------------------------------------------------===//
// Operations
//===----------------------------------------------------------------------===//

/// Whether the loops over the result come first, and the body works on lanes.
static bool canReadGeneric(linalg::GenericOp op) {
  if (op.getNumResults() != 1)
    return false;
  AffineMap result = op.getIndexingMapsArray().back();
  if (result.getNumResults() != op.getNumParallelLoops())
    return false;
  for (auto [axis, index] : llvm::enumerate(result.getResults()))
    if (index != getAffineDimExpr(axis, op.getContext()))
      return false;
  return llvm::all_of(op.getBody()->without_terminator(), [](Operation &inner) {
    return isa<arith::ConstantOp, linalg::IndexOp, tensor::ExtractOp>(inner) ||
           (inner.getNumResults() == 1 &&
            OpTrait::hasElementwiseMappableTraits(&inner));
  });
}

bool ElementReader::canRead(Operation *op) {
  if (auto generic = dyn_cast<linalg::GenericOp>(op))
    return canReadGeneric(generic);
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return isa<SplatElementsAttr>(constant.getValue());
  if (auto pad = dyn_cast<tensor::PadOp>(op))
    return pad.getConstantPaddingValue() != nullptr;
  if (auto slice = dyn_cast<tensor::ExtractSliceOp>(op))
    return slice.getStrides().empty() && slice.getDroppedDims().none();
  if (auto list = dyn_cast<tensor::FromElementsOp>(op))
    return rankOf(list) == 1 && !list.getElements().empty();
  return isa<bufferization::ToTensorOp, linalg::FillOp, tensor::CastOp,
             tensor::EmptyOp>(op);
}

Value ElementReader::read(Value tensor) {
  if (Value elements = known.lookup(tensor))
    return elements;
  Value elements = compute(tensor.getDefiningOp());
  return known[tensor] = elements;
}

Value ElementReader::readAt(Value tensor, ArrayRef<LaneIndex> index) {
  usedIndex |= !index.empty();
  return ElementReader(kernel,
                       {llvm::to_vector(index), point.lanes, std::nullopt})
      .read(tensor);
}

Value ElementReader::compute(Operation *op) {
  if (Value buffer = getArgumentBuffer(op->getResult(0)))
    return load(buffer);
  if (auto fill = dyn_cast<linalg::FillOp>(op))
    return fill.value();
  if (auto cast = dyn_cast<tensor::CastOp>(op))
    return read(cast.getSource());
  if (auto slice = dyn_cast<tensor::ExtractSliceOp>(op))
    return computeSlice(slice);
  if (auto pad = dyn_cast<tensor::PadOp>(op))
    return computePad(pad);
  if (auto list = dyn_cast<tensor::FromElementsOp>(op))
    return computeList(list);
  if (auto generic = dyn_cast<linalg::GenericOp>(op)) {
    OpOperand *initial = generic.getDpsInitOperand(0);
    Value partial = generic.payloadUsesValueFromOperand(initial)
                        ? read(initial->get())
                        : nullptr;
    return computeReduction(generic, point.index, partial);
  }
  // What is left is a splat constant, or an empty tensor that may hold
  // anything.
  TypedAttr scalar = b.getZeroAttr(elementTypeOf(op->getResult(0)));
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    scalar =
        cast<SplatElementsAttr>(constant.getValue()).getSplatValue<TypedAttr>();
  return b.create<arith::ConstantOp>(scalar);
}

Value ElementReader::computeSlice(tensor::ExtractSliceOp op) {
  SmallVector<LaneIndex> index;
  for (auto [position, offset, stride] : llvm::zip_equal(
           point.index, op.getMixedOffsets(), op.getStaticStrides()))
    index.push_back(
        apply(b.getAffineDimExpr(0) * stride + b.getAffineDimExpr(1),
              {position, Size(b, offset)}));
  return readAt(op.getSource(), index);
}

Value ElementReader::computePad(tensor::PadOp op) {
  usedIndex = true;
  SmallVector<LaneIndex> index = point.index;
  Value isInside = b.create<arith::ConstantIntOp>(1, /*width=*/1);
  for (auto [position, low, high, size] : llvm::zip_equal(
           index, toSizes(b, op.getMixedLowPad()),
           toSizes(b, op.getMixedHighPad()), kernel.getShape(op.getSource()))) {
    if (low == 0 && high == 0)
      continue;
    if (!position.isUniform())
      return assemble([&](int64_t lane) {
        return ElementReader(kernel, getLane(lane)).read(op);
      });
    // An index in the low padding wraps around, and so compares as too large.
    position.first = position.first - low;
    isInside = b.createOrFold<arith::AndIOp>(emitLess(b, position.first, size),
                                             isInside);
  }

  auto readPadding = [&]() -> SmallVector<Value> {
    Value value = op.getConstantPaddingValue();
    if (value.getParentRegion() == &op.getRegion())
      value = b.clone(*value.getDefiningOp())->getResult(0);
    return {spread(value)};
  };
  auto readSource = [&]() -> SmallVector<Value> {
    return {spread(readAt(op.getSource(), index))};
  };
  return emitIf(b, isInside, getLaneType(elementTypeOf(op)), readSource,
                readPadding)
      .front();
}

Value ElementReader::computeReduction(linalg::GenericOp op,
                                      ArrayRef<LaneIndex> loops,
                                      Value partial) {
  if (loops.size() == op.getNumLoops())
    return computeBody(op, loops, partial);
  if (!partial)
    partial = read(op.getDpsInits().front());
  auto step = [&](Size i, ValueRange current) -> SmallVector<Value> {
    SmallVector<LaneIndex> inner(loops);
    inner.emplace_back(i);
    return {spread(computeReduction(op, inner, current.front()))};
  };
  return emitFold(b, kernel.getLoopSize(op, loops.size()), spread(partial),
                  step)
      .front();
}

Value ElementReader::readOperand(linalg::GenericOp op, OpOperand &operand,
                                 ArrayRef<LaneIndex> loops) {
  if (!isa<TensorType>(operand.get().getType()))
    return operand.get();
  AffineMap map = op.getMatchingIndexingMap(&operand);
  if (map.isIdentity() && op.getNumReductionLoops() == 0)
    return read(operand.get());
  return readAt(operand.get(),
                llvm::map_to_vector(map.getResults(), [&](AffineExpr expr) {
                  return apply(expr, loops);
                }));
}

Value ElementReader::applyToLanes(Operation &op, const IRMapping &values) {
  auto operands = llvm::map_to_vector(op.getOperands(), [&](Value operand) {
    return values.lookupOrDefault(operand);
  });
  Operation *copy = op.clone();
  if (llvm::any_of(ValueRange(operands).getTypes(),
                   llvm::IsaPred<VectorType>)) {
    for (Value &operand : operands)
      operand = spread(operand);
    copy->getResult(0).setType(getLaneType(op.getResult(0).getType()));
  }
  copy->setOperands(operands);
  return b.insert(copy)->getResult(0);
}

Value ElementReader::applyBody(linalg::GenericOp op, ValueRange arguments) {
  IRMapping values;
  values.map(op.getBody()->getArguments(), arguments);
  for (Operation &inner : op.getBody()->without_terminator())
    values.map(inner.getResult(0), applyToLanes(inner, values));
  return values.lookup(op.getBody()->getTerminator()->getOperand(0));
}

Value ElementReader::computeList(tensor::FromElementsOp op) {
  usedIndex = true;
  auto pick = [&](int64_t lane) {
    Value element = op.getElements().back();
    for (int64_t i = std::ssize(op.getElements()) - 1; i > 0; --i)
      element = b.createOrFold<arith::SelectOp>(
          emitLess(b, point.index.front().get(lane), i),
          op.getElements()[i - 1], element);
    return element;
  };
  return point.lanes == 1 ? pick(0) : assemble(pick);
}

Value ElementReader::computeExtract(tensor::ExtractOp op,
                                    ArrayRef<LaneIndex> loops,
                                    const IRMapping &values) {
  // A byte in each lane that picks from a table stays a vector.
  Value table = getArgumentBuffer(op.getTensor());
  auto cast =
      table && rankOf(table) == 1
          ? op.getIndices().front().getDefiningOp<arith::IndexCastUIOp>()
          : nullptr;
  if (Value bytes = cast ? values.lookupOrDefault(cast.getIn()) : nullptr;
      bytes && bytes.getType() == VectorType::get(point.lanes, b.getI8Type())) {
    Type type = getLaneType(op.getType());
    Value all =
        b.create<arith::ConstantOp>(b.getOneAttr(getLaneType(b.getI1Type())));
    return b.create<vector::GatherOp>(
        type, kernel.flatten(table), Size(0).materialize(b),
        b.create<arith::ExtUIOp>(getLaneType(b.getI32Type()), bytes), all,
        b.create<arith::ConstantOp>(b.getZeroAttr(type)));
  }
  // A loop's own index is known to be evenly spaced, and its value is not.
  auto index = llvm::map_to_vector(op.getIndices(), [&](Value position) {
    auto direct = position.getDefiningOp<linalg::IndexOp>();
    return direct ? loops[direct.getDim()]
                  : toIndex(values.lookupOrDefault(position));
  });
  return readAt(op.getTensor(), index);
}

Value ElementReader::computeBody(linalg::GenericOp op,
                                 ArrayRef<LaneIndex> loops, Value partial) {
  IRMapping values;
  Block *body = op.getBody();
  for (OpOperand *operand : op.getDpsInputOperands())
    if (op.payloadUsesValueFromOperand(operand))
      values.map(op.getMatchingBlockArgument(operand),
                 readOperand(op, *operand, loops));
  if (partial)
    values.map(body->getArguments().back(), partial);

  for (Operation &inner : body->without_terminator()) {
    if (auto loop = dyn_cast<linalg::IndexOp>(inner)) {
      usedIndex = true;
      values.map(loop.getResult(), toValue(loops[loop.getDim()]));
    } else if (auto extract = dyn_cast<tensor::ExtractOp>(inner)) {
      values.map(extract.getResult(), computeExtract(extract, loops, values));
    } else {
      values.map(inner.getResult(0), applyToLanes(inner, values));
    }
  }
  return values.lookupOrDefault(body->getTerminator()->getOperand(0));
}
