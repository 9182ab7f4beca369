//===- KeepCaches.h - Key/value caches that stay in place -------*- C++ -*-===//

#ifndef QDIALECT_DIALECT_TRANSFORMS_KEEPCACHES_H
#define QDIALECT_DIALECT_TRANSFORMS_KEEPCACHES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::q {

/// An input of a model, and the output that is its value in the next run.
struct CachePair {
  std::string input;
  std::string output;
};

/// An argument that has become a buffer, and the result that is the same one.
struct KeptCache {
  unsigned input;
  unsigned output;
  /// The axis along which the entries lie.
  int64_t axis;
  /// Otherwise the model reads the whole buffer, and is told where to write.
  bool grows;
};

/// Does what `--q-keep-caches` describes. Given no pairs, it goes by the names.
FailureOr<SmallVector<KeptCache>> keepCaches(func::FuncOp function,
                                             ArrayRef<CachePair> pairs);

} // namespace mlir::q

#endif // QDIALECT_DIALECT_TRANSFORMS_KEEPCACHES_H
