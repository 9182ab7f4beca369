//===- Tabulate.cpp - Turns functions of a byte into tables ---------------===//

#include "QDialect/Dialect/Transforms/Passes.h"

#include "QDialect/Dialect/IR/Lookups.h"
#include "Rewriting.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::q {
#define GEN_PASS_DEF_TABULATEPASS
#include "QDialect/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::q

using namespace mlir;
using namespace mlir::q;

/// In vector instructions, as `getCost` counts them.
static constexpr int64_t kLookupCost = 14;

static bool isBytes(Value value) { return elementTypeOf(value).isInteger(8); }

/// Whether all elements are the same one.
static bool isUniform(Value value) {
  auto repeat = value.getDefiningOp<BroadcastOp>();
  ArrayRef<int64_t> shape = shapeOf(repeat ? repeat.getInput() : value);
  return llvm::all_of(shape, [](int64_t size) { return size == 1; });
}

/// The instructions that `op` takes for a vector of floats, roughly.
static int64_t getCost(Operation *op) {
  auto elementwise = dyn_cast<ElementwiseOp>(op);
  if (!elementwise)
    return isa<QuantizeOp, RequantizeOp>(op) ? 8
           : isa<DequantizeOp>(op)           ? 3
                                             : 1;
  using enum ElementwiseKind;
  if (llvm::is_contained({Atan, Cos, Erf, Exp, ExpM1, Gelu, Log, Log1p, Pow,
                          Rem, Sigmoid, Sin, Tanh},
                         elementwise.getKind()))
    return 20;
  return llvm::is_contained({Div, Sqrt}, elementwise.getKind()) ? 4 : 1;
}

namespace {
/// Finds the values of a block that each follow, element by element, from one
/// tensor of bytes: their key.
class Tabulator {
public:
  explicit Tabulator(Block &block) : block(block) {}
  void run();

private:
  /// Null if the operation's result has none.
  Value findKey(Operation *op) const;
  void findKeys();
  void findStoredBytes();
  /// The operations from the key to `end`, in order.
  SmallVector<Operation *> getChain(Operation *end) const;
  void replace(ArrayRef<Operation *> chain);

  Block &block;
  DenseMap<Value, Value> keys;
  /// Bytes that are needed as they are. A chain that started before them would
  /// need its own key in memory too.
  DenseSet<Value> stored;
};
} // namespace

Value Tabulator::findKey(Operation *op) const {
  if (!op->hasTrait<Pointwise>())
    return nullptr;
  if (auto parameters = dyn_cast<AxisParametersOpInterface>(op);
      parameters && parameters.getAxis())
    return nullptr;
  Value key;
  for (Value operand : op->getOperands()) {
    if (isUniform(operand))
      continue;
    Value own = stored.contains(operand) ? nullptr : keys.lookup(operand);
    if (!own && isBytes(operand))
      own = operand;
    if (!own || (key && key != own))
      return nullptr;
    key = own;
  }
  return key;
}

void Tabulator::findKeys() {
  keys.clear();
  for (Operation &op : block)
    if (Value key = findKey(&op))
      keys[op.getResult(0)] = key;
}

void Tabulator::findStoredBytes() {
  // The values whose readers can take a table of the key instead.
  DenseSet<Operation *> covered;
  for (Operation &op : llvm::reverse(block)) {
    if (op.getNumResults() != 1 || !keys.contains(op.getResult(0)))
      continue;
    bool isInner = llvm::all_of(
        op.getUsers(), [&](Operation *user) { return covered.contains(user); });
    if (!isInner && isBytes(op.getResult(0)))
      stored.insert(op.getResult(0));
    if (isInner || isBytes(op.getResult(0)))
      covered.insert(&op);
  }
}

SmallVector<Operation *> Tabulator::getChain(Operation *end) const {
  Value key = keys.lookup(end->getResult(0));
  SetVector<Operation *> chain;
  chain.insert(end);
  for (size_t i = 0; i < chain.size(); ++i)
    for (Value operand : chain[i]->getOperands())
      if (operand != key && !isUniform(operand))
        chain.insert(operand.getDefiningOp());
  auto ordered = llvm::to_vector(chain);
  llvm::sort(ordered, std::mem_fn(&Operation::isBeforeInBlock));
  return ordered;
}

void Tabulator::replace(ArrayRef<Operation *> chain) {
  Value result = chain.back()->getResult(0);
  Value key = keys.lookup(result);
  GraphBuilder b(chain.back());
  b.setLoc(b.getFusedLoc(
      llvm::map_to_vector(chain, std::mem_fn(&Operation::getLoc))));

  // The same chain on every byte, for constant folding to evaluate.
  Value everyByte = b.constant(Tensor::fromInts(
      ElementType::U8, kByteValues, llvm::to_vector(llvm::seq(kByteValues))));
  IRMapping tables;
  tables.map(key, b.cast(everyByte, elementTypeOf(key)));
  for (Operation *op : chain) {
    auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
      if (tables.contains(operand) || rankOf(operand) == 0)
        return tables.lookupOrDefault(operand);
      if (auto repeat = operand.getDefiningOp<BroadcastOp>())
        operand = repeat.getInput();
      return b.broadcast(b.reshape(operand, {}), {}, Size(kByteValues));
    });
    tables.map(op->getResult(0),
               b.rebuild(op, operands, elementTypeOf(op->getResult(0))));
  }
  Value indices = b.cast(b.cast(key, elementTypeOf(everyByte)), b.getI32Type());
  result.replaceAllUsesWith(b.create<GatherOp>(
      result.getType(), tables.lookup(result), indices, /*axis=*/0));
}

void Tabulator::run() {
  findKeys();
  findStoredBytes();
  findKeys();
  // From the end, so that each key is still the value that was recorded.
  auto ops = llvm::to_vector(llvm::make_pointer_range(block));
  for (Operation *op : llvm::reverse(ops)) {
    if (op->getNumResults() != 1 || !keys.contains(op->getResult(0)) ||
        !stored.contains(op->getResult(0)))
      continue;
    SmallVector<Operation *> chain = getChain(op);
    int64_t cost = 0;
    for (Operation *link : chain)
      cost += getCost(link);
    if (cost > kLookupCost)
      replace(chain);
  }
}

namespace {
struct Tabulate : q::impl::TabulatePassBase<Tabulate> {
  void runOnOperation() override {
    getOperation().walk([](Block *block) { Tabulator(*block).run(); });
    eraseUnusedOps(getOperation());
  }
};
} // namespace
