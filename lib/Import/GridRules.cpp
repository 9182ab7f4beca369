//===- GridRules.cpp - Operators that sample images at given points -------===//

#include "Inputs.h"
#include "Movement.h"
#include "Sampling.h"

using namespace mlir;
using namespace mlir::q;

using Requirement = ShapeRules::Requirement;

/// Entry `i` of the last axis, which the result lacks.
static Term takeColumn(Node &node, Value tensor, int64_t i) {
  return {node, takeEntry(node, tensor, rankOf(tensor) - 1, i)};
}

/// 0, 1, 2 and so on, on one axis of `rank`.
static Term countOnAxis(Node &node, Size count, Type type, int64_t axis,
                        int64_t rank) {
  return placeOnAxis(Term(node, node.builder().iota(count)).cast(type), axis,
                     rank);
}

//===----------------------------------------------------------------------===//
// Grids
//===----------------------------------------------------------------------===//

static LogicalResult importAffineGrid(Node &node) {
  FailureOr<SmallVector<Size>> shape = node.sizesInput(1);
  if (failed(shape) || failed(node.requireShape(*shape)))
    return failure();
  int64_t rank = std::ssize(*shape) - 2;
  if (rank != 2 && rank != 3)
    return node.error() << "expected 4 or 5 sizes, got " << shape->size();
  if (failed(requireInputShape(node, 0, {shape->front(), rank, rank + 1})))
    return failure();

  GraphBuilder &b = node.builder();
  Type f64 = b.getF64Type();
  SmallVector<Size> spread(rank + 3, 1);
  spread.front() = node.sizesOf(node.input(0)).front();
  spread.end()[-2] = rank;
  spread.back() = rank + 1;
  Value theta = b.reshape(b.cast(node.input(0), f64), spread);
  bool alignsCorners = node.intAttr("align_corners", 0);
  Term grid = takeColumn(node, theta, rank);
  for (int64_t axis : llvm::seq(rank)) {
    Size count = (*shape)[axis + 2];
    Term extent = Term::ofSize(node, count).cast(f64);
    Term twice = countOnAxis(node, count, f64, axis + 1, rank + 2) * 2;
    Term position = alignsCorners ? twice / max(extent - 1, 1) - 1
                                  : (twice + 1) / extent - 1;
    // The last axis comes first in a point.
    grid = grid + takeColumn(node, theta, rank - 1 - axis) * position;
  }
  return node.define(Value(grid.cast(elementTypeOf(node.input(0)))));
}

/// Mirrors `x` at `low` and `high` until it lies between them.
static Term reflect(Term x, Term low, Term high) {
  Term width = high - low;
  Term phase = abs(x - low);
  phase = phase - floor(phase / (2 * width)) * (2 * width);
  return select(width <= 0, low, low + min(phase, 2 * width - phase));
}

static LogicalResult importGridSample(Node &node) {
  StringRef mode = node.stringAttr("mode", "linear");
  StringRef padding = node.stringAttr("padding_mode", "zeros");
  std::optional<Filter::Kind> kind = Filter::parse(mode);
  if (!kind || !llvm::is_contained({"zeros", "border", "reflection"}, padding))
    return node.error() << "unknown mode '" << (kind ? padding : mode) << "'";
  SmallVector<Size> shape = node.sizesOf(node.input(0));
  int64_t rank = std::ssize(shape) - 2;
  if (failed(requireLeastRank(node, 3)))
    return failure();
  SmallVector<Size> gridShape(rank + 2, kAnySize);
  gridShape.front() = shape.front();
  gridShape.back() = rank;
  if (failed(requireInputShape(node, 1, gridShape)))
    return failure();

  GraphBuilder &b = node.builder();
  Type type = elementTypeOf(node.input(0));
  Type real = isReal(type) ? b.getF32Type() : Type(b.getF64Type());
  Value grid = b.cast(node.input(1), real);
  bool alignsCorners = node.intAttr("align_corners", 0);
  SmallVector<Taps> taps;
  for (int64_t axis : llvm::seq(rank)) {
    Term extent = Term::ofSize(node, shape[axis + 2]).cast(real);
    Term low(node, b.splat(real, alignsCorners ? 0 : -0.5));
    Term high = extent - 1 - low;
    Term x = takeColumn(node, grid, rank - 1 - axis) + 1;
    x = alignsCorners ? x / 2 * high : (x * extent - 1) / 2;
    Taps &tap = taps.emplace_back(Taps::around(x, Filter{*kind}));
    if (padding == "zeros")
      tap.dropOutside(shape[axis + 2]);
    else if (padding == "reflection")
      tap.indices = reflect(tap.indices, low, high);
  }
  Term batch = countOnAxis(node, node.sizesOf(grid).front(), b.getI64Type(), 0,
                           rank + 1);
  Value samples =
      b.reduce(ReductionKind::Sum,
               weighTaps(node, b.cast(node.input(0), real), batch, taps), 0);
  return node.define(b.cast(moveAxis(b, samples, rank + 1, 1), type));
}

