//===- Dot.cpp - The instruction at the heart of a tile -------------------===//

#include "Dot.h"

#include "QDialect/Support/Values.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::q;

std::optional<Dot> Dot::select(const Contraction &contraction,
                               const VectorIsa &isa) {
  Type type = contraction.factorType;
  Builder b(type.getContext());
  if (type.isF32())
    return Dot{type, type, 1, isa.getLanes(), ""};
  if (!type.isInteger(8))
    return std::nullopt;
  if (!isa.byteDot.empty() && contraction.inputIsUnsigned &&
      !contraction.weightsAreUnsigned)
    return Dot{type, b.getI32Type(), 4, isa.getLanes(), isa.byteDot};
  // Bytes of either sign fit a signed word, and two of their products an i32.
  return Dot{b.getI16Type(), b.getI32Type(), 2, isa.getLanes(), isa.wordDot};
}

Value Dot::asLanes(ImplicitLocOpBuilder &b, Value vector) const {
  if (elementTypeOf(vector) == sumType)
    return vector;
  return b.create<vector::BitCastOp>(
      VectorType::get(shapeOf(vector).front() / depth, sumType), vector);
}

Value Dot::accumulate(ImplicitLocOpBuilder &b, Value sums, Value inputs,
                      Value weights) const {
  auto call = [&](ValueRange operands) {
    return b
        .create<LLVM::CallIntrinsicOp>(getSumsType(),
                                       b.getStringAttr(intrinsic), operands)
        .getResult(0);
  };
  if (depth == 1)
    return b.create<vector::FMAOp>(inputs, weights, sums);
  if (depth == 4)
    return call({sums, inputs, weights});

  auto words = VectorType::get(2 * lanes, elementType);
  inputs = b.create<vector::BitCastOp>(words, inputs);
  weights = b.create<vector::BitCastOp>(words, weights);
  if (!intrinsic.empty())
    return b.create<arith::AddIOp>(sums, call({inputs, weights}));

  inputs = extend(b, inputs, sumType, /*isUnsigned=*/false);
  weights = extend(b, weights, sumType, /*isUnsigned=*/false);
  auto halves = b.create<vector::DeinterleaveOp>(
      b.create<arith::MulIOp>(inputs, weights).getResult());
  return b.create<arith::AddIOp>(
      sums, b.create<arith::AddIOp>(halves.getRes1(), halves.getRes2()));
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
