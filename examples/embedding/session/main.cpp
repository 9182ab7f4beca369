// Compiles a model in memory, and runs it.
//
//   session model.onnxtxt

#include "QDialect/Compiler/Session.h"
#include "llvm/Support/Format.h"

using namespace mlir;

int main(int argc, char **argv) {
  llvm::ExitOnError check("error: ");
  q::SessionOptions options;
  options.threads = 2;
  q::Session session =
      check(q::Session::open(argc > 1 ? argv[1] : "-", options));
  for (const q::TensorSpec &input : session.getInputs())
    llvm::outs() << input.name << ": " << input.describe() << '\n';

  float values[] = {1.1F, 2};
  q::Tensor x = q::Tensor::borrow(q::ElementType::F32, {1, 2}, values);
  SmallVector<q::Tensor> outputs = check(session.run({{"x", x}}));
  for (double value : outputs[0].getFloats())
    llvm::outs() << llvm::format("%g\n", value);
}
