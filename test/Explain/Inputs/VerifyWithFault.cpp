//===- VerifyWithFault.cpp - Verifies what a broken compiler makes --------===//

#include "QDialect/Dialect/IR/Nodes.h"
#include "QDialect/Explain/Verification.h"
#include "QDialect/Support/Error.h"
#include "mlir/Pass/Pass.h"

#include <cmath>

using namespace mlir;
using namespace mlir::q;

namespace {
/// After one pass, makes a node's operations of one kind another.
struct Saboteur : PassInstrumentation {
  explicit Saboteur(ArrayRef<char *> words)
      : pass(words[0]), node(words[1]), from(words[2]), to(words[3]) {}

  void runAfterPass(Pass *done, Operation *root) override {
    if (done->getArgument() != pass)
      return;
    root->walk([&](Operation *op) {
      std::optional<NodeId> id = NodeId::get(op->getLoc());
      if (!id || id->name != node || op->getName().getStringRef() != from)
        return;
      // `to` may be "operand", for no operation at all.
      if (to == "operand")
        return op->replaceAllUsesWith(op->getOperands().take_front());
      op->replaceAllUsesWith(OpBuilder(op).create(
          op->getLoc(), StringAttr::get(op->getContext(), to),
          op->getOperands(), op->getResultTypes()));
      op->erase();
    });
  }

  StringRef pass, node, from, to;
};
} // namespace

static llvm::Error verifyWithFault(ArrayRef<char *> words) {
  llvm::Expected<Model> model = Model::load(words[0]);
  if (!model)
    return model.takeError();
  model->observe([&](PassManager &pm) {
    pm.addInstrumentation(std::make_unique<Saboteur>(words.drop_front(2)));
  });
  SmallVector<Tensor> inputs;
  for (const TensorSpec &spec : model->getSignature().inputs) {
    Tensor &input = inputs.emplace_back(Tensor::zeros(spec.type, spec.shape));
    for (int64_t i = 0; i < input.size(); ++i)
      input.setFloat(i, std::sin(static_cast<double>(i)));
  }
  llvm::Expected<Verification> verification = Verification::run(
      std::move(*model), {.target = words[1], .emulate = true}, inputs);
  if (!verification)
    return verification.takeError();
  verification->print(llvm::outs());
  llvm::outs().flush();
  return verification->getVerdict();
}

int main(int argc, char **argv) {
  if (argc != 7)
    return reportToUser(makeError("expected MODEL TARGET PASS NODE FROM TO"));
  return reportToUser(verifyWithFault({argv + 1, argv + argc}));
}
