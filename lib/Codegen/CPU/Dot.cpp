//===- Dot.cpp - The instruction at the heart of a tile -------------------===//

#include "Dot.h"

#include "Dialects.h"
#include "QDialect/Codegen/Common/ElementReader.h"

using namespace mlir;
using namespace mlir::q;

Dot Dot::forFloats(Builder b, const VectorIsa &isa) {
  return {b.getF32Type(), b.getF32Type(), 1, isa.getLanes(), ""};
}

Dot Dot::forWords(Builder b, const VectorIsa &isa) {
  return {b.getI16Type(), b.getI32Type(), 2, isa.getLanes(), isa.wordDot};
}

Dot Dot::forPairs(Builder b, const VectorIsa &isa) {
  return {b.getI8Type(),  b.getI32Type(), 4,
          isa.getLanes(), isa.pairDot,    isa.wordDot};
}

static Dot forQuads(Builder b, const VectorIsa &isa, StringRef intrinsic,
                    Type factorType) {
  return {b.getI8Type(), b.getI32Type(), 4, isa.getLanes(), intrinsic, "",
          factorType};
}

Dot Dot::forBytes(Builder b, const VectorIsa &isa, bool areSmall) {
  if (!isa.byteDot.empty())
    return forQuads(b, isa, isa.byteDot, b.getI32Type());
  if (areSmall && !isa.signedByteDot.empty())
    return forQuads(b, isa, isa.signedByteDot, b.getI8Type());
  return areSmall && !isa.pairDot.empty() ? forPairs(b, isa) : forWords(b, isa);
}

std::optional<Dot> Dot::select(const Contraction &contraction,
                               const VectorIsa &isa) {
  Type type = contraction.factorType;
  Builder b(type.getContext());
  if (type.isF32())
    return forFloats(b, isa);
  if (type.isBF16() && !isa.halfDot.empty())
    return Dot{b.getI16Type(),
               b.getF32Type(),
               2,
               isa.getLanes(),
               isa.halfDot,
               "",
               type};
  if (!type.isInteger(8))
    return std::nullopt;
  if (contraction.inputZeroPoint || contraction.weightsAreUnsigned)
    return forWords(b, isa);
  if (!contraction.inputIsUnsigned)
    return isa.signedByteDot.empty()
               ? forWords(b, isa)
               : forQuads(b, isa, isa.signedByteDot, b.getI8Type());
  if (isa.sumsBytesInWords() && contraction.weightsAreSmall)
    return forPairs(b, isa);
  return forBytes(b, isa, /*areSmall=*/false);
}

Value Dot::asLanes(ImplicitLocOpBuilder &b, Value vector) const {
  return reinterpret(b, vector, sumType);
}

Value Dot::loadRepeated(ImplicitLocOpBuilder &b, Value buffer,
                        Size offset) const {
  Value elements = loadLanes(b, buffer, offset, depth);
  return b.create<vector::BroadcastOp>(
      getSumsType(), depth == 1 ? elements : asLanes(b, elements));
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
  inputs = reinterpret(b, inputs, factorType ? factorType : elementType);
  weights = reinterpret(b, weights, factorType ? factorType : elementType);
  if (factorType)
    return callIntrinsic(b, intrinsic, getSumsType(),
                         {partial, inputs, weights});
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
