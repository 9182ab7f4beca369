//===- Onnx.cpp - Between ONNX and the q dialect, for C -------------------===//

#include "QDialect-c/Onnx.h"

#include "QDialect/Compiler/Pipelines.h"
#include "QDialect/Export/Export.h"
#include "QDialect/Import/Import.h"
#include "QDialect/Support/Error.h"
#include "QDialect/Support/Files.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/CAPI/Utils.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::q;

static MlirLogicalResult diagnose(MLIRContext *context, llvm::Error error) {
  if (!error)
    return mlirLogicalResultSuccess();
  emitError(UnknownLoc::get(context), toString(std::move(error)));
  return mlirLogicalResultFailure();
}

static llvm::Error importInto(MlirModule &result, llvm::MemoryBufferRef file,
                              MLIRContext *context,
                              ArrayRef<MlirStringRef> shapes) {
  auto entries = llvm::map_to_vector(
      shapes, [](MlirStringRef shape) { return unwrap(shape).str(); });
  llvm::Expected<OwningOpRef<ModuleOp>> module =
      importOnnx(file, context, /*nodes=*/nullptr, entries);
  if (!module)
    return module.takeError();
  result = wrap(module->release());
  return llvm::Error::success();
}

MlirModule qdialectImportOnnxFile(MlirContext context, MlirStringRef path,
                                  intptr_t numShapes,
                                  const MlirStringRef *shapes) {
  MlirModule module = {nullptr};
  auto file = readFile(unwrap(path));
  llvm::Error error = file ? importInto(module, **file, unwrap(context),
                                        ArrayRef(shapes, numShapes))
                           : file.takeError();
  diagnose(unwrap(context), addSubject(unwrap(path), std::move(error)));
  return module;
}

MlirModule qdialectImportOnnx(MlirContext context, MlirStringRef bytes,
                              intptr_t numShapes, const MlirStringRef *shapes) {
  MlirModule module = {nullptr};
  diagnose(unwrap(context),
           importInto(module, {unwrap(bytes), ""}, unwrap(context),
                      ArrayRef(shapes, numShapes)));
  return module;
}

static llvm::Error exportCopy(ModuleOp module, int opset, StringRef path,
                              FileGroup *files, raw_ostream &os) {
  ErrorCollector errors(module.getContext());
  if (failed(verify(module)))
    return errors.take();
  OwningOpRef<ModuleOp> copy = module.clone();
  PassManager pm(module.getContext());
  buildPrepareExportPipeline(pm, /*usesQDQ=*/true);
  if (failed(pm.run(*copy)))
    return errors.take();
  ExportOptions options{.opset = opset ? std::optional(opset) : std::nullopt,
                        .path = path,
                        .files = files};
  return exportOnnx(*copy, options, os);
}

MlirLogicalResult qdialectExportOnnxFile(MlirModule module, int opset,
                                         MlirStringRef path) {
  FileGroup files;
  llvm::Error error = files.add(unwrap(path), [&](raw_ostream &os) {
    return exportCopy(unwrap(module), opset, unwrap(path), &files, os);
  });
  return diagnose(unwrap(module).getContext(),
                  error ? std::move(error) : files.publish());
}

MlirLogicalResult qdialectExportOnnx(MlirModule module, int opset,
                                     MlirStringCallback callback,
                                     void *userData) {
  mlir::detail::CallbackOstream os(callback, userData);
  return diagnose(unwrap(module).getContext(),
                  exportCopy(unwrap(module), opset, "-", nullptr, os));
}
