//===- Size.cpp - Index arithmetic that folds as it builds ----------------===//

#include "QDialect/Support/Size.h"

#include "QDialect/Support/SizeAlgebra.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

namespace mlir::q {

Size::Size(ImplicitLocOpBuilder &builder, OpFoldResult size) {
  if (std::optional<int64_t> known = getConstantIntValue(size)) {
    constant = *known;
    return;
  }
  this->builder = &builder;
  value = cast<Value>(size);
}

Value Size::materialize(ImplicitLocOpBuilder &b) const {
  return value ? value : b.create<arith::ConstantIndexOp>(constant);
}

OpFoldResult Size::getFoldResult(Builder &b) const {
  return value ? OpFoldResult(value) : b.getIndexAttr(constant);
}

static SizeOperator getOperator(arith::AddIOp) { return SizeOperator::Add; }
static SizeOperator getOperator(arith::SubIOp) { return SizeOperator::Sub; }
static SizeOperator getOperator(arith::MulIOp) { return SizeOperator::Mul; }
static SizeOperator getOperator(arith::DivUIOp) { return SizeOperator::Div; }
static SizeOperator getOperator(arith::RemUIOp) { return SizeOperator::Rem; }
static SizeOperator getOperator(arith::MinSIOp) { return SizeOperator::Min; }
static SizeOperator getOperator(arith::MaxSIOp) { return SizeOperator::Max; }

template <typename OpTy, typename Fold>
Size Size::combine(Size a, Size b, Fold fold) {
  ImplicitLocOpBuilder *builder = a.builder ? a.builder : b.builder;
  if (!builder)
    return static_cast<int64_t>(fold(a.constant, b.constant));
  if (auto simple = simplifySize(*builder, getOperator(OpTy()), {a, b}))
    return *simple;
  Value lhs = a.materialize(*builder);
  Value rhs = b.materialize(*builder);
  return {*builder, builder->create<OpTy>(lhs, rhs).getResult()};
}

// Constants wrap as the operations do, since a model may hold any number.

Size operator+(Size a, Size b) {
  if (a == 0 || b == 0)
    return a == 0 ? b : a;
  return Size::combine<arith::AddIOp>(a, b, std::plus<uint64_t>());
}

Size operator-(Size a, Size b) {
  if (b == 0 || a == b)
    return b == 0 ? a : 0;
  return Size::combine<arith::SubIOp>(a, b, std::minus<uint64_t>());
}

Size operator*(Size a, Size b) {
  if (a == 0 || b == 1)
    return a;
  if (b == 0 || a == 1)
    return b;
  return Size::combine<arith::MulIOp>(a, b, std::multiplies<uint64_t>());
}

Size operator/(Size a, Size b) {
  if (a == 0 || b == 1)
    return a;
  return Size::combine<arith::DivUIOp>(a, b, std::divides<uint64_t>());
}

Size operator%(Size a, Size b) {
  if (a == 0 || b == 1)
    return 0;
  return Size::combine<arith::RemUIOp>(a, b, std::modulus<uint64_t>());
}

Size min(Size a, Size b) {
  if (a == b)
    return a;
  return Size::combine<arith::MinSIOp>(a, b, std::ranges::min);
}

Size max(Size a, Size b) {
  if (a == b)
    return a;
  return Size::combine<arith::MaxSIOp>(a, b, std::ranges::max);
}

Size ifNegative(Size condition, Size a, Size b) {
  if (!condition.value)
    return condition.constant < 0 ? a : b;
  ImplicitLocOpBuilder &builder = *condition.builder;
  if (auto simple =
          simplifySize(builder, SizeOperator::IfNegative, {condition, a, b}))
    return *simple;
  Value isNegative = builder.create<arith::CmpIOp>(
      arith::CmpIPredicate::slt, condition.value, Size(0).materialize(builder));
  Value onTrue = a.materialize(builder);
  Value onFalse = b.materialize(builder);
  return {builder,
          builder.createOrFold<arith::SelectOp>(isNegative, onTrue, onFalse)};
}

Size ifEqual(Size a, Size b, Size same, Size different) {
  return ifNegative(a - b, different, ifNegative(b - a, different, same));
}

Size ceilDiv(Size a, Size b) { return (a + (b - 1)) / b; }

Size product(ArrayRef<Size> sizes) {
  Size known = 1;
  Size unknown = 1;
  for (Size size : sizes) {
    Size &factor = size.getConstant() ? known : unknown;
    factor = factor * size;
  }
  return unknown * known;
}

Size linearize(ArrayRef<Size> indices, ArrayRef<Size> shape) {
  Size offset = 0;
  for (auto [index, size] : llvm::zip_equal(indices, shape))
    offset = offset * size + index;
  return offset;
}

SmallVector<Size> delinearize(Size offset, ArrayRef<Size> shape) {
  SmallVector<Size> indices(shape.size());
  for (size_t axis = shape.size(); axis-- > 1;) {
    // An empty shape has no offsets, but the code is still built and hoisted.
    Size divisor = max(shape[axis], 1);
    indices[axis] = offset % divisor;
    offset = offset / divisor;
  }
  if (!shape.empty() && shape.front() != 1)
    indices.front() = offset;
  return indices;
}

Size evaluate(AffineExpr expr, ArrayRef<Size> operands) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return constant.getValue();
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return operands[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return operands[symbol.getPosition()];

  auto binary = cast<AffineBinaryOpExpr>(expr);
  Size a = evaluate(binary.getLHS(), operands);
  Size b = evaluate(binary.getRHS(), operands);
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return a + b;
  case AffineExprKind::Mul:
    return a * b;
  case AffineExprKind::Mod:
    return a % b;
  case AffineExprKind::FloorDiv:
    if (Builder builder(expr.getContext());
        b.getConstant() && dividesDownward(a.getFoldResult(builder)))
      return a / b;
    // MLIR simplifies `(8 - x) floordiv 2` to `-x floordiv 2 + 4`.
    return ifNegative(a, 0 - ceilDiv(0 - a, b), a / b);
  case AffineExprKind::CeilDiv:
    return ceilDiv(a, b);
  default:
    llvm_unreachable("leaves are handled above");
  }
}

Size getAlignedBytes(Type elementType, ArrayRef<Size> shape) {
  // Known sizes go first, so that most shapes need no division at run time.
  SmallVector<Size> sizes(shape);
  std::ranges::stable_partition(
      sizes, [](Size size) { return size.getConstant().has_value(); });
  Size count = 1;
  for (Size size : sizes)
    count = count * min(size, kMaxElements / max(count, 1) + 1);
  Size bytes = count * (elementType.getIntOrFloatBitWidth() / 8);
  return ceilDiv(bytes, kBufferAlignment) * kBufferAlignment;
}

SmallVector<Value> getDynamicSizes(ImplicitLocOpBuilder &b, ShapedType type,
                                   ArrayRef<Size> shape) {
  SmallVector<Value> values;
  for (auto [known, size] : llvm::zip_equal(type.getShape(), shape))
    if (ShapedType::isDynamic(known))
      values.push_back(size.materialize(b));
  return values;
}

SmallVector<Size> toSizes(ImplicitLocOpBuilder &b,
                          ArrayRef<OpFoldResult> sizes) {
  return llvm::map_to_vector(sizes,
                             [&](OpFoldResult size) { return Size(b, size); });
}

SmallVector<OpFoldResult> toFoldResults(Builder &b, ArrayRef<Size> sizes) {
  return llvm::map_to_vector(sizes,
                             [&](Size size) { return size.getFoldResult(b); });
}

} // namespace mlir::q
