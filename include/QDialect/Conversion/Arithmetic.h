//===- Arithmetic.h - Patterns that every target needs ----------*- C++ -*-===//

#ifndef QDIALECT_CONVERSION_ARITHMETIC_H
#define QDIALECT_CONVERSION_ARITHMETIC_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::q {

/// Polynomials for most transcendental functions on `f32`, broadcasts as
/// shuffles, and no narrowing that is widened again at once.
void populateArithmeticPatterns(RewritePatternSet &patterns);

} // namespace mlir::q

#endif // QDIALECT_CONVERSION_ARITHMETIC_H
