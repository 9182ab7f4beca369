//===- Tiling.cpp - Divides a contraction among waves ---------------------===//

#include "Tiling.h"

#include "QDialect/Codegen/Common/Loops.h"
#include "QDialect/Support/Tensor.h"
#include "QDialect/Support/Values.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <numeric>

using namespace mlir;
using namespace mlir::q;

/// Leaves room for addresses, and for two or more waves on each SIMD.
static constexpr int64_t kRegisterBudget = 164;

static int64_t countRegisters(const Tiling &t) {
  // Weights that lanes share are loaded a step ahead.
  int64_t weightChunks =
      t.instruction->sharesOperands() ? 2 * t.getStepChunks() : 1;
  int64_t pieces = weightChunks * t.getWeightPieces() +
                   t.tilesDown * t.getRunPieces() + t.getStagedPieces();
  int64_t loads = t.getStagedPieces() * t.getPieceElements() / t.inputLanes;
  return t.tilesDown * t.getLaneFilters() + pieces * 4 + loads * 3;
}

/// In rough cycles, for `matrices` products of `pixels` each.
static double estimateTime(const Tiling &t, int64_t matrices, int64_t pixels,
                           const GpuTarget &target) {
  constexpr int64_t kMatrixCycles = 16;
  constexpr int64_t kSharedCycles = 16;
  constexpr int64_t kGlobalCycles = 48;
  constexpr int64_t kLatency = 200;
  constexpr int64_t kTailCycles = 24;
  int64_t multiplies = t.tilesDown * t.tilesAcross * t.getRunPieces() *
                       kPieceBytes / t.instruction->laneBytes;
  int64_t chunk = multiplies * kMatrixCycles +
                  t.tilesDown * t.getRunPieces() * kSharedCycles +
                  t.getWeightPieces() * kGlobalCycles;
  int64_t staging =
      t.getStagedPieces() *
      (kSharedCycles + t.getPieceElements() / t.inputLanes * kGlobalCycles);
  double wave =
      static_cast<double>(t.getSteps()) *
          static_cast<double>(t.getStepChunks() * chunk + staging + kLatency) +
      static_cast<double>(t.tilesDown * t.getLaneFilters() * kTailCycles);

  double waves =
      static_cast<double>(matrices) *
      static_cast<double>(llvm::divideCeilSigned(pixels, t.getBlockPixels())) *
      static_cast<double>(t.getBlocksAcross() * t.wavesDown * t.wavesAcross);
  // Among tilings that all fit on the chip at once, less work wins.
  double rounds = waves / static_cast<double>(target.getWaveSlots());
  return wave * (std::ceil(rounds) + rounds / 8);
}

/// An unknown first size is a batch, which is often 1.
static int64_t guessProduct(ArrayRef<int64_t> sizes, bool startsWithBatch) {
  int64_t count = 1;
  for (auto [axis, size] : llvm::enumerate(sizes))
    count *= !ShapedType::isDynamic(size)   ? size
             : axis == 0 && startsWithBatch ? 1
                                            : kGuessedSize;
  return std::max<int64_t>(count, 1);
}

std::optional<Tiling> Tiling::choose(const Contraction &contraction,
                                     const GpuTarget &target) {
  const MatrixInstruction *instruction =
      target.findInstruction(getTypeName(contraction.factorType));
  if (!instruction || contraction.isDepthwise() ||
      contraction.inputIsUnsigned || contraction.weightsAreUnsigned)
    return std::nullopt;
  int64_t elementBytes = contraction.factorType.getIntOrFloatBitWidth() / 8;
  Tiling tiling{instruction,
                target.family->waveSize,
                elementBytes,
                ShapedType::getNumElements(contraction.window) *
                    contraction.channels,
                contraction.filters / contraction.groups,
                std::gcd(contraction.channels, kPieceBytes / elementBytes)};
  ArrayRef<int64_t> shape = shapeOf(contraction.op->getResult(0)).drop_back();
  int64_t matrices =
      contraction.groups *
      guessProduct(shape.take_front(contraction.batchRank), true);
  int64_t pixels = guessProduct(shape.drop_front(contraction.batchRank),
                                contraction.batchRank == 0);

  // The smallest tiling always fits.
  Tiling best = tiling;
  double bestTime = estimateTime(best, matrices, pixels, target);
  forEachIndex({3, 3, 4, 3, 3}, [&](ArrayRef<int64_t> powers) {
    tiling.wavesDown = 1 << powers[0];
    tiling.wavesAcross = 1 << powers[1];
    tiling.tilesDown = 1 << powers[2];
    tiling.tilesAcross = 1 << powers[3];
    tiling.stepPieces = 4 << powers[4];
    int64_t columns = tiling.wavesAcross * tiling.tilesAcross;
    bool isHalfEmpty = columns / 2 * tiling.getTileFilters() >= tiling.filters;
    if (isHalfEmpty || tiling.wavesDown * tiling.wavesAcross > 4 ||
        tiling.getStagedPieces() < 1 ||
        tiling.getBlockPixels() * tiling.stepPieces > 1024 ||
        countRegisters(tiling) > kRegisterBudget)
      return;
    if (double time = estimateTime(tiling, matrices, pixels, target);
        time < bestTime)
      std::tie(best, bestTime) = std::pair(tiling, time);
  });
  return best;
}

