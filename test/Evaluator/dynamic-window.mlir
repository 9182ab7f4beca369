// RUN: q-run --target=evaluator %s --input-shape=1x1x3 | FileCheck %s

// The result's size divides a sum in which the window's size is negated.
func.func @main(%shape: tensor<1x1x?xf32>) -> tensor<1x1x?xf32> {
  %s = q.constant dense<0.5> : tensor<f32>
  %n = q.dim %shape, 2 : tensor<1x1x?xf32>
  %x = q.constant dense<[[[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]]]> : tensor<1x1x6xf32>
  %w = q.broadcast %s [] to [1, 1, %n] : tensor<f32> -> tensor<1x1x?xf32>
  // CHECK: output_0: float32[{{.*}}] = [3, 6]
  %0 = q.conv %x, %w {strides = array<i64: 2>, dilations = array<i64: 1>, pads = array<i64: 0, 0>}
      : (tensor<1x1x6xf32>, tensor<1x1x?xf32>) -> tensor<1x1x?xf32>
  return %0 : tensor<1x1x?xf32>
}
