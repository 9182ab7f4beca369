//===- FixedShapes.h - Sizes that the user knows ----------------*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_FIXEDSHAPES_H
#define QDIALECT_LIB_IMPORT_FIXEDSHAPES_H

#include "Protos.h"

namespace mlir::q {

/// Writes sizes into the types of the graph's inputs. `shapes` are as in
/// `importOnnx`.
llvm::Error fixShapes(onnx::GraphProto &graph, ArrayRef<std::string> shapes);

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_FIXEDSHAPES_H
