//===- NodeOrder.h - Sorts a graph's nodes ----------------------*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_NODEORDER_H
#define QDIALECT_LIB_IMPORT_NODEORDER_H

#include "Protos.h"

namespace mlir::q {

/// The nodes with each after those that it reads, and otherwise in the file's
/// order. One that repeats an earlier node in all but its name is left out.
SmallVector<const onnx::NodeProto *> orderNodes(const NodeList &nodes);

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_NODEORDER_H
