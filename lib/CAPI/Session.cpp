//===- Session.cpp - Compiling and running, for C -------------------------===//

#include "QDialect-c/Session.h"

#include "Handles.h"
#include "QDialect/Library/Library.h"
#include "QDialect/Support/Error.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::q;

static MlirLogicalResult report(llvm::Error error, MlirStringCallback onError,
                                void *userData) {
  if (!error)
    return mlirLogicalResultSuccess();
  if (onError)
    onError(wrap(toString(std::move(error))), userData);
  else
    reportToUser(std::move(error));
  return mlirLogicalResultFailure();
}

/// The compiler works in a context of its own, which it frees afterwards.
static llvm::Error serialize(ModuleOp module, std::string &bytes) {
  ErrorCollector errors(module.getContext());
  llvm::raw_string_ostream os(bytes);
  if (failed(verify(module)) || failed(writeBytecodeToFile(module, os)))
    return errors.take();
  return llvm::Error::success();
}

//===----------------------------------------------------------------------===//
// Options
//===----------------------------------------------------------------------===//

static SessionOptions getOrDefault(QDialectOptions options) {
  return options.ptr ? *unwrap(options) : SessionOptions();
}

QDialectOptions qdialectOptionsCreate() { return wrap(new SessionOptions); }
void qdialectOptionsDestroy(QDialectOptions options) { delete unwrap(options); }

void qdialectOptionsSetTarget(QDialectOptions options, MlirStringRef target) {
  unwrap(options)->target = unwrap(target);
}

void qdialectOptionsSetEmulate(QDialectOptions options, bool emulate) {
  unwrap(options)->emulate = emulate;
}

void qdialectOptionsSetThreads(QDialectOptions options, int threads) {
  unwrap(options)->threads = threads;
}

void qdialectOptionsAddShape(QDialectOptions options, MlirStringRef shape) {
  unwrap(options)->shapes.emplace_back(unwrap(shape));
}

void qdialectOptionsSetCompileCache(QDialectOptions options,
                                    MlirStringRef folder) {
  unwrap(options)->compileCache = unwrap(folder).str();
}

void qdialectOptionsSetWarningCallback(QDialectOptions options,
                                       MlirStringCallback onWarning,
                                       void *userData) {
  unwrap(options)->onWarning = nullptr;
  if (onWarning)
    unwrap(options)->onWarning = [=](StringRef text) {
      onWarning(wrap(text), userData);
    };
}

//===----------------------------------------------------------------------===//
// Inputs and outputs
//===----------------------------------------------------------------------===//

MlirStringRef qdialectTensorSpecGetName(QDialectTensorSpec spec) {
  return wrap(unwrap(spec)->name);
}

QDialectElementType qdialectTensorSpecGetElementType(QDialectTensorSpec spec) {
  return getInfo(unwrap(spec)->type).onnxCode;
}

intptr_t qdialectTensorSpecGetRank(QDialectTensorSpec spec) {
  return std::ssize(unwrap(spec)->shape);
}

int64_t qdialectTensorSpecGetDimSize(QDialectTensorSpec spec, intptr_t axis) {
  int64_t size = unwrap(spec)->shape[axis];
  return ShapedType::isDynamic(size) ? -1 : size;
}

MlirStringRef qdialectTensorSpecGetDimName(QDialectTensorSpec spec,
                                           intptr_t axis) {
  return wrap(unwrap(spec)->axisNames[axis]);
}

//===----------------------------------------------------------------------===//
// Sessions
//===----------------------------------------------------------------------===//

static QDialectSession adopt(llvm::Expected<Session> session,
                             MlirStringCallback onError, void *userData) {
  if (session)
    return wrap(new Session(std::move(*session)));
  report(session.takeError(), onError, userData);
  return {nullptr};
}

QDialectSession qdialectSessionOpenFile(MlirStringRef path,
                                        QDialectOptions options,
                                        MlirStringCallback onError,
                                        void *userData) {
  return adopt(Session::open(unwrap(path), getOrDefault(options)), onError,
               userData);
}

