//===- Dialect.cpp - The q dialect and its passes, for C ------------------===//

#include "QDialect-c/Dialect.h"

#include "QDialect/Compiler/Registration.h"
#include "QDialect/Dialect/IR/Ops.h"
#include "mlir/CAPI/Registration.h"

using namespace mlir;

MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Q, q, q::QDialect)

void qdialectRegisterDialects(MlirDialectRegistry registry) {
  q::registerDialects(*unwrap(registry));
}

void qdialectRegisterPasses() { q::registerPasses(); }
