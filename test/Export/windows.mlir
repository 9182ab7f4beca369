// RUN: %python -m export_parts %s %t | FileCheck %s

//--- conv-with-bias
func.func @main(%x: tensor<1x4x9x8xf32>, %w: tensor<6x2x3x2xf32>, %b: tensor<6xf32>) -> tensor<1x6x5x7xf32> {
  %0 = q.conv %x, %w {groups = 2, strides = array<i64: 2, 1>, dilations = array<i64: 1, 2>, pads = array<i64: 1, 0, 2, 1>} : (tensor<1x4x9x8xf32>, tensor<6x2x3x2xf32>) -> tensor<1x6x5x7xf32>
  %1 = q.broadcast %b [1] to [1, 6, 5, 7] : tensor<6xf32> -> tensor<1x6x5x7xf32>
  %2 = q.elementwise add %0, %1 : (tensor<1x6x5x7xf32>, tensor<1x6x5x7xf32>) -> tensor<1x6x5x7xf32>
  return %2 : tensor<1x6x5x7xf32>
}
// CHECK-LABEL: part conv-with-bias:
// CHECK-NEXT: output_0 = Conv <dilations = [1, 2], group = 2, kernel_shape = [3, 2], pads = [1, 0, 2, 1], strides = [2, 1]> (input_0, input_1, input_2)

//--- sum-along-width-is-no-bias
func.func @main(%x: tensor<1x2x6xf32>, %w: tensor<4x2x3xf32>, %b: tensor<4xf32>) -> tensor<1x4x4xf32> {
  %0 = q.conv %x, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>} : (tensor<1x2x6xf32>, tensor<4x2x3xf32>) -> tensor<1x4x4xf32>
  %1 = q.broadcast %b [2] to [1, 4, 4] : tensor<4xf32> -> tensor<1x4x4xf32>
  %2 = q.elementwise add %0, %1 : (tensor<1x4x4xf32>, tensor<1x4x4xf32>) -> tensor<1x4x4xf32>
  return %2 : tensor<1x4x4xf32>
}
// CHECK-LABEL: part sum-along-width-is-no-bias:
// CHECK-NEXT: t0 = Conv <{{.*}}> (input_0, input_1)
// CHECK-NEXT: output_0 = Add(t0, input_2)

//--- channels-last
func.func @main(%x: tensor<1x6x2xf32>, %w: tensor<5x3x2xf32>, %b: tensor<5xf32>) -> tensor<1x4x5xf32> {
  %0 = q.conv %x, %w {channels_last, strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>} : (tensor<1x6x2xf32>, tensor<5x3x2xf32>) -> tensor<1x4x5xf32>
  %1 = q.broadcast %b [2] to [1, 4, 5] : tensor<5xf32> -> tensor<1x4x5xf32>
  %2 = q.elementwise add %0, %1 : (tensor<1x4x5xf32>, tensor<1x4x5xf32>) -> tensor<1x4x5xf32>
  return %2 : tensor<1x4x5xf32>
}
// CHECK-LABEL: part channels-last:
// CHECK-NEXT: t0 = Transpose <perm = [0, 2, 1]> (input_0)
// CHECK-NEXT: t1 = Transpose <perm = [0, 2, 1]> (input_1)
// CHECK-NEXT: t2 = Conv <group = 1, kernel_shape = [3], pads = [0, 0], strides = [1]> (t0, t1, input_2)
// CHECK-NEXT: output_0 = Transpose <perm = [0, 2, 1]> (t2)

//--- window-of-unknown-size
func.func @main(%x: tensor<1x2x6xf32>, %w: tensor<4x2x?xf32>) -> tensor<1x4x?xf32> {
  %0 = q.conv %x, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>} : (tensor<1x2x6xf32>, tensor<4x2x?xf32>) -> tensor<1x4x?xf32>
  return %0 : tensor<1x4x?xf32>
}
// CHECK-LABEL: part window-of-unknown-size:
// CHECK-NEXT: output_0 = Conv <group = 1, pads = [0, 0], strides = [1]> (input_0, input_1)

