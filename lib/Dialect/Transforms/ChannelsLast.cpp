//===- ChannelsLast.cpp - Makes channels the last axis --------------------===//

#include "QDialect/Dialect/Transforms/Passes.h"

#include "Rewriting.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Iterators.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::q {
#define GEN_PASS_DEF_CHANNELSLASTPASS
#include "QDialect/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

namespace {
/// The move of axis 1 to the end, for tensors of one rank.
class Layout {
public:
  explicit Layout(int64_t rank) : toLast(llvm::to_vector(llvm::seq(rank))) {
    std::rotate(toLast.begin() + 1, toLast.begin() + 2, toLast.end());
    toFirst = invertPermutationVector(toLast);
  }

  /// Whether `value` is only a channels-first view of a channels-last tensor.
  bool isConverted(Value value) const {
    auto op = value.getDefiningOp<TransposeOp>();
    return op && op.getPermutation().equals(toFirst);
  }
  Value convert(GraphBuilder &b, Value value) const {
    return isConverted(value) ? value.getDefiningOp()->getOperand(0)
                              : b.transpose(value, toLast);
  }
  Value restore(GraphBuilder &b, Value value) const {
    return b.transpose(value, toFirst);
  }

  int64_t moveAxis(uint64_t axis) const { return toFirst[axis]; }
  template <typename Range>
  auto reorder(const Range &perAxis) const {
    return applyPermutation(llvm::to_vector(perAxis), toLast);
  }

private:
  SmallVector<int64_t> toLast;
  SmallVector<int64_t> toFirst;
};
} // namespace

/// Rewrites the attributes of an operation whose tensors are now channels-last.
static void moveAxes(Operation *op, const Layout &layout) {
  llvm::TypeSwitch<Operation *>(op)
      .Case<ConvOp, PoolOp>([](auto op) { op.setChannelsLast(true); })
      .Case<ConcatOp, GatherOp>(
          [&](auto op) { op.setAxis(layout.moveAxis(op.getAxis())); })
      .Case([&](AxisParametersOpInterface op) {
        if (std::optional<uint64_t> axis = op.getAxis())
          op.setAxis(layout.moveAxis(*axis));
      })
      .Case([&](PadOp op) {
        auto [staticLow, low] =
            decomposeMixedValues(layout.reorder(op.getMixedLow()));
        auto [staticHigh, high] =
            decomposeMixedValues(layout.reorder(op.getMixedHigh()));
        op.getDynamicLowMutable().assign(low);
        op.getDynamicHighMutable().assign(high);
        op.setLow(staticLow);
        op.setHigh(staticHigh);
      })
      .Case([&](SliceOp op) {
        auto [staticOffsets, offsets] =
            decomposeMixedValues(layout.reorder(op.getMixedOffsets()));
        auto [staticSizes, sizes] =
            decomposeMixedValues(layout.reorder(op.getMixedSizes()));
        op.getOffsetsMutable().assign(offsets);
        op.getSizesMutable().assign(sizes);
        op.setStaticOffsets(staticOffsets);
        op.setStaticSizes(staticSizes);
        op.setStrides(layout.reorder(op.getStrides()));
      });
}

/// The operands whose axes are the result's. Empty if `op` needs its layout.
static OperandRange getLaidOutOperands(Operation *op) {
  size_t count =
      llvm::TypeSwitch<Operation *, size_t>(op)
          .Case([](ConvOp op) { return op.getChannelsLast() ? 0 : 2; })
          .Case([](PoolOp op) { return op.getChannelsLast() ? 0 : 1; })
          .Case([](GatherOp op) { return rankOf(op.getIndices()) == 1; })
          .Case<ElementwiseOp, ConcatOp>(
              [](auto op) { return op.getNumOperands(); })
          .Case([](AxisParametersOpInterface op) {
            return op.getBlockSize() ? 3 : 1;
          })
          .Case<BitcastOp, CastOp, PadOp, SliceOp>([](auto) { return 1; })
          .Default([](Operation *) { return 0; });
  return op->getOperands().take_front(count);
}

