//===- ContractionOps.td - Sums of products ----------------*- tablegen -*-===//

def Q_FactorTensor : RankedTensorOf<[Q_Float, Q_TinyFloat, I8, UI8]>;

class Q_ContractionOp<string mnemonic>
    : Q_ShapedOp<mnemonic, [AttrSizedOperandSegments]> {
  dag factors = (ins Q_FactorTensor:$input, Q_FactorTensor:$weights,
                     Optional<Q_ByteTensor>:$input_zero_point,
                     Optional<Q_ByteTensor>:$weight_zero_point);
  let results = (outs RankedTensorOf<[F32, F64, I32]>:$result);
  let assemblyFormat = [{
    $input (`minus` $input_zero_point^ `:` type($input_zero_point))? `,`
    $weights (`minus` $weight_zero_point^ `:` type($weight_zero_point))?
    attr-dict `:` `(` type($input) `,` type($weights) `)` `->` type($result)
  }];
  let hasCanonicalizer = 1;
}

def Q_MatMulOp : Q_ContractionOp<"matmul"> {
  let summary = "Multiplies matrices";
  let description = [{
    `result[..., m, n] = sum over k of input[..., m, k] * weights[..., k, n]`.
    The weights are one matrix, or have the input's leading sizes.

    Floats of one type give that type, or `f32` if they are narrower. 8-bit
    integers of any signs give an exact `i32`, after their zero points, if any,
    have been subtracted. The input's zero point is a scalar. That of the weights
    is a scalar or has one entry per column.

    ```mlir
    %y = q.matmul %x minus %z : tensor<ui8>, %w
        : (tensor<?x8xui8>, tensor<8x4xi8>) -> tensor<?x4xi32>
    ```
  }];
  let arguments = factors;
  let extraClassDeclaration = [{
    /// The axis on which the weights, and the result, list output channels.
    int64_t getWeightChannelAxis() { return getWeights().getType().getRank() - 1; }
    int64_t getResultChannelAxis() { return getInput().getType().getRank() - 1; }
  }];
}

def Q_ConvOp : Q_ContractionOp<"conv"> {
  let summary = "Convolves over any number of spatial axes";
  let description = [{
    The input is `[batch, channels, spatial...]` and the weights are
    `[filters, channels / groups, window...]`. With `channels_last`, the second
    axis of both, and of the result, comes last instead. `pads` lists all begins
    and then all ends, and padding stands for zero.

    Types and zero points are as in `q.matmul`, with filters for columns.
  }];
  let arguments = !con(factors, (ins
      Q_Steps:$strides, Q_Steps:$dilations, Q_Amounts:$pads,
      DefaultValuedAttr<ConfinedAttr<I64Attr, [IntPositive]>, "1">:$groups,
      UnitAttr:$channels_last));
  let extraClassDeclaration = [{
    Window getWindow();
    /// The axis on which the weights, and the result, list output channels.
    int64_t getWeightChannelAxis() { return 0; }
    int64_t getResultChannelAxis() { return getWindow().getChannelAxis(); }
  }];
}

def Q_BlockMatMulOp : Q_ShapedOp<"block_matmul",
    [AllElementTypesMatch<["weights", "zero_point"]>]> {
  let summary = "Multiplies by a matrix that is quantized in blocks";
  let description = [{
    `result[..., n] = sum over k of input[..., k] * (weights[k, n] -
    zero_point[g, n]) * scale[g, n]`, where `g = k / block_size`. The depth is a
    whole number of blocks.

    The input is `f32`, or else `i8` with an `input_scale[..., g]` for each
    block. Each block's sum is then an exact integer, which is scaled once.

    ```mlir
    %y = q.block_matmul %x, %w, %s, %z {block_size = 32}
        : (tensor<?x64xf32>, tensor<64x8xui4>, tensor<2x8xf32>, tensor<2x8xui4>)
        -> tensor<?x8xf32>
    ```
  }];
  let arguments = (ins RankedTensorOf<[F32, I8]>:$input,
      RankedTensorOf<[Q_TinyInteger, I8, UI8]>:$weights,
      RankedTensorOf<[F32]>:$scale,
      RankedTensorOf<[Q_TinyInteger, I8, UI8]>:$zero_point,
      Optional<RankedTensorOf<[F32]>>:$input_scale,
      ConfinedAttr<I64Attr, [IntPositive]>:$block_size);
  let results = (outs RankedTensorOf<[F32]>:$result);
  let assemblyFormat = [{
    operands attr-dict `:` functional-type(operands, results)
  }];
}
