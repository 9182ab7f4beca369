// RUN: %python -m export_parts %s %t | FileCheck %s

//--- kinds --opset=18 | --opset=17 | --opset=12
func.func @main(%x: tensor<?x3x4xf32>) -> (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) {
  %0 = q.reduce sum %x [0, 2] : tensor<?x3x4xf32> -> tensor<3xf32>
  %1 = q.reduce mean %x [0, 2] : tensor<?x3x4xf32> -> tensor<3xf32>
  %2 = q.reduce max %x [0, 2] : tensor<?x3x4xf32> -> tensor<3xf32>
  %3 = q.reduce min %x [0, 2] : tensor<?x3x4xf32> -> tensor<3xf32>
  return %0, %1, %2, %3 : tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>
}
// CHECK-LABEL: part kinds --opset=18:
// CHECK-NEXT: output_0 = ReduceSum <keepdims = 0> (input_0, int64([0, 2]))
// CHECK-NEXT: output_1 = ReduceMean <keepdims = 0> (input_0, int64([0, 2]))
// CHECK-NEXT: output_2 = ReduceMax <keepdims = 0> (input_0, int64([0, 2]))
// CHECK-NEXT: output_3 = ReduceMin <keepdims = 0> (input_0, int64([0, 2]))
// CHECK-LABEL: part kinds --opset=17:
// CHECK-NEXT: output_0 = ReduceSum <keepdims = 0> (input_0, int64([0, 2]))
// CHECK-NEXT: output_1 = ReduceMean <axes = [0, 2], keepdims = 0> (input_0)
// CHECK-LABEL: part kinds --opset=12:
// CHECK-NEXT: output_0 = ReduceSum <axes = [0, 2], keepdims = 0> (input_0)

//--- kept-axes --opset=13
func.func @main(%x: tensor<2x3x4xf32>) -> (tensor<2x1x4xf32>, tensor<2x4x1xf32>) {
  %0 = q.reduce mean %x [1] : tensor<2x3x4xf32> -> tensor<2x4xf32>
  %1 = q.reshape %0 [2, 1, 4] : tensor<2x4xf32> -> tensor<2x1x4xf32>
  %2 = q.reduce max %x [1] : tensor<2x3x4xf32> -> tensor<2x4xf32>
  %3 = q.reshape %2 [2, 4, 1] : tensor<2x4xf32> -> tensor<2x4x1xf32>
  return %1, %3 : tensor<2x1x4xf32>, tensor<2x4x1xf32>
}
// CHECK-LABEL: part kept-axes --opset=13:
// CHECK-NEXT: output_0 = ReduceMean <axes = [1], keepdims = 1> (input_0)
// CHECK-NEXT: t0 = ReduceMax <axes = [1], keepdims = 0> (input_0)
// CHECK-NEXT: output_1 = Reshape(t0, int64([2, 4, 1]))

//--- softmax-of-last-axis --opset=13 | --opset=12
func.func @main(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %0 = q.softmax %x [1] : tensor<?x3xf32> -> tensor<?x3xf32>
  return %0 : tensor<?x3xf32>
}
// CHECK-LABEL: part softmax-of-last-axis --opset=13:
// CHECK-NEXT: output_0 = Softmax <axis = 1> (input_0)
// CHECK-LABEL: part softmax-of-last-axis --opset=12:
// CHECK-NEXT: output_0 = Softmax <axis = 1> (input_0)

//--- softmax-of-inner-axis --opset=13 | --opset=12
func.func @main(%x: tensor<?x3x4xf32>) -> tensor<?x3x4xf32> {
  %0 = q.softmax %x [1] : tensor<?x3x4xf32> -> tensor<?x3x4xf32>
  return %0 : tensor<?x3x4xf32>
}
// CHECK-LABEL: part softmax-of-inner-axis --opset=13:
// CHECK-NEXT: output_0 = Softmax <axis = 1> (input_0)
// CHECK-LABEL: part softmax-of-inner-axis --opset=12:
// CHECK-NEXT: t0 = ReduceMax <axes = [1], keepdims = 1> (input_0)
// CHECK-NEXT: t1 = Sub(input_0, t0)
// CHECK-NEXT: t2 = Exp(t1)
// CHECK-NEXT: t3 = ReduceSum <axes = [1], keepdims = 1> (t2)
// CHECK-NEXT: output_0 = Div(t2, t3)