/// reduce(restore(x)) -> transpose(reduce(x)).
static Value convertReduction(GraphBuilder &b, ReduceOp op,
                              const Layout &layout) {
  auto moveAll = [&](ArrayRef<int64_t> axes) {
    return llvm::map_to_vector(
        axes, [&](int64_t axis) { return layout.moveAxis(axis); });
  };
  SmallVector<int64_t> reduced = moveAll(op.getAxes());
  llvm::sort(reduced);
  SmallVector<int64_t> kept =
      moveAll(getOtherAxes(op.getAxes(), rankOf(op.getInput())));
  auto order = llvm::map_to_vector(kept, [&](int64_t axis) -> int64_t {
    return llvm::count_if(kept, [&](int64_t other) { return other < axis; });
  });
  return b.transpose(
      b.reduce(op.getKind(), layout.convert(b, op.getInput()), reduced), order);
}

/// reshape(restore(x)) -> restore(reshape(x)), if only pixels are regrouped.
static Value convertReshape(GraphBuilder &b, ReshapeOp op) {
  Value input = op.getInput();
  SmallVector<Size> shape = toSizes(b, op.getMixedSizes());
  if (rankOf(op) < 3 || ShapedType::isDynamic(shapeOf(input)[1]) ||
      shape[1] != shapeOf(input)[1])
    return nullptr;
  std::optional<int64_t> batch = shape.front().getConstant();
  // With as many elements and pixels, the batch is the same too.
  auto countPixels = [](Value value) {
    return countElements(shapeOf(value).drop_front(2));
  };
  if (!(batch ? *batch == shapeOf(input).front()
              : isSizeOf(shape.front().materialize(b), input, 0)) &&
      (!countPixels(op) || countPixels(op) != countPixels(input)))
    return nullptr;
  Layout layout(rankOf(op));
  return layout.restore(b, b.reshape(Layout(rankOf(input)).convert(b, input),
                                     layout.reorder(shape)));
}

namespace {
class LayoutConverter {
public:
  explicit LayoutConverter(func::FuncOp function);
  Value convert(GraphBuilder &b, Operation *op);

private:
  Value convertOp(GraphBuilder &b, Operation *op) const;

  /// The operations from which the layout would reach a convolution or a pool.
  DenseSet<Operation *> leadToWindows;
  /// The results of the operations that have been converted.
  DenseSet<Value> views;
};
} // namespace

LayoutConverter::LayoutConverter(func::FuncOp function) {
  function.walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (isa<ConvOp, PoolOp>(op))
      leadToWindows.insert(op);
    if (leadToWindows.contains(op))
      for (Value operand : getLaidOutOperands(op))
        leadToWindows.insert(operand.getDefiningOp());
  });
}

Value LayoutConverter::convertOp(GraphBuilder &b, Operation *op) const {
  OperandRange operands = isa<ReduceOp, ReshapeOp>(op)
                              ? op->getOperands().take_front()
                              : getLaidOutOperands(op);
  if (operands.empty() || rankOf(operands.front()) < 3)
    return nullptr;
  Layout layout(rankOf(operands.front()));
  // A transformer's own transposes would spread a layout that nothing wants.
  auto spreads = [&](Value operand) {
    return layout.isConverted(operand) &&
           (views.contains(operand) || leadToWindows.contains(op));
  };
  if (!isa<ConvOp, PoolOp>(op) && llvm::none_of(operands, spreads))
    return nullptr;
  if (auto reduction = dyn_cast<ReduceOp>(op))
    return convertReduction(b, reduction, layout);
  if (auto reshape = dyn_cast<ReshapeOp>(op))
    return convertReshape(b, reshape);

  auto converted = llvm::map_to_vector(
      operands, [&](Value operand) { return layout.convert(b, operand); });
  return layout.restore(
      b, b.rebuild(op, converted, elementTypeOf(op->getResult(0)),
                   [&](Operation *copy) { moveAxes(copy, layout); }));
}

Value LayoutConverter::convert(GraphBuilder &b, Operation *op) {
  Value view = convertOp(b, op);
  if (view)
    views.insert(view);
  return view;
}

namespace {
struct ChannelsLast : q::impl::ChannelsLastPassBase<ChannelsLast> {
  void runOnOperation() override {
    LayoutConverter converter(getOperation());
    replaceEach(getOperation(), [&](GraphBuilder &b, Operation *op) {
      return converter.convert(b, op);
    });
  }
};
} // namespace
