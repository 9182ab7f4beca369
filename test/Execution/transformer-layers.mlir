// RUN: split-file %s %t
// RUN: %{run-everywhere} %t/norm.mlir --input-shape=3x5x20
// RUN: %{run-everywhere} %t/rotary.mlir --input-shape=3x20 --input-shape=3x20 --input-shape=3x20
// RUN: %{run-everywhere} %t/attention.mlir --input-shape=2x2x7x8 --input-shape=2x2x7x5
// RUN: q-run --verify %t/attention.mlir --input-shape=2x2x0x8 --input-shape=2x2x0x5

//--- norm.mlir
func.func @main(%x: tensor<?x?x20xf32>, %h: tensor<4x9xf16>)
    -> (tensor<?x?x20xf32>, tensor<?x?x20xf32>, tensor<4x9xf16>) {
  %0 = q.norm centered %x [2] {epsilon = 1.0e-5 : f32} : tensor<?x?x20xf32> -> tensor<?x?x20xf32>
  %1 = q.norm %x [0, 1] {epsilon = 0.5 : f32} : tensor<?x?x20xf32> -> tensor<?x?x20xf32>
  %2 = q.norm centered %h [1] {epsilon = 1.0e-5 : f32} : tensor<4x9xf16> -> tensor<4x9xf16>
  return %0, %1, %2 : tensor<?x?x20xf32>, tensor<?x?x20xf32>, tensor<4x9xf16>
}

//--- rotary.mlir
!rows = tensor<?x?xf32>
func.func @main(%x: !rows, %c: !rows, %s: !rows, %h: tensor<2x6xbf16>) -> (!rows, !rows, tensor<2x6xbf16>) {
  %0 = q.rotary %x, %c, %s : (!rows, !rows, !rows) -> !rows
  %1 = q.rotary interleaved %x, %c, %s : (!rows, !rows, !rows) -> !rows
  %2 = q.rotary %h, %h, %h : (tensor<2x6xbf16>, tensor<2x6xbf16>, tensor<2x6xbf16>) -> tensor<2x6xbf16>
  return %0, %1, %2 : !rows, !rows, tensor<2x6xbf16>
}

//--- attention.mlir
!query = tensor<2x3x4x8xf32>
!keys = tensor<2x2x?x8xf32>
!values = tensor<2x2x?x5xf32>
!result = tensor<2x3x4x5xf32>
func.func @main(%k: !keys, %v: !values, %q: !query, %sink: tensor<4xf32>) -> (!result, !result, !result) {
  %0 = q.attention %q, %k, %v {scale = 0.25 : f32} : (!query, !keys, !values) -> !result

  %begin = q.constant dense<[[-1, 2, 5], [0, 6, 9]]> : tensor<2x3xi64>
  %end = q.constant dense<[[1, 9, 5], [-3, 7, 12]]> : tensor<2x3xi64>
  %1 = q.attention %q, %k, %v begin %begin : tensor<2x3xi64> end %end : tensor<2x3xi64>
      sink %sink : tensor<4xf32> {scale = 0.5 : f32, cap = 2.0 : f32} : (!query, !keys, !values) -> !result

  %keys = q.dim %k, 2 : !keys
  %mask = q.constant dense<[0.5, 0xFF800000, -1.0]> : tensor<3xf32>
  %bias = q.broadcast %mask [2] to [2, 4, 3, %keys] : tensor<3xf32> -> tensor<2x4x3x?xf32>
  %2 = q.attention %q, %k, %v bias %bias : tensor<2x4x3x?xf32> {scale = 1.0 : f32, zero_nan}
      : (!query, !keys, !values) -> !result
  return %0, %1, %2 : !result, !result, !result
}
