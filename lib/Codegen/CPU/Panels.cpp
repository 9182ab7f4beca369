//===- Panels.cpp - The layout of packed weights --------------------------===//

#include "Panels.h"

#include "QDialect/Support/Values.h"
#include "ShortSums.h"

using namespace mlir;
using namespace mlir::q;

/// Each row needs a general register for its address.
static constexpr int64_t kMaxRows = 8;
/// With short sums it needs another for its marks.
static constexpr int64_t kMaxMarkedRows = 5;
/// For a broadcast input, and for a product that is not yet added.
static constexpr int64_t kSpareRegisters = 2;

double Panels::getStepCycles(int64_t rows) const {
  // Cores start two dots and two loads in a cycle, and a dot takes four cycles.
  // Loads are not quite free, even where the dots are the limit.
  auto dots = static_cast<double>(rows * vectors);
  auto loads = static_cast<double>(rows + vectors);
  // Short sums also widen, and branch on their marks.
  if (hasShortSums)
    return std::max(dots * 0.7, loads / 2) + loads / 10 + 0.5;
  return std::max({dots / 2, loads / 2, 4.0}) + loads / 10;
}

/// A task copies all that its windows span, so must not read next to none of
/// it.
static bool isTooSparse(const Contraction &contraction) {
  double positionsPerTap = 1;
  for (auto [window, stride, dilation] : llvm::zip_equal(
           contraction.window, contraction.strides, contraction.dilations))
    if (window > 1)
      positionsPerTap *= static_cast<double>(std::max(stride, dilation));
  return positionsPerTap > 1 << 16;
}

std::optional<Panels> Panels::choose(const Contraction &contraction,
                                     const VectorIsa &isa) {
  std::optional<Dot> dot = Dot::select(contraction, isa);
  if (!dot || isTooSparse(contraction))
    return std::nullopt;
  bool isDepthwise = contraction.isDepthwise();
  int64_t groups = isDepthwise ? 1 : contraction.groups;
  int64_t filters = contraction.filters / groups;
  bool isInteger = dot->sumType.isInteger();
  bool joinsRun = contraction.isConvolution() &&
                  (isDepthwise ? isInteger : contraction.dilations.back() == 1);

  // An integer step may read on and multiply by 0, but a float may be infinite.
  int64_t granule = isInteger || isDepthwise ? 1 : dot->depth;
  bool hasShortSums = ShortSums::suits(contraction, isa);
  if (hasShortSums) {
    dot = Dot::forPairs(Builder(contraction.op), isa);
    granule = ShortSums::kChannels;
  }
  int64_t channels =
      llvm::divideCeilSigned(contraction.channels, granule) * granule;

  auto withVectors = [&](int64_t vectors) {
    int64_t rows = ((isa.registers - kSpareRegisters) / vectors - 1) /
                   (hasShortSums ? 2 : 1);
    return Panels{*dot,
                  hasShortSums,
                  vectors,
                  std::min(rows, hasShortSums ? kMaxMarkedRows : kMaxRows),
                  groups,
                  filters,
                  llvm::divideCeilSigned(filters, vectors * dot->lanes),
                  channels,
                  contraction.window.drop_back(joinsRun ? 1 : 0),
                  channels * (joinsRun ? contraction.window.back() : 1)};
  };
  return std::ranges::min(
      llvm::map_to_vector<4>(ArrayRef<int64_t>{4, 2, 3, 1}, withVectors), {},
      [](const Panels &panels) {
        return panels.getStepCycles(panels.maxRows) *
               static_cast<double>(panels.panelsPerGroup) /
               static_cast<double>(panels.maxRows);
      });
}

RankedTensorType Panels::getPackedType(const Contraction &contraction) const {
  SmallVector<int64_t> shape(
      shapeOf(contraction.weights).take_front(contraction.batchRank));
  shape.append(
      {groups * panelsPerGroup, getTaps(), getSteps(), getWidth(), dot.depth});
  return RankedTensorType::get(shape, dot.elementType);
}

AffineMap Panels::getPackingMap(const Contraction &contraction) const {
  MLIRContext *context = dot.sumType.getContext();
  auto identity =
      AffineMap::getMultiDimIdentityMap(rankOf(contraction.weights), context);
  ArrayRef<AffineExpr> axes = identity.getResults();
  bool isConvolution = contraction.isConvolution();
  AffineExpr filter = isConvolution ? axes.front() : axes.back();
  AffineExpr inRun = isConvolution ? axes.back() : axes[contraction.batchRank];

  AffineExpr tap = getAffineConstantExpr(0, context);
  for (auto [size, position] : llvm::zip(tapShape, axes.drop_front()))
    tap = tap * size + position;
  if (tapShape.size() < contraction.window.size())
    inRun = axes.drop_back().back() * channels + inRun;
  AffineExpr firstPanel = getAffineConstantExpr(0, context);
  if (groups > 1) {
    firstPanel = filter.floorDiv(filtersPerGroup) * panelsPerGroup;
    filter = filter % filtersPerGroup;
  }

  SmallVector<AffineExpr> index(axes.take_front(contraction.batchRank));
  index.append({firstPanel + filter.floorDiv(getWidth()), tap,
                inRun.floorDiv(dot.depth), filter % getWidth(),
                inRun % dot.depth});
  return AffineMap::get(axes.size(), 0, index, context);
}

int64_t Panels::getWeightBias(const Contraction &contraction) const {
  return hasShortSums && contraction.inputZeroPoint ? ShortSums::kBias : 0;
}