//--- gemm
func.func @main(%x: tensor<2x3xf32>, %w: tensor<3x4xf32>, %b: tensor<4xf32>) -> tensor<2x4xf32> {
  %0 = q.matmul %x, %w : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  %1 = q.broadcast %b [1] to [2, 4] : tensor<4xf32> -> tensor<2x4xf32>
  %2 = q.elementwise add %0, %1 : (tensor<2x4xf32>, tensor<2x4xf32>) -> tensor<2x4xf32>
  return %2 : tensor<2x4xf32>
}
// CHECK-LABEL: part gemm:
// CHECK-NEXT: output_0 = Gemm(input_0, input_1, input_2)

//--- gemm-takes-transposes
func.func @main(%x: tensor<3x2xf32>, %w: tensor<4x3xf32>, %b: tensor<4xf32>) -> tensor<2x4xf32> {
  %xt = q.transpose %x [1, 0] : tensor<3x2xf32> -> tensor<2x3xf32>
  %wt = q.transpose %w [1, 0] : tensor<4x3xf32> -> tensor<3x4xf32>
  %0 = q.matmul %xt, %wt : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  %1 = q.broadcast %b [1] to [2, 4] : tensor<4xf32> -> tensor<2x4xf32>
  %2 = q.elementwise add %0, %1 : (tensor<2x4xf32>, tensor<2x4xf32>) -> tensor<2x4xf32>
  return %2 : tensor<2x4xf32>
}
// CHECK-LABEL: part gemm-takes-transposes:
// CHECK-NEXT: output_0 = Gemm <transA = 1, transB = 1> (input_0, input_1, input_2)

//--- shared-product-is-computed-once
func.func @main(%x: tensor<2x3xf32>, %w: tensor<3x4xf32>, %b: tensor<4xf32>) -> (tensor<2x4xf32>, tensor<2x4xf32>) {
  %0 = q.matmul %x, %w : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  %1 = q.broadcast %b [1] to [2, 4] : tensor<4xf32> -> tensor<2x4xf32>
  %2 = q.elementwise add %0, %1 : (tensor<2x4xf32>, tensor<2x4xf32>) -> tensor<2x4xf32>
  return %0, %2 : tensor<2x4xf32>, tensor<2x4xf32>
}
// CHECK-LABEL: part shared-product-is-computed-once:
// CHECK-NEXT: output_0 = MatMul(input_0, input_1)
// CHECK-NEXT: output_1 = Add(output_0, input_2)

//--- gemm-has-no-batch
func.func @main(%x: tensor<5x4x3xf32>, %w: tensor<3x4xf32>, %b: tensor<4xf32>) -> tensor<5x4x4xf32> {
  %0 = q.matmul %x, %w : (tensor<5x4x3xf32>, tensor<3x4xf32>) -> tensor<5x4x4xf32>
  %1 = q.broadcast %b [2] to [5, 4, 4] : tensor<4xf32> -> tensor<5x4x4xf32>
  %2 = q.elementwise add %0, %1 : (tensor<5x4x4xf32>, tensor<5x4x4xf32>) -> tensor<5x4x4xf32>
  return %2 : tensor<5x4x4xf32>
}
// CHECK-LABEL: part gemm-has-no-batch:
// CHECK-NEXT: t0 = MatMul(input_0, input_1)
// CHECK-NEXT: output_0 = Add(t0, input_2)

//--- half-sums-that-stay-wide
func.func @main(%x: tensor<2x3xf16>, %w: tensor<3x4xf16>) -> tensor<2x4xf32> {
  %0 = q.matmul %x, %w : (tensor<2x3xf16>, tensor<3x4xf16>) -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}
