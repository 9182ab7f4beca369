//===- QuantizationOps.td - Between reals and integers -----*- tablegen -*-===//

class Q_QuantizationOp<string mnemonic, Type input, Type scale, Type stored,
                       Type result, list<Trait> traits, dag extra = (ins)>
    : Q_ShapedOp<mnemonic, !listconcat(
          [Q_Pointwise, Q_AxisParametersOpInterface], traits)> {
  let arguments = !con((ins
      input:$input, scale:$scale, stored:$zero_point, OptionalAttr<Q_Axis>:$axis,
      OptionalAttr<ConfinedAttr<I64Attr, [IntPositive]>>:$block_size), extra);
  let results = (outs result:$result);
  let builders = [OpBuilder<(ins "Type":$type, "Value":$input, "Value":$scale,
                                 "Value":$zeroPoint, "IntegerAttr":$axis), [{
    build($_builder, $_state, type, input, scale, zeroPoint, axis, IntegerAttr());
  }]>];
  let hasCanonicalizer = 1;
  let assemblyFormat = [{
    operands attr-dict `:` functional-type(operands, results)
  }];
}

def Q_QuantizeOp : Q_QuantizationOp<"quantize", Q_FloatTensor, Q_FloatTensor,
    Q_StorageTensor, Q_StorageTensor,
    [AllElementTypesMatch<["input", "scale"]>,
     AllElementTypesMatch<["zero_point", "result"]>], (ins UnitAttr:$saturate)> {
  let summary = "Rounds real numbers to stored values";
  let description = [{
    `result = clamp(round(input / scale) + zero_point)`. The division is a true
    one in the operands' type, ties round to even, the clamp is to the result
    type's range, and NaN gives the lowest value. A float result is the `q.cast`
    of the quotient, with this `saturate`, and its zero point is not read.

    Without `axis`, one scale and zero point serve the whole tensor. With it, one
    serves each index on that axis. With `block_size` too, the parameters have
    the input's shape, except that on `axis` one serves each run of that many
    indices; the last run may be short.

    ```mlir
    %y = q.quantize %x, %s, %z {axis = 1}
        : (tensor<?x3xf32>, tensor<3xf32>, tensor<3xui8>) -> tensor<?x3xui8>
    ```
  }];
}

def Q_DequantizeOp : Q_QuantizationOp<"dequantize", Q_StorageTensor,
    RankedTensorOf<[F8E8M0FNU, F16, BF16, F32]>, Q_StorageTensor, Q_RealTensor,
    [AllElementTypesMatch<["input", "zero_point"]>]> {
  let summary = "Turns stored values into the real numbers they stand for";
  let description = [{
    `result = f32(input - zero_point) * scale`, where the difference cannot
    overflow, and the product is an `f32` that is then rounded to the result's
    type. The zero point of a float input is not read. `axis` and `block_size`
    are as in `q.quantize`.
  }];
}

def Q_RequantizeOp : Q_QuantizationOp<"requantize", RankedTensorOf<[I32]>,
    RankedTensorOf<[F32]>, Q_RoundedTensor, Q_RoundedTensor,
    [AllElementTypesMatch<["zero_point", "result"]>]> {
  let summary = "Rescales integer sums to stored integers";
  let description = [{
    `result = clamp(round(f32(input) * scale) + zero_point)`. Rounding,
    clamping and the attributes are as in `q.quantize`.
  }];
}
