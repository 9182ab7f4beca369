//===- ReductionOps.td - From many elements to one ---------*- tablegen -*-===//

def Q_ReductionKind : I32EnumAttr<"ReductionKind", "reduction", [
    I32EnumAttrCase<"Sum", 0, "sum">,
    I32EnumAttrCase<"Mean", 1, "mean">,
    I32EnumAttrCase<"Max", 2, "max">,
    I32EnumAttrCase<"Min", 3, "min">,
    I32EnumAttrCase<"Product", 4, "product">]> {
  let cppNamespace = "::mlir::q";
}

def Q_ReduceOp : Q_ShapedOp<"reduce", [SameOperandsAndResultElementType]> {
  let summary = "Reduces along axes, which the result lacks";
  let description = [{
    `axes` is sorted. `mean` is for floats. `max` and `min` pass NaN on, and of
    nothing give the type's lowest and highest value.

    ```mlir
    %y = q.reduce mean %x [2, 3] : tensor<?x8x7x7xf32> -> tensor<?x8xf32>
    ```
  }];
  let arguments = (ins Q_ReductionKind:$kind, Q_NumberTensor:$input,
                       DenseI64ArrayAttr:$axes);
  let results = (outs Q_NumberTensor:$result);
  let assemblyFormat = [{
    $kind $input $axes attr-dict `:` type($input) `->` type($result)
  }];
}

def Q_PoolOp : Q_ShapedOp<"pool", [SameOperandsAndResultElementType]> {
  let summary = "Reduces each channel over a sliding window";
  let description = [{
    Layout and attributes are as in `q.conv`, and kinds as in `q.reduce`.
    Padding takes no part, not even in the count that a `mean` divides by.
  }];
  let arguments = (ins Q_ReductionKind:$kind, Q_NumberTensor:$input,
                       Q_Steps:$window_shape, Q_Steps:$strides,
                       Q_Steps:$dilations, Q_Amounts:$pads,
                       UnitAttr:$channels_last);
  let results = (outs Q_NumberTensor:$result);
  let assemblyFormat = [{
    $kind $input $window_shape attr-dict `:` type($input) `->` type($result)
  }];
  let extraClassDeclaration = [{ Window getWindow(); }];
}

def Q_SoftmaxOp : Q_ShapedOp<"softmax", [SameOperandsAndResultElementType]> {
  let summary = "Normalizes exponentials to sum to one";
  let description = [{
    `result = exp(input - max) / sum(exp(input - max))`, where the maximum and
    the sum run over the sorted `axes`.
  }];
  let arguments = (ins Q_FloatTensor:$input, DenseI64ArrayAttr:$axes);
  let results = (outs Q_FloatTensor:$result);
  let assemblyFormat = [{
    $input $axes attr-dict `:` type($input) `->` type($result)
  }];
}

def Q_SortOp : Q_ShapedOp<"sort"> {
  let summary = "Finds the positions of the smallest or largest elements";
  let description = [{
    Gives the first indices, as many as the one size says, of the order that
    sorts the last axis. Equal elements keep their order, and NaN is the largest.

    ```mlir
    %top5 = q.sort descending %x [5] : tensor<?x1000xf32> -> tensor<?x5xi64>
    ```
  }];
  let arguments = (ins Q_NumberTensor:$input, Variadic<Index>:$sizes,
      ConfinedAttr<DenseI64ArrayAttr, [DenseArrayCount<1>]>:$static_sizes,
      UnitAttr:$descending);
  let results = (outs RankedTensorOf<[I64]>:$result);
  let assemblyFormat = [{
    (`descending` $descending^)? $input
    custom<DynamicIndexList>($sizes, $static_sizes) attr-dict `:`
    type($input) `->` type($result)
  }];
}

def Q_ScanOp : Q_ShapedOp<"scan", [SameOperandsAndResultElementType]> {
  let summary = "Keeps a running reduction along the last axis";
  let description = [{
    `result[..., i]` reduces `input[..., 0]` to `input[..., i]`, in that order.
    The kinds are those of `q.reduce`, except `mean`.

    ```mlir
    %y = q.scan sum %x : tensor<?x8xi64> -> tensor<?x8xi64>
    ```
  }];
  let arguments = (ins Q_ReductionKind:$kind, Q_NumberTensor:$input);
  let results = (outs Q_NumberTensor:$result);
  let assemblyFormat = [{
    $kind $input attr-dict `:` type($input) `->` type($result)
  }];
}
