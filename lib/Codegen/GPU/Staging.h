//===- Staging.h - Moves inputs through shared memory -----------*- C++ -*-===//

#ifndef QDIALECT_LIB_CODEGEN_GPU_STAGING_H
#define QDIALECT_LIB_CODEGEN_GPU_STAGING_H

#include "Launch.h"
#include "Tiling.h"

namespace mlir::q {

/// Brings a workgroup's inputs, a step at a time, from wherever the kernel
/// computes them to the lanes that multiply them. A piece is a `vector<4xi32>`.
class Stager {
public:
  /// Two buffers, each with one step.
  static MemRefType getSharedType(const Tiling &tiling, MLIRContext *context);

  /// The block's pixels start at `firstPixel`, counted over all matrices. Those
  /// after `lastPixel` repeat it.
  Stager(Kernel &kernel, const Contraction &contraction, const Tiling &tiling,
         const Thread &thread, Size group, Size firstPixel, Size lastPixel);

  /// This thread's share of a step.
  SmallVector<Value> load(Size step);
  void store(Size step, ValueRange pieces);

  /// What any thread has stored, once a barrier has passed.
  Value read(Size step, Size tile, Size pixelInTile, Size piece);

private:
  struct Pixel {
    Size inBlock;
    Size number;
    /// In the input, at the window's first tap.
    SmallVector<Size> corner;
  };

  Value loadPiece(const Pixel &pixel, Size firstDepth);
  Value loadRun(const Pixel &pixel, Size depth);
  Value getSlot(Size step, Size tile, Size pixelInTile, Size piece);

  Kernel &kernel;
  ImplicitLocOpBuilder &b;
  const Contraction &contraction;
  const Tiling &tiling;
  Value shared;
  Size group;
  Size ownPiece;
  SmallVector<Pixel> pixels;
};

/// The same bits as a vector of `i32`.
Value asWords(ImplicitLocOpBuilder &b, Value value);

} // namespace mlir::q

#endif // QDIALECT_LIB_CODEGEN_GPU_STAGING_H