//--- softmax-of-two-axes --opset=12 | --opset=18
func.func @main(%x: tensor<?x3x4xf16>) -> tensor<?x3x4xf16> {
  %0 = q.softmax %x [1, 2] : tensor<?x3x4xf16> -> tensor<?x3x4xf16>
  return %0 : tensor<?x3x4xf16>
}
// CHECK-LABEL: part softmax-of-two-axes --opset=12:
// CHECK-NEXT: output_0 = Softmax <axis = 1> (input_0)
// CHECK-LABEL: part softmax-of-two-axes --opset=18:
// CHECK-NEXT: t0 = Cast <to = float32> (input_0)
// CHECK-NEXT: t1 = ReduceMax <keepdims = 1> (t0, int64([1, 2]))
// CHECK: t5 = Div(t3, t4)
// CHECK-NEXT: output_0 = Cast <to = float16> (t5)

//--- largest --opset=10 | --opset=9
func.func @main(%x: tensor<?x9xf32>) -> tensor<?x5xi64> {
  %0 = q.sort descending %x [5] : tensor<?x9xf32> -> tensor<?x5xi64>
  return %0 : tensor<?x5xi64>
}
// CHECK-LABEL: part largest --opset=10:
// CHECK-NEXT: t0, output_0 = TopK(input_0, int64([5]))
// CHECK-LABEL: part largest --opset=9:
// CHECK-NEXT: t0, output_0 = TopK <k = 5> (input_0)

//--- values-of-a-sort
func.func @main(%x: tensor<2x9xf32>, %y: tensor<2x9xf32>) -> (tensor<2x5xf32>, tensor<2x5xf32>) {
  %0 = q.sort descending %x [5] : tensor<2x9xf32> -> tensor<2x5xi64>
  %1 = q.gather %x, %0 {axis = 1, batched} : (tensor<2x9xf32>, tensor<2x5xi64>) -> tensor<2x5xf32>
  %2 = q.gather %y, %0 {axis = 1, batched} : (tensor<2x9xf32>, tensor<2x5xi64>) -> tensor<2x5xf32>
  return %1, %2 : tensor<2x5xf32>, tensor<2x5xf32>
}
// CHECK-LABEL: part values-of-a-sort:
// CHECK-NEXT: output_0, t0 = TopK(input_0, int64([5]))
// CHECK-NEXT: output_1 = GatherElements <axis = 1> (input_1, t0)

//--- smallest --opset=11 | --opset=10 !
func.func @main(%x: tensor<2x?xf32>) -> tensor<2x?xi64> {
  %n = q.dim %x, 1 : tensor<2x?xf32>
  %0 = q.sort %x [%n] : tensor<2x?xf32> -> tensor<2x?xi64>
  return %0 : tensor<2x?xi64>
}
// CHECK-LABEL: part smallest --opset=11:
// CHECK: t2, output_0 = TopK <largest = 0> (input_0, t1)
// CHECK-LABEL: part smallest --opset=10 !:
// CHECK-NEXT: TopK{{.*}}largest{{.*}}; the model needs opset 11

//--- norms --opset=17 | --opset=16
!rows = tensor<3x2xf32>
func.func @main(%x: !rows, %g: tensor<2xf32>, %b: tensor<2xf32>) -> (!rows, !rows, !rows) {
  %0 = q.norm centered %x [1] {epsilon = 0.5 : f32} : !rows -> !rows
  %gain = q.broadcast %g [1] to [3, 2] : tensor<2xf32> -> !rows
  %bias = q.broadcast %b [1] to [3, 2] : tensor<2xf32> -> !rows
  %1 = q.elementwise mul %0, %gain : (!rows, !rows) -> !rows
  %2 = q.elementwise add %1, %bias : (!rows, !rows) -> !rows
  %3 = q.norm centered %x [1] {epsilon = 0.25 : f32} : !rows -> !rows
  %4 = q.norm %x [0] {epsilon = 0.5 : f32} : !rows -> !rows
  return %2, %3, %4 : !rows, !rows, !rows
}
// CHECK-LABEL: part norms --opset=17:
// CHECK-NEXT: output_0 = LayerNormalization <axis = 1, epsilon = 0.5> (input_0, input_1, input_2)
// CHECK-NEXT: output_1 = LayerNormalization <axis = 1, epsilon = 0.25> (input_0,
// CHECK: output_2 = Div
// CHECK-LABEL: part norms --opset=16:
// CHECK-NOT: LayerNormalization
// CHECK: output_2 = Div

//--- attention --opset=17
!x = tensor<1x2x2x4xf32>
func.func @main(%x: !x, %c: !x, %end: tensor<1x2xi64>) -> !x {
  %0 = q.rotary %x, %c, %c : (!x, !x, !x) -> !x
  %1 = q.attention %0, %x, %c end %end : tensor<1x2xi64> {scale = 0.5 : f32} : (!x, !x, !x) -> !x
  return %1 : !x
}
// CHECK-LABEL: part attention --opset=17:
// CHECK: Concat
// CHECK: MatMul
// CHECK: Softmax
// CHECK: MatMul
