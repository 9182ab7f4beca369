//===- Report.cpp - What runs in integers ---------------------------------===//

#include "QDialect/Compiler/Report.h"

#include "QDialect/Dialect/IR/Nodes.h"
#include "QDialect/Dialect/IR/Ops.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/Format.h"

using namespace mlir;
using namespace mlir::q;

namespace {
/// How an operation runs. A node takes the last of these that any of its
/// operations has, so a contraction's sums decide over its bias or scale.
enum class Arithmetic : uint8_t {
  None,
  Conversion,
  Integer,
  Float,
  IntegerSums,
  FloatSums
};
} // namespace

static Arithmetic classify(Operation *op) {
  if (isa<QuantizeOp, DequantizeOp>(op))
    return Arithmetic::Conversion;
  auto isFloat = [](Value value) {
    return isa<FloatType>(getElementTypeOrSelf(value));
  };
  bool usesFloats = isFloat(op->getResult(0)) ||
                    (op->getNumOperands() > 0 && isFloat(op->getOperand(0)));
  if (auto product = dyn_cast<BlockMatMulOp>(op))
    usesFloats = !product.getInputScale();
  if (isa<AttentionOp, BlockMatMulOp, ConvOp, MatMulOp>(op))
    return usesFloats ? Arithmetic::FloatSums : Arithmetic::IntegerSums;
  return usesFloats ? Arithmetic::Float : Arithmetic::Integer;
}

static StringRef describe(Arithmetic arithmetic) {
  static constexpr StringRef kWords[] = {"folded", "conversion", "integer",
                                         "float",  "integer",    "float"};
  return kWords[llvm::to_underlying(arithmetic)];
}

llvm::MapVector<Location, NodeWork> q::classifyNodes(const Model &model) {
  llvm::MapVector<Location, NodeWork> nodes;
  for (Location node : model.getNodes())
    nodes.try_emplace(node);
  model.getMain().walk([&](ShapedOpInterface op) {
    // A recomposed layer stands for several nodes.
    Location location = op.getLoc();
    auto fused = dyn_cast<FusedLoc>(location);
    for (Location node : fused ? fused.getLocations() : ArrayRef(location))
      nodes[node].ops.push_back(op);
  });
  for (NodeWork &work : llvm::make_second_range(nodes)) {
    Arithmetic arithmetic = Arithmetic::None;
    for (Operation *op : work.ops)
      arithmetic = std::max(arithmetic, classify(op));
    work.runsAs = describe(arithmetic);
    work.contracts = arithmetic >= Arithmetic::IntegerSums;
  }
  return nodes;
}

std::pair<size_t, size_t> q::countIntegerProducts(const Model &model) {
  DenseMap<Location, Arithmetic> layers;
  model.getMain().walk([&](ShapedOpInterface op) {
    Arithmetic &layer = layers[op.getLoc()];
    layer = std::max(layer, classify(op));
  });
  auto kinds = llvm::make_second_range(layers);
  size_t integers = llvm::count(kinds, Arithmetic::IntegerSums);
  return {integers, integers + llvm::count(kinds, Arithmetic::FloatSums)};
}

void q::printReport(const Model &model, raw_ostream &os) {
  auto printRow = [&](StringRef runsIn, StringRef opType, const Twine &name) {
    os << llvm::left_justify(runsIn, 11) << ' '
       << llvm::left_justify(opType, 20) << ' ' << name << '\n';
  };
  printRow("Runs as", "Operator", "Node");
  llvm::MapVector<Location, NodeWork> nodes = classifyNodes(model);
  for (Location location : model.getNodes()) {
    const NodeWork &work = nodes[location];
    if (std::optional<NodeId> node = NodeId::get(location))
      printRow(work.runsAs, node->opType, node->name);
    else if (auto place = dyn_cast<FileLineColLoc>(location))
      printRow(work.runsAs,
               work.ops.empty() ? ""
                                : work.ops.back()->getName().getStringRef(),
               "line " + Twine(place.getLine()));
  }
  auto [integers, all] = countIntegerProducts(model);
  os << integers << " of " << all
     << " convolutions and matrix products run in integers\n";
}

/// Empty if the operation is a kernel, or is done before the first of those.
static StringRef describeHostWork(Operation *op) {
  if (isa<scf::IfOp>(op))
    return "chooses the branch";
  if (isa<scf::ForOp, scf::WhileOp>(op))
    return "runs the loop";
  if (!isa<ToSizeOp>(op))
    return "";
  Value source = op->getOperand(0);
  while (auto reshape = source.getDefiningOp<ReshapeOp>())
    source = reshape.getInput();
  bool isInput = isa<BlockArgument>(source) &&
                 isa<func::FuncOp>(source.getParentBlock()->getParentOp());
  return isInput ? "" : "waits for the GPU, to read a size or a condition";
}

SmallVector<std::pair<Operation *, StringRef>>
q::findHostWork(const Model &model) {
  SmallVector<std::pair<Operation *, StringRef>> steps;
  DenseSet<std::pair<Location, StringRef>> seen;
  model.getMain().walk<WalkOrder::PreOrder>([&](Operation *op) {
    StringRef work = describeHostWork(op);
    if (!work.empty() && seen.insert({op->getLoc(), work}).second)
      steps.emplace_back(op, work);
  });
  return steps;
}

void q::printHostWork(const Model &model, raw_ostream &os) {
  for (auto [op, work] : findHostWork(model))
    os << describeOrigin(op) << ": the host " << work << '\n';
}
