//===- Base.td - The q dialect, its types and interfaces ---*- tablegen -*-===//

#ifndef QDIALECT_DIALECT_IR_BASE_TD
#define QDIALECT_DIALECT_IR_BASE_TD

include "mlir/IR/OpBase.td"

def Q_Dialect : Dialect {
  let name = "q";
  let cppNamespace = "::mlir::q";
  let summary = "Quantized neural networks, with ONNX's variety resolved";
  let description = [{
    Operations on ranked tensors. Opsets, defaults, negative axes and implicit
    broadcasts end at the importer, so one meaning has one spelling here.

    `iN` is a signed integer, `uiN` an unsigned one and `i1` a boolean. Integer
    arithmetic wraps. A result's shape always follows from the operands, and
    sizes that are unknown until run time are `index` values.

    `f16` and `bf16` operations compute in `f32` and round their result. Integers
    of 2 and 4 bits and floats of 4 and 8 have no arithmetic: they are moved, cast,
    quantized to and dequantized from, and such floats may be contracted.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let hasConstantMaterializer = 1;
}

def Q_Float : AnyTypeOf<[F16, BF16, F32, F64], "float">;
def Q_Number : AnyTypeOf<[Q_Float, I8, UI8, I16, UI16, I32, UI32, I64, UI64],
                         "number">;
def Q_TinyInteger : AnyTypeOf<[I<2>, UI<2>, I<4>, UI<4>], "2- or 4-bit integer">;
def Q_TinyFloat : AnyTypeOf<[F8E4M3FN, F8E4M3FNUZ, F8E5M2, F8E5M2FNUZ, F4E2M1FN],
                            "4- or 8-bit float">;
def Q_Element : AnyTypeOf<[Q_Number, Q_TinyInteger, Q_TinyFloat, F8E8M0FNU, I1],
                          "number or boolean">;

def Q_Tensor : RankedTensorOf<[Q_Element]>;
def Q_NumberTensor : RankedTensorOf<[Q_Number]>;
def Q_FloatTensor : RankedTensorOf<[Q_Float]>;
def Q_RealTensor : RankedTensorOf<[F16, BF16, F32]>;
def Q_ByteTensor : RankedTensorOf<[I8, UI8]>;
def Q_RoundedTensor : RankedTensorOf<[AnyTypeOf<
    [Q_TinyInteger, I8, UI8, I16, UI16], "integer of at most 16 bits">]>;
def Q_StorageTensor : RankedTensorOf<[AnyTypeOf<
    [Q_TinyInteger, I8, UI8, I16, UI16, I32, UI32, Q_TinyFloat],
    "integer of at most 32 bits or float of at most 8">]>;

def Q_Axis : ConfinedAttr<I64Attr, [IntNonNegative]>;
def Q_Amounts : ConfinedAttr<DenseI64ArrayAttr,
                             [DenseArrayNonNegative<DenseI64ArrayAttr>]>;
def Q_Steps : ConfinedAttr<DenseI64ArrayAttr,
                           [DenseArrayStrictlyPositive<DenseI64ArrayAttr>]>;

def Q_ShapedOpInterface : OpInterface<"ShapedOpInterface"> {
  let cppNamespace = "::mlir::q";
  let description = [{
    An operation whose result shape is a formula in its operands' sizes. The one
    formula serves the builder, the verifier, the evaluator, the lowering and
    the checks that run with the model.
  }];
  let methods = [
    InterfaceMethod<[{
      Returns the result's sizes, and records in `rules` what the operands' sizes
      must satisfy. Ranks and attributes have been verified.
    }], "::llvm::SmallVector<::mlir::AffineExpr>", "inferShape",
        (ins "::mlir::q::ShapeRules &":$rules)>
  ];
  let verify = [{ return ::mlir::q::verifyShape($_op); }];
  // Runs after the operation's own verifier.
  let verifyWithRegions = 1;
}

def Q_AxisParametersOpInterface : OpInterface<"AxisParametersOpInterface"> {
  let cppNamespace = "::mlir::q";
  let description = [{
    A conversion of each element of `input` with a scale and a zero point, which
    are scalars, or vary along `axis`, or serve blocks on that axis.
  }];
  let methods = [
    InterfaceMethod<"", "::mlir::Value", "getInput">,
    InterfaceMethod<"", "::mlir::Value", "getScale">,
    InterfaceMethod<"", "::mlir::Value", "getZeroPoint">,
    InterfaceMethod<"", "::std::optional<uint64_t>", "getAxis">,
    InterfaceMethod<"", "::std::optional<uint64_t>", "getBlockSize">,
    InterfaceMethod<"", "void", "setAxis",
                    (ins "::std::optional<uint64_t>":$axis)>
  ];
}

/// Each result element depends on the operands' elements at its own index.
def Q_Pointwise : NativeOpTrait<"Pointwise"> { let cppNamespace = "::mlir::q"; }

/// Each result element is a copy of an operand's element.
def Q_MovesData : NativeOpTrait<"MovesData"> { let cppNamespace = "::mlir::q"; }

#endif // QDIALECT_DIALECT_IR_BASE_TD
