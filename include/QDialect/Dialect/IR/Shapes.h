//===- Shapes.h - Shape inference for q operations --------------*- C++ -*-===//

#ifndef QDIALECT_DIALECT_IR_SHAPES_H
#define QDIALECT_DIALECT_IR_SHAPES_H

#include "QDialect/Support/Size.h"
#include "QDialect/Support/Values.h"

namespace mlir::q {

/// The shape formula of one operation: its result's sizes and its requirements,
/// as expressions with a symbol for each size that is unknown until run time.
class ShapeRules {
public:
  /// What a symbol stands for: an axis of a tensor, or else an `index` value.
  struct Unknown {
    Value value;
    std::optional<int64_t> axis;
  };

  struct Requirement {
    enum Relation : uint8_t { Equal, AtLeast, AtMost };

    bool holds(int64_t actualSize, int64_t boundSize) const;
    /// "expected <subject> to be <bound>, got <actual>".
    std::string explain(int64_t actualSize, int64_t boundSize) const;

    AffineExpr actual;
    Relation relation;
    AffineExpr bound;
    std::string subject;
  };

  explicit ShapeRules(Operation *op);

  ArrayRef<AffineExpr> getResultShape() const { return resultShape; }
  ArrayRef<Unknown> getUnknowns() const { return unknowns; }
  ArrayRef<Requirement> getRequirements() const { return requirements; }
  /// The result's shape as a type spells it.
  SmallVector<int64_t> getStaticResultShape() const;

  /// Returns the value of each symbol, to pass to `evaluate`.
  SmallVector<Size> bind(function_ref<Size(const Unknown &)> lookUp) const;

  // The rest is for `inferShape`.
  AffineExpr getDim(Value tensor, int64_t axis);
  SmallVector<AffineExpr> getShape(Value tensor);
  SmallVector<AffineExpr> getSizes(ArrayRef<OpFoldResult> sizes);
  AffineExpr getConstant(int64_t size) const;
  void require(AffineExpr actual, Requirement::Relation relation,
               AffineExpr bound, const Twine &subject);
  /// Requires equal sizes, and returns the better known of the two.
  AffineExpr unify(AffineExpr actual, AffineExpr bound, const Twine &subject);
  /// Requires the operand called `name` to have `shape`, unless it is null.
  void requireShape(Value operand, StringRef name, ArrayRef<AffineExpr> shape);

private:
  AffineExpr getSymbol(Unknown unknown);

  MLIRContext *context;
  SmallVector<Unknown> unknowns;
  SmallVector<Requirement, 2> requirements;
  SmallVector<AffineExpr> resultShape;
};

/// Checks the requirements that static sizes decide, and the result's shape.
LogicalResult verifyShape(Operation *op);

/// Gives the result the shape that follows from the operands.
void inferResultShape(Operation *op);

/// Checks that `axes` is sorted, without repeats, and within `rank`.
LogicalResult verifyAxes(Operation *op, ArrayRef<int64_t> axes, int64_t rank);

/// Checks the rank of the operand called `name`, unless it is null.
LogicalResult verifyRank(Operation *op, Value operand, StringRef name,
                         int64_t rank);

/// Whether any of these padding amounts is not 0.
bool hasPadding(ArrayRef<int64_t> low, ArrayRef<int64_t> high = {});

/// Follows sizes forward through a function, so that each is index arithmetic
/// on the sizes of the function's arguments and not on intermediate tensors.
class SizeTracker {
public:
  explicit SizeTracker(ImplicitLocOpBuilder &builder) : builder(builder) {}

  Size getDim(Value tensor, int64_t axis);
  SmallVector<Size> getShape(Value tensor);
  void setDim(Value tensor, int64_t axis, Size size);

  /// Records the sizes of a shaped operation's result, or replaces the uses of
  /// a `q.dim`. The builder must be placed before `op`.
  void visit(Operation *op);
  /// The values of the symbols in `rules`.
  SmallVector<Size> bind(const ShapeRules &rules);

private:
  ImplicitLocOpBuilder &builder;
  DenseMap<std::pair<Value, int64_t>, Size> dims;
};

/// How a convolution's or pool's window slides over its input.
struct Window {
  int64_t getSpatialRank() const {
    return static_cast<int64_t>(strides.size());
  }
  int64_t getChannelAxis() const {
    return channelsLast ? getSpatialRank() + 1 : 1;
  }
  /// The tensor axis of spatial axis `i`.
  int64_t getAxis(int64_t i) const { return i + (channelsLast ? 1 : 2); }
  int64_t getPadBefore(int64_t i) const { return pads[i]; }
  int64_t getPadAfter(int64_t i) const { return pads[i + getSpatialRank()]; }
  bool isPadded() const { return hasPadding(pads); }
  /// The padding before and after every axis of the input.
  std::pair<SmallVector<int64_t>, SmallVector<int64_t>> getTensorPads() const;

  LogicalResult verify(Operation *op, int64_t inputRank) const;
  /// The input's shape, with each spatial size replaced by the result's.
  SmallVector<AffineExpr> slide(ShapeRules &rules, Value input,
                                ArrayRef<AffineExpr> windowShape) const;

  ArrayRef<int64_t> strides;
  ArrayRef<int64_t> dilations;
  ArrayRef<int64_t> pads;
  bool channelsLast;
};

} // namespace mlir::q

#endif // QDIALECT_DIALECT_IR_SHAPES_H