// CHECK-LABEL: part half-sums-that-stay-wide:
// CHECK-NEXT: t0 = Cast <to = float32> (input_0)
// CHECK-NEXT: t1 = Cast <to = float32> (input_1)
// CHECK-NEXT: output_0 = MatMul(t0, t1)

//--- half-sums-that-are-rounded
func.func @main(%x: tensor<2x3xf16>, %w: tensor<3x4xf16>) -> tensor<2x4xf16> {
  %0 = q.matmul %x, %w : (tensor<2x3xf16>, tensor<3x4xf16>) -> tensor<2x4xf32>
  %1 = q.cast %0 : tensor<2x4xf32> -> tensor<2x4xf16>
  return %1 : tensor<2x4xf16>
}
// CHECK-LABEL: part half-sums-that-are-rounded:
// CHECK-NEXT: output_0 = MatMul(input_0, input_1)

//--- half-bias
func.func @main(%x: tensor<2x3xf16>, %w: tensor<3x2xf16>, %b: tensor<2xf16>) -> tensor<2x2xf16> {
  %0 = q.matmul %x, %w : (tensor<2x3xf16>, tensor<3x2xf16>) -> tensor<2x2xf32>
  %wide = q.cast %b : tensor<2xf16> -> tensor<2xf32>
  %1 = q.broadcast %wide [1] to [2, 2] : tensor<2xf32> -> tensor<2x2xf32>
  %2 = q.elementwise add %0, %1 : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %3 = q.cast %2 : tensor<2x2xf32> -> tensor<2x2xf16>
  return %3 : tensor<2x2xf16>
}
// CHECK-LABEL: part half-bias:
// CHECK-NEXT: output_0 = Gemm(input_0, input_1, input_2)

//--- bias-that-fits-halves
func.func @main(%x: tensor<2x3xf16>, %w: tensor<3x2xf16>) -> tensor<2x2xf16> {
  %b = q.constant dense<[0.5, 2048.0]> : tensor<2xf32>
  %0 = q.matmul %x, %w : (tensor<2x3xf16>, tensor<3x2xf16>) -> tensor<2x2xf32>
  %1 = q.broadcast %b [1] to [2, 2] : tensor<2xf32> -> tensor<2x2xf32>
  %2 = q.elementwise add %0, %1 : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %3 = q.cast %2 : tensor<2x2xf32> -> tensor<2x2xf16>
  return %3 : tensor<2x2xf16>
}
// CHECK-LABEL: part bias-that-fits-halves:
// CHECK-NEXT: output_0 = Gemm(input_0, input_1, float16([0.5, 2048.0]))

//--- bias-that-needs-float32
func.func @main(%x: tensor<2x3xf16>, %w: tensor<3x2xf16>) -> tensor<2x2xf16> {
  %b = q.constant dense<[0.5, 2049.0]> : tensor<2xf32>
  %0 = q.matmul %x, %w : (tensor<2x3xf16>, tensor<3x2xf16>) -> tensor<2x2xf32>
  %1 = q.broadcast %b [1] to [2, 2] : tensor<2xf32> -> tensor<2x2xf32>
  %2 = q.elementwise add %0, %1 : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %3 = q.cast %2 : tensor<2x2xf32> -> tensor<2x2xf16>
  return %3 : tensor<2x2xf16>
}
// CHECK-LABEL: part bias-that-needs-float32:
// CHECK-NEXT: t0 = Cast <to = float32> (input_0)
// CHECK-NEXT: t1 = Cast <to = float32> (input_1)
// CHECK: float32([0.5, 2049.0]))
// CHECK-NEXT: output_0 = Cast <to = float16>

