//===- Tiling.h - Divides a contraction among waves -------------*- C++ -*-===//

#ifndef QDIALECT_LIB_CODEGEN_GPU_TILING_H
#define QDIALECT_LIB_CODEGEN_GPU_TILING_H

#include "QDialect/Codegen/Common/WeightLayout.h"
#include "QDialect/Target/Gpu.h"

namespace mlir::q {

/// Memory moves in pieces of 128 bits.
constexpr int64_t kPieceBytes = 16;

/// A contraction as a product of pixels by depth, and depth by filters. The
/// depth is a filter's taps and channels, in the weights' order.
///
/// A workgroup is a grid of waves, and a wave's share a grid of the
/// instruction's tiles. A step covers some pieces of the depth. It consists of
/// chunks, of which each depth group of lanes holds one run.
struct Tiling {
  /// The tiling with the least estimated time, if the chip has an instruction.
  static std::optional<Tiling> choose(const Contraction &contraction,
                                      const GpuTarget &target);

  int64_t getThreads() const { return wavesDown * wavesAcross * waveSize; }
  int64_t getBlockPixels() const {
    return wavesDown * tilesDown * MatrixInstruction::kPixels;
  }
  int64_t getLaneGroups() const {
    return waveSize / MatrixInstruction::kPixels;
  }
  int64_t getTileFilters() const {
    return getLaneGroups() * instruction->results;
  }
  /// A lane's results for one pixel are for this many neighbouring filters.
  int64_t getLaneFilters() const { return tilesAcross * instruction->results; }
  int64_t getWaveFilters() const { return tilesAcross * getTileFilters(); }
  /// For one group of a grouped convolution.
  int64_t getBlocksAcross() const {
    return llvm::divideCeilSigned(filters, wavesAcross * getWaveFilters());
  }

  int64_t getPieceElements() const { return kPieceBytes / elementBytes; }
  int64_t getRunPieces() const {
    return llvm::divideCeilSigned(instruction->laneBytes, kPieceBytes);
  }
  int64_t getStepChunks() const {
    return stepPieces / (instruction->depthGroups * getRunPieces());
  }
  int64_t getSteps() const {
    return llvm::divideCeilSigned(depth, stepPieces * getPieceElements());
  }
  /// How many pieces of the input each thread stages in a step.
  int64_t getStagedPieces() const {
    return getBlockPixels() * stepPieces / getThreads();
  }
  /// How many pieces of the weights each lane loads for a chunk.
  int64_t getWeightPieces() const {
    return tilesAcross * getRunPieces() *
           (instruction->sharesOperands() ? 1 : instruction->results);
  }

  /// `[matrices..., group, wave, chunk, tile, depth group, filter, run]`.
  WeightLayout getLayout(const Contraction &contraction) const;

  const MatrixInstruction *instruction;
  int64_t waveSize;
  int64_t elementBytes;
  int64_t depth;
  /// Of one group.
  int64_t filters;
  /// How many neighbouring channels one load of the input can take.
  int64_t inputLanes;

  // Down means along the pixels, and across along the filters.
  int64_t wavesDown = 1;
  int64_t wavesAcross = 1;
  int64_t tilesDown = 1;
  int64_t tilesAcross = 1;
  int64_t stepPieces = 4;
};

/// `[taps..., channel]`, or nothing if the contraction is not depthwise.
std::optional<WeightLayout> getDepthwiseLayout(const Contraction &contraction);

} // namespace mlir::q

#endif // QDIALECT_LIB_CODEGEN_GPU_TILING_H
