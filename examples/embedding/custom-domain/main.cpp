// Runs a model with operators of the domain com.acme. One is imported as `q`
// operations. The other becomes an operation of Acme's, which a pass lowers.
//
//   custom-domain custom-domain/model.onnxtxt

#include "QDialect/Compiler/Session.h"
#include "QDialect/Import/ImportRule.h"
#include "mlir/Pass/Pass.h"
#include "llvm/Support/Format.h"

using namespace mlir;

namespace acme {

/// `x * sigmoid(beta * x)`. A larger project would declare it in TableGen.
struct SwishOp : Op<SwishOp, OpTrait::OneOperand, OpTrait::OneResult> {
  using Op::Op;
  static StringRef getOperationName() { return "acme.swish"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
  static void build(OpBuilder &b, OperationState &state, Value x, double beta) {
    state.addOperands(x);
    state.addTypes(x.getType());
    state.addAttribute("beta", b.getF64FloatAttr(beta));
  }
  double getBeta() {
    return (*this)->getAttrOfType<FloatAttr>("beta").getValueAsDouble();
  }
};

struct AcmeDialect : Dialect {
  explicit AcmeDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<AcmeDialect>()) {
    addOperations<SwishOp>();
  }
  static StringRef getDialectNamespace() { return "acme"; }
};

struct LowerSwishPass : PassWrapper<LowerSwishPass, OperationPass<>> {
  void runOnOperation() override {
    getOperation()->walk([](SwishOp op) {
      using enum q::ElementwiseKind;
      q::GraphBuilder b(op);
      Value x = op.getOperand();
      Value gate = b.elementwise(Sigmoid, b.elementwise(Mul, x, op.getBeta()));
      op->getResult(0).replaceAllUsesWith(b.elementwise(Mul, {x, gate}));
      op.erase();
    });
  }
};

LogicalResult importSquare(q::ImportNode &node) {
  if (failed(node.checkInputs(1)))
    return failure();
  Value x = node.getInput(0);
  return node.define(
      node.getBuilder().elementwise(q::ElementwiseKind::Mul, {x, x}));
}

LogicalResult importSwish(q::ImportNode &node) {
  if (failed(node.checkInputs(1)))
    return failure();
  auto swish = node.getBuilder().create<SwishOp>(node.getInput(0),
                                                 node.getFloatAttr("beta", 1));
  return node.define(swish->getResults());
}

} // namespace acme

int main(int argc, char **argv) {
  q::SessionOptions options;
  options.registerExtensions = [](DialectRegistry &registry) {
    q::addImportRule(registry, "com.acme", "Square", acme::importSquare);
    q::addImportRule<acme::AcmeDialect>(registry, "com.acme", "Swish",
                                        acme::importSwish);
  };
  options.addPasses = [](OpPassManager &pm) {
    pm.addPass(std::make_unique<acme::LowerSwishPass>());
  };

  llvm::ExitOnError check("error: ");
  q::Session session =
      check(q::Session::open(argc > 1 ? argv[1] : "-", options));
  float values[] = {0, 1, -2};
  q::Tensor x = q::Tensor::borrow(q::ElementType::F32, {3}, values);
  SmallVector<q::Tensor> outputs = check(session.run({{"x", x}}));
  for (double value : outputs[0].getFloats())
    llvm::outs() << llvm::format("%.4f\n", value);
}
