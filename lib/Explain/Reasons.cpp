//===- Reasons.cpp - Why a node runs in float -----------------------------===//

#include "Reasons.h"

#include "Observers.h"
#include "QDialect/Dialect/IR/Ops.h"
#include "QDialect/Dialect/Transforms/Obstacles.h"
#include "QDialect/Support/Marks.h"
#include "QDialect/Support/Values.h"

using namespace mlir;
using namespace mlir::q;

static constexpr StringLiteral kNotOptimized = "the graph is not optimized";

static bool holdsFloats(Value value) {
  return isa<TensorType>(value.getType()) &&
         isa<FloatType>(elementTypeOf(value));
}

/// Whether `op` gives values of its inputs, so that quantized ones stay so.
static bool keepsValues(Operation *op) {
  auto pool = dyn_cast<PoolOp>(op);
  return op->hasTrait<MovesData>() ||
         (pool && pool.getKind() == ReductionKind::Max) ||
         (isa<CastOp>(op) && holdsFloats(op->getOperand(0)));
}

static bool isClamp(Operation *op) {
  auto elementwise = dyn_cast<ElementwiseOp>(op);
  return elementwise && (elementwise.getKind() == ElementwiseKind::Max ||
                         elementwise.getKind() == ElementwiseKind::Min);
}

static bool isFloatByNature(Operation *op) {
  using enum ElementwiseKind;
  if (auto elementwise = dyn_cast<ElementwiseOp>(op))
    return llvm::is_contained({Atan, Cos, Erf, Exp, ExpM1, Gelu, Log, Log1p,
                               Sigmoid, Sin, Sqrt, Tanh},
                              elementwise.getKind());
  return isa<NormOp, RotaryOp, SoftmaxOp>(op);
}

//===----------------------------------------------------------------------===//
// What the model says
//===----------------------------------------------------------------------===//

std::string FloatReasons::Origin::describe() const {
  return stored ? getInfo(*toElementType(stored)).name.str() : "by a formula";
}

FloatReasons::Origin
FloatReasons::findOrigin(Operation *op,
                         const DenseMap<Value, Origin> &origins) {
  if (auto source = dyn_cast<DequantizeOp>(op))
    return {Origin::Dequantized, elementTypeOf(source.getInput())};
  if (op->hasAttr(kQuantizerAttr))
    return {Origin::Rounded};
  Origin result{Origin::Constant};
  for (Value operand : op->getOperands()) {
    if (!isa<TensorType>(operand.getType()) ||
        (keepsValues(op) && !holdsFloats(operand)))
      continue;
    Origin origin = origins.lookup(operand);
    if (origin.kind == Origin::Floats ||
        (origin.isQuantized() && !keepsValues(op)))
      return {};
    if (origin.isQuantized())
      result = origin;
  }
  return result;
}

FloatReasons::FloatReasons(func::FuncOp imported) {
  DenseMap<Value, Origin> origins;
  SmallVector<Operation *> ops;
  imported.walk([&](Operation *op) {
    if (!isa<ConstantOp, ShapedOpInterface>(op))
      return;
    ops.push_back(op);
    Origin origin = findOrigin(op, origins);
    origins[op->getResult(0)] = origin;
    Imported &node = nodes[op->getLoc()];
    if (isa<ConvOp, MatMulOp, AttentionOp>(op) &&
        holdsFloats(op->getOperand(0)))
      node.factors.emplace_back(origins.lookup(op->getOperand(0)),
                                origins.lookup(op->getOperand(1)));
    // An operator such as QLinearAdd has its dequantizes within it.
    if (isa<DequantizeOp>(op)) {
      node.readsQuantized = true;
      return;
    }
    for (Value operand :
         llvm::make_filter_range(op->getOperands(), holdsFloats))
      if (operand.getLoc() != op->getLoc()) {
        node.readsFloats |= origins.lookup(operand).kind == Origin::Floats;
        node.readsQuantized |= origins.lookup(operand).isQuantized();
      }
  });

  // Backwards, the operations whose results are all quantized next.
  DenseSet<Operation *> leadToQuantizers;
  for (Operation *op : llvm::reverse(ops)) {
    auto quantizes = [&](Operation *user) {
      return isa<QuantizeOp, DimOp>(user) || user->hasAttr(kQuantizerAttr) ||
             leadToQuantizers.contains(user);
    };
    if ((keepsValues(op) || isClamp(op)) &&
        llvm::all_of(op->getUsers(), quantizes))
      leadToQuantizers.insert(op);
    if (holdsFloats(op->getResult(0)))
      for (Operation *user : op->getUsers())
        if (user->getLoc() != op->getLoc() && !quantizes(user))
          nodes[op->getLoc()].givesFloats = true;
  }
}

