//===- Activations.h - Formulas that several rules share --------*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_ACTIVATIONS_H
#define QDIALECT_LIB_IMPORT_ACTIVATIONS_H

#include "Formula.h"

namespace mlir::q {

Term softsign(Term x);
Term softplus(Term x);
Term elu(Term x, double alpha);
/// GELU's form with `tanh`.
Term approximateGelu(Term x);
Term swish(Term x, double alpha);

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_ACTIVATIONS_H
