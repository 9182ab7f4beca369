//===- PointwiseOps.td - Arithmetic on each element --------*- tablegen -*-===//

def Q_ElementwiseKind : I32EnumAttr<"ElementwiseKind", "elementwise function", [
    I32EnumAttrCase<"Abs", 0, "abs">,
    I32EnumAttrCase<"Neg", 1, "neg">,
    I32EnumAttrCase<"Ceil", 2, "ceil">,
    I32EnumAttrCase<"Floor", 3, "floor">,
    I32EnumAttrCase<"Round", 4, "round">,
    I32EnumAttrCase<"Erf", 5, "erf">,
    I32EnumAttrCase<"Exp", 6, "exp">,
    I32EnumAttrCase<"Log", 7, "log">,
    I32EnumAttrCase<"Sigmoid", 8, "sigmoid">,
    I32EnumAttrCase<"Sqrt", 9, "sqrt">,
    I32EnumAttrCase<"Tanh", 10, "tanh">,
    I32EnumAttrCase<"Add", 11, "add">,
    I32EnumAttrCase<"Sub", 12, "sub">,
    I32EnumAttrCase<"Mul", 13, "mul">,
    I32EnumAttrCase<"Div", 14, "div">,
    I32EnumAttrCase<"Max", 15, "max">,
    I32EnumAttrCase<"Min", 16, "min">,
    I32EnumAttrCase<"Pow", 17, "pow">,
    I32EnumAttrCase<"Xor", 18, "xor">,
    I32EnumAttrCase<"Equal", 19, "equal">,
    I32EnumAttrCase<"Less", 20, "less">,
    I32EnumAttrCase<"Select", 21, "select">,
    I32EnumAttrCase<"LessEqual", 22, "less_equal">,
    I32EnumAttrCase<"Sin", 23, "sin">,
    I32EnumAttrCase<"Cos", 24, "cos">,
    I32EnumAttrCase<"Atan", 25, "atan">,
    I32EnumAttrCase<"ExpM1", 26, "expm1">,
    I32EnumAttrCase<"Log1p", 27, "log1p">,
    I32EnumAttrCase<"Gelu", 28, "gelu">,
    I32EnumAttrCase<"And", 29, "and">,
    I32EnumAttrCase<"Or", 30, "or">,
    I32EnumAttrCase<"ShiftLeft", 31, "shift_left">,
    I32EnumAttrCase<"ShiftRight", 32, "shift_right">,
    I32EnumAttrCase<"Rem", 33, "rem">]> {
  let cppNamespace = "::mlir::q";
}

def Q_ElementwiseOp : Q_ShapedOp<"elementwise", [Q_Pointwise]> {
  let summary = "Applies a function to tensors of one shape";
  let description = [{
    | Kinds | Operands | Notes |
    |---|---|---|
    | `abs`, `neg` | one number | |
    | `ceil`, `floor`, `round`, `erf`, `exp`, `log`, `sigmoid`, `sqrt`, `tanh` | one float | `round` takes ties to even |
    | `sin`, `cos`, `atan`, `expm1`, `log1p`, `gelu` | one float | `gelu` is `x * (1 + erf(x / sqrt(2))) / 2` |
    | `add`, `sub`, `mul`, `div`, `max`, `min` | two numbers | integer `div` truncates, and gives 0 for a divisor of 0; `max` and `min` pass NaN on |
    | `pow` | two floats | |
    | `rem` | two numbers | has the dividend's sign; for integers, 0 for a divisor of 0 |
    | `and`, `or`, `xor` | two integers | bitwise |
    | `shift_left`, `shift_right` | two integers | zeros come in, and an amount outside the width gives 0 |
    | `equal`, `less`, `less_equal` | two numbers or booleans | the result is `i1` |
    | `select` | an `i1` and two values | |

    ```mlir
    %c = q.elementwise add %a, %b : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    ```
  }];
  let arguments = (ins Q_ElementwiseKind:$kind, Variadic<Q_Tensor>:$inputs);
  let results = (outs Q_Tensor:$result);
  let assemblyFormat = [{
    $kind $inputs attr-dict `:` functional-type(operands, results)
  }];
  let hasCanonicalizer = 1;
}

def Q_ExponentRounding : I32EnumAttr<"ExponentRounding", "rounding to a power of two", [
    I32EnumAttrCase<"Up", 0, "up">,
    I32EnumAttrCase<"Down", 1, "down">,
    I32EnumAttrCase<"Nearest", 2, "nearest">]> {
  let cppNamespace = "::mlir::q";
}

def Q_CastOp : Q_ShapedOp<"cast", [Q_Pointwise]> {
  let summary = "Converts each element to another type";
  let description = [{
    A conversion to a float rounds once, to nearest with ties to even. One
    between integers keeps the low bits, and one to `i1` tests for non-zero. From
    float to integer it truncates, saturates and gives 0 for NaN; targets
    narrower than 32 bits keep the low bits of the `i32` result.

    What is too large for a float after rounding becomes infinity, or else NaN.
    With `saturate`, which is for 8-bit floats, it becomes the largest finite
    value. `f4E2M1FN` always saturates, and gives -0 for NaN. A NaN that comes
    from or goes to a float of fewer than 32 bits loses its sign and payload.

    `f8E8M0FNU` needs a `rounding`, whose `nearest` takes ties up. It takes the
    magnitude, and gives NaN outside its range unless it saturates.

    ```mlir
    %y = q.cast %x saturate : tensor<?xf32> -> tensor<?xf8E4M3FN>
    %e = q.cast %x saturate round up : tensor<?xf32> -> tensor<?xf8E8M0FNU>
    ```
  }];
  let arguments = (ins Q_Tensor:$input, OptionalAttr<Q_ExponentRounding>:$rounding,
                       UnitAttr:$saturate);
  let results = (outs Q_Tensor:$result);
  let builders = [OpBuilder<(ins "Type":$type, "Value":$input), [{
    build($_builder, $_state, type, input, ExponentRoundingAttr(), UnitAttr());
  }]>];
  let assemblyFormat = [{
    $input (`saturate` $saturate^)? (`round` $rounding^)? attr-dict `:`
    type($input) `->` type($result)
  }];
  let extraClassDeclaration = [{ Narrowing getNarrowing(); }];
  let hasFolder = 1;
}

def Q_BitcastOp : Q_ShapedOp<"bitcast", [Q_Pointwise]> {
  let summary = "Reads each element's bits as another type of the same width";
  let description = [{
    Bits other than 0 give a true `i1`, which counts as 8 bits wide.
  }];
  let arguments = (ins Q_Tensor:$input);
  let results = (outs Q_Tensor:$result);
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($result)";
}
