//===- Builder.h - Builds q operations --------------------------*- C++ -*-===//

#ifndef QDIALECT_DIALECT_IR_BUILDER_H
#define QDIALECT_DIALECT_IR_BUILDER_H

#include "QDialect/Dialect/IR/Ops.h"

namespace mlir::q {

/// Builds `q` operations and infers their shapes. The operands must have the
/// ranks that the operation needs.
class GraphBuilder : public ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;
  /// Builds before `op` and at its location, and tells `parent`'s listener.
  GraphBuilder(OpBuilder &parent, Operation *op);
  explicit GraphBuilder(Operation *op)
      : ImplicitLocOpBuilder(op->getLoc(), op) {}

  /// Like `create`, with the element type in place of the result type.
  template <typename OpTy, typename... Args>
  Value build(Type elementType, Args &&...args) {
    auto op = create<OpTy>(RankedTensorType::get({}, elementType),
                           std::forward<Args>(args)...);
    inferResultShape(op);
    return op.getResult();
  }

  /// A copy of `op` whose first operands are replaced by `operands`, and which
  /// `adjust` may change before its shape is inferred.
  Value rebuild(Operation *op, ValueRange operands, Type elementType,
                function_ref<void(Operation *)> adjust = nullptr);

  Size getDim(Value tensor, int64_t axis);
  SmallVector<Size> getShape(Value tensor);

  /// Makes the run fail with `message` unless the sizes are so related.
  void checkSizes(Size actual, ShapeRules::Requirement::Relation relation,
                  Size bound, const Twine &message);

  Value constant(const Tensor &tensor);
  /// A constant of `shape`, all of whose elements are `value`.
  Value splat(Type elementType, double value, ArrayRef<int64_t> shape = {});
  /// `value` in the type and shape of `like`.
  Value fillLike(Value like, double value);

  Value elementwise(ElementwiseKind kind, ValueRange operands);
  /// Applies `kind` to each element of `tensor` and `scalar`.
  Value elementwise(ElementwiseKind kind, Value tensor, double scalar);
  Value cast(Value input, Type elementType);
  Value reduce(ReductionKind kind, Value input, ArrayRef<int64_t> axes);

  Value iota(Size count);
  /// A size as an `i64` scalar.
  Value fromSize(Size size);

  Value reshape(Value input, ArrayRef<Size> shape);
  Value transpose(Value input, ArrayRef<int64_t> permutation);
  Value broadcast(Value input, ArrayRef<int64_t> axes, ArrayRef<Size> shape);
  /// Repeats a scalar, or a vector that runs along `axis`, to `like`'s shape.
  Value broadcastAlong(Value input, int64_t axis, Value like);
  Value slice(Value input, ArrayRef<Size> offsets, ArrayRef<Size> shape,
              ArrayRef<int64_t> strides);
  /// `value` is null if there is a `mode`.
  Value pad(Value input, Value value, ArrayRef<int64_t> low,
            ArrayRef<int64_t> high, std::optional<PadMode> mode = std::nullopt);

  Value pad(Value input, Value value, ArrayRef<Size> low, ArrayRef<Size> high,
            std::optional<PadMode> mode = std::nullopt);
  /// The indices of the first `count` elements in the order of the last axis.
  Value sort(Value input, Size count, bool descending);

private:
  /// Splits sizes into an operation's operands and its static list.
  std::pair<SmallVector<Value>, SmallVector<int64_t>>
  splitSizes(ArrayRef<Size> sizes);
};

/// The axes below `rank` that `axes` lacks.
SmallVector<int64_t> getOtherAxes(ArrayRef<int64_t> axes, int64_t rank);

} // namespace mlir::q

#endif // QDIALECT_DIALECT_IR_BUILDER_H