WeightLayout Tiling::getLayout(const Contraction &contraction) const {
  MLIRContext *context = contraction.weights.getContext();
  ArrayRef<int64_t> shape = shapeOf(contraction.weights);
  auto getDims = [&](int64_t count) {
    return llvm::map_to_vector(llvm::seq(count), [&](int64_t i) {
      return getAffineDimExpr(i, context);
    });
  };
  bool isConvolution = contraction.isConvolution();
  int64_t batchRank = contraction.batchRank;
  ArrayRef<int64_t> depthShape =
      isConvolution ? shape.drop_front() : shape.slice(batchRank, 1);
  SmallVector<int64_t> depthStrides = computeStrides(depthShape);
  int64_t run = getRunPieces() * getPieceElements();
  int64_t depthGroups = instruction->depthGroups;
  int64_t results = instruction->results;

  SmallVector<int64_t> packedShape(shape.take_front(batchRank));
  packedShape.append({contraction.groups, getBlocksAcross() * wavesAcross,
                      getSteps() * getStepChunks(), tilesAcross, depthGroups,
                      getTileFilters(), run});

  SmallVector<AffineExpr> from = getDims(std::ssize(shape));
  AffineExpr filter = isConvolution ? from.front() : from.back();
  AffineExpr k = linearize(
      context,
      ArrayRef(from).slice(isConvolution ? 1 : batchRank, depthShape.size()),
      depthStrides);
  AffineExpr inGroup = filter % filters;
  AffineExpr laneGroup =
      (inGroup % getWaveFilters()).floorDiv(getLaneFilters());
  SmallVector<AffineExpr> forward(ArrayRef(from).take_front(batchRank));
  forward.append({filter.floorDiv(filters), inGroup.floorDiv(getWaveFilters()),
                  k.floorDiv(run * depthGroups),
                  (inGroup % getLaneFilters()).floorDiv(results),
                  k.floorDiv(run) % depthGroups,
                  laneGroup * instruction->groupStride +
                      inGroup % results * instruction->resultStride,
                  k % run});

  SmallVector<AffineExpr> to = getDims(std::ssize(packedShape));
  ArrayRef<AffineExpr> at = ArrayRef(to).drop_front(batchRank);
  laneGroup = at[5].floorDiv(instruction->groupStride) % getLaneGroups();
  filter = at[0] * filters + at[1] * getWaveFilters() +
           laneGroup * getLaneFilters() + at[3] * results +
           at[5].floorDiv(instruction->resultStride) % results;
  k = (at[2] * depthGroups + at[4]) * run + at[6];
  SmallVector<AffineExpr> back(ArrayRef(to).take_front(batchRank));
  llvm::append_range(back, delinearize(k, depthStrides));
  back.insert(isConvolution ? back.begin() : back.end(), filter);

  return {
      RankedTensorType::get(packedShape, elementTypeOf(contraction.weights)),
      AffineMap::get(from.size(), 0, forward, context),
      AffineMap::get(to.size(), 0, back, context)};
}

std::optional<WeightLayout>
q::getDepthwiseLayout(const Contraction &contraction) {
  if (!contraction.isDepthwise())
    return std::nullopt;
  // The weights' last axis has size 1, so it can trade places with the first.
  SmallVector<int64_t> shape(shapeOf(contraction.weights));
  auto order = llvm::to_vector(llvm::seq(std::ssize(shape)));
  std::swap(shape.front(), shape.back());
  std::swap(order.front(), order.back());
  auto swap =
      AffineMap::getPermutationMap(order, contraction.weights.getContext());
  return WeightLayout{
      RankedTensorType::get(shape, elementTypeOf(contraction.weights)), swap,
      swap};
}