//--- bfloat16-conv --opset=22
func.func @main(%x: tensor<1x2x6xbf16>, %w: tensor<4x2x3xbf16>) -> tensor<1x4x4xbf16> {
  %0 = q.conv %x, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>} : (tensor<1x2x6xbf16>, tensor<4x2x3xbf16>) -> tensor<1x4x4xf32>
  %1 = q.cast %0 : tensor<1x4x4xf32> -> tensor<1x4x4xbf16>
  return %1 : tensor<1x4x4xbf16>
}
// CHECK-LABEL: part bfloat16-conv --opset=22:
// CHECK-NEXT: output_0 = Conv <{{.*}}> (input_0, input_1)

//--- integer-matmul
func.func @main(%x: tensor<?x3xui8>, %w: tensor<3x4xi8>, %z: tensor<ui8>, %u: tensor<4xi8>) -> (tensor<?x4xi32>, tensor<?x4xi32>, tensor<?x4xi32>) {
  %0 = q.matmul %x, %w : (tensor<?x3xui8>, tensor<3x4xi8>) -> tensor<?x4xi32>
  %1 = q.matmul %x minus %z : tensor<ui8>, %w minus %u : tensor<4xi8> : (tensor<?x3xui8>, tensor<3x4xi8>) -> tensor<?x4xi32>
  %2 = q.matmul %x, %w minus %u : tensor<4xi8> : (tensor<?x3xui8>, tensor<3x4xi8>) -> tensor<?x4xi32>
  return %0, %1, %2 : tensor<?x4xi32>, tensor<?x4xi32>, tensor<?x4xi32>
}
// CHECK-LABEL: part integer-matmul:
// CHECK-NEXT: output_0 = MatMulInteger(input_0, input_1)
// CHECK-NEXT: output_1 = MatMulInteger(input_0, input_1, input_2, input_3)
// CHECK-NEXT: output_2 = MatMulInteger(input_0, input_1, , input_3)

//--- integer-conv --opset=10 | --opset=9 !
func.func @main(%x: tensor<1x2x6xui8>, %w: tensor<4x2x3xi8>, %z: tensor<ui8>) -> tensor<1x4x5xi32> {
  %0 = q.conv %x minus %z : tensor<ui8>, %w {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 1, 0>} : (tensor<1x2x6xui8>, tensor<4x2x3xi8>) -> tensor<1x4x5xi32>
  return %0 : tensor<1x4x5xi32>
}
// CHECK-LABEL: part integer-conv --opset=10:
// CHECK-NEXT: output_0 = ConvInteger <group = 1, kernel_shape = [3], pads = [1, 0], strides = [1]> (input_0, input_1, input_2)
// CHECK-LABEL: part integer-conv --opset=9 !:
// CHECK-NEXT: ConvInteger: the operator does not exist in opset 9; the model needs opset 10

//--- byte-pool-with-channels-last --opset=12 | --opset=11
func.func @main(%x: tensor<?x6x8x3xui8>) -> tensor<?x3x7x3xui8> {
  %0 = q.pool max %x [2, 3] {channels_last, strides = array<i64: 2, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 0, 1, 0, 0>} : tensor<?x6x8x3xui8> -> tensor<?x3x7x3xui8>
  return %0 : tensor<?x3x7x3xui8>
}
// CHECK-LABEL: part byte-pool-with-channels-last --opset=12:
// CHECK-NEXT: t0 = Transpose <perm = [0, 3, 1, 2]> (input_0)
// CHECK-NEXT: t1 = MaxPool <kernel_shape = [2, 3], pads = [0, 1, 0, 0], strides = [2, 1]> (t0)
// CHECK-NEXT: output_0 = Transpose <perm = [0, 2, 3, 1]> (t1)
// CHECK-LABEL: part byte-pool-with-channels-last --opset=11:
// CHECK: t1 = Cast <to = float32> (t0)
// CHECK-NEXT: t2 = MaxPool <{{.*}}> (t1)
// CHECK-NEXT: t3 = Cast <to = uint8> (t2)

