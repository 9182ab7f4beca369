//===- DataOps.td - Making and moving elements -------------*- tablegen -*-===//

def Q_ConstantOp : Q_Op<"constant",
    [ConstantLike, AllTypesMatch<["value", "result"]>]> {
  let summary = "A tensor known at compile time";
  let description = [{
    Small values are `dense` attributes. Large ones are `dense_resource`
    attributes: raw little-endian bytes in row-major order. An element narrower
    than a byte fills one, and a signed integer is sign-extended to it.
  }];
  let arguments = (ins ElementsAttr:$value);
  let results = (outs Q_Tensor:$result);
  let assemblyFormat = "attr-dict $value";
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Q_DimOp : Q_Op<"dim"> {
  let summary = "The size of one axis";
  let arguments = (ins Q_Tensor:$input, Q_Axis:$axis);
  let results = (outs Index:$result);
  let assemblyFormat = "$input `,` $axis attr-dict `:` type($input)";
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Q_FromSizesOp : Q_ShapedOp<"from_sizes"> {
  let summary = "Lists sizes in a tensor, for models that compute with them";
  let arguments = (ins Variadic<Index>:$sizes);
  let results = (outs RankedTensorOf<[I64]>:$result);
  let assemblyFormat = "` ` `[` $sizes `]` attr-dict `:` type($result)";
  let hasFolder = 1;
  let hasVerifier = 0;
}

def Q_ToSizeOp : Q_Op<"to_size"> {
  let summary = "One element of a tensor, as a size";
  let description = [{
    `position` counts in row-major order. Unless the tensor is an argument or a
    constant, compiled code waits here for the kernels before it.
  }];
  let arguments = (ins StaticShapeTensorOf<[I32, I64]>:$input, Q_Axis:$position);
  let results = (outs Index:$result);
  let assemblyFormat = "$input `,` $position attr-dict `:` type($input)";
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Q_IotaOp : Q_ShapedOp<"iota"> {
  let summary = "Counts from 0";
  let description = [{
    ```mlir
    %y = q.iota [%n] : tensor<?xi64>
    ```
  }];
  let arguments = (ins Variadic<Index>:$sizes,
      ConfinedAttr<DenseI64ArrayAttr, [DenseArrayCount<1>]>:$static_sizes);
  let results = (outs RankedTensorOf<[I64]>:$result);
  let assemblyFormat = [{
    ` ` `` custom<DynamicIndexList>($sizes, $static_sizes) attr-dict `:` type($result)
  }];
}

class Q_MovementOp<string mnemonic, list<Trait> traits = []>
    : Q_ShapedOp<mnemonic, !listconcat(
          [Q_MovesData, AllElementTypesMatch<["input", "result"]>], traits)> {
  let results = (outs Q_Tensor:$result);
  string types = " attr-dict `:` type($input) `->` type($result)";
  string mixedSizes = [{
    SmallVector<OpFoldResult> getMixedSizes() {
      return getMixedValues(getStaticSizes(), getSizes(), getContext());
    }
  }];
  let hasFolder = 1;
}

def Q_ReshapeOp : Q_MovementOp<"reshape"> {
  let summary = "Gives the same elements, in the same order, another shape";
  let description = [{
    ```mlir
    %y = q.reshape %x [%n, 8] : tensor<?x8x1xf32> -> tensor<?x8xf32>
    ```
  }];
  let arguments = (ins Q_Tensor:$input, Variadic<Index>:$sizes,
                       DenseI64ArrayAttr:$static_sizes);
  let assemblyFormat =
      "$input custom<DynamicIndexList>($sizes, $static_sizes)" # types;
  let extraClassDeclaration = mixedSizes;
}

def Q_TransposeOp : Q_MovementOp<"transpose"> {
  let summary = "Reorders axes";
  let description = [{
    Axis `i` of the result is axis `permutation[i]` of the input.
  }];
  let arguments = (ins Q_Tensor:$input, DenseI64ArrayAttr:$permutation);
  let assemblyFormat = "$input $permutation" # types;
  let hasCanonicalizer = 1;
}

def Q_BroadcastOp : Q_MovementOp<"broadcast"> {
  let summary = "Repeats a tensor along new axes";
  let description = [{
    Axis `i` of the input becomes axis `axes[i]` of the result and keeps its
    size. `axes` is sorted.

    ```mlir
    %y = q.broadcast %b [1] to [%n, 8, 7] : tensor<8xf32> -> tensor<?x8x7xf32>
    ```
  }];
  let arguments = (ins Q_Tensor:$input, DenseI64ArrayAttr:$axes,
                       Variadic<Index>:$sizes, DenseI64ArrayAttr:$static_sizes);
  let assemblyFormat =
      "$input $axes `to` custom<DynamicIndexList>($sizes, $static_sizes)" # types;
  let extraClassDeclaration = mixedSizes;
}

def Q_SliceOp : Q_MovementOp<"slice", [AttrSizedOperandSegments]> {
  let summary = "Takes evenly spaced elements on each axis";
  let description = [{
    `result[i] = input[offset + i * stride]` on each axis. The three lists are
    offsets, sizes and strides. A stride may be negative.

    ```mlir
    %y = q.slice %x [0, 6] [%n, 3] [1, -2] : tensor<?x8xf32> -> tensor<?x3xf32>
    ```
  }];
  let arguments = (ins Q_Tensor:$input, Variadic<Index>:$offsets,
                       Variadic<Index>:$sizes, DenseI64ArrayAttr:$static_offsets,
                       DenseI64ArrayAttr:$static_sizes,
                       DenseI64ArrayAttr:$strides);
  let assemblyFormat = [{
    $input custom<DynamicIndexList>($offsets, $static_offsets)
    custom<DynamicIndexList>($sizes, $static_sizes) $strides
  }] # types;
  let extraClassDeclaration = mixedSizes # [{
    SmallVector<OpFoldResult> getMixedOffsets() {
      return getMixedValues(getStaticOffsets(), getOffsets(), getContext());
    }
  }];
}

def Q_PadMode : I32EnumAttr<"PadMode", "padding mode", [
    I32EnumAttrCase<"Edge", 0, "edge">,
    I32EnumAttrCase<"Reflect", 1, "reflect">,
    I32EnumAttrCase<"Wrap", 2, "wrap">]> {
  let cppNamespace = "::mlir::q";
}

def Q_PadOp : Q_MovementOp<"pad", [AttrSizedOperandSegments, OptionalTypesMatchWith<
    "the value is a scalar of the input's element type", "input", "value",
    "RankedTensorType::get({}, getElementTypeOrSelf($_self))">]> {
  let summary = "Surrounds a tensor with a value, or with its own elements";
  let description = [{
    Has either a `value` or a `mode`. `edge` repeats the outermost element,
    `reflect` mirrors the others about it, and `wrap` continues from the other
    end. Padding longer than the data goes on periodically.

    ```mlir
    %y = q.pad %x, %zero low [0, 1] high [0, 2] : tensor<?x8xf32> -> tensor<?x11xf32>
    %z = q.pad %x mode reflect low [0, %n] high [0, 2] : tensor<?x8xf32> -> tensor<?x?xf32>
    ```
  }];
  let arguments = (ins Q_Tensor:$input, Optional<Q_Tensor>:$value,
                       Variadic<Index>:$dynamic_low, Variadic<Index>:$dynamic_high,
                       DenseI64ArrayAttr:$low, DenseI64ArrayAttr:$high,
                       OptionalAttr<Q_PadMode>:$mode);
  let assemblyFormat = [{
    $input (`,` $value^)? (`mode` $mode^)?
    `low` custom<DynamicIndexList>($dynamic_low, $low)
    `high` custom<DynamicIndexList>($dynamic_high, $high)
  }] # types;
  let builders = [OpBuilder<(ins "Type":$type, "Value":$input, "Value":$value,
                                 "ArrayRef<int64_t>":$low, "ArrayRef<int64_t>":$high,
                                 "PadModeAttr":$mode), [{
    build($_builder, $_state, type, input, value, {}, {}, low, high, mode);
  }]>];
  let extraClassDeclaration = [{
    bool hasStaticAmounts() {
      return getDynamicLow().empty() && getDynamicHigh().empty();
    }
    SmallVector<OpFoldResult> getMixedLow() {
      return getMixedValues(getLow(), getDynamicLow(), getContext());
    }
    SmallVector<OpFoldResult> getMixedHigh() {
      return getMixedValues(getHigh(), getDynamicHigh(), getContext());
    }
  }];
}

def Q_GatherOp : Q_MovementOp<"gather"> {
  let summary = "Picks entries of one axis by index";
  let description = [{
    `result[a..., i..., b...] = input[a..., indices[i...], b...]`, where `a` has
    `axis` entries. An index outside the axis reads the nearest end.

    With `batched`, each row has indices of its own: `axis` is the last of two or
    more, and `result[a..., i] = input[a..., indices[a..., i]]`.
  }];
  let arguments = (ins Q_Tensor:$input, RankedTensorOf<[I32, I64]>:$indices,
                       Q_Axis:$axis, UnitAttr:$batched);
  let assemblyFormat = [{
    operands attr-dict `:` functional-type(operands, results)
  }];
  let hasFolder = 0;
}

def Q_ConcatOp : Q_ShapedOp<"concat",
    [Q_MovesData, SameOperandsAndResultElementType]> {
  let summary = "Joins tensors along an axis";
  let arguments = (ins Variadic<Q_Tensor>:$inputs, Q_Axis:$axis);
  let results = (outs Q_Tensor:$result);
  let assemblyFormat = [{
    $inputs attr-dict `:` functional-type(operands, results)
  }];
  let hasFolder = 1;
}

def Q_ScatterOp : Q_ShapedOp<"scatter",
    [AllElementTypesMatch<["input", "values", "result"]>]> {
  let summary = "Replaces or combines entries of the first axis, by index";
  let description = [{
    Starts from `input`, and for each `i` in order sets `result[indices[i], b...]`
    to `values[i, b...]`. With a `kind`, which is not `mean`, it reduces the two
    instead. An index outside the axis changes nothing.

    ```mlir
    %y = q.scatter sum %x, %i, %v
        : (tensor<9x4xf32>, tensor<?xi64>, tensor<?x4xf32>) -> tensor<9x4xf32>
    ```
  }];
  let arguments = (ins OptionalAttr<Q_ReductionKind>:$kind, Q_Tensor:$input,
                       RankedTensorOf<[I64]>:$indices, Q_Tensor:$values);
  let results = (outs Q_Tensor:$result);
  let assemblyFormat = [{
    ($kind^)? operands attr-dict `:` functional-type(operands, results)
  }];
}

def Q_UpdateOp : Q_ShapedOp<"update",
    [AllElementTypesMatch<["input", "values", "result"]>]> {
  let summary = "Replaces a run of entries on one axis";
  let description = [{
    The result is `input`, except that its entry `start + i` on `axis` is entry
    `i` of `values`. Entries that would lie outside the axis are dropped. `start`
    is a scalar, or has one element for each entry of axis 0, if that is another.

    ```mlir
    %cache = q.update %past, %new, %start {axis = 1}
        : (tensor<2x?x8xf32>, tensor<2x1x8xf32>, tensor<2xi64>) -> tensor<2x?x8xf32>
    ```
  }];
  let arguments = (ins Q_Tensor:$input, Q_Tensor:$values,
                       RankedTensorOf<[I64]>:$start, Q_Axis:$axis);
  let results = (outs Q_Tensor:$result);
  let assemblyFormat = [{
    operands attr-dict `:` functional-type(operands, results)
  }];
}
