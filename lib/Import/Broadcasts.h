//===- Broadcasts.h - Sizes that may or may not be 1 ------------*- C++ -*-===//
//
// An unknown size that may be 1 is stretched by a `q.gather` at `q.iota`, since
// an index beyond the axis reads its end.
//
//===----------------------------------------------------------------------===//

#ifndef QDIALECT_LIB_IMPORT_BROADCASTS_H
#define QDIALECT_LIB_IMPORT_BROADCASTS_H

#include "Node.h"

namespace mlir::q {

/// Requires `size` to be 1 or `target`.
LogicalResult requireStretches(const Node &node, Size size, Size target);

/// Removes the stretches that a later operation rules out: attention's scores
/// are never stretched to their mask, since they must still suit the values.
void dropImpossibleStretches(Operation *function, GraphBuilder &b,
                             SizeTracker &sizes);

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_BROADCASTS_H