//--- dilated-mean --opset=19 | --opset=18 !
func.func @main(%x: tensor<1x3x6xf32>) -> tensor<1x3x5xf32> {
  %0 = q.pool mean %x [2] {strides = array<i64: 1>, dilations = array<i64: 2>, pads = array<i64: 1, 0>} : tensor<1x3x6xf32> -> tensor<1x3x5xf32>
  return %0 : tensor<1x3x5xf32>
}
// CHECK-LABEL: part dilated-mean --opset=19:
// CHECK-NEXT: output_0 = AveragePool <dilations = [2], kernel_shape = [2], pads = [1, 0], strides = [1]> (input_0)
// CHECK-LABEL: part dilated-mean --opset=18 !:
// CHECK-NEXT: AveragePool{{.*}}dilations{{.*}}; the model needs opset 19

//--- pads-as-long-as-the-window --opset=19
func.func @main(%x: tensor<1x3x6xf32>, %bytes: tensor<1x3x6xi8>) -> (tensor<1x3x5xf32>, tensor<1x3x5xi8>, tensor<1x3x5xf32>) {
  %0 = q.pool max %x [2] {strides = array<i64: 1>, dilations = array<i64: 3>, pads = array<i64: 0, 2>} : tensor<1x3x6xf32> -> tensor<1x3x5xf32>
  %1 = q.pool max %bytes [2] {strides = array<i64: 1>, dilations = array<i64: 3>, pads = array<i64: 2, 0>} : tensor<1x3x6xi8> -> tensor<1x3x5xi8>
  %2 = q.pool mean %x [2] {strides = array<i64: 1>, dilations = array<i64: 3>, pads = array<i64: 0, 2>} : tensor<1x3x6xf32> -> tensor<1x3x5xf32>
  return %0, %1, %2 : tensor<1x3x5xf32>, tensor<1x3x5xi8>, tensor<1x3x5xf32>
}
// CHECK-LABEL: part pads-as-long-as-the-window --opset=19:
// CHECK-NEXT: t0 = Pad(input_0, int64([0, 0, 0, 0, 0, 2]), float32(-inf))
// CHECK-NEXT: output_0 = MaxPool <dilations = [3], kernel_shape = [2], pads = [0, 0], strides = [1]> (t0)
// CHECK-NEXT: t1 = Pad(input_1, int64([0, 0, 2, 0, 0, 0]), int8(-128))
// CHECK-NEXT: output_1 = MaxPool
// CHECK: output_2 = Div(

//--- sum-is-a-depthwise-conv
func.func @main(%x: tensor<1x3x6xf32>) -> tensor<1x3x6xf32> {
  %0 = q.pool sum %x [2] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 1, 0>} : tensor<1x3x6xf32> -> tensor<1x3x6xf32>
  return %0 : tensor<1x3x6xf32>
}
// CHECK-LABEL: part sum-is-a-depthwise-conv:
// CHECK-NEXT: t0 = Expand(float32(1.0), int64([3, 1, 2]))
// CHECK-NEXT: output_0 = Conv <group = 3, kernel_shape = [2], pads = [1, 0], strides = [1]> (input_0, t0)

//--- sum-of-unknown-channels !
func.func @main(%x: tensor<1x?x6xf32>) -> tensor<1x?x5xf32> {
  %0 = q.pool sum %x [2] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>} : tensor<1x?x6xf32> -> tensor<1x?x5xf32>
  return %0 : tensor<1x?x5xf32>
}
// CHECK-LABEL: part sum-of-unknown-channels !:
// CHECK-NEXT: line 2: this kind of pool has no form in ONNX{{$}}

//--- min-pool !
func.func @main(%x: tensor<1x3x6xf32>) -> tensor<1x3x5xf32> {
  %0 = q.pool min %x [2] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>} : tensor<1x3x6xf32> -> tensor<1x3x5xf32>
  return %0 : tensor<1x3x5xf32>
}
// CHECK-LABEL: part min-pool !:
// CHECK-NEXT: line 2: this kind of pool has no form in ONNX{{$}}
