//===- Ops.h - The q dialect ------------------------------------*- C++ -*-===//

#ifndef QDIALECT_DIALECT_IR_OPS_H
#define QDIALECT_DIALECT_IR_OPS_H

#include "QDialect/Dialect/IR/Shapes.h"
#include "QDialect/Support/Tensor.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::q {

template <typename ConcreteType>
class Pointwise : public OpTrait::TraitBase<ConcreteType, Pointwise> {};

template <typename ConcreteType>
class MovesData : public OpTrait::TraitBase<ConcreteType, MovesData> {};

} // namespace mlir::q

#include "QDialect/Dialect/IR/Dialect.h.inc"
#include "QDialect/Dialect/IR/Enums.h.inc"
#include "QDialect/Dialect/IR/Interfaces.h.inc"

#define GET_OP_CLASSES
#include "QDialect/Dialect/IR/Ops.h.inc"

namespace mlir::q {

/// The contents of `value`, if a `q.constant` defines it.
std::optional<Tensor> getConstant(Value value);

/// Whether `value` is a constant whose elements all satisfy `predicate`.
bool isConstantWhere(Value value, function_ref<bool(double)> predicate);
bool isConstantZero(Value value);

/// Whether `value` is a constant that may be repeated by a `q.broadcast`, and
/// whose elements all satisfy `predicate`.
bool isRepeatedConstantWhere(Value value, function_ref<bool(double)> predicate);

/// Whether the two are one value, or constants with the same contents.
bool isSameValue(Value a, Value b);

/// Whether `size` is certainly that of an axis, so needs no check at run time.
bool isSizeOf(Value size, Value tensor, int64_t axis);

/// Whether `q.cast` and `q.quantize` may be told to saturate to this type.
bool canSaturate(Type type);

/// The element type of a contraction's result, for factors of this type.
Type getSumType(Type factor);

/// The operands whose elements a `MovesData` or pool operation passes on.
OperandRange getDataOperands(Operation *op);

} // namespace mlir::q

#endif // QDIALECT_DIALECT_IR_OPS_H
