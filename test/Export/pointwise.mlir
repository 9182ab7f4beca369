// RUN: %python -m export_parts %s %t | FileCheck %s

//--- functions | --opset=10 !
func.func @main(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %0 = q.elementwise abs %x : (tensor<?xf32>) -> tensor<?xf32>
  %1 = q.elementwise neg %0 : (tensor<?xf32>) -> tensor<?xf32>
  %2 = q.elementwise ceil %1 : (tensor<?xf32>) -> tensor<?xf32>
  %3 = q.elementwise floor %2 : (tensor<?xf32>) -> tensor<?xf32>
  %4 = q.elementwise round %3 : (tensor<?xf32>) -> tensor<?xf32>
  %5 = q.elementwise erf %4 : (tensor<?xf32>) -> tensor<?xf32>
  %6 = q.elementwise exp %5 : (tensor<?xf32>) -> tensor<?xf32>
  %7 = q.elementwise log %6 : (tensor<?xf32>) -> tensor<?xf32>
  %8 = q.elementwise sigmoid %7 : (tensor<?xf32>) -> tensor<?xf32>
  %9 = q.elementwise sqrt %8 : (tensor<?xf32>) -> tensor<?xf32>
  %10 = q.elementwise tanh %9 : (tensor<?xf32>) -> tensor<?xf32>
  %11 = q.elementwise add %10, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %12 = q.elementwise sub %11, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %13 = q.elementwise mul %12, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %14 = q.elementwise div %13, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %15 = q.elementwise max %14, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %16 = q.elementwise min %15, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %17 = q.elementwise pow %16, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %17 : tensor<?xf32>
}
// CHECK-LABEL: part functions:
// CHECK-NEXT: t0 = Abs(input_0)
// CHECK-NEXT: t1 = Neg(t0)
// CHECK-NEXT: t2 = Ceil(t1)
// CHECK-NEXT: t3 = Floor(t2)
// CHECK-NEXT: t4 = Round(t3)
// CHECK-NEXT: t5 = Erf(t4)
// CHECK-NEXT: t6 = Exp(t5)
// CHECK-NEXT: t7 = Log(t6)
// CHECK-NEXT: t8 = Sigmoid(t7)
// CHECK-NEXT: t9 = Sqrt(t8)
// CHECK-NEXT: t10 = Tanh(t9)
// CHECK-NEXT: t11 = Add(t10, input_1)
// CHECK-NEXT: t12 = Sub(t11, input_1)
// CHECK-NEXT: t13 = Mul(t12, input_1)
// CHECK-NEXT: t14 = Div(t13, input_1)
// CHECK-NEXT: t15 = Max(t14, input_1)
// CHECK-NEXT: t16 = Min(t15, input_1)
// CHECK-NEXT: output_0 = Pow(t16, input_1)
// CHECK-LABEL: part functions --opset=10 !:
// CHECK-NEXT: line 6: Round: the operator does not exist in opset 10; the model needs opset 11

