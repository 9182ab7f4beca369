//===- OutlineKernels.cpp - Groups operations into kernels ----------------===//

#include "QDialect/Dialect/Transforms/Passes.h"

#include "QDialect/Dialect/IR/Builder.h"
#include "QDialect/Dialect/IR/Lookups.h"
#include "QDialect/Support/Marks.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/OperationSupport.h"

namespace mlir::q {
#define GEN_PASS_DEF_OUTLINEKERNELSPASS
#include "QDialect/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

/// Bounds the size of a kernel's code, and the recursion that builds it.
static constexpr size_t kMaxKernelOps = 96;
/// Likewise for a concatenation's parts. More are first joined in groups, which
/// are small enough for their producers to fuse.
static constexpr size_t kMaxParts = 64;
static constexpr size_t kGroupedParts = 16;

static bool isHeavy(Operation *op) {
  return isa<AttentionOp, BlockMatMulOp, ConvOp, MatMulOp, PoolOp, ReduceOp>(
      op);
}

/// These work on whole buffers, so fuse with neither producers nor users.
static bool standsAlone(Operation *op) {
  return isa<ScanOp, ScatterOp, SortOp, UpdateOp>(op);
}

/// A reshape only renames a buffer, so it stays in the caller.
static bool needsKernel(Operation *op) {
  return isa<ShapedOpInterface>(op) && !isa<ReshapeOp>(op);
}

/// Whether computing `op` wherever it is used beats storing its result.
static bool isCheap(Operation *op) {
  if (isa<DequantizeOp, CastOp>(op))
    return elementTypeOf(op->getOperand(0)).getIntOrFloatBitWidth() <= 8;
  return isa<BroadcastOp, IotaOp, SliceOp>(op);
}

namespace {
/// How a kernel reads a value, from the least to the most demanding.
enum class Access : uint8_t {
  /// At the index of the element that the kernel is computing.
  InPlace,
  /// Each element at most once, at some other index.
  Moved,
  /// Through a sliding window, whose padding costs nothing.
  Windowed,
  /// Each element many times.
  Repeated,
  /// From memory: weights, which are packed, and tables, which are indexed.
  Stored,
};

/// Decides which operations form each kernel of one block.
class Partitioner {
public:
  Partitioner(Block &block, int64_t fusedRows);
  /// The operations that compute `root`, in order. Roots must be asked for
  /// from the last to the first.
  SmallVector<Operation *> collect(Operation *root) const;

private:
  bool canJoin(Operation *op, Access access, Operation *root) const;
  bool followsStoredValues(Operation *op) const;
  bool isFusedWeights(OpOperand &operand) const;

  int64_t fusedRows;
  /// For an operation in the pointwise tail of a heavy one, the latest such.
  DenseMap<Operation *, Operation *> heads;
};

/// Makes kernels, and reuses those that it has made.
class KernelTable {
public:
  explicit KernelTable(ModuleOp module) : symbols(module) {}
  /// Moves `ops`, the last of which gives the result, into a call.
  void outline(ArrayRef<Operation *> ops);
  /// Names the kernels, by their main operation and in the order of their use.
  void finish(func::FuncOp caller);

private:
  func::FuncOp intern(func::FuncOp kernel);

  SymbolTable symbols;
  DenseMap<Type, SmallVector<func::FuncOp>> kernelsByType;
  DenseMap<Operation *, func::FuncOp> callees;
  unsigned nextNumber = 0;
};
} // namespace

//===----------------------------------------------------------------------===//
// Partitioner
//===----------------------------------------------------------------------===//

static Access getAccess(OpOperand &operand) {
  Operation *user = operand.getOwner();
  bool isFirst = operand.getOperandNumber() == 0;
  if (isa<ElementwiseOp, CastOp, BitcastOp>(user) ||
      (isLookup(user) && !isFirst))
    return Access::InPlace;
  if (isa<AxisParametersOpInterface>(user))
    return isFirst ? Access::InPlace : Access::Repeated;
  if (isa<ConvOp, MatMulOp, PoolOp>(user))
    return isFirst ? Access::Windowed : Access::Stored;
  if (isa<BlockMatMulOp>(user))
    return Access::Stored;
  if (auto attention = dyn_cast<AttentionOp>(user))
    return isFirst || operand.get() == attention.getBias() ? Access::Moved
                                                           : Access::Repeated;
  if (isa<GatherOp>(user))
    return isFirst ? Access::Stored : Access::Repeated;
  if (standsAlone(user) || (isa<PadOp>(user) && !isFirst))
    return Access::Stored;
  return isa<BroadcastOp>(user) ? Access::Repeated : Access::Moved;
}

static void groupParts(ConcatOp op) {
  GraphBuilder b(op);
  while (op.getInputs().size() > kMaxParts) {
    SmallVector<Value> parts = op.getInputs();
    SmallVector<Value> groups;
    for (size_t first = 0; first < parts.size(); first += kGroupedParts) {
      ArrayRef<Value> group =
          ArrayRef(parts).drop_front(first).take_front(kGroupedParts);
      groups.push_back(
          group.size() == 1
              ? group.front()
              : b.build<ConcatOp>(elementTypeOf(op), group, op.getAxis()));
    }
    op.getInputsMutable().assign(groups);
  }
}

Partitioner::Partitioner(Block &block, int64_t fusedRows)
    : fusedRows(fusedRows) {
  for (ConcatOp op : block.getOps<ConcatOp>())
    groupParts(op);

  // With a copy for each use, a cheap operation can join every user's kernel.
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    if (!isCheap(&op) && !isa<PadOp>(op))
      continue;
    for (OpOperand &use : llvm::make_early_inc_range(op.getUses()))
      if (!op.hasOneUse() &&
          (getAccess(use) != Access::Stored || isFusedWeights(use)))
        use.set(OpBuilder(use.getOwner()).clone(op)->getResult(0));
  }

