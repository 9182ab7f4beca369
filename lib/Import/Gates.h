//===- Gates.h - The activations of recurrent layers ------------*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_GATES_H
#define QDIALECT_LIB_IMPORT_GATES_H

#include "Formula.h"

namespace mlir::q {

using Gate = std::function<Term(Term)>;

/// The activation `name`, which takes those parameters that it needs from the
/// front of the lists, or else their defaults.
FailureOr<Gate> findGate(Node &node, StringRef name, ArrayRef<double> &alphas,
                         ArrayRef<double> &betas);

/// Reads `activations` with its parameters: as many as `defaults` for each
/// direction.
FailureOr<SmallVector<Gate>> readGates(Node &node, ArrayRef<StringRef> defaults,
                                       int64_t directions);

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_GATES_H