//===----------------------------------------------------------------------===//
// Regions of interest
//===----------------------------------------------------------------------===//

/// The largest of some counts, as a size of at least 1.
static FailureOr<Size> readLargest(Node &node, Term counts) {
  GraphBuilder &b = node.builder();
  std::optional<SmallVector<Size>> largest =
      node.readSizes(b.reduce(ReductionKind::Max, counts.cast(b.getI64Type()),
                              getOtherAxes({}, rankOf(counts))));
  if (!largest ||
      failed(node.requireSize(largest->front(), Requirement::AtMost, 1 << 16,
                              "the size of a region's bin")))
    return failure();
  return max(largest->front(), 1);
}

// The points of both operators have these axes: the row and the column within
// a bin, the region, and the bin's row and column.
static constexpr int64_t kRegionAxis = 2;
static constexpr int64_t kRegionRank = 5;

static Term readRegionColumn(Node &node, int64_t i) {
  return placeOnAxis(takeColumn(node, node.input(1), i), kRegionAxis,
                     kRegionRank);
}

/// Spreads a table over the channels, as `weighTaps` gives them.
static Term addChannelAxis(Node &node, Value table) {
  SmallVector<Size> shape = node.sizesOf(table);
  shape.push_back(1);
  return {node, node.builder().reshape(table, shape)};
}

static LogicalResult checkBinCounts(Node &node, ArrayRef<int64_t> counts) {
  if (counts.size() == 2 && llvm::all_of(counts, [](int64_t count) {
        return count > 0 && llvm::isInt<24>(count);
      }))
    return success();
  return node.error() << "expected 2 output sizes from 1 to 2^23 - 1, got ["
                      << counts << "]";
}

static LogicalResult importRoiAlign(Node &node) {
  StringRef mode = node.stringAttr("mode", "avg");
  StringRef transform =
      node.stringAttr("coordinate_transformation_mode",
                      node.opset() < 16 ? "output_half_pixel" : "half_pixel");
  bool isMax = mode == "max";
  bool isCentered = transform == "half_pixel";
  if (!isMax && mode != "avg")
    return node.error() << "unknown mode '" << mode << "'";
  if (!isCentered && transform != "output_half_pixel")
    return node.error() << "unknown mode '" << transform << "'";
  int64_t ratio = node.intAttr("sampling_ratio", 0);
  if (ratio < 0 || !llvm::isUInt<16>(ratio))
    return node.error() << "expected a sampling_ratio from 0 to 65535, got "
                        << ratio;
  int64_t bins[] = {node.intAttr("output_height", 1),
                    node.intAttr("output_width", 1)};
  if (failed(checkBinCounts(node, bins)) ||
      failed(requireInputShape(node, 0, SmallVector<Size>(4, kAnySize))) ||
      failed(requireInputShape(node, 1, {kAnySize, 4})) ||
      failed(requireInputShape(node, 2, node.sizesOf(node.input(1)).front())))
    return failure();

  GraphBuilder &b = node.builder();
  Type type = elementTypeOf(node.input(0));
  double scale = node.floatAttr("spatial_scale", 1);
  SmallVector<Taps> taps;
  SmallVector<Term> counts;
  for (int64_t axis : {0, 1}) {
    auto readEdge = [&](int64_t column) {
      return readRegionColumn(node, column - axis) * scale -
             (isCentered ? 0.5 : 0);
    };
    Term start = readEdge(1);
    Term length = readEdge(3) - start;
    Term bin = (isCentered ? length : max(length, 1)) /
               static_cast<double>(bins[axis]);
    Term count = ratio ? Term(node, b.fillLike(bin, static_cast<double>(ratio)))
                       : max(ceil(bin), 0);
    FailureOr<Size> most = ratio ? Size(ratio) : readLargest(node, count);
    if (failed(most))
      return failure();

    // A region with fewer samples repeats its last, which a mean leaves out.
    Term step = countOnAxis(node, *most, type, axis, kRegionRank);
    Term x = start +
             countOnAxis(node, bins[axis], type, axis + 3, kRegionRank) * bin +
             (min(step, count - 1) + 0.5) * bin / max(count, 1);
    Term extent =
        Term::ofSize(node, node.sizesOf(node.input(0))[axis + 2]).cast(type);
    Taps &tap = taps.emplace_back(Taps::around(clamp(x, 0, extent - 1), {}));
    Term isUsed = (isMax ? Term(0) : step) < count;
    tap.weights = select(isUsed & (-1 <= x) & (x <= extent), tap.weights, 0);
    counts.push_back(max(count, 1));
  }

  Term batch = placeOnAxis({node, node.input(2)}, kRegionAxis, kRegionRank);
  Term result(node,
              b.reduce(isMax ? ReductionKind::Max : ReductionKind::Sum,
                       weighTaps(node, node.input(0), batch, taps), {0, 1, 2}));
  if (!isMax) {
    Size regions = node.sizesOf(node.input(1)).front();
    result = result /
             Term(node, b.reshape(counts[0] * counts[1], {regions, 1, 1, 1}));
  }
  return node.define(moveAxis(b, result, 3, 1));
}

