//===- FlipSigns.cpp - Unsigned activations, signed weights ---------------===//

#include "QDialect/Dialect/Transforms/Passes.h"

#include "Rewriting.h"

namespace mlir::q {
#define GEN_PASS_DEF_FLIPSIGNSPASS
#include "QDialect/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

static bool holdsBytes(Value value, bool isSigned) {
  return value && isa<RankedTensorType>(value.getType()) &&
         elementTypeOf(value).isInteger(8) &&
         elementTypeOf(value).isSignlessInteger() == isSigned;
}

static Type getOtherSign(Type bytes) {
  return IntegerType::get(bytes.getContext(), 8,
                          bytes.isSignlessInteger() ? IntegerType::Unsigned
                                                    : IntegerType::Signless);
}

static Value toggleTopBit(GraphBuilder &b, Value bytes) {
  Type type = elementTypeOf(bytes);
  return b.cast(b.elementwise(ElementwiseKind::Xor, bytes,
                              type.isSignlessInteger() ? -128 : 128),
                getOtherSign(type));
}

namespace {
class SignFlipper {
public:
  explicit SignFlipper(bool wantsSigned) : wantsSigned(wantsSigned) {}

  Value convert(GraphBuilder &b, Operation *op);

private:
  bool needsFlip(Value activations) const {
    return holdsBytes(activations, !wantsSigned);
  }

  /// The bytes of the other sign that stand for the same real values.
  Value flip(GraphBuilder &b, Value bytes);
  template <typename OpTy>
  Value convertContraction(GraphBuilder &b, OpTy op);

  bool wantsSigned;
  /// For each flip built so far, the value that flipping it again gives.
  DenseMap<Value, Value> originals;
};
} // namespace

Value SignFlipper::flip(GraphBuilder &b, Value bytes) {
  if (Value original = originals.lookup(bytes))
    return original;
  if (auto repeat = bytes.getDefiningOp<BroadcastOp>())
    return b.rebuild(repeat, flip(b, repeat.getInput()),
                     getOtherSign(elementTypeOf(bytes)));
  return toggleTopBit(b, bytes);
}

template <typename OpTy>
Value SignFlipper::convertContraction(GraphBuilder &b, OpTy op) {
  auto flipFactor = [&](OpOperand &factor, MutableOperandRange zeroPoint) {
    Value zero = zeroPoint.empty() ? b.splat(elementTypeOf(factor.get()), 0)
                                   : zeroPoint[0].get();
    factor.set(flip(b, factor.get()));
    zeroPoint.assign(flip(b, zero));
  };
  if (needsFlip(op.getInput()))
    flipFactor(op.getInputMutable(), op.getInputZeroPointMutable());
  if (holdsBytes(op.getWeights(), /*isSigned=*/false))
    flipFactor(op.getWeightsMutable(), op.getWeightZeroPointMutable());
  return nullptr;
}

Value SignFlipper::convert(GraphBuilder &b, Operation *op) {
  if (auto conv = dyn_cast<ConvOp>(op))
    return convertContraction(b, conv);
  if (auto matmul = dyn_cast<MatMulOp>(op))
    return convertContraction(b, matmul);

  Value result = op->getResult(0);
  bool starts = isa<QuantizeOp, RequantizeOp>(op) && needsFlip(result) &&
                !isKnownAtCompileTime(result);
  bool continues = (isa<DequantizeOp>(op) || onlySelects(op)) &&
                   llvm::any_of(op->getOperands(), [&](Value operand) {
                     return originals.contains(operand);
                   });
  if (!starts && !continues)
    return nullptr;

  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return needsFlip(operand) ? flip(b, operand) : operand;
  });
  if (isa<DequantizeOp>(op))
    return b.rebuild(op, operands, elementTypeOf(result));
  Value flipped = b.rebuild(op, operands, getOtherSign(elementTypeOf(result)));
  // This flip back survives only for users that cannot take the other sign.
  Value restored = toggleTopBit(b, flipped);
  originals[restored] = flipped;
  return restored;
}

namespace {
struct FlipSigns : q::impl::FlipSignsPassBase<FlipSigns> {
  using Base::Base;

  void runOnOperation() override {
    SignFlipper flipper(signedActivations);
    replaceEach(getOperation(), [&](GraphBuilder &b, Operation *op) {
      return flipper.convert(b, op);
    });
  }
};
} // namespace
