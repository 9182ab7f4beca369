//===- Lanes.cpp - Rearranges and reinterprets vectors --------------------===//

#include "Lanes.h"

#include "Dialects.h"
#include "QDialect/Support/Values.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::q;

Value q::pickLanes(ImplicitLocOpBuilder &b, Value vector, int64_t count,
                   function_ref<int64_t(int64_t)> pick) {
  return b.createOrFold<vector::ShuffleOp>(
      vector, vector, llvm::map_to_vector(llvm::seq(count), pick));
}

SmallVector<Value> q::splitLanes(ImplicitLocOpBuilder &b, Value vector,
                                 int64_t lanes) {
  SmallVector<Value> parts;
  int64_t count = shapeOf(vector).front();
  for (int64_t first = 0; first < count; first += lanes)
    parts.push_back(pickLanes(b, vector, std::min(lanes, count - first),
                              [&](int64_t i) { return first + i; }));
  return parts;
}

Value q::joinLanes(ImplicitLocOpBuilder &b, ArrayRef<Value> parts) {
  if (parts.size() == 1)
    return parts.front();
  // A shuffle of unequal vectors is lowered lane by lane.
  size_t half = llvm::PowerOf2Ceil(parts.size()) / 2;
  Value low = joinLanes(b, parts.take_front(half));
  Value high = joinLanes(b, parts.drop_front(half));
  int64_t lowCount = shapeOf(low).front();
  int64_t highCount = shapeOf(high).front();
  high = pickLanes(b, high, lowCount,
                   [&](int64_t i) { return std::min(i, highCount - 1); });
  return b.create<vector::ShuffleOp>(
      low, high, llvm::to_vector(llvm::seq(lowCount + highCount)));
}

Value q::sortNarrowed(ImplicitLocOpBuilder &b, Value vector, int64_t count) {
  vector = reinterpret(b, vector, b.getI32Type());
  int64_t parts = shapeOf(vector).front() / 4;
  return pickLanes(b, vector, count,
                   [&](int64_t i) { return i % parts * 4 + i / parts; });
}

Value q::packLanes(ImplicitLocOpBuilder &b, ArrayRef<Value> parts, Type type,
                   bool isUnsigned) {
  Type i32 = b.getI32Type();
  unsigned bits = type.getIntOrFloatBitWidth();
  if (bits == 32)
    return reinterpret(b, parts.front(), i32);
  Value lanes;
  for (auto [i, part] : llvm::enumerate(parts)) {
    Value wide = extend(b, extend(b, part, type, isUnsigned), i32,
                        /*isUnsigned=*/true);
    wide = b.createOrFold<arith::ShLIOp>(
        wide, splatLike(b, wide, static_cast<int64_t>(i * bits)));
    lanes = lanes ? b.create<arith::OrIOp>(lanes, wide) : wide;
  }
  return lanes;
}

Value q::reinterpret(ImplicitLocOpBuilder &b, Value vector, Type element) {
  auto type = cast<VectorType>(vector.getType());
  int64_t bits = type.getNumElements() * type.getElementTypeBitWidth();
  return b.createOrFold<vector::BitCastOp>(
      VectorType::get(bits / element.getIntOrFloatBitWidth(), element), vector);
}

Value q::splatLike(ImplicitLocOpBuilder &b, Value like, int64_t number) {
  auto type = cast<VectorType>(like.getType());
  APInt bits(type.getElementTypeBitWidth(), number, /*isSigned=*/false,
             /*implicitTrunc=*/true);
  return b.create<arith::ConstantOp>(DenseElementsAttr::get(type, bits));
}

Value q::repeatLike(ImplicitLocOpBuilder &b, Value like, Value scalar) {
  return b.create<vector::BroadcastOp>(
      like.getType(),
      extend(b, scalar, elementTypeOf(like), /*isUnsigned=*/true));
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

Value q::callIntrinsic(ImplicitLocOpBuilder &b, StringRef name, Type type,
                       ValueRange operands) {
  return b.create<LLVM::CallIntrinsicOp>(type, b.getStringAttr(name), operands)
      .getResult(0);
}
