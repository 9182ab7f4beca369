//===- Parameters.h - Parameters and layouts of custom nodes --*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_PARAMETERS_H
#define QDIALECT_LIB_IMPORT_PARAMETERS_H

#include "Node.h"

namespace mlir::q {

/// Makes a one-element parameter a scalar, and leaves any other, or none,
/// alone.
Value simplify(Node &node, Value parameter);

/// Fails unless each of these inputs that is there has at most `rank` axes.
LogicalResult requireRank(Node &node, ArrayRef<size_t> inputs, int64_t rank);

/// Moves axis 1 last or, if `toFirst`, back.
Value moveChannels(GraphBuilder &b, Value tensor, bool toFirst);

/// Likewise, if the node has `channels_last`.
Value changeLayout(Node &node, Value tensor, bool toFirst);

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_PARAMETERS_H
