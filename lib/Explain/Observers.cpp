//===- Observers.cpp - Watches the compiler at work -----------------------===//

#include "Observers.h"

#include "QDialect/Dialect/IR/Nodes.h"
#include "QDialect/Dialect/IR/Ops.h"
#include "mlir/Pass/Pass.h"

using namespace mlir;
using namespace mlir::q;

static constexpr StringLiteral kContractionMark = "contraction";

namespace {
class PassWatcher : public PassInstrumentation {
public:
  PassWatcher(StringRef name, PassObserver before, PassObserver after)
      : name(name), before(std::move(before)), after(std::move(after)) {}

private:
  void runBeforePass(Pass *pass, Operation *op) override {
    if (before && pass->getArgument() == name)
      before(op);
  }
  void runAfterPass(Pass *pass, Operation *op) override {
    if (after && pass->getArgument() == name)
      after(op);
  }

  StringRef name;
  PassObserver before;
  PassObserver after;
};
} // namespace

void q::observeBefore(Model &model, StringRef pass, PassObserver observer) {
  model.observe([pass, observer = std::move(observer)](PassManager &pm) {
    pm.addInstrumentation(
        std::make_unique<PassWatcher>(pass, observer, nullptr));
  });
}

void q::observeAfter(Model &model, StringRef pass, PassObserver observer) {
  model.observe([pass, observer = std::move(observer)](PassManager &pm) {
    pm.addInstrumentation(
        std::make_unique<PassWatcher>(pass, nullptr, observer));
  });
}

void q::markContractions(Model &model) {
  observeBefore(model, kOutlinePass, [](Operation *module) {
    auto mark = StringAttr::get(module->getContext(), kContractionMark);
    module->walk([&](Operation *op) {
      if (isa<AttentionOp, BlockMatMulOp, ConvOp, MatMulOp>(op) &&
          !findMarkedContraction(op->getLoc()))
        op->setLoc(FusedLoc::get(op->getContext(), op->getLoc(), mark));
    });
  });
}

std::optional<Location> q::findMarkedContraction(Location call) {
  std::optional<Location> found;
  call->walk([&](Location part) {
    auto marked = dyn_cast<FusedLocWith<StringAttr>>(part);
    if (!marked || marked.getMetadata() != kContractionMark)
      return WalkResult::advance();
    found = marked.getLocations().front();
    return WalkResult::interrupt();
  });
  return found;
}

NodeName NodeName::get(Location location) {
  if (SmallVector<NodeId> nodes = getNodes(location); !nodes.empty())
    return {nodes.front().name.str(), nodes.front().opType.str()};
  return {describeLocation(location), ""};
}

std::string NodeName::describe() const {
  if (!opType.empty())
    return NodeId{name, opType}.describe();
  return name.empty() ? "an operation with no location" : name;
}
