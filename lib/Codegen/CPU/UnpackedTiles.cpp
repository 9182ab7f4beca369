//===- UnpackedTiles.cpp - Products of unknown sizes ----------------------===//

#include "UnpackedTiles.h"

#include "Dialects.h"
#include "QDialect/Codegen/Common/Loops.h"
#include "QDialect/Support/Marks.h"
#include "QDialect/Support/Values.h"
#include "Tile.h"

using namespace mlir;
using namespace mlir::q;

static constexpr int64_t kUnpackedRows = 4;
static constexpr int64_t kRowsPerTask = 4 * kUnpackedRows;

/// `corner` is the tile's index in the result. Rows from `endRow` on repeat the
/// last.
static void sumUnpackedTile(Kernel &kernel, linalg::GenericOp op,
                            ArrayRef<Size> corner, Size endRow, int64_t lanes,
                            Value buffer) {
  ImplicitLocOpBuilder &b = kernel.builder();
  size_t last = corner.size() - 1;
  auto points = llvm::map_to_vector(llvm::seq(kUnpackedRows), [&](int64_t i) {
    Point point = Point::along(corner, last, lanes);
    point.index[last - 1] =
        makeOpaque(b, min(corner[last - 1] + i, endRow - 1));
    return point;
  });
  auto addProducts = [&](Size depth, ValueRange sums) {
    SmallVector<Value> updated;
    for (auto [point, sum] : llvm::zip_equal(points, sums)) {
      SmallVector<LaneIndex> loops = point.index;
      loops.emplace_back(depth);
      updated.push_back(
          ElementReader(kernel, point).computeBody(op, loops, sum));
    }
    return updated;
  };
  Value zeros =
      ElementReader(kernel, points.front()).readAllLanes(op.getDpsInits()[0]);
  SmallVector<Value> sums =
      emitFold(b, kernel.getLoopSize(op, corner.size()),
               SmallVector<Value>(kUnpackedRows, zeros), addProducts);
  for (int64_t row : llvm::seq(kUnpackedRows))
    storeLanes(b, buffer, row * lanes, sums[row]);
}

bool q::scheduleUnpacked(Kernel &kernel, const VectorIsa &isa) {
  linalg::GenericOp op = kernel.findOnlyReduction();
  auto attrs =
      op ? op->getAttrOfType<DictionaryAttr>(kContractionAttr) : nullptr;
  if (!attrs || attrs.contains("groups") ||
      ShapedType::isStaticShape(shapeOf(op.getOperand(1)).take_back(2)))
    return false;

  ImplicitLocOpBuilder &b = kernel.builder();
  Type type = elementTypeOf(op.getResult(0));
  int64_t width = 2 * isa.registerBits / type.getIntOrFloatBitWidth();
  SmallVector<Size> counts = kernel.getShape(kernel.getDestination());
  Size columns = counts.pop_back_val();
  SmallVector<Size> rowShape = counts;
  counts.back() = ceilDiv(rowShape.back(), kRowsPerTask);

  emitTasks(b, counts, [&](ArrayRef<Size> task) {
    Value buffer = emitStackBuffer(b, kUnpackedRows * width, type);
    Size firstRow = task.back() * kRowsPerTask;
    Size endRow = min(firstRow + kRowsPerTask, rowShape.back());
    auto emitTiles = [&](int64_t lanes) {
      emitLoop(b, 0, columns, lanes, [&](Size next) {
        // The last tile overlaps the one before it.
        Size column = min(next, columns - lanes);
        emitLoop(b, firstRow, endRow, kUnpackedRows, [&](Size row) {
          SmallVector<Size> corner(task);
          corner.back() = row;
          Size flatRow = linearize(corner, rowShape);
          corner.push_back(column);
          sumUnpackedTile(kernel, op, corner, endRow, lanes, buffer);
          emitTileTail(kernel, op.getResult(0),
                       {buffer, lanes, flatRow,
                        min(endRow - row, kUnpackedRows), column, lanes});
        });
      });
      return SmallVector<Value>();
    };
    if (std::optional<int64_t> known = columns.getConstant())
      emitTiles(std::min(*known, width));
    else
      emitIf(
          b, emitLess(b, columns, width), {}, [&] { return emitTiles(1); },
          [&] { return emitTiles(width); });
  });
  return true;
}
