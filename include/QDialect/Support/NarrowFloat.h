//===- NarrowFloat.h - Floats of under 32 bits ------------------*- C++ -*-===//

#ifndef QDIALECT_SUPPORT_NARROWFLOAT_H
#define QDIALECT_SUPPORT_NARROWFLOAT_H

#include "QDialect/Support/ElementType.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"
#include "llvm/ADT/APFloat.h"

namespace mlir::q {

/// The choices in a conversion to a narrow float, which `q.cast` describes.
struct Narrowing {
  bool saturate = false;
  /// For e8m0. Every other type rounds to nearest, with ties to even.
  llvm::RoundingMode exponentRounding = APFloat::rmNearestTiesToAway;
};

const llvm::fltSemantics &getSemantics(ElementType type);

/// A 64-bit integer in a float that is wide enough to hold it.
APFloat toExactFloat(uint64_t integer, bool isSigned);

// Conversions between values and bit patterns, by APFloat.

uint16_t encodeNarrow(ElementType type, APFloat value,
                      Narrowing narrowing = {});
float decodeNarrow(ElementType type, uint16_t bits);

// The same conversions as branch-free `arith` operations, on scalars or
// vectors. Values are `f32`, and bit patterns `i8` or `i16`.

Value emitEncodeNarrow(ImplicitLocOpBuilder &b, ElementType type, Value value,
                       Narrowing narrowing = {});
Value emitDecodeNarrow(ImplicitLocOpBuilder &b, ElementType type, Value bits);

} // namespace mlir::q

#endif // QDIALECT_SUPPORT_NARROWFLOAT_H
