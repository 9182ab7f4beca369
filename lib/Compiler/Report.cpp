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

void q::printReport(const Model &model, raw_ostream &os) {
  DenseMap<Location, Arithmetic> arithmetic;
  DenseMap<Location, Arithmetic> layers;
  DenseMap<Location, StringRef> operations;
  model.getMain().walk([&](ShapedOpInterface op) {
    Location location = op.getLoc();
    layers[location] = std::max(layers[location], classify(op));
    // A recomposed layer stands for several nodes.
    auto fused = dyn_cast<FusedLoc>(location);
    for (Location node : fused ? fused.getLocations() : ArrayRef(location)) {
      arithmetic[node] = std::max(arithmetic[node], classify(op));
      operations[node] = op->getName().getStringRef();
    }
  });

  auto printRow = [&](StringRef runsIn, StringRef opType, const Twine &name) {
    os << llvm::left_justify(runsIn, 11) << ' '
       << llvm::left_justify(opType, 20) << ' ' << name << '\n';
  };
  printRow("Runs as", "Operator", "Node");
  for (Location location : model.getNodes()) {
    StringRef runsIn = describe(arithmetic.lookup(location));
    if (std::optional<NodeId> node = NodeId::get(location))
      printRow(runsIn, node->opType, node->name);
    else if (auto place = dyn_cast<FileLineColLoc>(location))
      printRow(runsIn, operations.lookup(location),
               "line " + Twine(place.getLine()));
  }

  auto kinds = llvm::make_second_range(layers);
  size_t integers = llvm::count(kinds, Arithmetic::IntegerSums);
  os << integers << " of "
     << integers + llvm::count(kinds, Arithmetic::FloatSums)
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

void q::printHostWork(const Model &model, raw_ostream &os) {
  DenseSet<std::pair<Location, StringRef>> printed;
  model.getMain().walk<WalkOrder::PreOrder>([&](Operation *op) {
    StringRef work = describeHostWork(op);
    if (!work.empty() && printed.insert({op->getLoc(), work}).second)
      os << describeOrigin(op) << ": the host " << work << '\n';
  });
}
