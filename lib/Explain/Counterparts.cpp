//===- Counterparts.cpp - Pairs the tensors of two models -----------------===//

#include "Counterparts.h"

#include "QDialect/Dialect/IR/Builder.h"
#include "QDialect/Dialect/IR/Nodes.h"
#include "QDialect/Support/Marks.h"
#include "QDialect/Support/Values.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::q;

namespace {
/// The named tensors of a model that depend on its inputs.
struct NamedTensors {
  explicit NamedTensors(func::FuncOp function);

  /// The tensor of the node that has this name, if it has just one.
  Value findByNode(StringRef node) const {
    auto found = byNode.find(node);
    return found != byNode.end() && found->second.size() == 1
               ? found->second.front()
               : nullptr;
  }

  /// In the order in which they are computed.
  llvm::MapVector<Value, SmallVector<StringRef, 1>> names;
  llvm::StringMap<Value> byName;
  llvm::StringMap<SmallVector<Value, 1>> byNode;
};
} // namespace

static std::optional<NodeId> getProducer(Value value) {
  return NodeId::get(value.getLoc());
}

NamedTensors::NamedTensors(func::FuncOp function) {
  DenseMap<Value, SmallVector<StringRef, 1>> returned;
  for (OpOperand &result : function.front().getTerminator()->getOpOperands())
    returned[result.get()].push_back(
        function
            .getResultAttrOfType<StringAttr>(result.getOperandNumber(),
                                             kNameAttr)
            .getValue());
  SetVector<Value> varying(llvm::from_range, function.getArguments());
  for (Operation &op : function.front())
    if (op.getNumRegions() > 0 ||
        llvm::any_of(op.getOperands(),
                     [&](Value operand) { return varying.contains(operand); }))
      varying.insert_range(op.getResults());
  for (Value value : varying) {
    if (!returned.contains(value))
      continue;
    names[value] = returned[value];
    for (StringRef name : returned[value])
      byName[name] = value;
    if (std::optional<NodeId> node = getProducer(value))
      byNode[node->name].push_back(value);
  }
}

/// The operations that read the elements of `value`.
static SmallVector<Operation *> getReaders(Value value) {
  return llvm::filter_to_vector(value.getUsers(), [](Operation *user) {
    return !isa<DimOp, func::ReturnOp>(user);
  });
}

static bool isMinOrMax(Operation *op) {
  auto elementwise = dyn_cast_if_present<ElementwiseOp>(op);
  return elementwise && (elementwise.getKind() == ElementwiseKind::Max ||
                         elementwise.getKind() == ElementwiseKind::Min);
}

//===----------------------------------------------------------------------===//
// The real numbers that a quantized model's tensor stands for
//===----------------------------------------------------------------------===//

/// Where floats are only ever quantized, what their readers see instead.
static Value skipQuantizer(Value value) {
  SmallVector<Operation *> readers = getReaders(value);
  if (readers.empty())
    return value;
  // The formula of a quantizer such as QONNX's ends with its node.
  Operation *last = readers.front();
  Location location = last->getLoc();
  bool isQuantized = llvm::all_of(readers, [&](Operation *reader) {
    return (isa<QuantizeOp>(reader) && reader->getOperand(0) == value) ||
           (reader->hasAttr(kQuantizerAttr) && reader->getLoc() == location);
  });
  if (!isQuantized)
    return value;
  while (last->getNextNode()->getLoc() == location &&
         last->getNextNode()->getNumResults() == 1)
    last = last->getNextNode();
  return last->getResult(0);
}

static Value skipBroadcasts(Value value) {
  while (auto repeat = value.getDefiningOp<BroadcastOp>())
    value = repeat.getInput();
  return value;
}

