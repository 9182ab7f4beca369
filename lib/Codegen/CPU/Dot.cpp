//===- Dot.cpp - The instruction at the heart of a tile -------------------===//

#include "Dot.h"

#include "QDialect/Support/Values.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::q;

Dot Dot::forFloats(Builder b, const VectorIsa &isa) {
  return {b.getF32Type(), b.getF32Type(), 1, isa.getLanes(), ""};
}

/// Bytes of either sign fit a signed word, and two of their products an i32.
static Dot forWords(Builder b, const VectorIsa &isa) {
  return {b.getI16Type(), b.getI32Type(), 2, isa.getLanes(), isa.wordDot};
}

Dot Dot::forBytes(Builder b, const VectorIsa &isa, bool pairsFit) {
  Dot dot{b.getI8Type(), b.getI32Type(), 4, isa.getLanes(), isa.byteDot};
  if (!isa.byteDot.empty())
    return dot;
  if (!pairsFit || isa.pairDot.empty())
    return forWords(b, isa);
  dot.intrinsic = isa.pairDot;
  dot.wideningIntrinsic = isa.wordDot;
  return dot;
}

std::optional<Dot> Dot::select(const Contraction &contraction,
                               const VectorIsa &isa) {
  Type type = contraction.factorType;
  Builder b(type.getContext());
  if (type.isF32())
    return forFloats(b, isa);
  if (!type.isInteger(8))
    return std::nullopt;
  if (!contraction.inputIsUnsigned || contraction.weightsAreUnsigned)
    return forWords(b, isa);
  // A depthwise lane has one product, so would gain nothing from pairs.
  return forBytes(b, isa,
                  contraction.weightsAreSmall && !contraction.isDepthwise());
}

Value Dot::asLanes(ImplicitLocOpBuilder &b, Value vector) const {
  if (elementTypeOf(vector) == sumType)
    return vector;
  return b.create<vector::BitCastOp>(
      VectorType::get(shapeOf(vector).front() / depth, sumType), vector);
}

static Value callIntrinsic(ImplicitLocOpBuilder &b, StringRef name, Type type,
                           ValueRange operands) {
  return b.create<LLVM::CallIntrinsicOp>(type, b.getStringAttr(name), operands)
      .getResult(0);
}

Value Dot::makePartial(ImplicitLocOpBuilder &b, Value sums) const {
  if (!sumsPairs())
    return sums;
  return b.create<arith::ConstantOp>(
      b.getZeroAttr(VectorType::get(2 * lanes, b.getI16Type())));
}

Value Dot::widen(ImplicitLocOpBuilder &b, Value sums, Value partial) const {
  if (!sumsPairs())
    return partial;
  Value ones = b.create<arith::ConstantOp>(b.getOneAttr(partial.getType()));
  return b.create<arith::AddIOp>(
      sums,
      callIntrinsic(b, wideningIntrinsic, getSumsType(), {partial, ones}));
}

Value Dot::addPartial(ImplicitLocOpBuilder &b, Value partial, Value inputs,
                      Value weights) const {
  if (depth == 1)
    return b.create<vector::FMAOp>(inputs, weights, partial);
  if (depth == 4 && !sumsPairs())
    return callIntrinsic(b, intrinsic, getSumsType(),
                         {partial, inputs, weights});

  auto elements = VectorType::get(depth * lanes, elementType);
  inputs = b.create<vector::BitCastOp>(elements, inputs);
  weights = b.create<vector::BitCastOp>(elements, weights);
  if (!intrinsic.empty())
    return b.createOrFold<arith::AddIOp>(
        partial,
        callIntrinsic(b, intrinsic, partial.getType(), {inputs, weights}));

  inputs = extend(b, inputs, sumType, /*isUnsigned=*/false);
  weights = extend(b, weights, sumType, /*isUnsigned=*/false);
  auto halves = b.create<vector::DeinterleaveOp>(
      b.create<arith::MulIOp>(inputs, weights).getResult());
  return b.create<arith::AddIOp>(
      partial, b.create<arith::AddIOp>(halves.getRes1(), halves.getRes2()));
}

Value q::extend(ImplicitLocOpBuilder &b, Value value, Type element,
                bool isUnsigned) {
  if (getElementTypeOrSelf(value) == element)
    return value;
  auto vector = dyn_cast<VectorType>(value.getType());
  Type type = vector ? vector.clone(element) : element;
  if (isUnsigned)
    return b.create<arith::ExtUIOp>(type, value);
  return b.create<arith::ExtSIOp>(type, value);
}
