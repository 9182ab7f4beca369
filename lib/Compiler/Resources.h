//===- Resources.h - The memory of large constants --------------*- C++ -*-===//
//
// A context keeps every resource until it dies, so each rewrite of the weights
// would add a copy. These are for a module that has its context to itself.
//
//===----------------------------------------------------------------------===//

#ifndef QDIALECT_LIB_COMPILER_RESOURCES_H
#define QDIALECT_LIB_COMPILER_RESOURCES_H

#include "QDialect/Support/Tensor.h"
#include "mlir/Pass/PassInstrumentation.h"

namespace mlir::q {

/// Frees, between passes, the resources that the module no longer names.
std::unique_ptr<PassInstrumentation> createResourceCollector();

/// The attribute's bytes, in a tensor that may outlive the context. A resource
/// is left empty.
llvm::Expected<Tensor> takeContents(ElementsAttr attr);

} // namespace mlir::q

#endif // QDIALECT_LIB_COMPILER_RESOURCES_H
