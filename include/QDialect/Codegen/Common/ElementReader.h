//===- ElementReader.h - Computes tensors a vector at a time ----*- C++ -*-===//

#ifndef QDIALECT_CODEGEN_COMMON_ELEMENTREADER_H
#define QDIALECT_CODEGEN_COMMON_ELEMENTREADER_H

#include "QDialect/Codegen/Common/Kernel.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::q {

/// An index for each lane of a vector.
struct LaneIndex {
  /// Lane `i` has `first + i * step`.
  LaneIndex(Size first = 0, int64_t step = 0) : first(first), step(step) {}
  /// Lane `i` has `each[i]`.
  explicit LaneIndex(SmallVector<Size, 0> each)
      : step(0), each(std::move(each)) {}

  bool isUniform() const { return step == 0 && each.empty(); }
  Size get(int64_t lane) const {
    return each.empty() ? first + lane * step : each[lane];
  }

  Size first;
  int64_t step;
  SmallVector<Size, 0> each;
  /// If not 0, all lanes lie in one run of this many indices, which starts at a
  /// multiple of its length.
  int64_t alignedRun = 0;
};

/// A vector's worth of positions in tensors of one shape.
struct Point {
  /// `lanes` positions that follow `index` along `axis`.
  static Point along(ArrayRef<Size> index, size_t axis, int64_t lanes);

  SmallVector<LaneIndex> index;
  int64_t lanes = 1;
  /// The first lane's row-major offset, if that is known and the others follow
  /// it. Buffers are then addressed without `index`.
  std::optional<Size> offset;
};

/// Builds the code for one vector of a kernel's tensors, back to the loads from
/// its arguments. So a schedule fuses all operations by choosing only its
/// loops.
class ElementReader {
public:
  ElementReader(Kernel &kernel, Point point)
      : kernel(kernel), b(kernel.builder()), point(std::move(point)) {}

  static bool canRead(Operation *op);

  /// The elements of `tensor` at the point. A scalar if all lanes are equal.
  Value read(Value tensor);
  /// Like `read`, but a vector whenever there are several lanes.
  Value readAllLanes(Value tensor) { return spread(read(tensor)); }
  /// Supplies elements that the schedule has computed itself.
  void provide(Value tensor, Value elements) { known[tensor] = elements; }
  void write(Value buffer, Value elements);

  /// One step of `op`, at an index of all its loops.
  Value computeBody(linalg::GenericOp op, ArrayRef<LaneIndex> loops,
                    Value partial);
  /// Likewise from elements that the schedule has read, if the body needs no
  /// index.
  Value applyBody(linalg::GenericOp op, ValueRange arguments);

  /// Whether any code so far needed more of the point than its offset.
  bool hasUsedIndex() const { return usedIndex; }

private:
  Value compute(Operation *op);
  Value readAt(Value tensor, ArrayRef<LaneIndex> index);
  Value readOperand(linalg::GenericOp op, OpOperand &operand,
                    ArrayRef<LaneIndex> loops);
  Value load(Value buffer);
  Value computeSlice(tensor::ExtractSliceOp op);
  Value computePad(tensor::PadOp op);
  Value computeReduction(linalg::GenericOp op, ArrayRef<LaneIndex> loops,
                         Value partial);
  Value computeList(tensor::FromElementsOp op);
  Value computeExtract(tensor::ExtractOp op, ArrayRef<LaneIndex> loops,
                       const IRMapping &values);
  Value applyToLanes(Operation &op, const IRMapping &values);

  LaneIndex getOffsets(Value buffer);
  LaneIndex apply(AffineExpr expr, ArrayRef<LaneIndex> loops);
  LaneIndex toIndex(Value value);
  Value toValue(const LaneIndex &index);
  Type getLaneType(Type element) const;
  Value spread(Value value);
  Value assemble(function_ref<Value(int64_t)> getLane);
  Point getLane(int64_t lane) const;

  Kernel &kernel;
  ImplicitLocOpBuilder &b;
  Point point;
  DenseMap<Value, Value> known;
  bool usedIndex = false;
};

/// Loads or stores `lanes` neighbours in a buffer of rank 1. One is a scalar.
Value loadLanes(ImplicitLocOpBuilder &b, Value buffer, Size offset,
                int64_t lanes);
void storeLanes(ImplicitLocOpBuilder &b, Value buffer, Size offset,
                Value value);

} // namespace mlir::q

#endif // QDIALECT_CODEGEN_COMMON_ELEMENTREADER_H
