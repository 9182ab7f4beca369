//===- Lanes.h - Rearranges and reinterprets vectors ------------*- C++ -*-===//

#ifndef QDIALECT_LIB_CODEGEN_CPU_LANES_H
#define QDIALECT_LIB_CODEGEN_CPU_LANES_H

#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace mlir::q {

/// `count` lanes, of which lane `i` is `vector[pick(i)]`.
Value pickLanes(ImplicitLocOpBuilder &b, Value vector, int64_t count,
                function_ref<int64_t(int64_t)> pick);

/// Runs of `lanes`, of which the last may be shorter.
SmallVector<Value> splitLanes(ImplicitLocOpBuilder &b, Value vector,
                              int64_t lanes);
Value joinLanes(ImplicitLocOpBuilder &b, ArrayRef<Value> parts);

/// The first `count` lanes of 32 bits in their first order, after four
/// registers have been narrowed into one within each 128 bits.
Value sortNarrowed(ImplicitLocOpBuilder &b, Value vector, int64_t count);

/// Lanes of 32 bits with `parts` side by side in each, the first lowest. Each
/// is widened to `type` first, and what they leave of a lane is 0.
Value packLanes(ImplicitLocOpBuilder &b, ArrayRef<Value> parts, Type type,
                bool isUnsigned);

/// The same bits, as a vector of `element`.
Value reinterpret(ImplicitLocOpBuilder &b, Value vector, Type element);

/// An integer in each lane of `like`'s type.
Value splatLike(ImplicitLocOpBuilder &b, Value like, int64_t number);

/// An unsigned scalar in each lane of `like`'s type.
Value repeatLike(ImplicitLocOpBuilder &b, Value like, Value scalar);

/// Widens a scalar or a vector of integers, if it is narrower than `element`.
Value extend(ImplicitLocOpBuilder &b, Value value, Type element,
             bool isUnsigned);

Value callIntrinsic(ImplicitLocOpBuilder &b, StringRef name, Type type,
                    ValueRange operands);

} // namespace mlir::q

#endif // QDIALECT_LIB_CODEGEN_CPU_LANES_H
