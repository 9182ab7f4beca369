//===- TensorReader.h - Reads TensorProtos ----------------------*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_TENSORREADER_H
#define QDIALECT_LIB_IMPORT_TENSORREADER_H

#include "Protos.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::q {

llvm::Expected<ElementType> convertElementType(int64_t onnxCode);

/// Reads the tensors of one file, mapping each external data file once.
class TensorReader {
public:
  /// `path` is that of the file that holds the tensors.
  explicit TensorReader(StringRef path) : path(path) {}
  llvm::Expected<Tensor> read(const onnx::TensorProto &proto);
  llvm::Expected<std::shared_ptr<llvm::MemoryBuffer>> map(StringRef location);

private:
  llvm::Expected<Tensor> readExternal(const onnx::TensorProto &proto,
                                      ElementType type,
                                      ArrayRef<int64_t> shape);

  std::string path;
  llvm::StringMap<std::shared_ptr<llvm::MemoryBuffer>> files;
};

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_TENSORREADER_H
