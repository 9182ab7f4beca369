// RUN: q-run %s --target=evaluator | FileCheck %s
// RUN: q-run %s --optimize=false | FileCheck %s
// RUN: %{run-everywhere} %s

// Each sum is of 3001 ones. One that is kept in bf16 stops at 256, and one in f16 at 2048.
// CHECK:      output_0: bfloat16[1] = [3008]
// CHECK-NEXT: output_1: float16[1] = [3000]
// CHECK-NEXT: output_2: float32[1, 1] = [3001]
// CHECK-NEXT: output_3: float32[1, 1, 1] = [3001]
// CHECK-NEXT: output_4: float16[1, 1, 1] = [1]
func.func @main(%x: tensor<1x3001xbf16>, %y: tensor<5x21xf16>)
    -> (tensor<1xbf16>, tensor<1xf16>, tensor<1x1xf32>, tensor<1x1x1xf32>, tensor<1x1x1xf16>, tensor<5x21xf16>) {
  %true = q.elementwise less_equal %x, %x : (tensor<1x3001xbf16>, tensor<1x3001xbf16>) -> tensor<1x3001xi1>
  %b = q.cast %true : tensor<1x3001xi1> -> tensor<1x3001xbf16>
  %h = q.cast %true : tensor<1x3001xi1> -> tensor<1x3001xf16>
  %column = q.reshape %b [3001, 1] : tensor<1x3001xbf16> -> tensor<3001x1xbf16>
  %signal = q.reshape %h [1, 1, 3001] : tensor<1x3001xf16> -> tensor<1x1x3001xf16>
  %0 = q.reduce sum %b [1] : tensor<1x3001xbf16> -> tensor<1xbf16>
  %1 = q.reduce sum %h [1] : tensor<1x3001xf16> -> tensor<1xf16>
  %2 = q.matmul %b, %column : (tensor<1x3001xbf16>, tensor<3001x1xbf16>) -> tensor<1x1xf32>
  %3 = q.conv %signal, %signal {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<1x1x3001xf16>, tensor<1x1x3001xf16>) -> tensor<1x1x1xf32>
  %4 = q.pool mean %signal [3001] {strides = array<i64: 1>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : tensor<1x1x3001xf16> -> tensor<1x1x1xf16>
  %5 = q.softmax %y [1] : tensor<5x21xf16> -> tensor<5x21xf16>
  return %0, %1, %2, %3, %4, %5
      : tensor<1xbf16>, tensor<1xf16>, tensor<1x1xf32>, tensor<1x1x1xf32>, tensor<1x1x1xf16>, tensor<5x21xf16>
}
