//===- Functions.h - Operators that other operators define ------*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_FUNCTIONS_H
#define QDIALECT_LIB_IMPORT_FUNCTIONS_H

#include "Protos.h"

#include <map>

namespace mlir::q {

/// A function's body, with the attributes of one call in place of references.
struct Function {
  onnx::FunctionProto body;
  /// Of the default domain, for the body's nodes.
  int opset;
};

/// The functions that a model brings along.
class LocalFunctions {
public:
  explicit LocalFunctions(const onnx::ModelProto &model);
  /// Null if the node calls none of them.
  const onnx::FunctionProto *find(const onnx::NodeProto &call) const;

private:
  /// By name and overload.
  std::map<std::pair<std::string, std::string>, const onnx::FunctionProto *>
      functions;
};

/// `opset` is the caller's, which serves if the callee names none.
llvm::Expected<Function> bindCall(const onnx::NodeProto &call,
                                  const onnx::FunctionProto &callee, int opset);

/// The body that the schema gives for a node that has passed its check.
llvm::Expected<Function> getSchemaBody(const onnx::NodeProto &node, int opset,
                                       ArrayRef<Value> inputs);

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_FUNCTIONS_H
