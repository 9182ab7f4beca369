//===- FlipSigns.cpp - Unsigned activations, signed weights ---------------===//

#include "QDialect/Dialect/Transforms/Passes.h"

#include "Rewriting.h"

namespace mlir::q {
#define GEN_PASS_DEF_FLIPSIGNSPASS
#include "QDialect/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

static bool holdsSignedBytes(Value value) {
  return value && isa<RankedTensorType>(value.getType()) &&
         elementTypeOf(value).isSignlessInteger(8);
}

namespace {
class SignFlipper {
public:
  Value convert(GraphBuilder &b, Operation *op);

private:
  /// The bytes of the other sign that stand for the same real values.
  Value flip(GraphBuilder &b, Value bytes);
  template <typename OpTy>
  Value convertContraction(GraphBuilder &b, OpTy op);

  /// For each flip built so far, the value that flipping it again gives.
  DenseMap<Value, Value> originals;
};
} // namespace

Value SignFlipper::flip(GraphBuilder &b, Value bytes) {
  if (Value original = originals.lookup(bytes))
    return original;
  bool isSigned = holdsSignedBytes(bytes);
  Type other =
      isSigned ? b.getIntegerType(8, /*isSigned=*/false) : b.getI8Type();
  if (auto repeat = bytes.getDefiningOp<BroadcastOp>())
    return b.rebuild(repeat, flip(b, repeat.getInput()), other);
  return b.cast(
      b.elementwise(ElementwiseKind::Xor, bytes, isSigned ? -128 : 128), other);
}

template <typename OpTy>
Value SignFlipper::convertContraction(GraphBuilder &b, OpTy op) {
  auto flipFactor = [&](OpOperand &factor, MutableOperandRange zeroPoint) {
    Value zero = zeroPoint.empty() ? b.splat(elementTypeOf(factor.get()), 0)
                                   : zeroPoint[0].get();
    factor.set(flip(b, factor.get()));
    zeroPoint.assign(flip(b, zero));
  };
  if (holdsSignedBytes(op.getInput()))
    flipFactor(op.getInputMutable(), op.getInputZeroPointMutable());
  if (elementTypeOf(op.getWeights()).isUnsignedInteger(8))
    flipFactor(op.getWeightsMutable(), op.getWeightZeroPointMutable());
  return nullptr;
}

Value SignFlipper::convert(GraphBuilder &b, Operation *op) {
  if (auto conv = dyn_cast<ConvOp>(op))
    return convertContraction(b, conv);
  if (auto matmul = dyn_cast<MatMulOp>(op))
    return convertContraction(b, matmul);

  Value result = op->getResult(0);
  bool starts = isa<QuantizeOp, RequantizeOp>(op) && holdsSignedBytes(result) &&
                !isKnownAtCompileTime(result);
  bool continues = (isa<DequantizeOp>(op) || onlySelects(op)) &&
                   llvm::any_of(op->getOperands(), [&](Value operand) {
                     return originals.contains(operand);
                   });
  if (!starts && !continues)
    return nullptr;

  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return holdsSignedBytes(operand) ? flip(b, operand) : operand;
  });
  if (isa<DequantizeOp>(op))
    return b.rebuild(op, operands, elementTypeOf(result));
  Value flipped =
      b.rebuild(op, operands, b.getIntegerType(8, /*isSigned=*/false));
  // This flip back survives only for users that cannot take unsigned bytes.
  Value restored = b.cast(b.elementwise(ElementwiseKind::Xor, flipped, 128),
                          elementTypeOf(result));
  originals[restored] = flipped;
  return restored;
}

namespace {
struct FlipSigns : q::impl::FlipSignsPassBase<FlipSigns> {
  void runOnOperation() override {
    SignFlipper flipper;
    replaceEach(getOperation(), [&](GraphBuilder &b, Operation *op) {
      return flipper.convert(b, op);
    });
  }
};
} // namespace