static LogicalResult importMaxRoiPool(Node &node) {
  SmallVector<int64_t> bins = node.intsAttr("pooled_shape");
  if (failed(checkBinCounts(node, bins)) ||
      failed(requireInputShape(node, 0, SmallVector<Size>(4, kAnySize))) ||
      failed(requireInputShape(node, 1, {kAnySize, 5})))
    return failure();

  GraphBuilder &b = node.builder();
  Value images = node.input(0);
  Type type = elementTypeOf(images);
  SmallVector<Size> shape = node.sizesOf(images);
  double scale = node.floatAttr("spatial_scale", 1);
  SmallVector<Term> coordinates = {
      readRegionColumn(node, 0).cast(b.getI64Type())};
  SmallVector<Term> isFilled;
  for (int64_t axis : {0, 1}) {
    auto readEdge = [&](int64_t column) {
      return roundToInteger(readRegionColumn(node, column - axis) * scale,
                            Rounding::TiesAwayFromZero);
    };
    Term start = readEdge(2);
    Term bin =
        max(readEdge(4) - start + 1, 1) / static_cast<double>(bins[axis]);
    Term i = countOnAxis(node, bins[axis], type, axis + 3, kRegionRank);
    Term extent = Term::ofSize(node, shape[axis + 2]).cast(type);
    Term first = clamp(floor(i * bin) + start, 0, extent);
    Term end = clamp(ceil((i + 1) * bin) + start, 0, extent);
    FailureOr<Size> most = readLargest(node, end - first);
    if (failed(most))
      return failure();
    Term step = countOnAxis(node, *most, type, axis, kRegionRank);
    coordinates.push_back(min(first + step, end - 1).cast(b.getI64Type()));
    isFilled.push_back(first < end);
  }

  SmallVector<Size> extents = {shape[0], shape[2], shape[3]};
  Value pixels =
      b.reshape(moveAxis(b, images, 1, 3), {product(extents), shape[1]});
  Term values(node, b.build<GatherOp>(type, pixels,
                                      linearize(coordinates, extents), 0));
  values = select(addChannelAxis(node, isFilled[0] & isFilled[1]), values, 0);
  return node.define(
      moveAxis(b, b.reduce(ReductionKind::Max, values, {0, 1}), 3, 1));
}

void q::addGridRules(RuleTable &rules) {
  rules["AffineGrid"] = importAffineGrid;
  rules["GridSample"] = importGridSample;
  rules["MaxRoiPool"] = inFloat32<importMaxRoiPool>;
  rules["RoiAlign"] = inFloat32<importRoiAlign>;
}
