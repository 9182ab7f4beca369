// RUN: q-run --target=evaluator %s | FileCheck %s

!query = tensor<1x3x1x1xf32>
!keys = tensor<1x1x2x1xf32>
func.func @main() -> (tensor<2xf32>, tensor<2xf32>, tensor<4xf32>, tensor<4xf32>, !query, !query, !query, !query) {
  %pair = q.constant dense<[1.0, 7.0]> : tensor<2xf32>
  // CHECK: output_0: float32[2] = [0.2, 1.4]
  %0 = q.norm %pair [0] {epsilon = 0.0 : f32} : tensor<2xf32> -> tensor<2xf32>
  // CHECK-NEXT: output_1: float32[2] = [-0.75, 0.75]
  %1 = q.norm centered %pair [0] {epsilon = 7.0 : f32} : tensor<2xf32> -> tensor<2xf32>

  %x = q.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %cos = q.constant dense<[10.0, 20.0, 30.0, 40.0]> : tensor<4xf32>
  %sin = q.constant dense<[1.0, 1.0, 1.0, 2.0]> : tensor<4xf32>
  // CHECK-NEXT: output_2: float32[4] = [7, 36, 91, 164]
  %2 = q.rotary %x, %cos, %sin : (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  // CHECK-NEXT: output_3: float32[4] = [8, 41, 86, 166]
  %3 = q.rotary interleaved %x, %cos, %sin : (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>

  // With a scale of ln 3, the second key weighs 1, 3 and 9 times the first.
  %q = q.constant dense<[[[[0.0]], [[1.0]], [[2.0]]]]> : !query
  %k = q.constant dense<[[[[0.0], [1.0]]]]> : !keys
  %v = q.constant dense<[[[[20.0], [40.0]]]]> : !keys
  // CHECK-NEXT: output_4: float32[1, 3, 1, 1] = [30, 35, 38]
  %4 = q.attention %q, %k, %v {scale = 1.0986123 : f32} : (!query, !keys, !keys) -> !query
  %begin = q.constant dense<[[0, 1, 1]]> : tensor<1x3xi64>
  %end = q.constant dense<[[1, 5, 1]]> : tensor<1x3xi64>
  %sink = q.constant dense<0.0> : tensor<1xf32>
  // CHECK-NEXT: output_5: float32[1, 3, 1, 1] = [10, 30, 0]
  %5 = q.attention %q, %k, %v begin %begin : tensor<1x3xi64> end %end : tensor<1x3xi64>
      sink %sink : tensor<1xf32> {scale = 1.0986123 : f32} : (!query, !keys, !keys) -> !query
  // The cap, which is ln 3 too, comes before the bias.
  %bias = q.constant dense<[[[[0xFF800000, 0xFF800000], [0.0, 0.0], [1.0986123, 0.0]]]]> : tensor<1x1x3x2xf32>
  // CHECK-NEXT: output_6: float32[1, 3, 1, 1] = [nan, 35, 30]
  %6 = q.attention %q, %k, %v bias %bias : tensor<1x1x3x2xf32> {scale = 100.0 : f32, cap = 1.0986123 : f32}
      : (!query, !keys, !keys) -> !query
  // CHECK-NEXT: output_7: float32[1, 3, 1, 1] = [0, 30, 25]
  %7 = q.attention %q, %k, %v bias %bias : tensor<1x1x3x2xf32> {scale = 0.0 : f32, zero_nan}
      : (!query, !keys, !keys) -> !query
  return %0, %1, %2, %3, %4, %5, %6, %7
      : tensor<2xf32>, tensor<2xf32>, tensor<4xf32>, tensor<4xf32>, !query, !query, !query, !query
}
