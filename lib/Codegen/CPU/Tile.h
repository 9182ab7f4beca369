//===- Tile.h - What register tiles share -----------------------*- C++ -*-===//

#ifndef QDIALECT_LIB_CODEGEN_CPU_TILE_H
#define QDIALECT_LIB_CODEGEN_CPU_TILE_H

#include "QDialect/Codegen/Common/ElementReader.h"

namespace mlir::q {

/// Hides how `size` was computed. LLVM's strength reduction otherwise expands a
/// minimum of loop counters again inside the innermost loop.
Size makeOpaque(ImplicitLocOpBuilder &b, Size size);

/// Keeps an x86 register's value as it is, and where it is among the others
/// that are pinned. LLVM otherwise reorders a tile's sums until they spill.
Value pin(ImplicitLocOpBuilder &b, Value value);

/// Must be built outside a task's loops.
Value emitStackBuffer(ImplicitLocOpBuilder &b, int64_t elements, Type type);

/// The lanes from `column` on, in the `row`th of all runs of the last axis.
Point getPointInRow(Kernel &kernel, Value tensor, Size row, Size column,
                    int64_t lanes);

/// Builds `body(first, count)` for those of `columns` that are in a panel.
void withColumns(ImplicitLocOpBuilder &b, Size panel, int64_t width,
                 int64_t columns, function_ref<void(Size, int64_t)> body);

/// A tile's sums pass through the first-level cache, so that the kernel's tail
/// is a loop over rows, with all registers to itself, and not a copy for each.
struct FinishedTile {
  Value buffer;
  int64_t pitch;
  Size firstRow;
  Size rows;
  Size firstColumn;
  int64_t columns;
  /// Room for as many bytes as there are sums, or null.
  Value bytes = nullptr;
};

/// Computes and stores the kernel's result, given a tile of `sums`.
void emitTileTail(Kernel &kernel, Value sums, const FinishedTile &tile);

} // namespace mlir::q

#endif // QDIALECT_LIB_CODEGEN_CPU_TILE_H
