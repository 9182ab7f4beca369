//===- FuzzImporter.cpp - Feeds any bytes to the importer -----------------===//

#include "ProtoMutator.h"
#include "QDialect/Import/Import.h"
#include "mlir/IR/Verifier.h"
#include "onnx/onnx_pb.h"

using namespace mlir;
using namespace mlir::q;

/// Making a context takes longer than most imports, and keeping one leaks.
static MLIRContext &getContext() {
  static std::optional<MLIRContext> context;
  if (static unsigned uses = 0; uses++ % 256 == 0)
    context.emplace(MLIRContext::Threading::DISABLED);
  return *context;
}

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t maxSize);

/// Most changes to bytes end in the parser, so most mutations are of fields.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size,
                                          size_t maxSize, unsigned seed) {
  static const SmallVector<StringRef> operators = getSupportedOperators();
  onnx::ModelProto model;
  if (seed % 8 == 0 || !model.ParseFromArray(data, static_cast<int>(size)))
    return LLVMFuzzerMutate(data, size, maxSize);
  mutateModel(model, operators, seed);
  if (!model.SerializeToArray(data, static_cast<int>(maxSize)))
    return LLVMFuzzerMutate(data, size, maxSize);
  return model.ByteSizeLong();
}

/// Bytes are refused with a message, or give IR that verifies.
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  // Without a path, no external data is read.
  llvm::Expected<OwningOpRef<ModuleOp>> module =
      importOnnx({StringRef(data, size), /*Identifier=*/""}, &getContext());
  if (!module && toString(module.takeError()).empty())
    llvm::report_fatal_error("the model is refused without a reason");
  if (module && failed(verify(**module)))
    llvm::report_fatal_error("the importer made invalid IR");
  return 0;
}
// NOLINTEND(readability-identifier-naming)