//--- comparisons | --opset=11
func.func @main(%x: tensor<2xi32>, %y: tensor<2xi32>) -> (tensor<2xi1>, tensor<2xi1>, tensor<2xi32>) {
  %0 = q.elementwise equal %x, %y : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
  %1 = q.elementwise less %x, %y : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
  %2 = q.elementwise less_equal %x, %y : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
  %3 = q.elementwise select %1, %y, %x : (tensor<2xi1>, tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %0, %2, %3 : tensor<2xi1>, tensor<2xi1>, tensor<2xi32>
}
// CHECK-LABEL: part comparisons:
// CHECK-NEXT: output_0 = Equal(input_0, input_1)
// CHECK-NEXT: t0 = Less(input_0, input_1)
// CHECK-NEXT: output_1 = LessOrEqual(input_0, input_1)
// CHECK-NEXT: output_2 = Where(t0, input_1, input_0)
// CHECK-LABEL: part comparisons --opset=11:
// CHECK: t1 = Less(input_0, input_1)
// CHECK-NEXT: t2 = Equal(input_0, input_1)
// CHECK-NEXT: output_1 = Or(t1, t2)

//--- xor --opset=18 | --opset=17 !
func.func @main(%x: tensor<2xui8>, %y: tensor<2xui8>) -> tensor<2xui8> {
  %0 = q.elementwise xor %x, %y : (tensor<2xui8>, tensor<2xui8>) -> tensor<2xui8>
  return %0 : tensor<2xui8>
}
// CHECK-LABEL: part xor --opset=18:
// CHECK-NEXT: output_0 = BitwiseXor(input_0, input_1)
// CHECK-LABEL: part xor --opset=17 !:
// CHECK-NEXT: BitwiseXor: the operator does not exist in opset 17; the model needs opset 18

//--- bytes-add-late --opset=13 !
func.func @main(%x: tensor<2xi8>) -> tensor<2xi8> {
  %0 = q.elementwise add %x, %x : (tensor<2xi8>, tensor<2xi8>) -> tensor<2xi8>
  return %0 : tensor<2xi8>
}
// CHECK-LABEL: part bytes-add-late --opset=13 !:
// CHECK-NEXT: Add: input 'A' cannot be int8 in opset 13; the model needs opset 14

//--- byte-max --opset=12 | --opset=11
func.func @main(%x: tensor<2xi8>, %y: tensor<2xi8>) -> tensor<2xi8> {
  %0 = q.elementwise max %x, %y : (tensor<2xi8>, tensor<2xi8>) -> tensor<2xi8>
  return %0 : tensor<2xi8>
}
// CHECK-LABEL: part byte-max --opset=12:
// CHECK-NEXT: output_0 = Max(input_0, input_1)
// CHECK-LABEL: part byte-max --opset=11:
// CHECK-NEXT: t0 = Cast <to = float32> (input_0)
// CHECK-NEXT: t1 = Cast <to = float32> (input_1)
// CHECK-NEXT: t2 = Max(t0, t1)
// CHECK-NEXT: output_0 = Cast <to = int8> (t2)

//--- wide-max-does-not-fit-floats --opset=11 !
func.func @main(%x: tensor<2xi32>, %y: tensor<2xi32>) -> tensor<2xi32> {
  %0 = q.elementwise max %x, %y : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}
// CHECK-LABEL: part wide-max-does-not-fit-floats --opset=11 !:
// CHECK-NEXT: cannot be int32 in opset 11; the model needs opset 12

//--- max-broadcasts-late --opset=8 | --opset=7 !
func.func @main(%x: tensor<2x3xf32>, %v: tensor<3xf32>) -> tensor<2x3xf32> {
  %0 = q.broadcast %v [1] to [2, 3] : tensor<3xf32> -> tensor<2x3xf32>
  %1 = q.elementwise max %x, %0 : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return %1 : tensor<2x3xf32>
}
// CHECK-LABEL: part max-broadcasts-late --opset=8:
// CHECK-NEXT: output_0 = Max(input_0, input_1)
// CHECK-LABEL: part max-broadcasts-late --opset=7 !:
// CHECK-NEXT: ; the model needs opset 8

//--- trailing-broadcast-is-implicit
func.func @main(%x: tensor<2x3xf32>, %v: tensor<3xf32>) -> tensor<2x3xf32> {
  %0 = q.broadcast %v [1] to [2, 3] : tensor<3xf32> -> tensor<2x3xf32>
  %1 = q.elementwise sub %0, %x : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return %1 : tensor<2x3xf32>
}
// CHECK-LABEL: part trailing-broadcast-is-implicit:
// CHECK-NEXT: output_0 = Sub(input_1, input_0)

//--- leading-broadcast-needs-axes --opset=13 | --opset=12
func.func @main(%x: tensor<2x3x4xf32>, %v: tensor<3xf32>) -> tensor<2x3x4xf32> {
  %c = q.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %0 = q.broadcast %v [1] to [2, 3, 4] : tensor<3xf32> -> tensor<2x3x4xf32>
  %1 = q.broadcast %c [0] to [2, 3, 4] : tensor<2xf32> -> tensor<2x3x4xf32>
  %2 = q.elementwise sub %x, %0 : (tensor<2x3x4xf32>, tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  %3 = q.elementwise div %2, %1 : (tensor<2x3x4xf32>, tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return %3 : tensor<2x3x4xf32>
}
// CHECK-LABEL: part leading-broadcast-needs-axes --opset=13:
// CHECK-NEXT: t0 = Unsqueeze(input_1, int64([1]))
// CHECK-NEXT: t1 = Sub(input_0, t0)
// CHECK-NEXT: output_0 = Div(t1, float32([ [ [1.0]], [ [2.0]]]))
// CHECK-LABEL: part leading-broadcast-needs-axes --opset=12:
// CHECK-NEXT: t0 = Unsqueeze <axes = [1]> (input_1)

//--- one-operand-has-the-whole-shape
func.func @main(%u: tensor<3xf32>, %v: tensor<4xf32>) -> tensor<2x3x4xf32> {
  %0 = q.broadcast %u [1] to [2, 3, 4] : tensor<3xf32> -> tensor<2x3x4xf32>
  %1 = q.broadcast %v [2] to [2, 3, 4] : tensor<4xf32> -> tensor<2x3x4xf32>
  %2 = q.elementwise sub %0, %1 : (tensor<2x3x4xf32>, tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return %2 : tensor<2x3x4xf32>
}
// CHECK-LABEL: part one-operand-has-the-whole-shape:
// CHECK-NEXT: t0 = Unsqueeze(input_0, int64([1]))
// CHECK-NEXT: t1 = Expand(t0, int64([2, 3, 4]))
// CHECK-NEXT: output_0 = Sub(t1, input_1)

//--- casts | --opset=18 !
func.func @main(%x: tensor<2xf32>) -> (tensor<2xi1>, tensor<2xf8E4M3FN>, tensor<2xf8E5M2>) {
  %0 = q.cast %x : tensor<2xf32> -> tensor<2xi1>
  %1 = q.cast %x saturate : tensor<2xf32> -> tensor<2xf8E4M3FN>
  %2 = q.cast %x : tensor<2xf32> -> tensor<2xf8E5M2>
  return %0, %1, %2 : tensor<2xi1>, tensor<2xf8E4M3FN>, tensor<2xf8E5M2>
}
// CHECK-LABEL: part casts:
// CHECK-NEXT: output_0 = Cast <to = bool> (input_0)
// CHECK-NEXT: output_1 = Cast <to = float8_e4m3fn> (input_0)
// CHECK-NEXT: output_2 = Cast <saturate = 0, to = float8_e5m2> (input_0)
// CHECK-LABEL: part casts --opset=18 !:
// CHECK-NEXT: Cast cannot give float8_e4m3fn in opset 18; the model needs opset 19

//--- cast-to-exponent | --opset=23 !
func.func @main(%x: tensor<2xf32>) -> (tensor<2xf8E8M0FNU>, tensor<2xf8E8M0FNU>) {
  %0 = q.cast %x saturate round down : tensor<2xf32> -> tensor<2xf8E8M0FNU>
  %1 = q.cast %x round nearest : tensor<2xf32> -> tensor<2xf8E8M0FNU>
  return %0, %1 : tensor<2xf8E8M0FNU>, tensor<2xf8E8M0FNU>
}
// CHECK-LABEL: part cast-to-exponent:
// CHECK-NEXT: output_0 = Cast <round_mode = down, to = float8_e8m0fnu> (input_0)
// CHECK-NEXT: output_1 = Cast <round_mode = nearest, saturate = 0, to = float8_e8m0fnu> (input_0)
// CHECK-LABEL: part cast-to-exponent --opset=23 !:
// CHECK-NEXT: line 2: Cast{{.*}}; the model needs opset 24

//--- choice-of-booleans
!mask = tensor<2xi1>
func.func @main(%c: !mask, %x: !mask, %y: !mask) -> !mask {
  %0 = q.elementwise select %c, %x, %y : (!mask, !mask, !mask) -> !mask
  return %0 : !mask
}
// CHECK-LABEL: part choice-of-booleans:
// CHECK-NEXT: = And{{ ?}}(input_0, input_1)
// CHECK-NEXT: = Not{{ ?}}(input_0)
// CHECK-NEXT: = And{{.+}}, input_2)
// CHECK-NEXT: output_0 = Or
