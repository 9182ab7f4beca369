//===- IntegerCodes.h - Codes that a model holds in floats ------*- C++ -*-===//

#ifndef QDIALECT_LIB_IMPORT_INTEGERCODES_H
#define QDIALECT_LIB_IMPORT_INTEGERCODES_H

#include "Formula.h"

namespace mlir::q {

/// A scale and a zero point as `q.quantize` and `q.dequantize` take them.
struct StoredParameters {
  /// Converts parameters that broadcast to `tensor`. Fails if they vary along
  /// several axes, or unless `zeroPoint` is a constant that `type` holds.
  static std::optional<StoredParameters> get(Term tensor, Term scale,
                                             Term zeroPoint, Type type);

  Value quantize(GraphBuilder &b, Value real) const;
  Value dequantize(GraphBuilder &b, Value stored) const;

  Value scale;
  Value zeroPoint;
  IntegerAttr axis;
};

/// `ui8` or `i8` if the limits are constant whole numbers that it holds.
Type findByteType(Term lowest, Term highest);

/// `(codes - zeroPoint) * scale` for whole numbers within the limits. Where it
/// can, this is a `q.dequantize` of bytes, which contractions can use.
Value scaleCodes(Term codes, Term lowest, Term highest, Term scale,
                 Term zeroPoint);

} // namespace mlir::q

#endif // QDIALECT_LIB_IMPORT_INTEGERCODES_H
