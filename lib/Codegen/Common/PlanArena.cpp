//===- PlanArena.cpp - Places buffers in one allocation -------------------===//

#include "QDialect/Codegen/Common/Passes.h"

#include "Ownership.h"
#include "QDialect/Codegen/Common/Buffers.h"
#include "QDialect/Support/Marks.h"
#include "QDialect/Support/Size.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include <deque>

namespace mlir::q {
#define GEN_PASS_DEF_PLANARENAPASS
#include "QDialect/Codegen/Common/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

/// Stands for an unknown size while the order of buffers is chosen. A wrong
/// guess wastes memory, and cannot make buffers overlap.
static constexpr int64_t kNominalSize = 16;

namespace {
struct Allocation {
  memref::AllocOp op;
  /// The positions in the block from which and until which it is live.
  size_t first = 0;
  size_t last = 0;
  SmallVector<Allocation *> conflicts;

  int64_t guessedBytes = 0;
  std::optional<int64_t> guessedOffset;
  /// Where it ends in the arena, once that is known.
  std::optional<Size> end;
  /// Its place among the buffers, from the lowest up.
  size_t rank = 0;

  bool overlaps(const Allocation *other) const {
    return first <= other->last && other->first <= last;
  }
};

struct PlanArena : q::impl::PlanArenaPassBase<PlanArena> {
  void runOnOperation() override;
};
} // namespace

/// Moves index arithmetic and checks to the front. Returns the first other op.
static Operation *hoistSizes(Block &block) {
  Operation *firstOther = nullptr;
  DenseSet<Operation *> hoisted = {nullptr};
  for (Operation &op : llvm::make_early_inc_range(block)) {
    bool isSize =
        !isa<CallOpInterface>(op) && !op.hasTrait<OpTrait::IsTerminator>() &&
        op.getNumRegions() == 0 &&
        !(isa<memref::LoadOp>(op) && isCache(op.getOperand(0))) &&
        llvm::none_of(op.getResultTypes(), llvm::IsaPred<MemRefType>) &&
        llvm::all_of(op.getOperands(), [&](Value operand) {
          return hoisted.contains(operand.getDefiningOp());
        });
    if (isSize)
      hoisted.insert(&op);
    if (isSize && firstOther)
      op.moveBefore(firstOther);
    else if (!isSize && !firstOther)
      firstOther = &op;
  }
  return firstOther;
}

/// The operation of the buffer's own block that needs it last, if any does.
static Operation *findLastUser(Value buffer) {
  Operation *last = buffer.getDefiningOp();
  for (OpOperand *access : getAccesses(buffer)) {
    Operation *user =
        buffer.getParentBlock()->findAncestorOpInBlock(*access->getOwner());
    if (!last || last->isBeforeInBlock(user))
      last = user;
  }
  return last;
}

static bool isTakenOver(Value buffer) {
  return llvm::any_of(getAccesses(buffer), [](OpOperand *access) {
    return isControlFlow(access->getOwner());
  });
}

/// The buffers that can be placed before `start`, where the run begins.
static std::deque<Allocation> findAllocations(Block &block, Operation *start) {
  DenseMap<Operation *, size_t> positions;
  for (auto [position, op] : llvm::enumerate(block))
    positions[&op] = position;
  auto isKnownOnEntry = [&](Value size) {
    return !size.getDefiningOp() ||
           size.getDefiningOp()->isBeforeInBlock(start);
  };
  std::deque<Allocation> allocations;
  for (auto alloc : block.getOps<memref::AllocOp>()) {
    if (!llvm::all_of(alloc.getDynamicSizes(), isKnownOnEntry) ||
        isTakenOver(alloc))
      continue;
    Allocation &allocation = allocations.emplace_back();
    allocation.op = alloc;
    allocation.first = positions[alloc];
    allocation.last = positions[findLastUser(alloc)];
  }

  SmallVector<Allocation *> live;
  for (Allocation &next : allocations) {
    llvm::erase_if(live,
                   [&](Allocation *other) { return other->last < next.first; });
    next.conflicts = live;
    for (Allocation *other : live)
      other->conflicts.push_back(&next);
    live.push_back(&next);
  }
  return allocations;
}

/// Gives each buffer, from the largest down, the lowest gap that holds it.
/// Returns the buffers from the lowest up.
static SmallVector<Allocation *>
chooseOrder(std::deque<Allocation> &allocations) {
  for (Allocation &allocation : allocations) {
    MemRefType type = allocation.op.getType();
    auto shape = llvm::map_to_vector(type.getShape(), [](int64_t size) {
      return Size(ShapedType::isDynamic(size) ? kNominalSize : size);
    });
    allocation.guessedBytes =
        getAlignedBytes(type.getElementType(), shape).getOr(0);
  }
  auto order = llvm::to_vector(llvm::make_pointer_range(allocations));
  std::ranges::stable_sort(order, std::greater(), &Allocation::guessedBytes);
  for (Allocation *next : order) {
    std::ranges::stable_sort(next->conflicts, {}, &Allocation::guessedOffset);
    int64_t offset = 0;
    for (Allocation *other : next->conflicts)
      if (other->guessedOffset &&
          *other->guessedOffset < offset + next->guessedBytes)
        offset = std::max(offset, *other->guessedOffset + other->guessedBytes);
    next->guessedOffset = offset;
  }
  std::ranges::stable_sort(order, {}, &Allocation::guessedOffset);
  for (auto [rank, allocation] : llvm::enumerate(order))
    allocation->rank = rank;
  return order;
}

/// Where the last of `buffers` ends. One that lies under another cannot be the
/// last; leaving those out keeps the code linear when many are live at once.
static Size getLastEnd(SmallVector<Allocation *> buffers) {
  std::ranges::sort(buffers, {}, &Allocation::rank);
  Size end = 0;
  for (auto [i, buffer] : llvm::enumerate(buffers))
    if (llvm::none_of(llvm::drop_begin(buffers, i + 1),
                      std::bind_front(&Allocation::overlaps, buffer)))
      end = end == 0 ? *buffer->end : max(end, *buffer->end);
  return end;
}

/// Frees each buffer outside the arena after its last use, unless it is passed
/// on.
static void freeOthers(func::FuncOp function, Value arena) {
  SmallVector<Value> owned;
  function.walk([&](Operation *op) {
    if (auto alloc = dyn_cast<memref::AllocOp>(op);
        alloc && alloc.getResult() != arena) {
      alloc.setAlignment(kBufferAlignment);
      owned.push_back(alloc);
    } else if (isControlFlow(op)) {
      llvm::append_range(owned, op->getResults());
      for (Region &region : op->getRegions())
        llvm::append_range(owned, region.getArguments());
    }
  });
  for (Value buffer : owned) {
    if (!isa<MemRefType>(buffer.getType()) || isTakenOver(buffer))
      continue;
    Operation *last = findLastUser(buffer);
    if (isa_and_present<func::ReturnOp>(last))
      continue;
    auto b = OpBuilder::atBlockBegin(buffer.getParentBlock());
    if (last)
      b.setInsertionPointAfter(last);
    b.create<memref::DeallocOp>(buffer.getLoc(), buffer);
  }
}

void PlanArena::runOnOperation() {
  func::FuncOp function = getOperation();
  if (function->hasAttr(kKernelAttr) || function.isExternal())
    return;
  Operation *start = hoistSizes(function.front());
  ImplicitLocOpBuilder b(function.getLoc(), start);
  std::deque<Allocation> allocations = findAllocations(function.front(), start);

  // Each buffer starts where the last of its conflicts below it ends.
  SmallVector<Allocation *> order = chooseOrder(allocations);
  SmallVector<std::pair<memref::AllocOp, Value>> offsets;
  for (Allocation *next : order) {
    Size offset = getLastEnd(
        llvm::filter_to_vector(next->conflicts, [](Allocation *other) {
          return other->end.has_value();
        }));
    next->end = offset + getAlignedBytes(next->op.getType().getElementType(),
                                         toSizes(b, next->op.getMixedSizes()));
    offsets.emplace_back(next->op, offset.materialize(b));
  }

  Value arena = b.create<memref::AllocOp>(getLastEnd(order).getFoldResult(b),
                                          b.getI8Type());
  for (auto [op, offset] : offsets) {
    b.setInsertionPoint(op);
    op.replaceAllUsesWith(b.create<memref::ViewOp>(op.getType(), arena, offset,
                                                   op.getDynamicSizes())
                              .getResult());
    op.erase();
  }
  freeOthers(function, arena);
}