QDialectSession qdialectSessionOpenBytes(MlirStringRef bytes,
                                         QDialectOptions options,
                                         MlirStringCallback onError,
                                         void *userData) {
  llvm::MemoryBufferRef model(unwrap(bytes), "");
  return adopt(Session::open(model, getOrDefault(options)), onError, userData);
}

QDialectSession qdialectSessionOpenModule(MlirModule module,
                                          QDialectOptions options,
                                          MlirStringCallback onError,
                                          void *userData) {
  std::string bytes;
  if (llvm::Error error = serialize(unwrap(module), bytes))
    return adopt(std::move(error), onError, userData);
  return qdialectSessionOpenBytes(wrap(bytes), options, onError, userData);
}

void qdialectSessionDestroy(QDialectSession session) { delete unwrap(session); }

intptr_t qdialectSessionGetNumInputs(QDialectSession session) {
  return std::ssize(unwrap(session)->getInputs());
}

intptr_t qdialectSessionGetNumOutputs(QDialectSession session) {
  return std::ssize(unwrap(session)->getOutputs());
}

static QDialectTensorSpec getSpec(ArrayRef<TensorSpec> specs,
                                  intptr_t position) {
  return wrap(position >= 0 && position < std::ssize(specs) ? &specs[position]
                                                            : nullptr);
}

QDialectTensorSpec qdialectSessionGetInput(QDialectSession session,
                                           intptr_t position) {
  return getSpec(unwrap(session)->getInputs(), position);
}

QDialectTensorSpec qdialectSessionGetOutput(QDialectSession session,
                                            intptr_t position) {
  return getSpec(unwrap(session)->getOutputs(), position);
}

static llvm::Error runInOrder(const Session &session,
                              ArrayRef<QDialectTensor> inputs,
                              MutableArrayRef<QDialectTensor> outputs) {
  llvm::fill(outputs, QDialectTensor{nullptr});
  if (inputs.size() != session.getInputs().size())
    return makeError("expected {0} inputs, got {1}", session.getInputs().size(),
                     inputs.size());
  if (outputs.size() != session.getOutputs().size())
    return makeError("expected room for {0} outputs, got {1}",
                     session.getOutputs().size(), outputs.size());
  SmallVector<Session::Input, 4> named;
  for (auto [spec, input] : llvm::zip_equal(session.getInputs(), inputs)) {
    if (qdialectTensorIsNull(input))
      return makeError("input '{0}': expected {1}, got a null tensor",
                       spec.name, spec.describe());
    named.emplace_back(spec.name, *unwrap(input));
  }
  llvm::Expected<SmallVector<Tensor>> results = session.run(named);
  if (!results)
    return results.takeError();
  for (auto [result, output] : llvm::zip_equal(*results, outputs))
    output = wrap(new Tensor(std::move(result)));
  return llvm::Error::success();
}

MlirLogicalResult
qdialectSessionRun(QDialectSession session, intptr_t numInputs,
                   const QDialectTensor *inputs, intptr_t numOutputs,
                   QDialectTensor *outputs, MlirStringCallback onError,
                   void *userData) {
  return report(runInOrder(*unwrap(session), ArrayRef(inputs, numInputs),
                           MutableArrayRef(outputs, numOutputs)),
                onError, userData);
}

//===----------------------------------------------------------------------===//
// Libraries
//===----------------------------------------------------------------------===//

MlirLogicalResult qdialectCompileFile(MlirStringRef modelPath,
                                      MlirStringRef outputPath,
                                      QDialectOptions options,
                                      MlirStringCallback onError,
                                      void *userData) {
  return report(compileToFile(unwrap(modelPath), unwrap(outputPath),
                              getOrDefault(options)),
                onError, userData);
}

MlirLogicalResult qdialectCompileModule(MlirModule module,
                                        MlirStringRef outputPath,
                                        QDialectOptions options,
                                        MlirStringCallback onError,
                                        void *userData) {
  std::string bytes;
  if (llvm::Error error = serialize(unwrap(module), bytes))
    return report(std::move(error), onError, userData);
  return report(compileToFile(llvm::MemoryBufferRef(bytes, ""),
                              unwrap(outputPath), getOrDefault(options)),
                onError, userData);
}
