//===- Ops.td - The operations of the q dialect ------------*- tablegen -*-===//

#ifndef QDIALECT_DIALECT_IR_OPS_TD
#define QDIALECT_DIALECT_IR_OPS_TD

include "QDialect/Dialect/IR/Base.td"
include "mlir/IR/EnumAttr.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Q_Op<string mnemonic, list<Trait> traits = []>
    : Op<Q_Dialect, mnemonic, !listconcat([Pure], traits)>;

class Q_ShapedOp<string mnemonic, list<Trait> traits = []>
    : Q_Op<mnemonic, !listconcat(
          [DeclareOpInterfaceMethods<Q_ShapedOpInterface>], traits)> {
  let hasVerifier = 1;
}

include "QDialect/Dialect/IR/QuantizationOps.td"
include "QDialect/Dialect/IR/PointwiseOps.td"
include "QDialect/Dialect/IR/ContractionOps.td"
include "QDialect/Dialect/IR/ReductionOps.td"
include "QDialect/Dialect/IR/DataOps.td"
include "QDialect/Dialect/IR/TransformerOps.td"

#endif // QDIALECT_DIALECT_IR_OPS_TD
