//===- Obstacles.h - Why an operation stays in float ------------*- C++ -*-===//

#ifndef QDIALECT_DIALECT_TRANSFORMS_OBSTACLES_H
#define QDIALECT_DIALECT_TRANSFORMS_OBSTACLES_H

#include "mlir/IR/Operation.h"

namespace mlir::q {

// These are the passes' own conditions. Each is empty if nothing is in the way.

/// Why `--q-fuse-quantized` leaves a `q.conv` or a `q.matmul` of floats.
std::string findFusionObstacle(Operation *op);

/// Why `--q-sink-dequantize` does not make `op` work on stored values.
StringRef findSinkObstacle(Operation *op);

} // namespace mlir::q

#endif // QDIALECT_DIALECT_TRANSFORMS_OBSTACLES_H