void FloatReasons::noteObstacles(Operation *function) {
  isOptimized = true;
  function->walk([&](Operation *op) {
    if (isa<ConvOp, MatMulOp>(op) && holdsFloats(op->getOperand(0)))
      obstacles.try_emplace(op->getLoc(), findFusionObstacle(op));
  });
}

//===----------------------------------------------------------------------===//
// Reasons
//===----------------------------------------------------------------------===//

FloatReason FloatReasons::explainSums(Location node,
                                      const NodeWork &work) const {
  bool isAttention = llvm::any_of(work.ops, llvm::IsaPred<AttentionOp>);
  auto factors = nodes.lookup(node).factors;
  if (factors.empty())
    return {isAttention ? "it is part of attention, which runs in float"
                        : "its input is not quantized"};
  // Of a node's several contractions, the most quantized one speaks for it.
  auto [input, weights] = *std::ranges::max_element(factors, {}, [](auto pair) {
    return pair.first.isQuantized() + pair.second.isQuantized();
  });
  if (!weights.isQuantized() &&
      llvm::is_contained({"MatMulBnb4", "MatMulNBits", "QLinearMatMul"},
                         NodeName::get(node).opType))
    return {"its weights stand for floats that are no scaled integers"};
  if (!input.isQuantized() && !weights.isQuantized())
    return {"neither of its factors is quantized"};
  if (!input.isQuantized())
    return {"its input is not quantized; only its weights are (" +
            weights.describe() + ")"};
  if (!weights.isQuantized())
    return {"its weights are not quantized"};
  for (Origin factor : {input, weights})
    if (isa_and_present<FloatType>(factor.stored))
      return {"a factor is " + factor.describe() + ", whose sums are floats"};

  if (input.kind == Origin::Rounded || weights.kind == Origin::Rounded)
    return {"a factor's quantizer does not give bytes with a whole zero point "
            "and scales along one axis",
            Fallback::Products};
  if (isAttention)
    return {"attention has no integer kernel", Fallback::Products};
  auto obstacle = obstacles.find(node);
  return {obstacle == obstacles.end() ? kNotOptimized.str() : obstacle->second,
          Fallback::Products};
}

FloatReason FloatReasons::explainOthers(Location node,
                                        const NodeWork &work) const {
  if (llvm::any_of(work.ops,
                   [](Operation *op) { return op->hasAttr(kQuantizerAttr); }))
    return {"it is a quantizer, whose formula is on floats"};
  if (NodeName::get(node).opType == "DynamicQuantizeLinear")
    return {"it finds the range of its float input"};

  Imported imported = nodes.lookup(node);
  bool readsQuantized = imported.readsQuantized && !imported.readsFloats;
  Fallback fallback =
      readsQuantized && !imported.givesFloats ? Fallback::All : Fallback::None;
  if (const auto *op = llvm::find_if(work.ops, isFloatByNature);
      op != work.ops.end())
    return {isa<FusedLoc>((*op)->getLoc())
                ? "it is part of a layer that is float by nature"
                : "it is a float operator by nature",
            fallback};
  if (!readsQuantized)
    return {imported.readsFloats ? "an input is not quantized"
                                 : "the model asks it for floats"};
  auto floats = llvm::filter_to_vector(work.ops, [](Operation *op) {
    return holdsFloats(op->getResult(0)) && !isa<DequantizeOp>(op);
  });
  if (!floats.empty() && llvm::all_of(floats, keepsValues))
    if (StringRef obstacle = isOptimized ? findSinkObstacle(floats.front())
                                         : StringRef(kNotOptimized);
        !obstacle.empty())
      return {obstacle.str(), fallback};
  return {imported.givesFloats
              ? "its result is not quantized"
              : "it has no integer kernel, so it dequantizes, computes and "
                "quantizes",
          fallback};
}

FloatReason FloatReasons::explain(Location node, const NodeWork &work) const {
  return work.contracts ? explainSums(node, work) : explainOthers(node, work);
}
