//===- TransformerOps.td - Layers of transformers ----------*- tablegen -*-===//

def Q_NormOp : Q_ShapedOp<"norm", [SameOperandsAndResultElementType]> {
  let summary = "Scales to a root mean square of one";
  let description = [{
    `result = x / sqrt(mean(x * x) + epsilon)`, with the mean over the sorted
    `axes`. `x` is the input, less its mean over those axes if `centered`. A gain
    and a bias are operations of their own.

    ```mlir
    %y = q.norm centered %x [2] {epsilon = 1.0e-5 : f32}
        : tensor<?x?x8xf32> -> tensor<?x?x8xf32>
    ```
  }];
  let arguments = (ins Q_FloatTensor:$input, DenseI64ArrayAttr:$axes,
                       F32Attr:$epsilon, UnitAttr:$centered);
  let results = (outs Q_FloatTensor:$result);
  let assemblyFormat = [{
    (`centered` $centered^)? $input $axes attr-dict `:`
    type($input) `->` type($result)
  }];
}

def Q_RotaryOp : Q_ShapedOp<"rotary", [SameOperandsAndResultElementType]> {
  let summary = "Turns pairs of elements on the last axis";
  let description = [{
    `result = input * cos + turned * sin`, all of one shape, where `turned` has
    `(-b, a)` for each pair `(a, b)` of the input. The two of a pair are half the
    last axis apart, or neighbours if `interleaved`.
  }];
  let arguments = (ins Q_FloatTensor:$input, Q_FloatTensor:$cos,
                       Q_FloatTensor:$sin, UnitAttr:$interleaved);
  let results = (outs Q_FloatTensor:$result);
  let assemblyFormat = [{
    (`interleaved` $interleaved^)? operands attr-dict `:`
    functional-type(operands, results)
  }];
}

def Q_AttentionOp : Q_ShapedOp<"attention", [AttrSizedOperandSegments]> {
  let summary = "Averages values, weighted by how their keys match a query";
  let description = [{
    The query and the result are `[batch, queries, heads, depth]`. Keys and values
    are `[batch, groups, keys, depth]`, and values may have a depth of their own.
    Head `h` uses group `h / (heads / groups)`. Heads, groups and depths are static.

    A logit is `scale * sum(query * key)`. With `cap` it becomes
    `cap * tanh(logit / cap)`. Then `bias[batch, heads, queries, keys]` is added.
    The softmax of a query's logits weights the values.

    `begin` and `end`, `[batch, queries]`, limit each query to the keys from the one
    to below the other. `sink[heads]` is one more logit, for a value of zero. A
    query with no keys gives zeros. With `zero_nan`, so does one whose softmax is
    NaN, as when the bias masks every key.

    ```mlir
    %y = q.attention %q, %k, %v end %n : tensor<1x?xi64> {scale = 0.25 : f32}
        : (tensor<1x?x4x16xf32>, tensor<1x2x?x16xf32>, tensor<1x2x?x16xf32>)
        -> tensor<1x?x4x16xf32>
    ```
  }];
  let arguments = (ins RankedTensorOf<[F32]>:$query, RankedTensorOf<[F32]>:$key,
                       RankedTensorOf<[F32]>:$value,
                       Optional<RankedTensorOf<[F32]>>:$bias,
                       Optional<RankedTensorOf<[I64]>>:$begin,
                       Optional<RankedTensorOf<[I64]>>:$end,
                       Optional<RankedTensorOf<[F32]>>:$sink, F32Attr:$scale,
                       OptionalAttr<F32Attr>:$cap, UnitAttr:$zero_nan);
  let results = (outs RankedTensorOf<[F32]>:$result);
  let assemblyFormat = [{
    $query `,` $key `,` $value (`bias` $bias^ `:` type($bias))?
    (`begin` $begin^ `:` type($begin))? (`end` $end^ `:` type($end))?
    (`sink` $sink^ `:` type($sink))? attr-dict `:`
    `(` type($query) `,` type($key) `,` type($value) `)` `->` type($result)
  }];
}
