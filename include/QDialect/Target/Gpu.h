//===- Gpu.h - Facts about GPUs ---------------------------------*- C++ -*-===//

#ifndef QDIALECT_TARGET_GPU_H
#define QDIALECT_TARGET_GPU_H

#include "mlir/IR/Location.h"
#include "llvm/Support/Error.h"

namespace mlir::q {

/// A step in multiplying the inputs of 16 pixels with some filters.
///
/// Lane `l` of a wave works on pixel `l % 16`, and belongs to group `l / 16`.
/// Its result `r` is for filter `group * groupStride + r * resultStride`.
struct MatrixInstruction {
  enum Unit : uint8_t {
    /// The lanes share their operands. Each supplies filter `l % 16`.
    Mfma,
    Wmma,
    /// Each lane works alone, so it needs all the filters of its results.
    Dot,
    Fma
  };
  static constexpr int64_t kPixels = 16;

  bool sharesOperands() const { return unit == Mfma || unit == Wmma; }

  /// MLIR's name for the type of the factors.
  StringRef type;
  Unit unit;
  /// How much of one pixel's inputs, or of one filter, a lane supplies.
  int64_t laneBytes;
  /// How many groups supply different parts of the depth. The others repeat.
  int64_t depthGroups;
  int64_t results;
  int64_t groupStride;
  int64_t resultStride;
};

/// What the chips of one generation share.
struct GpuFamily {
  int64_t waveSize;
  /// How many waves a compute unit issues from at once.
  int64_t wavesPerUnit;
  ArrayRef<MatrixInstruction> instructions;
};

struct GpuTarget {
  /// Kernels index with 32 bits. This leaves room to round up to whole tiles.
  static constexpr int64_t kElementLimit = (int64_t{1} << 31) - (1 << 16);

  /// Whether `name` is spelled like a GPU, known or not.
  static bool isGpuName(StringRef name) { return name.starts_with("gfx"); }

  static llvm::Expected<GpuTarget> get(StringRef name);

  /// Likewise, reporting an unknown name as a diagnostic.
  static FailureOr<GpuTarget> get(StringRef name, Location location);

  /// Null if no instruction multiplies this type.
  const MatrixInstruction *findInstruction(StringRef type) const;

  /// How many waves keep the whole chip busy.
  int64_t getWaveSlots() const { return computeUnits * family->wavesPerUnit; }

  StringRef chip;
  const GpuFamily *family;
  /// Of the largest product with this chip.
  int64_t computeUnits;
};

} // namespace mlir::q

#endif // QDIALECT_TARGET_GPU_H
