//===- q-opt.cpp - Runs passes: QDialect's, and all of upstream's ---------===//

#include "QDialect/Compiler/Registration.h"
#include "mlir-c/RegisterEverything.h"
#include "mlir/CAPI/IR.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  mlirRegisterAllDialects(wrap(&registry));
  mlirRegisterAllPasses();
  mlir::q::registerDialects(registry);
  mlir::q::registerPasses();
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "QDialect optimizer\n", registry));
}
