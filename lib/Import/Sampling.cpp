//===- Sampling.cpp - Positions in images, and values at them -------------===//

#include "Sampling.h"

#include "Movement.h"

#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::q;

std::optional<Filter::Kind> Filter::parse(StringRef name) {
  return llvm::StringSwitch<std::optional<Kind>>(name)
      .Case("nearest", Nearest)
      .Cases("linear", "bilinear", Linear)
      .Cases("cubic", "bicubic", Cubic)
      .Default(std::nullopt);
}

Term Filter::weigh(Term distance) const {
  Term d = min(distance, static_cast<double>(getRadius()));
  if (kind != Cubic)
    return 1 - d;
  // Keys' two cubics, in factors, so that they are exactly 0 at 1 and at 2.
  return (d - 1) * select(d < 1, ((slope + 2) * d - 1) * d - 1,
                          slope * (d - 2) * (d - 2));
}

Taps Taps::around(Term points, Size reach, function_ref<Term(Term)> weigh) {
  Node &node = points.getNode();
  Term steps = Term(node, node.builder().iota(reach * 2)) -
               Term::ofSize(node, reach - 1);
  Term indices = floor(points) + placeOnAxis(steps.cast(elementTypeOf(points)),
                                             0, rankOf(points) + 1);
  return {indices, weigh(abs(indices - points))};
}

Taps Taps::around(Term points, Filter filter) {
  if (filter.kind != Filter::Nearest)
    return around(points, filter.getRadius(),
                  [&](Term distance) { return filter.weigh(distance); });
  Node &node = points.getNode();
  GraphBuilder &b = node.builder();
  SmallVector<Size> shape = node.sizesOf(points);
  shape.insert(shape.begin(), 1);
  Value indices =
      b.reshape(roundToInteger(points, Rounding::TiesToEven), shape);
  return {{node, indices}, {node, b.fillLike(indices, 1)}};
}

void Taps::dropOutside(Size extent) {
  Term end =
      Term::ofSize(indices.getNode(), extent).cast(elementTypeOf(indices));
  weights = select(0 <= indices, select(indices < end, weights, 0), 0);
}

Term q::weighTaps(Node &node, Value images, Term batch, ArrayRef<Taps> taps) {
  GraphBuilder &b = node.builder();
  SmallVector<Size> extents = node.sizesOf(images);
  Size channels = extents[1];
  extents.erase(extents.begin() + 1);
  Value pixels = b.reshape(moveAxis(b, images, 1, rankOf(images) - 1),
                           {product(extents), channels});

  // The taps of each spatial axis get an axis of their own, for a while.
  SmallVector<Term> coordinates = {batch};
  std::optional<Term> weights;
  for (auto [axis, tap] : llvm::enumerate(taps)) {
    SmallVector<Size> shape = node.sizesOf(tap.indices);
    shape.insert(shape.begin() + 1, taps.size() - axis - 1, 1);
    Term indices(node, b.reshape(tap.indices, shape));
    coordinates.push_back(clamp(indices.cast(b.getI64Type()), 0,
                                Term::ofSize(node, extents[axis + 1] - 1)));
    Term factor(node, b.reshape(tap.weights, shape));
    weights = weights ? *weights * factor : factor;
  }
  Term offsets = linearize(coordinates, extents);
  SmallVector<Size> all = node.sizesOf(offsets);
  SmallVector<Size> shape = {product(ArrayRef(all).take_front(taps.size()))};
  llvm::append_range(shape, ArrayRef(all).drop_front(taps.size()));

  Term values(node, b.build<GatherOp>(elementTypeOf(pixels), pixels,
                                      b.reshape(offsets, shape), 0));
  shape.push_back(1);
  Term factors(node, b.reshape(*node.broadcastTo(*weights, all), shape));
  // An infinity that has no weight must not give NaN.
  return select(equal(factors, 0), 0, factors * values);
}

Term q::linearize(ArrayRef<Term> coordinates, ArrayRef<Size> extents) {
  Term offsets = coordinates.front();
  for (auto [coordinate, extent] :
       llvm::drop_begin(llvm::zip_equal(coordinates, extents)))
    offsets = offsets * Term::ofSize(offsets.getNode(), extent) + coordinate;
  return offsets;
}

Term q::placeOnAxis(Term vector, int64_t axis, int64_t rank) {
  Node &node = vector.getNode();
  SmallVector<Size> shape(rank, 1);
  shape[axis] = node.sizesOf(vector).front();
  return {node, node.builder().broadcast(vector, axis, shape)};
}
