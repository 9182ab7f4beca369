// Imports a model, optimizes it with MLIR's C API, then compiles and runs it.
//
//   c-api model.onnxtxt

#include "QDialect-c/Dialect.h"
#include "QDialect-c/Onnx.h"
#include "QDialect-c/Session.h"
#include "mlir-c/Pass.h"

#include <stdio.h>

static void printError(MlirStringRef text, void *file) {
  fprintf(file, "%.*s\n", (int)text.length, text.data);
}

static bool optimize(MlirModule module) {
  MlirPassManager pm = mlirPassManagerCreate(mlirModuleGetContext(module));
  MlirLogicalResult result = mlirOpPassManagerAddPipeline(
      mlirPassManagerGetAsOpPassManager(pm),
      mlirStringRefCreateFromCString("q-optimize"), printError, stderr);
  if (mlirLogicalResultIsSuccess(result))
    result = mlirPassManagerRunOnOp(pm, mlirModuleGetOperation(module));
  mlirPassManagerDestroy(pm);
  return mlirLogicalResultIsSuccess(result);
}

int main(int argc, char **argv) {
  qdialectRegisterPasses();
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  qdialectRegisterDialects(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, true);
  mlirDialectRegistryDestroy(registry);

  MlirStringRef path = mlirStringRefCreateFromCString(argc > 1 ? argv[1] : "-");
  MlirModule module = qdialectImportOnnxFile(context, path, 0, NULL);
  if (mlirModuleIsNull(module) || !optimize(module))
    return 1;
  QDialectOptions defaults = {NULL};
  QDialectSession session =
      qdialectSessionOpenModule(module, defaults, printError, stderr);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  if (qdialectSessionIsNull(session))
    return 1;

  float values[] = {1.1F, 2};
  int64_t shape[] = {1, 2};
  QDialectTensor x =
      qdialectTensorBorrow(QDialectFloat32, 2, shape, values, sizeof values);
  QDialectTensor y;
  if (mlirLogicalResultIsFailure(
          qdialectSessionRun(session, 1, &x, 1, &y, printError, stderr)))
    return 1;
  const float *results = qdialectTensorGetData(y);
  for (size_t i = 0; i < qdialectTensorGetNumBytes(y) / sizeof(float); ++i)
    printf("%g\n", results[i]);

  qdialectTensorDestroy(x);
  qdialectTensorDestroy(y);
  qdialectSessionDestroy(session);
}