  for (Operation &op : block) {
    Operation *head = isHeavy(&op) ? &op : nullptr;
    if (op.hasTrait<Pointwise>() || isLookup(&op))
      for (Value operand : op.getOperands())
        if (Operation *other = heads.lookup(operand.getDefiningOp());
            other && (!head || head->isBeforeInBlock(other)))
          head = other;
    heads[&op] = head;
  }
}

/// With few rows, reading the weights is all of a product's time. An unknown
/// number counts as few, since that is how a decoder runs.
bool Partitioner::isFusedWeights(OpOperand &operand) const {
  auto product = dyn_cast<MatMulOp>(operand.getOwner());
  auto source = operand.get().getDefiningOp<DequantizeOp>();
  if (!product || !source || operand.getOperandNumber() != 1 ||
      rankOf(source) != 2 || !isStorageOnly(elementTypeOf(source.getInput())) ||
      !elementTypeOf(source.getInput()).isInteger())
    return false;
  int64_t rows = 1;
  for (int64_t size : shapeOf(product).drop_back())
    rows *= ShapedType::isDynamic(size) ? 1 : size;
  return fusedRows > 0 && rows <= fusedRows;
}

/// Whether all that `op` takes from a tail has other users too.
bool Partitioner::followsStoredValues(Operation *op) const {
  return llvm::none_of(op->getOperands(), [&](Value operand) {
    return heads.lookup(operand.getDefiningOp()) &&
           llvm::all_of(operand.getUsers(),
                        [&](Operation *user) { return user == op; });
  });
}

bool Partitioner::canJoin(Operation *op, Access access, Operation *root) const {
  if (!needsKernel(op) || standsAlone(op) || isa<ConcatOp>(op) ||
      access == Access::Stored)
    return false;
  if (isCheap(op))
    return true;
  if (isa<PadOp>(op))
    return access == Access::Windowed;
  // A tail stays with its head, so that wide sums never reach memory.
  if (Operation *head = heads.lookup(op)) {
    if (head == heads.lookup(root))
      return access == Access::InPlace;
    if (isHeavy(op) || !followsStoredValues(op))
      return false;
  }
  return access == Access::InPlace ||
         (access == Access::Moved && op->hasOneUse());
}

SmallVector<Operation *> Partitioner::collect(Operation *root) const {
  // Candidates are decided from the latest to the earliest, so all the users of
  // each have been decided before it.
  auto isLater = [](Operation *a, Operation *b) {
    return b->isBeforeInBlock(a);
  };
  std::map<Operation *, Access, decltype(isLater)> candidates;
  SetVector<Operation *> members;
  auto join = [&](Operation *op, Access access) {
    members.insert(op);
    for (OpOperand &operand : op->getOpOperands()) {
      Operation *producer = operand.get().getDefiningOp();
      if (producer && producer->getBlock() == root->getBlock()) {
        Access &known = candidates[producer];
        known = std::max(
            {known, access,
             isFusedWeights(operand) ? Access::Repeated : getAccess(operand)});
      }
    }
  };

  join(root, Access::InPlace);
  while (!candidates.empty() && members.size() < kMaxKernelOps) {
    auto [op, access] = *candidates.begin();
    candidates.erase(candidates.begin());
    if (canJoin(op, access, root) &&
        llvm::all_of(op->getUsers(),
                     [&](Operation *user) { return members.contains(user); }))
      join(op, access);
  }
  return llvm::to_vector(llvm::reverse(members));
}

//===----------------------------------------------------------------------===//
// KernelTable
//===----------------------------------------------------------------------===//

