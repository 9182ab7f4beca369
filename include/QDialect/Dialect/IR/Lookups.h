//===- Lookups.h - Functions of a byte, as tables ---------------*- C++ -*-===//

#ifndef QDIALECT_DIALECT_IR_LOOKUPS_H
#define QDIALECT_DIALECT_IR_LOOKUPS_H

#include "QDialect/Dialect/IR/Ops.h"

namespace mlir::q {

constexpr int64_t kByteValues = 256;

/// Whether `op` is `gather(table, cast(bytes))`, with a byte in the table for
/// each value of a `ui8`. That is a pointwise operation on the bytes.
inline bool isLookup(Operation *op) {
  auto gather = dyn_cast<GatherOp>(op);
  auto cast = gather ? gather.getIndices().getDefiningOp<CastOp>() : nullptr;
  return cast && elementTypeOf(cast.getInput()).isUnsignedInteger(8) &&
         elementTypeOf(gather).isInteger(8) &&
         shapeOf(gather.getInput()).equals(kByteValues);
}

} // namespace mlir::q

#endif // QDIALECT_DIALECT_IR_LOOKUPS_H
