//===- Transcendentals.h - Math without device libraries --------*- C++ -*-===//

#ifndef QDIALECT_LIB_CONVERSION_TOROCDL_TRANSCENDENTALS_H
#define QDIALECT_LIB_CONVERSION_TOROCDL_TRANSCENDENTALS_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::q {

/// Expands `pow`, and `exp`, `log`, `tanh` and `erf` on `f64`, to arithmetic.
void populateTranscendentalPatterns(RewritePatternSet &patterns);

} // namespace mlir::q

#endif // QDIALECT_LIB_CONVERSION_TOROCDL_TRANSCENDENTALS_H
