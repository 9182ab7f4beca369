//===- BadScales.cpp - Warns of scales that lose all values ---------------===//

#include "QDialect/Dialect/Transforms/BadScales.h"

#include "QDialect/Dialect/IR/Nodes.h"
#include "QDialect/Dialect/IR/Ops.h"
#include "QDialect/Support/Marks.h"
#include "QDialect/Support/Values.h"

#include <cmath>

using namespace mlir;
using namespace mlir::q;

static bool hasKind(Operation *op, ArrayRef<ElementwiseKind> kinds) {
  auto elementwise = dyn_cast_if_present<ElementwiseOp>(op);
  return elementwise && llvm::is_contained(kinds, elementwise.getKind());
}

/// Whether `value` is stored codes or integer sums, as floats that `product`
/// has yet to scale.
static bool holdsUnscaledCodes(Value value, Operation *product) {
  Operation *op = value.getDefiningOp();
  if (hasKind(op, ElementwiseKind::Sub))
    op = op->getOperand(0).getDefiningOp();
  if (!isa_and_present<CastOp, DequantizeOp>(op))
    return false;
  Type stored = elementTypeOf(op->getOperand(0));
  if (!stored.isInteger(1) && stored.getIntOrFloatBitWidth() <= 8)
    return op->getLoc() == product->getLoc();
  if (!stored.isInteger(32) || !isa<CastOp>(op))
    return false;
  do
    op = op->getOperand(0).getDefiningOp();
  while (op && (op->hasTrait<MovesData>() ||
                hasKind(op, {ElementwiseKind::Add, ElementwiseKind::Sub})));
  return isa_and_present<ConvOp, MatMulOp>(op);
}

/// Null if `op` applies no scale.
static Value findScale(Operation *op) {
  if (auto conversion = dyn_cast<AxisParametersOpInterface>(op))
    return conversion.getScale();
  if (auto product = dyn_cast<BlockMatMulOp>(op))
    return product.getScale();
  if (op->hasAttr(kQuantizerAttr) &&
      hasKind(op, {ElementwiseKind::Mul, ElementwiseKind::Div}))
    return op->getOperand(1);
  if (hasKind(op, ElementwiseKind::Mul))
    for (unsigned i : {0, 1})
      if (holdsUnscaledCodes(op->getOperand(i), op))
        return op->getOperand(1 - i);
  return nullptr;
}

static SmallVector<int64_t> findBadElements(const Tensor &scales) {
  // Decoding millions of 16-bit scales would be slow, so their bits decide.
  ElementType type = scales.getElementType();
  int infinity = type == ElementType::F16 ? 0x7c00 : 0x7f80;
  bool isHalf = type == ElementType::F16 || type == ElementType::BF16;
  SmallVector<int64_t> bad;
  for (int64_t i = 0; i < scales.size(); ++i) {
    if (isHalf) {
      int magnitude = scales.load<uint16_t>(i) & 0x7fff;
      if (magnitude == 0 || magnitude >= infinity)
        bad.push_back(i);
    } else if (double scale = scales.getFloat(i);
               scale == 0 || !std::isfinite(scale)) {
      bad.push_back(i);
    }
  }
  return bad;
}

static void checkScale(ConstantOp constant, Operation *user) {
  Tensor scales = Tensor::fromAttr(constant.getValue());
  SmallVector<int64_t> bad = findBadElements(scales);
  if (bad.empty())
    return;
  InFlightDiagnostic warning = emitWarning(user->getLoc());
  if (std::optional<NodeId> node = NodeId::get(constant.getLoc()))
    warning << "the scale from " << node->describe();
  else if (auto name = dyn_cast<NameLoc>(constant.getLoc()))
    warning << "scale '" << name.getName().getValue() << "'";
  else
    warning << "the scale";
  double first = scales.getFloat(bad.front());
  warning << " is "
          << (first == 0          ? "zero"
              : std::isnan(first) ? "NaN"
                                  : "infinite");
  if (scales.size() > 1)
    warning << " at element " << bad.front();
  if (bad.size() > 1)
    warning << "; " << bad.size() << " of its " << scales.size()
            << " elements are zero or not finite";
}

void q::warnOfBadScales(ModuleOp module) {
  DenseSet<Value> visited;
  module.walk([&](ShapedOpInterface user) {
    // Back through what a rule does to scales: it arranges and combines them.
    SmallVector<Value> pending = {findScale(user)};
    while (!pending.empty()) {
      Value scale = pending.pop_back_val();
      Operation *source = scale ? scale.getDefiningOp() : nullptr;
      if (!source || !visited.insert(scale).second)
        continue;
      bool isOwn = source->getLoc() == user.getLoc();
      if (auto constant = dyn_cast<ConstantOp>(source)) {
        // A formula's own numbers are no scales.
        if (!isOwn || !isa<ElementwiseOp>(*user))
          checkScale(constant, user);
      } else if (hasKind(source,
                         {ElementwiseKind::Mul, ElementwiseKind::Div})) {
        pending.append({source->getOperand(1), source->getOperand(0)});
      } else if (isa<BroadcastOp, CastOp, ReshapeOp, TransposeOp>(source) ||
                 (isOwn && isa<GatherOp, SliceOp>(source))) {
        pending.push_back(source->getOperand(0));
      }
    }
  });
}
