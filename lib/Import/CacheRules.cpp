//===- CacheRules.cpp - Updates of key/value caches -----------------------===//

#include "Formula.h"

using namespace mlir;
using namespace mlir::q;

static LogicalResult importTensorScatter(Node &node) {
  GraphBuilder &b = node.builder();
  Value cache = node.input(0);
  Value values = node.input(1);
  FailureOr<int64_t> axis = node.axisAttr("axis", -2, rankOf(cache));
  if (failed(axis))
    return failure();
  if (*axis == 0)
    return node.error() << "expected an axis other than the batch's, 0";
  StringRef mode = node.stringAttr("mode", "linear");
  if (mode != "linear" && mode != "circular")
    return node.error() << "expected mode 'linear' or 'circular', got '" << mode
                        << "'";
  if (rankOf(values) != rankOf(cache))
    return node.error() << "expected an update of rank " << rankOf(cache)
                        << ", got " << values.getType();
  if (node.input(2) && rankOf(node.input(2)) != 1)
    return node.error() << "expected write_indices of rank 1, got "
                        << node.input(2).getType();
  Size length = node.sizesOf(cache)[*axis];
  if (failed(node.requireSize(node.sizesOf(values)[*axis],
                              ShapeRules::Requirement::AtMost, length,
                              "the update's length")))
    return failure();

  auto update = [&](Value target, Value start) {
    return b.build<UpdateOp>(elementTypeOf(cache), target, values, start,
                             *axis);
  };
  if (!node.input(2))
    return node.define(update(cache, b.splat(b.getI64Type(), 0)));
  Term start(node, node.input(2));
  if (mode == "linear")
    return node.define(update(cache, start));
  // What the first update drops at the end, the second puts at the front.
  Term period(node, b.fromSize(max(length, 1)));
  start = start - start / period * period;
  start = select(start < 0, start + period, start);
  return node.define(update(update(cache, start), start - period));
}

void q::addCacheRules(RuleTable &rules) {
  rules["TensorScatter"] = importTensorScatter;
}
