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
    I32EnumAttrCase<"Select", 21, "select">]> {
  let cppNamespace = "::mlir::q";
}

def Q_ElementwiseOp : Q_ShapedOp<"elementwise", [Q_Pointwise]> {
  let summary = "Applies a function to tensors of one shape";
  let description = [{
    | Kinds | Operands | Notes |
    |---|---|---|
    | `abs`, `neg` | one number | |
    | `ceil`, `floor`, `round`, `erf`, `exp`, `log`, `sigmoid`, `sqrt`, `tanh` | one float | `round` takes ties to even |
    | `add`, `sub`, `mul`, `div`, `max`, `min` | two numbers | integer `div` truncates, and gives 0 for a divisor of 0; `max` and `min` pass NaN on |
    | `pow` | two floats | |
    | `xor` | two integers | bitwise |
    | `equal`, `less` | two values | the result is `i1` |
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

def Q_CastOp : Q_ShapedOp<"cast", [Q_Pointwise]> {
  let summary = "Converts each element to another type";
  let description = [{
    A conversion to a float rounds to nearest. One between integers keeps the
    low bits, and one to `i1` tests for non-zero. From float to integer it
    truncates, saturates and gives 0 for NaN; targets narrower than 32 bits keep
    the low bits of the `i32` result.
  }];
  let arguments = (ins Q_Tensor:$input);
  let results = (outs Q_Tensor:$result);
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($result)";
  let hasVerifier = 0;
  let hasFolder = 1;
}
