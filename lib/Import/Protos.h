//===- Protos.h - The boundary to libonnx -----------------------*- C++ -*-===//
//
// libonnx throws. These functions catch, and nothing else calls into it but for
// the accessors of its messages.
//
//===----------------------------------------------------------------------===//

#ifndef QDIALECT_LIB_IMPORT_PROTOS_H
#define QDIALECT_LIB_IMPORT_PROTOS_H

#include "QDialect/Support/Tensor.h"
#include "onnx/onnx_pb.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::q {

/// Parses the binary or the text form.
llvm::Error parseModel(StringRef contents, onnx::ModelProto &model);

/// The newest opset of the default domain that libonnx describes.
int getNewestOpset();

/// Checks a node of the default domain against its schema: the counts, the
/// attributes, and `inputTypes`, in which an absent input is null.
llvm::Error checkAgainstSchema(const onnx::NodeProto &node, int opset,
                               ArrayRef<Type> inputTypes);

llvm::Expected<ElementType> convertElementType(int64_t onnxCode);

/// Reads the tensors of one file, mapping each external data file once.
class TensorReader {
public:
  /// `path` is that of the file that holds the tensors.
  explicit TensorReader(StringRef path) : path(path) {}
  llvm::Expected<Tensor> read(const onnx::TensorProto &proto);

private:
  llvm::Expected<std::shared_ptr<llvm::MemoryBuffer>> map(StringRef location);
  llvm::Expected<Tensor> readExternal(const onnx::TensorProto &proto,
                                      ElementType type,
                                      ArrayRef<int64_t> shape);

  std::string path;
  llvm::StringMap<std::shared_ptr<llvm::MemoryBuffer>> files;
};

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_PROTOS_H