/// A zero point of zero saves a subtraction, and one that all blocks share
/// saves memory, so each is part of the kernel.
static bool isInlinedZero(OpOperand &operand) {
  Value value = operand.get();
  if (auto product = dyn_cast<BlockMatMulOp>(operand.getOwner())) {
    std::optional<Tensor> zeros = getConstant(value);
    return product.getZeroPoint() == value && zeros && zeros->size() > 0 &&
           llvm::all_equal(zeros->getBytes());
  }
  auto user = dyn_cast<AxisParametersOpInterface>(operand.getOwner());
  return user && user.getZeroPoint() == value && isConstantZero(value);
}

func::FuncOp KernelTable::intern(func::FuncOp kernel) {
  SmallVector<func::FuncOp> &similar = kernelsByType[kernel.getFunctionType()];
  for (func::FuncOp other : similar) {
    if (OperationEquivalence::isRegionEquivalentTo(
            &kernel.getBody(), &other.getBody(),
            OperationEquivalence::IgnoreLocations)) {
      kernel.erase();
      return other;
    }
  }
  similar.push_back(kernel);
  return kernel;
}

void KernelTable::outline(ArrayRef<Operation *> ops) {
  Operation *root = ops.back();
  SetVector<Value> arguments;
  SetVector<Value> zeros;
  for (Operation *op : ops)
    for (OpOperand &operand : op->getOpOperands())
      if (!llvm::is_contained(ops, operand.get().getDefiningOp()))
        (isInlinedZero(operand) ? zeros : arguments).insert(operand.get());

  OpBuilder b(root);
  // Layers share a repeated constant, whose location is that of the first.
  SmallVector<Location> locations;
  for (Operation *op : ops)
    if (op == root || !isa<BroadcastOp>(op) ||
        !op->getOperand(0).getDefiningOp<ConstantOp>())
      locations.push_back(op->getLoc());
  Location location = b.getFusedLoc(locations);
  const auto *heavy = llvm::find_if(ops, isHeavy);
  auto kernel = func::FuncOp::create(
      location, (heavy == ops.end() ? root : *heavy)->getName().stripDialect(),
      b.getFunctionType(ValueRange(arguments.getArrayRef()).getTypes(),
                        root->getResultTypes()));
  kernel.setPrivate();
  kernel->setAttr(kKernelAttr, b.getUnitAttr());
  GraphBuilder body(location, b.getContext());
  body.setInsertionPointToEnd(kernel.addEntryBlock());
  IRMapping mapping;
  for (Value zero : zeros) {
    Tensor values = *getConstant(zero);
    mapping.map(zero, body.splat(elementTypeOf(zero),
                                 values.size() ? values.getFloat(0) : 0,
                                 shapeOf(zero)));
  }
  mapping.map(arguments, kernel.getArguments());
  for (Operation *op : ops)
    body.clone(*op, mapping);
  body.create<func::ReturnOp>(mapping.lookup(root->getResult(0)));

  kernel = intern(kernel);
  auto call = b.create<func::CallOp>(location, kernel, arguments.getArrayRef());
  callees[call] = kernel;
  root->replaceAllUsesWith(call);
  for (Operation *op : llvm::reverse(ops))
    op->erase();
}

void KernelTable::finish(func::FuncOp caller) {
  caller.walk([&](func::CallOp call) {
    func::FuncOp kernel = callees.lookup(call);
    if (!kernel)
      return;
    if (!kernel->getBlock()) {
      kernel.setName((kernel.getName() + "_" + Twine(nextNumber++)).str());
      symbols.insert(kernel);
    }
    call.setCallee(kernel.getName());
  });
}

namespace {
struct OutlineKernels : q::impl::OutlineKernelsPassBase<OutlineKernels> {
  using Base::Base;

  void runOnOperation() override {
    KernelTable kernels(getOperation());
    for (auto function :
         llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      if (function->hasAttr(kKernelAttr))
        continue;
      // Outer blocks go first, since they copy cheap operations inwards.
      function.walk<WalkOrder::PreOrder>(
          [&](Block *block) { outlineBlock(*block, kernels); });
      kernels.finish(function);
    }
  }

  void outlineBlock(Block &block, KernelTable &kernels) {
    // All groups are chosen before any is moved, while the order is intact.
    Partitioner partitioner(block, fusedRows);
    DenseSet<Operation *> taken;
    SmallVector<SmallVector<Operation *>> groups;
    for (Operation &op : llvm::reverse(block))
      if (needsKernel(&op) && !taken.contains(&op))
        taken.insert_range(groups.emplace_back(partitioner.collect(&op)));
    for (ArrayRef<Operation *> group : groups)
      kernels.outline(group);
  }
};
} // namespace