/// Null if the scale of `stored` cannot be told.
static Value dequantize(GraphBuilder &b, Value stored) {
  auto build = [&](Value scale, Value zeroPoint, IntegerAttr axis = nullptr,
                   IntegerAttr blockSize = nullptr) {
    return b.build<DequantizeOp>(b.getF32Type(), stored,
                                 b.cast(scale, b.getF32Type()), zeroPoint, axis,
                                 blockSize);
  };
  for (Operation *reader : getReaders(stored))
    if (isa<DequantizeOp>(reader) && reader->getOperand(0) == stored)
      return reader->getResult(0);

  Operation *source = stored.getDefiningOp();
  while (source && (source->hasTrait<MovesData>() || isa<PoolOp>(source) ||
                    isMinOrMax(source)))
    source = source->getOperand(0).getDefiningOp();
  if (auto op = dyn_cast_if_present<QuantizeOp>(source);
      op && (!op.getAxis() || op.getResult() == stored))
    return build(op.getScale(), op.getZeroPoint(), op.getAxisAttr(),
                 op.getBlockSizeAttr());
  // A QLinear operator divides by the scale of its result.
  auto op = dyn_cast_if_present<RequantizeOp>(source);
  auto ratio = op ? op.getScale().getDefiningOp<ElementwiseOp>() : nullptr;
  if (!ratio || ratio.getKind() != ElementwiseKind::Div)
    return nullptr;
  Value scale = skipBroadcasts(ratio.getOperand(1));
  Value zeroPoint = skipBroadcasts(op.getZeroPoint());
  return rankOf(scale) || rankOf(zeroPoint) ? nullptr : build(scale, zeroPoint);
}

static bool holdsReals(Value value) {
  return isa<FloatType>(elementTypeOf(value)) &&
         !isStorageOnly(elementTypeOf(value));
}

//===----------------------------------------------------------------------===//
// Pairs
//===----------------------------------------------------------------------===//

/// The result of a Relu or a Clip that is the only reader of `value`.
static Value findClamped(Value value, const NamedTensors &tensors) {
  SmallVector<Operation *> readers = getReaders(value);
  std::optional<NodeId> node = readers.size() == 1
                                   ? NodeId::get(readers.front()->getLoc())
                                   : std::nullopt;
  if (!node || (node->opType != "Relu" && node->opType != "Clip"))
    return nullptr;
  return tensors.findByNode(node->name);
}

SmallVector<Counterpart> q::findCounterparts(func::FuncOp original,
                                             func::FuncOp quantized) {
  NamedTensors floats(original);
  NamedTensors others(quantized);
  DenseMap<Value, Value> matches;
  DenseSet<Value> taken;
  auto match = [&](Value value, Value other) {
    if (other && holdsReals(value) && !matches.contains(value) &&
        taken.insert(other).second)
      matches[value] = other;
  };
  // The suffixes are those of ONNX Runtime's quantizer.
  for (auto &[value, names] : floats.names)
    for (StringRef name : names)
      for (StringRef suffix : {"", "_quantized"})
        match(value, others.byName.lookup((name + suffix).str()));
  for (Value value : llvm::make_first_range(floats.names)) {
    std::optional<NodeId> node = getProducer(value);
    if (!node || floats.findByNode(node->name) != value)
      continue;
    Value other = others.findByNode(node->name);
    if (other && getProducer(other)->opType.ends_with(node->opType))
      match(value, other);
    other = others.findByNode((node->name + "_quant").str());
    Value clamped = findClamped(value, floats);
    if (!clamped || !matches.contains(clamped))
      match(value, other);
  }

  DenseSet<Value> listed;
  SmallVector<Counterpart> pairs;
  GraphBuilder b(quantized.front().getTerminator());
  for (Value value : llvm::make_first_range(floats.names)) {
    Value other = matches.lookup(value);
    if (!other)
      continue;
    Value real = holdsReals(other) ? skipQuantizer(other) : other;
    if (!holdsReals(real))
      real = dequantize(b, real);
    // A quantizer's range does the work of a Relu that the model then lacks.
    if (Value clamped = findClamped(value, floats);
        clamped && real && real != other) {
      if (!matches.contains(clamped))
        value = clamped;
      else if (matches[clamped] == real)
        continue;
    }
    if (real && listed.insert(real).second)
      pairs.push_back({floats.names[value].front(), value, real});
  }
  return pairs;
}
