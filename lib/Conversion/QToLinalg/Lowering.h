//===- Lowering.h - One function for each q operation -----------*- C++ -*-===//

#ifndef QDIALECT_LIB_CONVERSION_QTOLINALG_LOWERING_H
#define QDIALECT_LIB_CONVERSION_QTOLINALG_LOWERING_H

#include "QDialect/Dialect/IR/Ops.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::q {

/// The element type that stands for `type` in linalg.
Type getSignlessType(Type type);

/// Whether the signless bits of `type` are read as unsigned.
inline bool isUnsigned(Type type) {
  return type.isUnsignedInteger() || type.isInteger(1);
}

/// An input of a `linalg.generic`, and its index in terms of the loops.
struct IndexedInput {
  Value tensor;
  SmallVector<AffineExpr> index;
};

/// Builds the replacement of one `q` operation.
class Lowering : public ImplicitLocOpBuilder {
public:
  /// `operands` are the operation's, converted.
  Lowering(OpBuilder &rewriter, Operation *op, ValueRange operands);

  /// The converted form of one of the operation's operands.
  Value convert(Value operand) const;
  SmallVector<OpFoldResult> convert(SmallVector<OpFoldResult> list) const;
  OpFoldResult getSize(Value tensor, int64_t axis);
  ArrayRef<OpFoldResult> getResultSizes() const { return resultSizes; }
  RankedTensorType getResultType() const { return resultType; }
  Type getElementType() const { return resultType.getElementType(); }

  SmallVector<AffineExpr> getLoops(int64_t count, int64_t first = 0);
  /// Reads `tensor` at the result's own index.
  IndexedInput inPlace(Value tensor);

  Value makeZero(Type type);
  Value makeInt(Type type, int64_t value);
  Value makeFloat(Type type, double value);
  /// Widens or narrows an integer.
  Value resize(Value integer, Type type, bool isUnsigned);
  Value fill(Value scalar, ArrayRef<OpFoldResult> sizes);
  Value pad(Value tensor, Value scalar, ArrayRef<int64_t> low,
            ArrayRef<int64_t> high);
  Value pad(Value tensor, Value scalar, ArrayRef<OpFoldResult> low,
            ArrayRef<OpFoldResult> high);

  /// Builds one element from the inputs' elements. For a reduction the last of
  /// `elements` is the partial result.
  using Body = function_ref<Value(ValueRange elements)>;
  /// Computes each element of the result on its own.
  Value map(ArrayRef<IndexedInput> inputs, Body body);
  /// Within such a body, the index of its element.
  SmallVector<Value> getResultIndex();
  /// Folds into `initial`. Its axes are the first loops, and `count` follow.
  linalg::GenericOp reduce(ArrayRef<IndexedInput> inputs, Value initial,
                           int64_t count, Body body);

private:
  Operation *op;
  ValueRange operands;
  RankedTensorType resultType;
  SmallVector<OpFoldResult> resultSizes;
};

/// A function of `q.elementwise` on scalars, whose type in `q` is `type`.
Value applyToScalars(Lowering &b, ElementwiseKind kind, Type type,
                     ValueRange scalars);

/// Likewise where `type` may be a 16-bit float, which computes in `f32`.
Value applyToElements(Lowering &b, ElementwiseKind kind, Type type,
                      ValueRange elements);

/// The function that takes one more element into a reduction.
ElementwiseKind getStep(ReductionKind kind);

/// `q.cast` on a scalar, with the types that it has in `q`.
Value castScalar(Lowering &b, Value x, Type from, Type to,
                 Narrowing narrowing = {});

/// The index into a padded input, from the loops over results and over taps.
SmallVector<AffineExpr> slideWindow(const Window &window,
                                    ArrayRef<AffineExpr> results,
                                    ArrayRef<AffineExpr> taps);

Value lower(Lowering &b, QuantizeOp op);
Value lower(Lowering &b, DequantizeOp op);
Value lower(Lowering &b, RequantizeOp op);
Value lower(Lowering &b, ElementwiseOp op);
Value lower(Lowering &b, CastOp op);
Value lower(Lowering &b, BitcastOp op);

Value lower(Lowering &b, MatMulOp op);
Value lower(Lowering &b, ConvOp op);
Value lower(Lowering &b, BlockMatMulOp op);
Value lower(Lowering &b, AttentionOp op);
Value lower(Lowering &b, ReduceOp op);
Value lower(Lowering &b, PoolOp op);

Value lower(Lowering &b, SortOp op);
Value lower(Lowering &b, ScanOp op);
Value lower(Lowering &b, ScatterOp op);
Value lower(Lowering &b, ConstantOp op);
Value lower(Lowering &b, IotaOp op);
Value lower(Lowering &b, ToSizeOp op);
Value lower(Lowering &b, DimOp op);
Value lower(Lowering &b, FromSizesOp op);
Value lower(Lowering &b, ReshapeOp op);
Value lower(Lowering &b, TransposeOp op);
Value lower(Lowering &b, BroadcastOp op);
Value lower(Lowering &b, SliceOp op);
Value lower(Lowering &b, UpdateOp op);
Value lower(Lowering &b, PadOp op);
Value lower(Lowering &b, GatherOp op);
Value lower(Lowering &b, ConcatOp op);

} // namespace mlir::q

#endif // QDIALECT_LIB_CONVERSION_QTOLINALG_LOWERING_H
