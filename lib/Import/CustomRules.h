//===- CustomRules.h - The rules that a context has been given --*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_CUSTOMRULES_H
#define QDIALECT_LIB_IMPORT_CUSTOMRULES_H

#include "Node.h"
#include "QDialect/Import/ImportRule.h"

namespace mlir::q {

/// By `getRuleName`. Null if `addImportRule` has added none.
const ImportRule *findCustomRule(MLIRContext *context, StringRef name);

/// `opset` is that of the node's domain.
LogicalResult applyCustomRule(const ImportRule &rule, Node &node,
                              const onnx::NodeProto &proto, int64_t opset);

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_CUSTOMRULES_H
